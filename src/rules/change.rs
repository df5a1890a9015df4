//! Saving a decision on a correction.

use std::sync::Arc;

use super::correction::Correction;
use super::decision::{Decision, Decisions, Verb};
use super::store;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::model::correction::CorrectionId;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Decide(Arc<Correction>, Verb),
    /// Puts back `was`, provided that the decision is still `now`.
    Undecide {
        id: CorrectionId,
        now: Option<Decision>,
        was: Option<Decision>,
    },
}

impl Change {
    /// Makes the change, and gives its inverse.
    pub fn apply(&self, workspace: &Workspace) -> Result<Option<Self>> {
        store::decisions(&State::of(workspace)).update(|kept| match self {
            Self::Decide(correction, verb) => {
                let mut decision = kept.decisions.get(&correction.id).cloned().unwrap_or_default();
                decision.apply(verb, correction)?;
                let decision = Some(decision).filter(|decision| *decision != Decision::default());
                Ok(Some(replace(&mut kept.decisions, correction.id, decision)))
            }
            Self::Undecide { id, now, .. } if kept.decisions.get(id) != now.as_ref() => {
                Err(Problem::new(format!("correction {id} has been changed since"), "It was left as it is now."))
            }
            Self::Undecide { id, was, .. } => Ok(Some(replace(&mut kept.decisions, *id, was.clone()))),
        })
    }
}

fn replace(decisions: &mut Decisions, id: CorrectionId, now: Option<Decision>) -> Change {
    let was = match &now {
        Some(decision) => decisions.insert(id, decision.clone()),
        None => decisions.remove(&id),
    };
    Change::Undecide { id, now, was }
}
