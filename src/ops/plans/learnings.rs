//! Listing, showing and changing the curated entries.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::change::{Change, Done, Undo};
use crate::ops::context::Context;
use crate::ops::output::{Reply, Time};
use crate::plans::entry::{self, Draft, Entry, EntryRef, Lesson, Occurrence};
use crate::plans::learning::{self, Learning};
use crate::plans::learnings::save::{self, Added, FileChange, Revert};
use crate::plans::plan::{self, LearningsFile, Plan, REPORT_IS_BEHIND};
use crate::plans::store::{PlanChange, ProposalStatus};
use crate::plans::validate::{self, validate};
use crate::text::problem::{Problem, ProblemKind, Result};
use crate::text::{self, markdown};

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
    pub status: ProposalStatus,
    /// When it was last marked, and with what note.
    marked: Time,
    note: Option<String>,
    /// The rows of later plans that hold its friction, oldest first: at most the latest 20. Once the proposal is done,
    /// only those from after that.
    came_back: Vec<CameBack>,
    /// How many there are in all.
    pub came_back_count: usize,
    came_back_after_done: bool,
    /// The other entries that make the same proposal, and so share its status: at most the oldest 20.
    also_in: Vec<AlsoIn>,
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

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
struct CameBack {
    plan: Arc<str>,
    seq: u64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
struct AlsoIn {
    plan: String,
    id: String,
}

impl From<Learning<'_>> for LearningOutput {
    fn from(learning: Learning) -> Self {
        let (entry, lesson) = (learning.entry, learning.entry.lesson.masked());
        let again = |again: &Arc<Occurrence>| Some(CameBack { plan: again.plan.clone(), seq: again.seq? });
        let twin = |twin: &EntryRef| AlsoIn { plan: twin.plan.clone(), id: text::safe(&twin.id) };
        Self {
            id: text::safe(&entry.id),
            anchor: lesson.is_anchored().then(|| Anchor { seq: lesson.seq, section: lesson.section.clone() }),
            anchor_label: lesson.anchor_label(),
            category: lesson.category.name().to_owned(),
            finding: lesson.finding,
            proposal: lesson.proposal,
            plan: learning.plan.name.clone(),
            status: entry.status(),
            marked: Time(entry.decision.as_ref().map(|decision| decision.time)),
            note: entry.decision.as_ref().and_then(|decision| decision.note.as_deref()).map(text::safe_line),
            came_back: entry.came_back.listed.iter().filter_map(again).collect(),
            came_back_count: entry.came_back.count,
            came_back_after_done: entry.came_back_after_done(),
            also_in: learning.twins().take(20).map(twin).collect(),
            workspace: text::safe_line(&learning.workspace().to_string_lossy()),
        }
    }
}

pub fn list(context: &Context, plans: &[Arc<Plan>]) -> Reply<Vec<LearningOutput>> {
    Reply::new(context, learning::learnings(plans).map(Into::into).collect())
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Shown {
    #[serde(flatten)]
    learning: LearningOutput,
    /// Fit to paste into an issue: it says what failed, and names no folder of this machine.
    pub markdown: String,
}

pub fn show(context: &Context, plans: &[Arc<Plan>], id: &str) -> Result<Reply<Shown>> {
    let (plan, entry) = entry(plans, id)?;
    let learning = Learning { plan, entry };
    let (title, doc) = learning.for_issue(context.root(), &context.workspace.homes.private_names);
    Ok(Reply::new(context, Shown { learning: learning.into(), markdown: markdown::titled(&title, &doc) }))
}

/// The fields as typed. One that is `None` stays as it is in the entry that is edited or started from.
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

impl Fields {
    fn applied_to(&self, mut draft: Draft) -> Draft {
        let cleared = self.is_unanchored.then(String::new);
        let Self { category, seq, section, finding, proposal, .. } = self.clone();
        let given = [category, seq.or(cleared.clone()), section.or(cleared), finding, proposal];
        for (field, given) in draft.fields().into_iter().zip(given) {
            *field = given.unwrap_or(std::mem::take(field));
        }
        draft
    }

    /// The same, with the gaps filled from what an earlier plan learned from the friction at `seq`.
    pub fn filled_from_earlier(&self, plan: &Plan) -> Result<Self> {
        let seq = validate::seq(self.seq.as_deref().unwrap_or_default(), Some(plan))
            .map_err(|why| Problem::of(ProblemKind::UnknownEvent, why))?
            .unwrap_or_default();
        let earlier = plan.friction.row_holding(seq).and_then(|row| plan.earlier_learning(row)).ok_or_else(|| {
            Problem::new(
                format!("no earlier plan has a learning about the friction of event #{seq}"),
                "Give the category, the finding and the proposal yourself.",
            )
        })?;
        Ok(self.applied_to(earlier.draft_for(seq)).into())
    }
}

fn validated(context: &Context, plan: &Plan, draft: &Draft, may_be_unanchored: bool) -> Result<Lesson> {
    plan.writable()?;
    let names = &context.workspace.homes.private_names;
    match validate(draft, Some(plan), names).map_err(|faults| validate::refusal(&faults))? {
        lesson if lesson.is_anchored() || may_be_unanchored => Ok(lesson),
        _ => Err(Problem::of(ProblemKind::Unanchored, "the entry has no anchor")),
    }
}

fn undo(plan: &Arc<Plan>, revert: Revert) -> Undo {
    Undo(vec![Change::Plans(PlanChange::Entry(plan.clone(), revert))])
}

pub(super) fn add(context: &Context, plans: &[Arc<Plan>], plan: &Arc<Plan>, fields: &Fields) -> Result<Done> {
    let draft = fields.applied_to(Draft::default());
    let lesson = validated(context, plan, &draft, fields.is_unanchored)?;
    let (id, file, revert) = match save::add(&context.workspace, plan, &lesson)? {
        Added::New { id, file, revert } => (id, file, revert),
        Added::Twin { id } => {
            let id = text::safe_line(&id);
            let notes = vec!["The plan has this very entry, so no second one was added.".to_owned()];
            return Ok(Done { message: format!("Saved already, as {id}"), id: Some(id), notes, ..Done::default() });
        }
    };
    let mut notes = validate::cautions(&draft, plan);
    notes.extend(plan.notices());
    notes.extend(section_slip(&lesson, plan, plans));
    notes.extend(earlier_likeness(&lesson, plans));
    notes.extend(report_note(plan));
    let created = if file == FileChange::Created { ", in a new learnings.json" } else { "" };
    Ok(Done {
        id: Some(id.clone()),
        notes,
        ..Done::new(format!("Saved {id} in {}{created}", plan.name), undo(plan, revert))
    })
}

/// For a section that is nearly a known one.
fn section_slip(lesson: &Lesson, plan: &Plan, plans: &[Arc<Plan>]) -> Option<String> {
    let intended = validate::intended_section(lesson.section.as_ref()?, plan, plans)?;
    Some(format!("The section is nearly “{intended}”, and the method's digest counts the two apart."))
}

/// What a new entry has in common with one that is saved already.
fn earlier_likeness(lesson: &Lesson, plans: &[Arc<Plan>]) -> Option<String> {
    let proposal = lesson.proposal_key();
    let Some(same) = learning::learnings(plans).find(|other| other.entry.lesson.proposal_key() == proposal) else {
        return learning::similar(plans, &lesson.finding)
            .first()
            .map(|like| format!("It is much like {}.", like.label()));
    };
    Some(format!("Its proposal is that of {}, and they have one status: {}.", same.label(), same.entry.status().name()))
}

fn report_note(plan: &Plan) -> Option<String> {
    plan.report_path().exists().then(|| REPORT_IS_BEHIND.to_owned())
}

pub(super) fn edit(
    context: &Context,
    plans: &[Arc<Plan>],
    id: &str,
    seen: Option<&Lesson>,
    fields: &Fields,
) -> Result<Done> {
    let (plan, entry) = entry(plans, id)?;
    let seen = seen.unwrap_or(&entry.lesson);
    let mut draft = fields.applied_to(seen.to_draft());
    let mut lesson = validated(context, plan, &draft, fields.is_unanchored || !seen.is_anchored())?;
    // Prose that was left alone keeps its tabs and line ends, and calls for no caution.
    for (typed, new, old) in [
        (&mut draft.finding, &mut lesson.finding, &seen.finding),
        (&mut draft.proposal, &mut lesson.proposal, &seen.proposal),
    ] {
        if text::clean(typed).trim() == text::clean(old).trim() {
            new.clone_from(old);
            typed.clear();
        }
    }
    let revert = save::replace(&context.workspace, plan, id, seen, Some(&lesson))?;
    let done = Done::new(format!("Saved {} in {}", text::safe_line(id), plan.name), undo(plan, revert));
    let mut notes = validate::cautions(&draft, plan);
    notes.extend(section_slip(&lesson, plan, plans).filter(|_| lesson.section != seen.section));
    notes.extend(report_note(plan).filter(|_| lesson != *seen));
    Ok(Done { notes, ..done })
}

pub(super) fn remove(context: &Context, plans: &[Arc<Plan>], id: &str, seen: Option<&Lesson>) -> Result<Done> {
    let (plan, entry) = entry(plans, id)?;
    let revert = save::replace(&context.workspace, plan, id, seen.unwrap_or(&entry.lesson), None)?;
    let done = Done::new(format!("Removed {} from {}", text::safe_line(id), plan.name), undo(plan, revert));
    Ok(Done { notes: report_note(plan).into_iter().collect(), ..done })
}

/// Of several plans, the one that has an entry with this id.
pub(super) fn entry<'a>(plans: &'a [Arc<Plan>], id: &str) -> Result<(&'a Arc<Plan>, &'a Entry)> {
    let with_entry: Vec<&Arc<Plan>> =
        plans.iter().filter(|plan| plan.entries.iter().any(|entry| entry.id == id)).collect();
    let unreadable = || plans.iter().find(|plan| matches!(plan.learnings_file, LearningsFile::Broken(_)));
    let plan = match with_entry[..] {
        [only] => only,
        [] => unreadable().or(plans.first()).map_or_else(|| plan::choose(plans, None), Ok)?,
        _ => {
            let names = text::join(with_entry.iter().map(|plan| &plan.name), ", ");
            let cause = format!("more than one plan has an entry {}", text::safe_line(id));
            return Err(Problem::new(cause, format!("Give --plan one of these: {names}.")));
        }
    };
    if let LearningsFile::Broken(why) = &plan.learnings_file {
        return Err(Problem::new(
            format!("{}: {why}", plan.learnings_path().display()),
            "It was left untouched. Mend it, then try again.",
        ));
    }
    Ok((plan, &plan.entries[entry::find(&plan.entries, id)?]))
}
