//! Carrying out changes.

use super::state::State;
use super::workspace::Workspace;
use super::{learnings, rules};
use crate::domain::change::{Applied, Change};
use crate::domain::correction::CorrectionId;
use crate::domain::decision::{Decision, Decisions};
use crate::domain::learning::Draft;
use crate::domain::mask::mask;
use crate::domain::problem::{Problem, Result};

/// Makes the changes in order, and takes them back if one fails.
pub fn apply(workspace: &Workspace, changes: &[Change]) -> Result<Applied> {
    let (state, mut applied) = (State::of(workspace), Applied::default());
    for change in changes {
        let inverse = apply_one(workspace, &state, change, &mut applied.new_id).inspect_err(|_| {
            applied.undo.iter().for_each(|inverse| drop(apply_one(workspace, &state, inverse, &mut None)))
        })?;
        applied.undo.splice(..0, inverse);
    }
    Ok(applied)
}

fn apply_one(
    workspace: &Workspace,
    state: &State,
    change: &Change,
    new_id: &mut Option<String>,
) -> Result<Option<Change>> {
    Ok(Some(match change {
        Change::Learning(plan, change) => {
            return Ok(learnings::apply(workspace, state, plan, change, new_id)?
                .map(|inverse| Change::Learning(plan.clone(), inverse)));
        }
        Change::Marks { plan, seqs, dismissed } => {
            let changed = state.plan(&plan.state_key).update(|marks| {
                Ok(seqs
                    .iter()
                    .copied()
                    .filter(|&seq| if *dismissed { marks.dismissed.insert(seq) } else { marks.dismissed.remove(&seq) })
                    .collect())
            })?;
            Change::Marks { plan: plan.clone(), seqs: changed, dismissed: !dismissed }
        }
        Change::Decide(correction, verb) => state.workspace().update(|kept| {
            let mut decision = kept.decisions.get(&correction.id).cloned().unwrap_or_default();
            decision.apply(verb, correction)?;
            Ok(replace(
                &mut kept.decisions,
                correction.id,
                Some(decision).filter(|decision| *decision != Decision::default()),
            ))
        })?,
        Change::Undecide { id, now, was } => state.workspace().update(|kept| {
            if kept.decisions.get(id) != now.as_ref() {
                return Err(Problem::new(
                    format!("correction {id} has been changed since"),
                    "It was left as it is now.",
                ));
            }
            Ok(replace(&mut kept.decisions, *id, was.clone()))
        })?,
        Change::Rule(change) => Change::Rule(rules::apply(state, change)?),
        Change::Draft { plan, origin, draft } => {
            let mut masked = draft.clone();
            masked.iter_mut().flat_map(Draft::fields).for_each(|field| *field = mask(field).into_owned());
            Change::Draft {
                draft: state.drafts(&plan.state_key).set(origin, masked)?,
                plan: plan.clone(),
                origin: origin.clone(),
            }
        }
        Change::Wording { origin, text } => {
            let masked = text.as_deref().map(|text| mask(text).into_owned());
            Change::Wording { text: state.wordings().set(origin, masked)?, origin: origin.clone() }
        }
    }))
}

fn replace(decisions: &mut Decisions, id: CorrectionId, now: Option<Decision>) -> Change {
    let was = match &now {
        Some(decision) => decisions.insert(id, decision.clone()),
        None => decisions.remove(&id),
    };
    Change::Undecide { id, now, was }
}
