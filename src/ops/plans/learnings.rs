//! Listing and changing the curated entries.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::change::{self, Change, Done, Undo};
use crate::ops::context::Context;
use crate::ops::output::Reply;
use crate::plans::change::Change::Learning as LearningsFileChange;
use crate::plans::digest::{self, Learning};
use crate::plans::learning::{self, Draft, Entry, LearningChange, Lesson};
use crate::plans::plan::{self, LearningsFile, Plan};
use crate::plans::validate::{self, validate};
use crate::text;
use crate::text::problem::{Problem, ProblemKind, Result};

/// A curated entry.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "learning")]
pub struct LearningOutput {
    pub id: String,
    pub category: String,
    pub anchor: Option<Anchor>,
    pub finding: String,
    pub proposal: String,
    pub plan: String,
    #[serde(skip)]
    pub anchor_label: String,
    #[serde(skip)]
    pub workspace: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Anchor {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seq: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
}

impl From<Learning<'_>> for LearningOutput {
    fn from(learning: Learning) -> Self {
        let lesson = learning.entry.lesson.masked();
        Self {
            id: text::safe(&learning.entry.id),
            anchor: lesson.is_anchored().then(|| Anchor { seq: lesson.seq, section: lesson.section.clone() }),
            anchor_label: lesson.anchor_label(),
            category: lesson.category,
            finding: lesson.finding,
            proposal: lesson.proposal,
            plan: learning.plan.name.clone(),
            workspace: text::safe_line(&learning.workspace().to_string_lossy()),
        }
    }
}

pub fn list(context: &Context, plans: &[Arc<Plan>]) -> Reply<Vec<LearningOutput>> {
    Reply::new(context, digest::learnings(plans).map(Into::into).collect())
}

/// The fields as typed. In an edit, one that is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields {
    pub category: Option<String>,
    pub seq: Option<String>,
    pub section: Option<String>,
    pub finding: Option<String>,
    pub proposal: Option<String>,
    /// The user has said that it is to have no anchor.
    pub is_unanchored: bool,
}

impl From<Draft> for Fields {
    fn from(Draft { category, seq, section, finding, proposal, .. }: Draft) -> Self {
        let [category, seq, section, finding, proposal] = [category, seq, section, finding, proposal].map(Some);
        Self { category, seq, section, finding, proposal, is_unanchored: false }
    }
}

/// Lays `fields` over the `old` lesson, and judges the result.
fn lesson(context: &Context, plan: &Plan, old: Option<&Lesson>, fields: &Fields) -> Result<Lesson> {
    plan.writable()?;
    let mut draft = old.map(Lesson::to_draft).unwrap_or_default();
    let cleared = fields.is_unanchored.then(String::new);
    let Fields { category, seq, section, finding, proposal, .. } = fields.clone();
    for (field, given) in
        draft.fields().into_iter().zip([category, seq.or(cleared.clone()), section.or(cleared), finding, proposal])
    {
        *field = given.unwrap_or(std::mem::take(field));
    }
    let lesson = validate(&draft, Some(plan), &context.workspace.homes.private_names)
        .map_err(|faults| validate::refusal(&faults))?;
    if lesson.is_anchored() || fields.is_unanchored || old.is_some_and(|old| !old.is_anchored()) {
        return Ok(lesson);
    }
    Err(Problem::of(ProblemKind::Unanchored, "the entry has no anchor"))
}

fn save(context: &Context, plan: &Arc<Plan>, change: LearningChange) -> Result<Undo> {
    change::apply(context, [Change::Plans(LearningsFileChange(plan.clone(), change))])
}

pub(super) fn add(context: &Context, plans: &[Arc<Plan>], plan: &Arc<Plan>, fields: &Fields) -> Result<Done> {
    let lesson = lesson(context, plan, None, fields)?;
    if let Some(twin) = plan.entries.iter().find(|entry| entry.lesson == lesson) {
        let id = text::safe_line(&twin.id);
        return Ok(Done { message: format!("This is saved already, as {id}"), id: Some(id), ..Done::default() });
    }
    let alike = digest::similar(plans, &lesson.finding)
        .first()
        .map(|learning| format!("It is much like {}.", learning.label()));
    let undo = save(context, plan, LearningChange::Add(lesson))?;
    let id = match &undo.0[..] {
        [Change::Plans(LearningsFileChange(_, LearningChange::Revert { id, .. }))] => id.clone(),
        _ => String::new(),
    };
    let notes = plan.notices().into_iter().chain(alike).collect();
    Ok(Done { message: format!("Saved {id} in {}", plan.name), id: Some(id), notes, undo })
}

pub(super) fn edit(
    context: &Context,
    plans: &[Arc<Plan>],
    id: &str,
    seen: Option<&Lesson>,
    fields: &Fields,
) -> Result<Done> {
    let (plan, entry) = entry(plans, id)?;
    let seen = seen.unwrap_or(&entry.lesson).clone();
    let lesson = lesson(context, plan, Some(&seen), fields)?.spelled_like(&seen);
    let undo = save(context, plan, LearningChange::Edit { id: id.to_owned(), seen, lesson })?;
    Ok(Done::new(format!("Saved {} in {}", text::safe_line(id), plan.name), undo))
}

pub(super) fn remove(context: &Context, plans: &[Arc<Plan>], id: &str, seen: Option<&Lesson>) -> Result<Done> {
    let (plan, entry) = entry(plans, id)?;
    let undo =
        save(context, plan, LearningChange::Remove { id: id.to_owned(), seen: seen.unwrap_or(&entry.lesson).clone() })?;
    Ok(Done::new(format!("Removed {} from {}", text::safe_line(id), plan.name), undo))
}

/// Of several plans, the one that has an entry with this id.
fn entry<'a>(plans: &'a [Arc<Plan>], id: &str) -> Result<(&'a Arc<Plan>, &'a Entry)> {
    let holders: Vec<&Arc<Plan>> =
        plans.iter().filter(|plan| plan.entries.iter().any(|entry| entry.id == id)).collect();
    let plan = if let [only] = holders[..] { only } else { plan::choose(plans, None)? };
    if let LearningsFile::Broken(why) = &plan.learnings_file {
        return Err(Problem::new(
            format!("{}: {why}", plan.learnings_path().display()),
            "It was left untouched. Mend it, then try again.",
        ));
    }
    Ok((plan, &plan.entries[learning::find(&plan.entries, id)?]))
}

/// Of several plans, only those that have a file: creating one has a cost, so it takes naming the plan.
pub(super) fn sync(context: &Context, plans: &[Arc<Plan>]) -> Result<Done> {
    let chosen: Vec<&Arc<Plan>> = if plans.len() > 1 {
        plans.iter().filter(|plan| plan.learnings_path().exists() && plan.writable().is_ok()).collect()
    } else {
        vec![plan::choose(plans, None)?]
    };
    let undo = change::apply(
        context,
        chosen.iter().map(|&plan| Change::Plans(LearningsFileChange(plan.clone(), LearningChange::Sync))),
    )?;
    let notes = chosen.iter().flat_map(|plan| plan.notices()).collect::<BTreeSet<_>>().into_iter().collect();
    Ok(Done { notes, ..Done::new(format!("`derived` is up to date in {}", text::count(chosen.len(), "plan")), undo) })
}
