//! Saving a change to a plan's learnings, or to the marks on its friction.

use std::sync::Arc;

use super::learning::LearningChange;
use super::plan::Plan;
use super::{learnings, store};
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Learning(Arc<Plan>, LearningChange),
    Marks { plan: Arc<Plan>, seqs: Vec<u64>, dismissed: bool },
}

impl Change {
    /// Makes the change, and gives its inverse.
    pub fn apply(&self, workspace: &Workspace) -> Result<Option<Self>> {
        let state = State::of(workspace);
        match self {
            Self::Learning(plan, change) => {
                Ok(learnings::apply(workspace, &state, plan, change)?
                    .map(|inverse| Self::Learning(plan.clone(), inverse)))
            }
            Self::Marks { plan, seqs, dismissed } => store::marks(&state, &plan.state_key).update(|marks| {
                let changes =
                    |seq: &u64| if *dismissed { marks.dismissed.insert(*seq) } else { marks.dismissed.remove(seq) };
                let seqs = seqs.iter().copied().filter(changes).collect();
                Ok(Some(Self::Marks { plan: plan.clone(), seqs, dismissed: !dismissed }))
            }),
        }
    }
}
