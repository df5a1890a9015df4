//! The hook and the instruction files of Claude Code.

use std::path::{Path, PathBuf};

use super::Claude;
use crate::agents::agent::Agent;
use crate::agents::event::{Event, EventKind, Inheritance, Moment};
use crate::agents::setup::{Hook, HookEntry, HookScope, InstructionFiles, Obstacle, Retention, Setup, Site};
use crate::files::homes::Homes;
use crate::files::json::Object;
use crate::files::place::resolved;
use crate::files::workspace::Workspace;

const OWN_NAMES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const PERSONAL_SETTINGS: &str = ".claude/settings.local.json";
const SHARED_SETTINGS: &str = ".claude/settings.json";
const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

impl Setup for Claude {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let home = self.home(site.homes());
        let user_file = home.join("CLAUDE.md");
        let on_the_way = |names: &[&str]| -> Vec<PathBuf> {
            site.ancestors().into_iter().flat_map(|folder| site.all_of(folder, names)).collect()
        };
        // The user-wide file lies on the way to most projects, and does not turn AGENTS.md off.
        let mut project = on_the_way(&OWN_NAMES);
        project.retain(|file| file.parent().map(resolved) != Some(resolved(&home)));
        if project.is_empty() {
            project = on_the_way(&["AGENTS.md"]);
        }
        project.extend(site.folders.iter().flat_map(|folder| site.standing_rules(&folder.join(".claude"))));
        InstructionFiles {
            user: [site.all_of(&home, &["CLAUDE.md"]), site.standing_rules(&home)].concat(),
            project,
            user_targets: vec![user_file],
            project_targets: ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"].map(|name| site.root().join(name)).into(),
            import_hops: 4,
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> &dyn Hook {
        self
    }

    /// No value turns deleting off, so ten years stand for ever.
    fn retention(&self, site: &Site) -> Option<Retention> {
        const KEY: &str = "cleanupPeriodDays";
        const FOR_EVER: u64 = 3650;
        let file = self.file(site.workspace, HookScope::User);
        let days = site.settings(&file)[KEY].as_u64().unwrap_or(30);
        (days < FOR_EVER).then(|| Retention { days, file, keys: &[KEY], keeping: FOR_EVER.into() })
    }
}

/// The project's settings, which some other agents run hooks from too.
pub fn project_settings(site: &Site) -> Vec<PathBuf> {
    [PERSONAL_SETTINGS, SHARED_SETTINGS].map(|name| site.root().join(name)).into()
}

impl Hook for Claude {
    fn reads_comments(&self) -> bool {
        false
    }

    fn project_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_PROJECT_DIR")
    }

    fn file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        match scope {
            HookScope::User => self.home(&workspace.homes).join("settings.json"),
            // Every linked worktree reads the main checkout's.
            HookScope::Project => workspace.main_checkout().join(PERSONAL_SETTINGS),
        }
    }

    fn other_files(&self, site: &Site) -> Vec<PathBuf> {
        project_settings(site).into_iter().chain([site.start().join(SHARED_SETTINGS)]).collect()
    }

    fn obstacles(&self, site: &Site, entry: &HookEntry) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        let by_precedence = [
            PathBuf::from(MANAGED_SETTINGS),
            self.file(site.workspace, HookScope::Project),
            site.root().join(PERSONAL_SETTINGS),
            site.start().join(SHARED_SETTINGS),
            self.file(site.workspace, HookScope::User),
        ];
        let switch =
            by_precedence.iter().find_map(|file| Some((file, site.settings(file)["disableAllHooks"].as_bool()?)));
        if let Some((file, true)) = switch {
            obstacles.push(Obstacle::new(
                format!("all hooks are turned off in {}", site.label(file)),
                "Take `disableAllHooks` out of that file.",
            ));
        }
        if site.settings(Path::new(MANAGED_SETTINGS))["allowManagedHooksOnly"] == true {
            obstacles.push(Obstacle::new(
                format!("{MANAGED_SETTINGS} allows only the hooks that it lists"),
                "Ask your administrator to add this one, or promote your rules.",
            ));
        }
        let is_read_from_start = entry.file.ends_with(SHARED_SETTINGS) || site.workspace.git.is_none();
        if entry.scope == HookScope::Project && is_read_from_start && !entry.file.starts_with(site.start()) {
            obstacles.push(Obstacle::not_read_from_here(site, entry));
        }
        obstacles
    }

    fn skills_folder(&self, workspace: &Workspace, scope: HookScope) -> Option<PathBuf> {
        Some(match scope {
            HookScope::User => self.home(&workspace.homes).join("skills"),
            HookScope::Project => workspace.root.join(".claude").join("skills"),
        })
    }

    fn event(&self, kind: Option<EventKind>, input: &Object, _homes: &Homes) -> Event {
        let mut event = self.format().event(kind, input);
        if let Moment::SubagentStart(inheritance) = &mut event.moment {
            *inheritance = match input.get("agent_type").name() {
                "Explore" | "Plan" => Inheritance::Nothing,
                "fork" => Inheritance::History,
                _ => Inheritance::InstructionFiles,
            };
        }
        event
    }

    fn condition(&self, _entry: &HookEntry) -> Option<&'static str> {
        Some("In a folder that is new to it, Claude Code first asks whether you trust the folder.")
    }
}
