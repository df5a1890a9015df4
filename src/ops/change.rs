//! Making several changes as one, and taking them back.

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use crate::files::workspace::Workspace;
use crate::text::problem::Result;
use crate::{plans, rules};

/// One save. Making it gives the change that takes it back.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Change {
    Rules(rules::store::RuleEdit),
    Instructions(rules::instructions::change::FileChange),
    Plans(plans::store::PlanChange),
}

impl Change {
    fn apply(&self, workspace: &Workspace) -> Result<Self> {
        Ok(match self {
            Self::Rules(change) => Self::Rules(change.apply(workspace)?),
            Self::Instructions(change) => Self::Instructions(change.apply(workspace)?),
            Self::Plans(change) => Self::Plans(change.apply(workspace)?),
        })
    }
}

/// The changes that take a write back, in the order to make them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Undo(pub(super) Vec<Change>);

/// What came of a write.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "change")]
pub struct Done {
    /// The id of what was added, if anything was.
    pub id: Option<String>,
    /// For people; its wording may change.
    pub message: String,
    /// What else the user should know of it.
    pub notes: Vec<String>,
    /// A part of it was refused, as the notes say.
    #[serde(skip)]
    pub is_partial: bool,
    #[serde(skip)]
    pub undo: Undo,
}

impl Done {
    pub fn new(message: impl Into<String>, undo: Undo) -> Self {
        Self { message: message.into(), undo, ..Self::default() }
    }
}

/// Makes the changes in order. If one fails, the earlier ones are taken back, or the problem says that they stand.
pub(super) fn apply(context: &Context, changes: impl IntoIterator<Item = Change>) -> Result<Undo> {
    let mut inverses: Vec<Change> = Vec::new();
    for change in changes {
        match change.apply(&context.workspace) {
            Ok(inverse) => inverses.push(inverse),
            Err(mut problem) => {
                let stuck = inverses.iter().rev().filter(|inverse| inverse.apply(&context.workspace).is_err()).count();
                if stuck > 0 {
                    problem.hint.push_str(" What was saved before this failed stays saved.");
                }
                return Err(problem);
            }
        }
    }
    inverses.reverse();
    Ok(Undo(inverses))
}

pub fn undo(context: &Context, undo: &Undo) -> Result<Done> {
    let _lock = context.state().lock_rules()?;
    Ok(Done::new("Undone", apply(context, undo.0.iter().cloned())?))
}
