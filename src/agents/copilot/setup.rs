//! The hook and the instruction files of Copilot CLI.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Copilot;
use crate::agents::agent::Agent;
use crate::agents::claude;
use crate::agents::setup::{Hook, HookEntry, HookFormat, HookScope, InstructionFiles, Nesting, Repeats, Setup, Site};
use crate::files::workspace::Workspace;

const NAMES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
const USER_FILE: &str = "copilot-instructions.md";

impl Setup for Copilot {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let home = self.home(site.homes());
        InstructionFiles {
            user: site.all_of(&home, &[USER_FILE]),
            project: site.folders.iter().flat_map(|folder| site.all_of(folder, &NAMES)).collect(),
            user_targets: vec![home.join(USER_FILE)],
            project_targets: NAMES.map(|name| site.root().join(name)).into(),
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> Option<&dyn Hook> {
        Some(self)
    }
}

impl Hook for Copilot {
    /// It reads every file of a folder, so the hook gets one of its own.
    fn file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        let folder = match scope {
            HookScope::User => self.home(&workspace.homes),
            HookScope::Project => workspace.root.join(".github"),
        };
        folder.join("hooks").join("dwp-tui.json")
    }

    fn other_files(&self, site: &Site) -> Vec<PathBuf> {
        let own = [HookScope::Project, HookScope::User].map(|scope| self.file(site.workspace, scope));
        let all = own.iter().filter_map(|file| file.parent()).flat_map(|folder| site.files_under(folder, "json"));
        all.filter(|file| !own.contains(file)).collect()
    }

    fn borrowed_files(&self, site: &Site) -> Vec<PathBuf> {
        claude::project_settings(site)
    }

    fn format(&self) -> HookFormat {
        HookFormat {
            event: "sessionStart",
            nesting: Nesting::Flat,
            arguments: "hook run --agent copilot",
            handler: |command| json!({ "type": "command", "bash": command, "timeoutSec": 10 }),
            command_key: "bash",
            version: Some(1),
            repeats: Repeats::RunEach,
        }
    }

    fn condition(&self, entry: &HookEntry) -> Option<&'static str> {
        (entry.scope == HookScope::Project).then_some("Copilot CLI runs it only in a folder that you have trusted.")
    }

    fn recognises(&self, event: &Value) -> bool {
        event.get("sessionId").is_some()
    }

    fn envelope(&self, report: &str) -> Value {
        json!({ "additionalContext": report })
    }
}
