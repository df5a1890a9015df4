//! The hook and the instruction files of Cursor.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Cursor;
use crate::agents::claude;
use crate::agents::event::{EventKind, Verdict};
use crate::agents::setup::{
    Forgetting, Hook, HookEntry, HookFormat, HookScope, InstructionFiles, Nesting, Repeats, Setup, Site,
};
use crate::files::homes::Homes;
use crate::files::json::Object;
use crate::files::workspace::Workspace;

impl Setup for Cursor {
    /// Its user-wide rules are in its settings, not in a file. Only its CLI loads `CLAUDE.md`, so that is not counted on.
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let mut rules = site.files_under(&site.root().join(".cursor").join("rules"), "mdc");
        rules.retain(|file| site.front_matter(file, "alwaysApply").is_some_and(|value| value == "true"));
        InstructionFiles {
            project: site.folders.iter().flat_map(|folder| site.all_of(folder, &["AGENTS.md"])).chain(rules).collect(),
            project_targets: vec![site.root().join("AGENTS.md")],
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> &dyn Hook {
        self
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
        [claude::project_settings(site), vec![site.homes().home.join(".claude").join("settings.json")]].concat()
    }

    fn format(&self) -> HookFormat {
        HookFormat {
            events: &[
                (EventKind::Start, "sessionStart"),
                (EventKind::Message, "beforeSubmitPrompt"),
                (EventKind::Call, "preToolUse"),
                (EventKind::Stop, "stop"),
            ],
            run_tools: &["Shell"],
            edit_tools: &["Write", "Delete"],
            nesting: Nesting::Flat,
            arguments: "hook run --agent cursor",
            handler: |command| json!({ "command": command }),
            command_keys: &["command"],
            script: None,
            version: Some(1),
            repeats: Repeats::RunEach,
        }
    }

    fn condition(&self, entry: &HookEntry) -> Option<&'static str> {
        (entry.scope == HookScope::Project).then_some("Cursor runs it only in a folder that you have trusted.")
    }

    fn recognises(&self, input: &Object, _homes: &Homes) -> bool {
        input.has("conversation_id") || input.has("workspace_roots")
    }

    fn reply(&self, kind: EventKind, _input: &Object, verdict: &Verdict) -> Option<Value> {
        match verdict {
            // It takes no context with a message.
            Verdict::Context(words) if kind == EventKind::Start => Some(json!({ "additional_context": words })),
            Verdict::Refuse(reason) => {
                Some(json!({ "permission": "deny", "agent_message": reason, "user_message": reason }))
            }
            Verdict::Hold(reason) => Some(json!({ "followup_message": reason })),
            Verdict::Pass | Verdict::Context(_) => None,
        }
    }

    /// Its documentation does not say, so the rules are given again.
    fn forgetting(&self) -> Forgetting {
        Forgetting { at_resume: true, ..Forgetting::default() }
    }
}
