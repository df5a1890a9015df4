//! The hook and the instruction files of Gemini CLI.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Gemini;
use crate::agents::agent::Agent;
use crate::agents::event::{EventKind, StartCause, Verdict};
use crate::agents::setup::{
    Access, Forgetting, Hook, HookEntry, HookFormat, HookScope, InstructionFiles, Obstacle, Retention, Setup, Site,
};
use crate::files::homes::Homes;
use crate::files::json::Object;
use crate::files::place::resolved;
use crate::files::workspace::Workspace;

impl Setup for Gemini {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let (home, (names, refusal)) = (self.home(site.homes()), file_names(site));
        // The usual name is loaded whatever the setting says.
        let loaded: Vec<&str> = names.iter().map(String::as_str).filter(|name| *name != USUAL).chain([USUAL]).collect();
        let at_root = ["AGENTS.md"].into_iter().chain(names.iter().map(String::as_str));
        InstructionFiles {
            user: site.all_of(&home, &loaded),
            project: site.folders.iter().flat_map(|folder| site.all_of(folder, &loaded)).collect(),
            user_targets: names.iter().map(|name| home.join(name)).collect(),
            project_targets: at_root.map(|name| site.root().join(name)).collect(),
            import_hops: 5,
            refusal,
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> &dyn Hook {
        self
    }

    fn access_to(&self, folder: &Path, _homes: &Homes) -> Access {
        Access { arguments: vec![format!("--include-directories={}", folder.display())], variable: None }
    }

    fn retention(&self, site: &Site) -> Option<Retention> {
        const KEYS: [&str; 3] = ["general", "sessionRetention", "enabled"];
        let file = self.file(site.workspace, HookScope::User);
        let setting = &site.settings(&file)[KEYS[0]][KEYS[1]];
        let in_days = |age: &str| {
            let (number, hours) = [('h', 1), ('d', 24), ('w', 7 * 24), ('m', 30 * 24)]
                .into_iter()
                .find_map(|(unit, hours)| Some((age.strip_suffix(unit)?.parse::<u32>().ok()?, hours)))?;
            Some((u64::from(number) * hours).div_ceil(24))
        };
        let days = setting["maxAge"].as_str().and_then(in_days).unwrap_or(30);
        (setting[KEYS[2]] != false).then(|| Retention { days, file, keys: &KEYS, keeping: false.into() })
    }
}

const USUAL: &str = "GEMINI.md";

/// The settings that count, the stronger first. A project's are read only from the folder in which it starts.
fn settings_files(site: &Site) -> [PathBuf; 2] {
    [site.start().join(".gemini").join("settings.json"), Gemini.file(site.workspace, HookScope::User)]
}

/// What `context.fileName` names, in the project's settings or else the user's.
fn file_names(site: &Site) -> (Vec<String>, Option<String>) {
    let named_in = |file: &PathBuf| {
        let (names, refusal) = site.file_names(file, "context.fileName", &site.settings(file)["context"]["fileName"]);
        (!names.is_empty() || refusal.is_some()).then_some((names, refusal))
    };
    settings_files(site).iter().find_map(named_in).unwrap_or_else(|| (vec![USUAL.to_owned()], None))
}

/// Whether it trusts the folder in which it starts. `None` where it has yet to ask.
fn trust(site: &Site) -> Option<bool> {
    let [_, user] = settings_files(site);
    if let Some(forced) = site.homes().variable("GEMINI_CLI_TRUST_WORKSPACE") {
        return Some(forced == Path::new("true"));
    } else if site.settings(&user)["security"]["folderTrust"]["enabled"] == false {
        return Some(true);
    }
    let answers = site.settings(&user.with_file_name("trustedFolders.json"));
    let covers = |(folder, answer): &(&String, &Value)| {
        let folder = resolved(Path::new(folder));
        site.start().starts_with(folder.parent().filter(|_| *answer == "TRUST_PARENT").unwrap_or(&folder))
    };
    let (_, answer) = answers.as_object()?.iter().filter(covers).max_by_key(|(folder, _)| folder.len())?;
    Some(answer != "DO_NOT_TRUST")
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
            events: &[
                (EventKind::Start, "SessionStart"),
                (EventKind::Message, "BeforeAgent"),
                (EventKind::Call, "BeforeTool"),
                (EventKind::Stop, "AfterAgent"),
            ],
            run_tools: &["run_shell_command"],
            edit_tools: &["write_file", "replace"],
            arguments: "hook run --agent gemini",
            // Its timeout is in milliseconds.
            handler: |command| json!({ "type": "command", "command": command, "timeout": 10_000 }),
            ..HookFormat::DEFAULT
        }
    }

    fn other_files(&self, site: &Site) -> Vec<PathBuf> {
        settings_files(site).into()
    }

    fn obstacles(&self, site: &Site, entry: &HookEntry) -> Vec<Obstacle> {
        let (files, mut obstacles) = (settings_files(site), Vec::new());
        let switch =
            files.iter().find_map(|file| Some((file, site.settings(file)["hooksConfig"]["enabled"].as_bool()?)));
        if let Some((file, false)) = switch {
            obstacles.push(Obstacle::new(
                format!("all hooks are turned off in {}", site.label(file)),
                "Set `hooksConfig.enabled` to true there.",
            ));
        }
        let name = entry.handler.get("name").unwrap_or(&entry.handler["command"]);
        let disables = |file: &&PathBuf| {
            site.settings(file)["hooksConfig"]["disabled"].as_array().is_some_and(|all| all.contains(name))
        };
        obstacles.extend(files.iter().find(disables).map(|file| {
            Obstacle::new(
                format!("it is disabled in {}", site.label(file)),
                "Take it out of `hooksConfig.disabled` there.",
            )
        }));
        if entry.scope == HookScope::Project && entry.file != files[0] {
            obstacles.push(Obstacle::not_read_from_here(site, entry));
        }
        match trust(site) {
            Some(true) => {}
            Some(false) => obstacles.push(Obstacle::new(
                "Gemini CLI does not trust this folder",
                "Start it here, and trust the folder in /permissions.",
            )),
            None => obstacles.push(Obstacle::new(
                "Gemini CLI does not trust this folder yet",
                "Start it here, and trust the folder.",
            )),
        }
        obstacles
    }

    /// For a start, a matcher is one exact word.
    fn matches_startup(&self, matcher: &str) -> bool {
        matches!(matcher.trim(), "" | "*" | "startup")
    }

    fn reply(&self, kind: EventKind, _input: &Object, verdict: &Verdict) -> Option<Value> {
        match verdict {
            Verdict::Refuse(reason) => Some(json!({ "decision": "deny", "reason": reason })),
            _ => self.format().reply(kind, verdict),
        }
    }

    fn forgetting(&self) -> Forgetting {
        Forgetting {
            at_resume: true,
            ignored_starts: &[StartCause::Resume, StartCause::Clear],
            compaction_mark: Some("</state_snapshot>"),
        }
    }

    fn condition(&self, entry: &HookEntry) -> Option<&'static str> {
        (entry.scope == HookScope::Project)
            .then_some("Gemini CLI warns of a project's hook the first time that it sees it.")
    }
}
