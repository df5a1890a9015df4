//! What each agent says about its start hook. The defaults are the shape that most agents share.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::site::Site;
use crate::files::workspace::Workspace;

/// Whose settings a hook goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookScope {
    Project,
    User,
}

pub trait Hook {
    /// The file that installing writes to.
    fn file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf;

    /// The other files, JSON or TOML, whose hooks it runs at `site`.
    fn other_files(&self, _site: &Site) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Another agent's settings, in the default format, whose hooks it runs as well as its own.
    fn borrowed_files(&self, _site: &Site) -> Vec<PathBuf> {
        Vec::new()
    }

    /// A folder that has to exist for the project's file to be read. Installing creates it.
    fn needed_folder(&self, _workspace: &Workspace) -> Option<PathBuf> {
        None
    }

    fn format(&self) -> HookFormat {
        HookFormat::DEFAULT
    }

    /// Whether it can read a JSON settings file that has comments.
    fn reads_comments(&self) -> bool {
        true
    }

    /// What keeps our `entry` from running at `site`, apart from a missing program.
    fn obstacles(&self, _site: &Site, _entry: &HookEntry) -> Vec<Obstacle> {
        Vec::new()
    }

    /// A condition for running `entry` that the agent's files do not show to be met or unmet, as a sentence.
    fn condition(&self, _entry: &HookEntry) -> Option<&'static str> {
        None
    }

    /// Whether only this agent sends a start event of that shape.
    fn recognises(&self, _event: &Value) -> bool {
        false
    }

    /// What the hook prints to hand over `report`.
    fn envelope(&self, report: &str) -> Value {
        json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": report } })
    }
}

/// How a hook is written in a settings file, under `hooks`.
#[derive(Clone, Copy, Debug)]
pub struct HookFormat {
    pub event: &'static str,
    pub nesting: Nesting,
    /// What follows the program. An agent with an event or an envelope of its own adds `--agent NAME`.
    pub arguments: &'static str,
    /// The object that runs a command.
    pub handler: fn(command: &str) -> Value,
    /// The handler's key that holds the command.
    pub command_key: &'static str,
    /// The `version` that the file must state.
    pub version: Option<u64>,
    pub repeats: Repeats,
}

impl HookFormat {
    pub const DEFAULT: Self = Self {
        event: "SessionStart",
        nesting: Nesting::Grouped,
        arguments: "hook run",
        handler: |command| json!({ "type": "command", "command": command, "timeout": 10 }),
        command_key: "command",
        version: None,
        repeats: Repeats::RunOnce,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    /// The event lists handlers.
    Flat,
    /// The event lists groups, each with its handlers under `hooks`.
    Grouped,
    /// The same, and a handler is approved by its position, so none may move.
    GroupedByPosition,
}

/// What the agent does with the same command in two places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    RunOnce,
    RunEach,
}

/// A handler that runs our hook.
#[derive(Clone, Debug, PartialEq)]
pub struct HookEntry {
    pub file: PathBuf,
    pub scope: HookScope,
    /// Its group's position in the event's list; its own, in a flat list.
    pub group: usize,
    /// Its position in the group.
    pub position: usize,
    /// The ways of starting that its group is limited to.
    pub matcher: Option<String>,
    pub handler: Value,
    pub command: String,
}

/// Why a hook does not run.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// A clause, such as "hooks are turned off in settings.json".
    pub cause: String,
    /// A sentence that says what to do.
    pub remedy: String,
}

impl Obstacle {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }
}
