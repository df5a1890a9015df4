//! The hook and the instruction files of Gemini CLI.

use std::path::PathBuf;

use serde_json::json;

use super::Gemini;
use crate::agents::agent::Agent;
use crate::agents::setup::{Hook, HookEntry, HookFormat, HookScope, InstructionFiles, Obstacle, Setup, Site};
use crate::files::workspace::Workspace;

impl Setup for Gemini {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let (home, (names, refusal)) = (self.home(site.homes()), file_names(site));
        let at_root = ["AGENTS.md"].into_iter().chain(names.iter().map(String::as_str));
        InstructionFiles {
            user: site.all_of(&home, &names),
            project: site.folders.iter().flat_map(|folder| site.all_of(folder, &names)).collect(),
            user_targets: names.iter().map(|name| home.join(name)).collect(),
            project_targets: at_root.map(|name| site.root().join(name)).collect(),
            import_hops: 5,
            refusal,
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> Option<&dyn Hook> {
        Some(self)
    }
}

/// What `context.fileName` names, in the project's settings or else the user's.
fn file_names(site: &Site) -> (Vec<String>, Option<String>) {
    let named_in = |scope| {
        let file = Gemini.file(site.workspace, scope);
        let (names, refusal) = site.file_names(&file, "context.fileName", &site.settings(&file)["context"]["fileName"]);
        (!names.is_empty() || refusal.is_some()).then_some((names, refusal))
    };
    let named = named_in(HookScope::Project).or_else(|| named_in(HookScope::User));
    named.unwrap_or_else(|| (vec!["GEMINI.md".to_owned()], None))
}

impl Hook for Gemini {
    fn file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        match scope {
            HookScope::User => self.home(&workspace.homes).join("settings.json"),
            HookScope::Project => workspace.root.join(".gemini").join("settings.json"),
        }
    }

    fn format(&self) -> HookFormat {
        HookFormat {
            arguments: "hook run --agent gemini",
            // Its timeout is in milliseconds.
            handler: |command| json!({ "type": "command", "command": command, "timeout": 10_000 }),
            ..HookFormat::DEFAULT
        }
    }

    fn obstacles(&self, site: &Site, _entry: &HookEntry) -> Vec<Obstacle> {
        let files = [HookScope::Project, HookScope::User].map(|scope| self.file(site.workspace, scope));
        let switch =
            files.iter().find_map(|file| Some((file, site.settings(file)["hooksConfig"]["enabled"].as_bool()?)));
        let Some((file, false)) = switch else { return Vec::new() };
        vec![Obstacle::new(
            format!("all hooks are turned off in {}", site.label(file)),
            "Set `hooksConfig.enabled` to true there.",
        )]
    }

    fn condition(&self, entry: &HookEntry) -> Option<&'static str> {
        (entry.scope == HookScope::Project)
            .then_some("Gemini CLI warns of a project's hook the first time that it sees it.")
    }
}
