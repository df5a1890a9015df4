//! What each agent says about its hook. The defaults are the shape that most agents share.

use std::path::{Path, PathBuf};

use regex::bytes::RegexBuilder;
use serde_json::{Value, json};

use super::site::Site;
use crate::agents::event::{Event, EventKind, StartCause, Verdict};
use crate::files::homes::Homes;
use crate::files::json::Object;
use crate::files::workspace::Workspace;
use crate::model::turn::ToolAction;
use crate::text::hash::fingerprint;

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

    /// Whether a start entry with this matcher runs for a new conversation.
    fn matches_startup(&self, matcher: &str) -> bool {
        matcher == "*"
            || RegexBuilder::new(matcher).unicode(false).build().is_ok_and(|regex| regex.is_match(b"startup"))
    }

    /// The folder for the skills `recover` and `start`, in an agent where they are known to work.
    fn skills_folder(&self, _workspace: &Workspace, _scope: HookScope) -> Option<PathBuf> {
        None
    }

    /// The variable in which it names the project, where its events name a folder that follows a `cd`.
    fn project_variable(&self) -> Option<&'static str> {
        None
    }

    /// A sentence, if it cannot always be kept from stopping.
    fn limit_on_stops(&self) -> Option<&'static str> {
        None
    }

    /// Whether only this agent sends such an event.
    fn recognises(&self, _input: &Object, _homes: &Homes) -> bool {
        false
    }

    /// `kind` is `None` for an event that we never subscribe to.
    fn event(&self, kind: Option<EventKind>, input: &Object, _homes: &Homes) -> Event {
        self.format().event(kind, input)
    }

    /// What the hook prints in answer to `input`, which is of this `kind`.
    fn reply(&self, kind: EventKind, _input: &Object, verdict: &Verdict) -> Option<Value> {
        self.format().reply(kind, verdict)
    }

    fn forgetting(&self) -> Forgetting {
        Forgetting::default()
    }
}

/// When an agent loses what its start hook said.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forgetting {
    /// A conversation that is resumed has none of it.
    pub at_resume: bool,
    /// After these starts it runs the hook, and throws the answer away.
    pub ignored_starts: &'static [StartCause],
    /// What its transcript gains at a compaction, in an agent for which that is no start.
    pub compaction_mark: Option<&'static str>,
}

/// How a hook is written in a settings file, under `hooks`.
#[derive(Clone, Copy, Debug)]
pub struct HookFormat {
    /// The events that the agent has, with its names for them.
    pub events: &'static [(EventKind, &'static str)],
    /// Its tools that run a shell line, and those that write files. The call hook is limited to these.
    pub run_tools: &'static [&'static str],
    pub edit_tools: &'static [&'static str],
    pub nesting: Nesting,
    /// What follows the program. An agent with events or replies of its own adds `--agent NAME`.
    pub arguments: &'static str,
    /// The object that runs a command.
    pub handler: fn(command: &str) -> Value,
    /// The handler's keys that may hold the command.
    pub command_keys: &'static [&'static str],
    /// The `version` that the file must state.
    pub version: Option<u64>,
    pub repeats: Repeats,
    /// For an agent that has no such settings: the JavaScript that is given them, and runs their commands.
    pub script: Option<&'static str>,
}

impl HookFormat {
    pub const DEFAULT: Self = Self {
        events: &[
            (EventKind::Start, "SessionStart"),
            (EventKind::SubagentStart, "SubagentStart"),
            (EventKind::Message, "UserPromptSubmit"),
            (EventKind::Call, "PreToolUse"),
            (EventKind::Stop, "Stop"),
        ],
        run_tools: &["Bash", "PowerShell", "Monitor"],
        edit_tools: &["Edit", "Write", "MultiEdit", "NotebookEdit"],
        nesting: Nesting::Grouped,
        arguments: "hook run",
        handler: |command| json!({ "type": "command", "command": command, "timeout": 10 }),
        command_keys: &["command"],
        version: None,
        repeats: Repeats::RunOnce,
        script: None,
    };

    /// What the agents with a script share. It speaks to the hook as the default agent does.
    pub const SCRIPTED: Self = Self {
        nesting: Nesting::Flat,
        handler: |command| json!({ "command": command }),
        repeats: Repeats::RunEach,
        ..Self::DEFAULT
    };

    pub fn name_of(&self, kind: EventKind) -> Option<&'static str> {
        self.events.iter().find(|(known, _)| *known == kind).map(|(_, name)| *name)
    }

    pub fn kind_of(&self, name: &str) -> Option<EventKind> {
        self.events.iter().find(|(_, known)| *known == name).map(|(kind, _)| *kind)
    }

    pub fn tools(&self) -> Vec<&'static str> {
        [self.run_tools, self.edit_tools].concat()
    }

    pub fn event(&self, kind: Option<EventKind>, input: &Object) -> Event {
        Event::read(kind, input, |tool| match tool {
            _ if self.run_tools.contains(&tool) => ToolAction::Run,
            _ if self.edit_tools.contains(&tool) => ToolAction::Edit,
            _ => ToolAction::Other,
        })
    }

    /// The reply of the default shape. Codex ignores one that has any other field.
    pub fn reply(&self, kind: EventKind, verdict: &Verdict) -> Option<Value> {
        let name = self.name_of(kind)?;
        Some(match verdict {
            Verdict::Pass => return None,
            Verdict::Context(words) => {
                json!({ "hookSpecificOutput": { "hookEventName": name, "additionalContext": words } })
            }
            Verdict::Refuse(reason) => json!({
                "hookSpecificOutput": { "hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": reason }
            }),
            Verdict::Hold(reason) => json!({ "decision": "block", "reason": reason }),
        })
    }
}

/// A script lies in the user's `folder` even for one project, to which it then limits itself. In the project it
/// would need trust, be missed from a subfolder, or have the agent install packages beside it.
pub fn script_file(folder: &Path, workspace: &Workspace, scope: HookScope) -> PathBuf {
    folder.join(match scope {
        HookScope::User => "dwp-tui.js".to_owned(),
        HookScope::Project => format!("dwp-tui-{}.js", fingerprint(workspace.root.as_os_str().as_encoded_bytes())),
    })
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
    pub kind: EventKind,
    pub file: PathBuf,
    pub scope: HookScope,
    /// Its group's position in the event's list; its own, in a flat list.
    pub group: usize,
    /// Its position in the group.
    pub position: usize,
    /// The ways of starting, or the tools, that its group is limited to.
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

    pub fn not_read_from_here(site: &Site, entry: &HookEntry) -> Self {
        Self::new(
            format!("{} is not read by a session that starts in this subfolder", site.label(&entry.file)),
            "Start in the project's root, or run `dwp-tui hook install --user`.",
        )
    }
}
