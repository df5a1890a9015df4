//! Saving a change to an instruction file.

use super::block;
use super::promote::RuleChange;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub struct Change(pub RuleChange);

impl Change {
    /// Makes the change, and gives its inverse.
    pub fn apply(&self, workspace: &Workspace) -> Result<Option<Self>> {
        Ok(Some(Self(block::apply(&State::of(workspace), &self.0)?)))
    }
}
