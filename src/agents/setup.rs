//! How rules reach an agent: its start hook and its instruction files.

use std::path::PathBuf;

use crate::files::workspace::Workspace;

/// Whose settings a hook goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookScope {
    Project,
    User,
}

pub trait Setup {
    fn hook_file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf;

    /// What the user has still to do once the hook is installed.
    fn hook_advice(&self) -> &'static str {
        ""
    }
}
