//! The hook and the instruction files of Gemini CLI.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::Gemini;
use crate::agents::agent::Agent;
use crate::agents::setup::{Hook, HookEntry, HookFormat, HookScope, InstructionFiles, Obstacle, Setup, Site};
use crate::files::workspace::Workspace;

impl Setup for Gemini {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let (home, names) = (self.home(site.homes()), file_names(site));
        let at_root = ["AGENTS.md"].into_iter().chain(names.iter().map(String::as_str));
        InstructionFiles {
            user: site.all_of(&home, &names),
            project: site.folders.iter().flat_map(|folder| site.all_of(folder, &names)).collect(),
            user_targets: names.iter().map(|name| home.join(name)).collect(),
            project_targets: at_root.map(|name| site.root().join(name)).collect(),
            import_hops: 5,
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> Option<&dyn Hook> {
        Some(self)
    }
}

/// What `context.fileName` names, in the project's settings or else the user's.
fn file_names(site: &Site) -> Vec<String> {
    // A project's settings must not be able to send a rule to a file outside it.
    let stays_inside =
        |name: &&str| !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    let named_in = |scope| {
        let settings = site.settings(&Gemini.file(site.workspace, scope));
        let named = &settings["context"]["fileName"];
        let names = named.as_array().map_or(std::slice::from_ref(named), Vec::as_slice);
        let names: Vec<String> =
            names.iter().filter_map(Value::as_str).filter(stays_inside).map(str::to_owned).collect();
        (!names.is_empty()).then_some(names)
    };
    named_in(HookScope::Project).or_else(|| named_in(HookScope::User)).unwrap_or_else(|| vec!["GEMINI.md".to_owned()])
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
