//! The hook and the instruction files of Cursor.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Cursor;
use crate::agents::claude;
use crate::agents::setup::{Hook, HookEntry, HookFormat, HookScope, InstructionFiles, Nesting, Repeats, Setup, Site};
use crate::files::workspace::Workspace;

impl Setup for Cursor {
    /// Its user-wide rules are in its settings, not in a file.
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let mut rules = site.files_under(&site.root().join(".cursor").join("rules"), "mdc");
        rules.retain(|file| site.front_matter(file, "alwaysApply").is_some_and(|value| value == "true"));
        InstructionFiles {
            project: site.folders.iter().flat_map(|folder| site.all_of(folder, &["AGENTS.md"])).chain(rules).collect(),
            project_targets: vec![site.root().join("AGENTS.md")],
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> Option<&dyn Hook> {
        Some(self)
    }
}

impl Hook for Cursor {
    fn file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        let folder = match scope {
            HookScope::User => &workspace.homes.home,
            HookScope::Project => &workspace.root,
        };
        folder.join(".cursor").join("hooks.json")
    }

    fn borrowed_files(&self, site: &Site) -> Vec<PathBuf> {
        claude::project_settings(site)
    }

    fn format(&self) -> HookFormat {
        HookFormat {
            event: "sessionStart",
            nesting: Nesting::Flat,
            arguments: "hook run --agent cursor",
            handler: |command| json!({ "command": command }),
            command_key: "command",
            version: Some(1),
            repeats: Repeats::RunEach,
        }
    }

    fn condition(&self, entry: &HookEntry) -> Option<&'static str> {
        (entry.scope == HookScope::Project).then_some("Cursor runs it only in a folder that you have trusted.")
    }

    fn recognises(&self, event: &Value) -> bool {
        event.get("conversation_id").is_some() || event.get("workspace_roots").is_some()
    }

    fn envelope(&self, report: &str) -> Value {
        json!({ "additional_context": report })
    }
}
