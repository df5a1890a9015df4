//! The hook and the instruction files of Codex.

use std::path::PathBuf;

use super::Codex;
use crate::agents::agent::Agent;
use crate::agents::setup::{HookScope, Setup};
use crate::files::workspace::Workspace;

impl Setup for Codex {
    fn hook_file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        match scope {
            HookScope::User => self.home(&workspace.homes).join("hooks.json"),
            // Codex reads the main checkout's file from a linked worktree too.
            HookScope::Project => workspace.main_checkout().join(".codex").join("hooks.json"),
        }
    }

    fn hook_advice(&self) -> &'static str {
        "Codex skips it until you approve it in /hooks."
    }
}
