//! The hook and the instruction files of Codex.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Codex, Reader};
use crate::agents::agent::Agent;
use crate::agents::event::{Event, EventKind, Inheritance, Moment};
use crate::agents::reading::lines;
use crate::agents::setup::{
    Hook, HookEntry, HookFormat, HookScope, InstructionFiles, Nesting, Obstacle, Repeats, Setup, Site,
};
use crate::files::homes::Homes;
use crate::files::json::Object;
use crate::files::place::resolved;
use crate::files::whole::read_text;
use crate::files::workspace::Workspace;

const OVERRIDE: &str = "AGENTS.override.md";
const USUAL: &str = "AGENTS.md";
const DEFAULT_CUT: u64 = 32 * 1024;

impl Setup for Codex {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let home = self.home(site.homes());
        let key = "project_doc_fallback_filenames";
        let named = setting(site, &format!("/{key}")).map(|(file, names)| site.file_names(&file, key, &names));
        let (fallbacks, refusal) = named.unwrap_or_default();
        let names: Vec<&str> = [OVERRIDE, USUAL].into_iter().chain(fallbacks.iter().map(String::as_str)).collect();
        let cut = setting(site, "/project_doc_max_bytes").and_then(|(_, bytes)| bytes.as_u64()).unwrap_or(DEFAULT_CUT);
        // Outside git it looks no higher than the folder that it starts in.
        let first_folder = if site.workspace.git.is_some() { 0 } else { site.folders.len().saturating_sub(1) };
        // An override is for one person or for a while, so it is never created.
        let targets = |folder: &Path, others: &[&str]| [vec![folder.join(USUAL)], site.all_of(folder, others)].concat();
        // In its own folder it passes over an empty override, so a rule written there would hide the other file.
        let is_empty = read_text(&home.join(OVERRIDE)).is_ok_and(|source| source.trim().is_empty());
        let user_names: &[&str] = if is_empty { &[USUAL] } else { &[OVERRIDE, USUAL] };
        InstructionFiles {
            user: site.first_of(&home, user_names).into_iter().collect(),
            project: site.folders[first_folder..].iter().filter_map(|folder| site.first_of(folder, &names)).collect(),
            user_targets: targets(&home, &[OVERRIDE]),
            project_targets: targets(site.root(), &names),
            cut: Some((usize::try_from(cut).unwrap_or(usize::MAX), "project_doc_max_bytes")),
            refusal,
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> &dyn Hook {
        self
    }
}

fn user_config(site: &Site) -> PathBuf {
    Codex.home(site.homes()).join("config.toml")
}

/// The value that counts, and its file. A project's own config counts only where the project is trusted.
fn setting(site: &Site, pointer: &str) -> Option<(PathBuf, Value)> {
    let project = site.folders.iter().rev().map(|folder| folder.join(".codex/config.toml"));
    let mut files = project.filter(|file| file.is_file() && is_trusted(site)).chain([user_config(site)]);
    files.find_map(|file| site.settings(&file).pointer(pointer).cloned().map(|value| (file, value)))
}

fn is_trusted(site: &Site) -> bool {
    let config = site.settings(&user_config(site));
    let level = |folder: &Path| {
        let (_, project) =
            config["projects"].as_object()?.iter().find(|(path, _)| resolved(Path::new(path)) == folder)?;
        project["trust_level"].as_str()
    };
    [site.start(), site.root(), repository(site.workspace)].into_iter().find_map(level) == Some("trusted")
}

/// The folder whose `.codex` serves every worktree. It may hold a bare repository in place of a checkout.
fn repository(workspace: &Workspace) -> &Path {
    let holder = workspace.git.as_deref().and_then(Path::parent);
    holder.filter(|folder| folder.join(".git").exists()).unwrap_or(&workspace.root)
}

impl Hook for Codex {
    fn file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        match scope {
            HookScope::User => self.home(&workspace.homes).join("hooks.json"),
            HookScope::Project => repository(workspace).join(".codex").join("hooks.json"),
        }
    }

    fn other_files(&self, site: &Site) -> Vec<PathBuf> {
        vec![repository(site.workspace).join(".codex").join("config.toml"), user_config(site)]
    }

    fn needed_folder(&self, workspace: &Workspace) -> Option<PathBuf> {
        Some(workspace.root.join(".codex"))
    }

    fn format(&self) -> HookFormat {
        HookFormat {
            run_tools: &["Bash"],
            edit_tools: &["Edit", "Write", "apply_patch"],
            nesting: Nesting::GroupedByPosition,
            repeats: Repeats::RunEach,
            ..HookFormat::DEFAULT
        }
    }

    /// `.agents/skills` would do too, but other agents read that.
    fn skills_folder(&self, workspace: &Workspace, scope: HookScope) -> Option<PathBuf> {
        Some(match scope {
            HookScope::User => self.home(&workspace.homes).join("skills"),
            HookScope::Project => workspace.root.join(".codex").join("skills"),
        })
    }

    fn recognises(&self, input: &Object, _homes: &Homes) -> bool {
        input.has("turn_id") || input.get("transcript_path").name().contains("rollout-")
    }

    fn event(&self, kind: Option<EventKind>, input: &Object, _homes: &Homes) -> Event {
        let mut event = self.format().event(kind, input);
        if let (Moment::SubagentStart(inheritance), Some(own)) = (&mut event.moment, &event.transcript)
            && lines::find::<Reader, _>(own, |first| Some(first.payload.object()?.forked_from_id.exists()))
                == Some(true)
        {
            *inheritance = Inheritance::History;
        }
        event
    }

    fn reads_comments(&self) -> bool {
        false
    }

    fn obstacles(&self, site: &Site, entry: &HookEntry) -> Vec<Obstacle> {
        if let Err(problem) = site.checked_settings(&user_config(site)) {
            return vec![Obstacle::new(problem.cause, "Mend that file.")];
        }
        let mut obstacles = Vec::new();
        let switch = setting(site, "/features/hooks").or_else(|| setting(site, "/features/codex_hooks"));
        if let Some((file, Value::Bool(false))) = switch {
            obstacles.push(Obstacle::new(
                format!("hooks are turned off in {}", site.label(&file)),
                "Set `hooks = true` under [features] there.",
            ));
        }
        if entry.scope == HookScope::Project && !site.root().join(".codex").is_dir() {
            obstacles.push(Obstacle::new(
                "this worktree has no .codex folder, so Codex does not read the main checkout's hooks",
                "Run `dwp-tui hook install --agent codex` here, which creates it.",
            ));
        }
        if entry.scope == HookScope::Project && !is_trusted(site) {
            obstacles.push(Obstacle::new("Codex does not trust this project yet", "Start Codex here, and trust it."));
        }
        obstacles.extend(missing_approval(site, entry));
        obstacles
    }
}

fn missing_approval(site: &Site, entry: &HookEntry) -> Option<Obstacle> {
    let config = site.settings(&user_config(site));
    let position = format!(":{}:{}:{}", approval_name(entry.kind), entry.group, entry.position);
    let is_ours =
        |key: &str| key.strip_suffix(&position).is_some_and(|file| resolved(Path::new(file)) == resolved(&entry.file));
    let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
    let state = states.find(|(key, _)| is_ours(key)).map_or(&Value::Null, |(_, state)| state);
    let approve = "Start Codex, and approve it in /hooks.";
    match state["trusted_hash"].as_str() {
        _ if state["enabled"] == false => Some(Obstacle::new("it is switched off in Codex", "Switch it on in /hooks.")),
        None => Some(Obstacle::new("it awaits your approval", approve)),
        Some(approved) if approved != approval_hash(entry) => {
            Some(Obstacle::new("it has changed since you approved it", approve))
        }
        Some(_) => None,
    }
}

fn approval_name(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Start => "session_start",
        EventKind::SubagentStart => "subagent_start",
        EventKind::Message => "user_prompt_submit",
        EventKind::Call => "pre_tool_use",
        EventKind::Stop => "stop",
    }
}

/// What Codex stores on approval: the hash of the entry with its defaults filled in, as JSON with sorted keys.
fn approval_hash(entry: &HookEntry) -> String {
    let mut handler = json!({ "type": "command", "command": entry.command, "timeout": 600, "async": false });
    for key in ["timeout", "async", "statusMessage", "additionalContextLimit"] {
        if let Some(value) = entry.handler.get(key) {
            handler[key] = value.clone();
        }
    }
    let mut identity = json!({ "event_name": approval_name(entry.kind), "hooks": [handler] });
    if let Some(matcher) = &entry.matcher {
        identity["matcher"] = json!(matcher);
    }
    identity.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(identity.to_string()))
}
