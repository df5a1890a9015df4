//! What the learnings of many plans add up to.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::learnings::LearningOutput;
use crate::files::workspace::Homes;
use crate::model::findings::Findings;
use crate::ops::context::{Context, find_workspace};
use crate::ops::output::Reply;
use crate::plans::digest::{Digest, Learning};
use crate::plans::plan::Plan;
use crate::plans::read;
use crate::text::doc::Doc;
use crate::text::problem::Result;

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
    #[serde(skip)]
    pub all: Vec<LearningOutput>,
    #[serde(skip)]
    pub doc: Doc,
}

/// The plans of these workspaces, or of this one where none is named.
pub fn plans_under(context: &Context, roots: &[PathBuf]) -> Result<Vec<Arc<Plan>>> {
    let other =
        |root: &PathBuf| find_workspace(&context.path(root), Homes { dwp: None, ..context.workspace.homes.clone() });
    let workspaces = if roots.is_empty() {
        vec![context.workspace.clone()]
    } else {
        roots.iter().map(other).collect::<Result<_>>()?
    };
    let mut seen = HashSet::new();
    let all = workspaces.iter().flat_map(|workspace| read::load(workspace, &context.files, &mut Findings::default()));
    Ok(all.filter(|plan| seen.insert(plan.folder.clone())).collect())
}

pub fn digest(context: &Context, plans: &[Arc<Plan>]) -> Reply<DigestOutput> {
    let digest = Digest::of(plans);
    let listed = |learnings: &Vec<Learning>| learnings.iter().copied().map(Into::into).collect();
    let value = DigestOutput {
        plans: digest.plans,
        entries: digest.all.len(),
        categories: digest.categories.iter().copied().filter(|(_, count)| *count > 0).collect(),
        sections: digest.sections.iter().cloned().collect(),
        unanchored: digest.unanchored.len(),
        recurring: digest.recurring.iter().map(listed).collect(),
        unanchored_entries: listed(&digest.unanchored),
        all: listed(&digest.all),
        doc: digest.describe(),
    };
    Reply::new(context, value)
}
