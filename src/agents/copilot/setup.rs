//! The hook and the instruction files of Copilot CLI.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Copilot;
use crate::agents::agent::Agent;
use crate::agents::claude;
use crate::agents::event::{Event, EventKind, Moment, Verdict};
use crate::agents::setup::{
    Access, Forgetting, Hook, HookEntry, HookFormat, HookScope, InstructionFiles, Nesting, Obstacle, Repeats, Setup,
    Site,
};
use crate::files::homes::Homes;
use crate::files::json::Object;
use crate::files::place::resolved;
use crate::files::trust;
use crate::files::workspace::Workspace;

const NAMES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
const USER_FILE: &str = "copilot-instructions.md";

impl Setup for Copilot {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let home = self.home(site.homes());
        let mut project: Vec<PathBuf> = site.folders.iter().flat_map(|folder| site.all_of(folder, &NAMES)).collect();
        project.extend(site.standing_rules(&site.root().join(".claude")));
        project.extend(standing_instructions(site, &site.root().join(".github")));
        InstructionFiles {
            user: site.all_of(&home, &[USER_FILE]),
            project,
            user_targets: vec![home.join(USER_FILE)],
            project_targets: NAMES.map(|name| site.root().join(name)).into(),
            import_hops: 4,
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> &dyn Hook {
        self
    }

    fn access_to(&self, folder: &Path, _homes: &Homes) -> Access {
        Access { arguments: vec![format!("--add-dir={}", folder.display())], variable: None }
    }
}

/// Those whose `applyTo` takes in every file.
fn standing_instructions(site: &Site, folder: &Path) -> Vec<PathBuf> {
    let is_for_all = |glob: String| matches!(glob.trim_matches(['"', '\'']), "**" | "**/*");
    let mut files = site.files_under(&folder.join("instructions"), "md");
    files.retain(|file| {
        file.to_string_lossy().ends_with(".instructions.md")
            && site.front_matter(file, "applyTo").is_some_and(is_for_all)
    });
    files
}

/// When it runs one of Claude Code's entries, it names the event and the tool as that agent does.
fn is_borrowed(input: &Object) -> bool {
    !input.has("sessionId") && input.has("hook_event_name")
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
        all.filter(|file| !own.contains(file)).chain([self.home(site.homes()).join("settings.json")]).collect()
    }

    fn borrowed_files(&self, site: &Site) -> Vec<PathBuf> {
        claude::project_settings(site)
    }

    fn format(&self) -> HookFormat {
        HookFormat {
            events: &[
                (EventKind::Start, "sessionStart"),
                (EventKind::Message, "userPromptSubmitted"),
                (EventKind::Call, "preToolUse"),
                (EventKind::Stop, "agentStop"),
            ],
            run_tools: &["bash", "powershell"],
            edit_tools: &["create", "edit", "apply_patch", "str_replace_editor"],
            nesting: Nesting::Flat,
            arguments: "hook run --agent copilot",
            handler: |command| {
                let key = if cfg!(windows) { "command" } else { "bash" };
                json!({ "type": "command", key: command, "timeoutSec": 10 })
            },
            command_keys: &["bash", "command"],
            script: None,
            version: Some(1),
            repeats: Repeats::RunEach,
        }
    }

    fn obstacles(&self, site: &Site, entry: &HookEntry) -> Vec<Obstacle> {
        let of_project =
            ["settings.local.json", "settings.json"].map(|name| site.root().join(".github/copilot").join(name));
        let own_file = Some(&entry.file).filter(|file| !file.ends_with("settings.json"));
        let switch = of_project.iter().chain(own_file).find(|file| site.settings(file)["disableAllHooks"] == true);
        let turned_off = switch.map(|file| {
            Obstacle::new(
                format!("hooks are turned off in {}", site.label(file)),
                "Take `disableAllHooks` out of that file.",
            )
        });
        let config = site.settings(&self.home(site.homes()).join("config.json"));
        let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let needs_trust = entry.scope == HookScope::Project
            && !trusted.any(|folder| site.start().starts_with(resolved(Path::new(folder))));
        let untrusted = needs_trust.then(|| {
            Obstacle::new(
                "Copilot CLI does not trust this folder yet",
                "Start it here, and have it remember that you trust the folder.",
            )
        });
        turned_off.into_iter().chain(untrusted).collect()
    }

    /// Claude Code inherits the variable if it is started from Copilot's shell, but sends a transcript and no time.
    fn recognises(&self, input: &Object, homes: &Homes) -> bool {
        input.has("sessionId")
            || input.get("source").name() == "new"
            || homes.variable("COPILOT_CLI").is_some() && (input.has("timestamp") || !input.has("transcript_path"))
    }

    fn event(&self, kind: Option<EventKind>, input: &Object, homes: &Homes) -> Event {
        let mut event = if is_borrowed(input) { HookFormat::DEFAULT } else { self.format() }.event(kind, input);
        let is_viewing =
            input.get("toolArgs").get("command").name() == "view" && input.get("toolName").is("str_replace_editor");
        if is_viewing {
            event.moment = Moment::Other;
        }
        // Only a stop names the transcript.
        let session = event.session.as_deref().map(Path::new).filter(|id| trust::is_plain(id));
        event.transcript =
            event.transcript.or(session.map(|id| self.home(homes).join("session-state").join(id).join(super::EVENTS)));
        event
    }

    fn reply(&self, kind: EventKind, input: &Object, verdict: &Verdict) -> Option<Value> {
        match verdict {
            Verdict::Context(words) => Some(json!({ "additionalContext": words })),
            Verdict::Refuse(reason) if !is_borrowed(input) => {
                Some(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }))
            }
            _ => HookFormat::DEFAULT.reply(kind, verdict),
        }
    }

    fn forgetting(&self) -> Forgetting {
        Forgetting {
            at_resume: true,
            compaction_mark: Some("\"session.compaction_complete\""),
            ..Forgetting::default()
        }
    }
}
