//! The hook and the instruction files of Claude Code.

use std::path::PathBuf;

use super::Claude;
use crate::agents::agent::Agent;
use crate::agents::setup::{HookScope, Setup};
use crate::files::workspace::Workspace;

impl Setup for Claude {
    fn hook_file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        match scope {
            HookScope::User => self.home(&workspace.homes).join("settings.json"),
            HookScope::Project => workspace.root.join(".claude").join("settings.local.json"),
        }
    }
}
