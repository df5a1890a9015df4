//! What the learnings of many plans add up to.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::learnings::LearningOutput;
use crate::ops::context::Context;
use crate::ops::output::{Reply, Time};
use crate::plans::digest::{Digest, PlanFriction};
use crate::plans::learning::Learning;
use crate::plans::plan::Plan;
use crate::text::doc::Doc;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DigestOutput {
    /// Plans that have a readable learnings file.
    plans: usize,
    entries: usize,
    categories: BTreeMap<&'static str, usize>,
    sections: BTreeMap<String, usize>,
    unanchored: usize,
    recurring: Vec<Vec<LearningOutput>>,
    unanchored_entries: Vec<LearningOutput>,
    /// One entry for each proposal: those that came back first, then the open, the done and the rejected.
    proposals: Vec<LearningOutput>,
    /// For each plan that has a journal, oldest first.
    friction: Vec<FrictionOutput>,
    #[serde(skip)]
    pub all: Vec<LearningOutput>,
    #[serde(skip)]
    pub doc: Doc,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
struct FrictionOutput {
    plan: String,
    started: Time,
    rows: usize,
    /// How many of the rows an earlier plan had too.
    seen_before: usize,
    /// How many are neither curated nor dismissed.
    untriaged: usize,
}

impl From<&PlanFriction<'_>> for FrictionOutput {
    fn from(&PlanFriction { plan, rows, seen_before, untriaged }: &PlanFriction) -> Self {
        Self { plan: plan.name.clone(), started: Time(plan.started), rows, seen_before, untriaged }
    }
}

pub fn digest(context: &Context, plans: &[Arc<Plan>]) -> Reply<DigestOutput> {
    let digest = Digest::of(plans);
    let listed = |learnings: &Vec<Learning>| learnings.iter().copied().map(Into::into).collect();
    let used = digest.categories.iter().filter(|(_, count)| *count > 0);
    let value = DigestOutput {
        plans: digest.plans,
        entries: digest.all.len(),
        categories: used.map(|(category, count)| (category.name(), *count)).collect(),
        sections: digest.sections.iter().cloned().collect(),
        unanchored: digest.unanchored.len(),
        recurring: digest.recurring.iter().map(listed).collect(),
        unanchored_entries: listed(&digest.unanchored),
        proposals: listed(&digest.proposals),
        friction: digest.friction.iter().map(Into::into).collect(),
        all: listed(&digest.all),
        doc: digest.describe(),
    };
    Reply::new(context, value)
}
