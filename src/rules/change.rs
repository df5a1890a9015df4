//! Saving decisions on corrections.

use std::sync::Arc;

use jiff::Timestamp;

use super::correction::Correction;
use super::decision::{Decision, Decisions, Verb};
use super::store;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::model::correction::{CorrectionId, Scope};
use crate::text::problem::{Problem, Result};

/// One save of the decisions of one scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    scope: Scope,
    edit: Edit,
}

#[derive(Clone, Debug, PartialEq)]
enum Edit {
    /// Applies the verbs, in order, to each correction. One of the other scope brings its decision along.
    Decide {
        corrections: Vec<Arc<Correction>>,
        verbs: Vec<Verb>,
        now: Timestamp,
    },
    /// Drops decisions that have moved to the other scope.
    Remove(Vec<CorrectionId>),
    Revert(Vec<Replaced>),
}

#[derive(Clone, Debug, PartialEq)]
struct Replaced {
    id: CorrectionId,
    was: Option<Decision>,
    now: Option<Decision>,
}

impl Change {
    /// The saves that apply `verbs` to all of `corrections`, however many they are.
    pub fn deciding(corrections: &[Arc<Correction>], verbs: &[Verb], now: Timestamp) -> Vec<Self> {
        let new_scope = verbs.iter().find_map(|verb| if let Verb::Scope(scope) = verb { Some(*scope) } else { None });
        let mut changes = Vec::new();
        for scope in [Scope::Project, Scope::User] {
            let own = corrections.iter().filter(|correction| new_scope.unwrap_or(correction.scope) == scope);
            let corrections: Vec<Arc<Correction>> = own.cloned().collect();
            let moved = corrections.iter().filter(|correction| correction.scope != scope);
            let moved: Vec<CorrectionId> = moved.map(|correction| correction.id).collect();
            if !corrections.is_empty() {
                changes.push(Self { scope, edit: Edit::Decide { corrections, verbs: verbs.to_vec(), now } });
            }
            // A decision is saved in its new file before it leaves the old one, so that a crash cannot lose it.
            if !moved.is_empty() {
                changes.push(Self { scope: scope.other(), edit: Edit::Remove(moved) });
            }
        }
        changes
    }

    /// Makes the change, and gives its inverse.
    pub fn apply(&self, workspace: &Workspace) -> Result<Self> {
        let state = State::of(workspace);
        let other = match &self.edit {
            Edit::Decide { corrections, .. } if corrections.iter().any(|one| one.scope != self.scope) => {
                store::decisions_in(&state, self.scope.other()).read()?.decisions
            }
            _ => Decisions::new(),
        };
        let replaced =
            store::decisions_in(&state, self.scope).update(|stored| self.edit(&mut stored.decisions, &other))?;
        Ok(Self { scope: self.scope, edit: Edit::Revert(replaced) })
    }

    fn edit(&self, own: &mut Decisions, other: &Decisions) -> Result<Vec<Replaced>> {
        let mut replaced = Vec::new();
        match &self.edit {
            Edit::Decide { corrections, verbs, now } => {
                for correction in corrections {
                    let id = correction.id;
                    let brought = other.get(&id).filter(|_| correction.scope != self.scope);
                    let before =
                        Decision { scope: self.scope, ..brought.or(own.get(&id)).cloned().unwrap_or_default() };
                    let mut decision = before.clone();
                    verbs.iter().try_for_each(|verb| decision.apply(verb, correction, *now))?;
                    if decision != before || brought.is_some() {
                        replaced.push(replace(own, id, Some(decision)));
                    }
                }
            }
            Edit::Remove(ids) => replaced.extend(ids.iter().map(|id| replace(own, *id, None))),
            Edit::Revert(earlier) => {
                for Replaced { id, was, now } in earlier.iter().rev() {
                    if own.get(id) != now.as_ref() {
                        let cause = format!("correction {id} has been changed since");
                        return Err(Problem::new(cause, "It was left as it is now."));
                    }
                    replaced.push(replace(own, *id, was.clone()));
                }
            }
        }
        Ok(replaced)
    }
}

fn replace(decisions: &mut Decisions, id: CorrectionId, now: Option<Decision>) -> Replaced {
    let was = match &now {
        Some(decision) => decisions.insert(id, decision.clone()),
        None => decisions.remove(&id),
    };
    Replaced { id, was, now }
}
