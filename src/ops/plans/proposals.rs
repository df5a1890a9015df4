//! Deciding about a learning's proposal.

use std::sync::Arc;

use super::learnings::entry;
use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::rules;
use crate::plans::change::Change as PlanChange;
use crate::plans::learning::Learning;
use crate::plans::plan::Plan;
use crate::plans::proposal::{Decision, ProposalStatus};
use crate::text::problem::Result;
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
    let change = PlanChange::Proposal { plan_key: plan.state_key.clone(), id: id.to_owned(), decision: Some(decision) };
    let undo = change::apply(context, [Change::Plans(change)])?;
    let notes =
        has_secret.then(|| "The note seems to hold a secret, which was masked.".to_owned()).into_iter().collect();
    Ok(Done { notes, ..Done::new(format!("Marked {} {}", Learning { plan, entry }.label(), status.name()), undo) })
}

/// Makes the proposal, or `words` in its place, a confirmed rule and promotes it. The proposal's status stays.
pub(super) fn promote(context: &Context, plans: &[Arc<Plan>], id: &str, words: Option<&str>) -> Result<Done> {
    let (_, entry) = entry(plans, id)?;
    rules::promote_words(context, words.unwrap_or(&entry.lesson.proposal))
}
