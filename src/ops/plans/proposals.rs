//! Deciding about a learning's proposal, and saying which later friction it is about.

use std::sync::Arc;

use super::learnings::entry;
use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::rules;
use crate::plans::entry::EntryRef;
use crate::plans::learning::Learning;
use crate::plans::plan::{self, Plan};
use crate::plans::store::{Decision, Link, PlanChange, ProposalStatus};
use crate::text::problem::{Problem, ProblemKind, Result};
use crate::text::{self, mask};

pub(super) fn mark(
    context: &Context,
    plans: &[Arc<Plan>],
    id: &str,
    status: ProposalStatus,
    note: Option<&str>,
) -> Result<Done> {
    let (plan, entry) = entry(plans, id)?;
    let has_secret = note.is_some_and(|note| !mask::secrets(note).is_empty());
    let note = note.map(text::safe_line).filter(|note| !note.is_empty());
    let decision = match entry.decision.clone().filter(|decision| decision.status == status) {
        // Marking it again changes only the note: whether it came back after it was done goes by the first date.
        Some(earlier) if !entry.came_back_after_done() => Decision { note: note.or(earlier.note), ..earlier },
        _ => Decision { status, time: context.now(), note },
    };
    // Each entry of the proposal stores the decision, so that it outlasts the removal of any one.
    let change = |EntryRef { plan_key, id, .. }: &EntryRef| {
        let (plan_key, id, decision) = (plan_key.clone(), id.clone(), Some(decision.clone()));
        Change::Plans(PlanChange::Proposal { plan_key, id, decision })
    };
    let undo = change::apply(context, entry.proposed_in.iter().map(change))?;
    let learning = Learning { plan, entry };
    let twins = learning.twins_label(2).map(|twins| format!(", with {twins}")).unwrap_or_default();
    let notes =
        has_secret.then(|| "The note seems to hold a secret, which was masked.".to_owned()).into_iter().collect();
    Ok(Done { notes, ..Done::new(format!("Marked {} {}{twins}", learning.label(), status.name()), undo) })
}

/// Makes the proposal, or `words` in its place, a confirmed rule and promotes it. The proposal's status stays.
pub(super) fn promote(context: &Context, plans: &[Arc<Plan>], id: &str, words: Option<&str>) -> Result<Done> {
    let (_, entry) = entry(plans, id)?;
    rules::promote_words(context, words.unwrap_or(&entry.lesson.proposal))
}

/// What to say of a row's likeness to earlier friction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linking {
    /// It is what this learning is about. With no `plan`, the only earlier plan that has the id is meant.
    To {
        plan: Option<String>,
        id: String,
    },
    Unrelated,
    /// Its words decide again.
    Automatic,
}

pub(super) fn link(context: &Context, plans: &[Arc<Plan>], plan: &Plan, seq: u64, linking: &Linking) -> Result<Done> {
    let row = plan.friction.row_holding(seq);
    let row = row.ok_or_else(|| Problem::of(ProblemKind::UnknownEvent, format!("event #{seq} is not friction")))?;
    let (seq, own) = (row.first().seq, format!("#{} of {}", row.first().seq, plan.name));
    let (link, message) = match linking {
        Linking::Automatic => (None, format!("{own} is matched by its words again")),
        Linking::Unrelated => (Some(Link::Unrelated), format!("Unlinked {own} from earlier friction")),
        Linking::To { plan: wanted, id } => {
            let mut earlier = plan::narrow(plans.to_vec(), wanted.as_deref())?;
            earlier.retain(|other| other.order < plan.order);
            if earlier.is_empty() {
                let cause = format!("{} is not a learning of a plan before {}", text::safe_line(id), plan.name);
                return Err(Problem::new(cause, "A row can only be linked to an earlier plan's learning."));
            }
            let (plan, entry) = entry(&earlier, id)
                .map_err(|problem| Problem { hint: problem.hint.replace("--plan", "--of"), ..problem })?;
            let link = Link::Learning { plan_key: plan.state_key.clone(), id: entry.id.clone() };
            (Some(link), format!("Linked {own} to {}", Learning { plan, entry }.label()))
        }
    };
    let change = PlanChange::Link { plan_key: plan.state_key.clone(), seq, link };
    Ok(Done::new(message, change::apply(context, [Change::Plans(change)])?))
}
