//! Saving a change to a plan's learnings, or to what we store about the plan.

use std::sync::Arc;

use super::friction::Triage;
use super::learnings::save::{self, Revert};
use super::plan::Plan;
use super::proposal::Decision;
use super::store;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Takes back what was done to an entry of `learnings.json`.
    Entry(Arc<Plan>, Revert),
    Triage {
        plan_key: String,
        seqs: Vec<u64>,
        triage: Triage,
    },
    /// With no decision, the proposal is as it was before anyone marked it.
    Proposal {
        plan_key: String,
        id: String,
        decision: Option<Decision>,
    },
}

impl Change {
    /// Makes the change, and gives its inverse.
    pub fn apply(&self, workspace: &Workspace) -> Result<Self> {
        let state = State::of(workspace);
        Ok(match self {
            Self::Entry(plan, revert) => Self::Entry(plan.clone(), save::revert(workspace, plan, revert)?),
            Self::Triage { plan_key, seqs, triage } => store::marks(&state, plan_key).update(|marks| {
                let changes = |seq: &u64| match triage {
                    Triage::Dismiss => marks.dismissed.insert(*seq),
                    Triage::Restore => marks.dismissed.remove(seq),
                };
                let seqs = seqs.iter().copied().filter(changes).collect();
                Ok(Self::Triage { plan_key: plan_key.clone(), seqs, triage: triage.opposite() })
            })?,
            Self::Proposal { plan_key, id, decision } => store::proposals(&state, plan_key).update(|stored| {
                let decision = match decision {
                    Some(decision) => stored.proposals.insert(id.clone(), decision.clone()),
                    None => stored.proposals.remove(id),
                };
                Ok(Self::Proposal { plan_key: plan_key.clone(), id: id.clone(), decision })
            })?,
        })
    }
}
