//! What an agent tells its hook, and what the hook answers, whichever agent it is.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::prompt::MARK;
use super::reading::{Call, command, is_notice};
use crate::files::json::{Json, Object};
use crate::model::turn::ToolAction;
use crate::text;

/// What a hook can subscribe to. The names are those of `hook run --event`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum EventKind {
    Start,
    SubagentStart,
    Message,
    Call,
    Stop,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The conversation. A subagent's events name its parent's, where the agent says which that is.
    pub session: Option<String>,
    /// Which subagent it comes from, if from one.
    pub subagent: Option<String>,
    /// Where the agent is working.
    pub folder: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub moment: Moment,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Moment {
    Start {
        cause: StartCause,
        seconds_since_last_response: Option<f64>,
    },
    SubagentStart(Inheritance),
    /// A person has sent a message.
    Message,
    /// A tool is about to be called.
    Call {
        id: Option<String>,
        action: Action,
    },
    /// The agent is about to end its turn.
    Stop {
        /// A hook has held a stop of this turn already.
        was_held: bool,
    },
    /// Anything that needs no answer, such as a notice that comes as a message, or the stop of an interrupted turn.
    Other,
}

/// What a call would do. Nothing here is masked, and a path may be relative to the event's folder.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Run { line: String, folder: Option<PathBuf> },
    Edit(Vec<FileEdit>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileEdit {
    pub path: PathBuf,
    /// The text that it puts in, which may repeat some of what it takes out.
    pub new: String,
    pub old: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StartCause {
    /// A new conversation. An unknown or missing cause counts as this.
    Startup,
    Clear,
    Resume,
    Fork,
    Compact,
}

/// What a subagent has without our help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inheritance {
    Nothing,
    InstructionFiles,
    /// Its parent's conversation, with all that the hook said in it.
    History,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Nothing is printed. An explicit "allow" would skip the user's own permission check.
    Pass,
    /// Words for the model, at a start or with a message.
    Context(String),
    /// The call is not made, and the model is told why.
    Refuse(String),
    /// The agent goes on working, and the model is told why.
    Hold(String),
}

impl EventKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// For an event that does not say what it is.
    pub fn by_shape(input: &Object) -> Self {
        let shapes = [("toolName", Self::Call), ("stopReason", Self::Stop), ("prompt", Self::Message)];
        shapes.into_iter().find(|(key, _)| input.get(key).exists()).map_or(Self::Start, |(_, kind)| kind)
    }
}

impl Event {
    /// Reads any agent's spelling of the fields, and a field of the wrong type costs that field alone.
    /// `action_of` says what a call of that name does.
    pub fn read(kind: Option<EventKind>, input: &Object, action_of: impl Fn(&str) -> ToolAction) -> Self {
        let first = |keys: &[&str]| keys.iter().map(|key| input.get(key)).find(|value| value.exists());
        let text = |keys: &[&str]| keys.iter().find_map(|key| words(input.get(key)));
        let moment = match kind {
            Some(EventKind::Start) => Moment::Start {
                cause: match input.get("source").name() {
                    "clear" => StartCause::Clear,
                    "resume" => StartCause::Resume,
                    "fork" => StartCause::Fork,
                    "compact" => StartCause::Compact,
                    _ => StartCause::Startup,
                },
                seconds_since_last_response: input.get("seconds_since_last_response").0.parse().ok(),
            },
            Some(EventKind::SubagentStart) => Moment::SubagentStart(Inheritance::InstructionFiles),
            Some(EventKind::Message) => match input.get("prompt").string() {
                prompt if prompt.trim_start().starts_with(MARK) || is_notice(&prompt) => Moment::Other,
                _ => Moment::Message,
            },
            Some(EventKind::Call) => {
                let arguments = first(&["tool_input", "toolArgs"]).unwrap_or_default();
                // Some versions send the arguments as JSON inside a string.
                let source = arguments.string();
                let arguments = Json::parse(&source).ok().filter(|inner| inner.is_object()).unwrap_or(arguments);
                let action = Action::of(action_of(&text(&["tool_name", "toolName"]).unwrap_or_default()), arguments);
                action.map_or(Moment::Other, |action| Moment::Call { id: text(&["tool_use_id"]), action })
            }
            Some(EventKind::Stop) if matches!(input.get("status").name(), "aborted" | "error") => Moment::Other,
            Some(EventKind::Stop) => Moment::Stop {
                was_held: input.get("stop_hook_active").is_true() || input.get("loop_count").count() > Some(0),
            },
            None => Moment::Other,
        };
        let first_root = || words(*input.get("workspace_roots").items().first()?);
        Self {
            session: text(&["conversation_id", "session_id", "sessionId"]),
            subagent: text(&["agent_id"]),
            folder: text(&["cwd"]).or_else(first_root).map(PathBuf::from),
            transcript: text(&["transcript_path", "transcriptPath"]).map(PathBuf::from),
            moment,
        }
    }
}

impl Action {
    /// From a tool's `arguments`, as a hook or a transcript has them. `None` if they name no command and no file.
    pub fn of(action: ToolAction, arguments: Json) -> Option<Self> {
        let members = arguments.object();
        match action {
            ToolAction::Run => {
                let line = command(members.first(&Call::COMMAND_KEYS)).into_owned();
                let folder = words(members.first(&Call::FOLDER_KEYS)).map(PathBuf::from);
                (!line.is_empty()).then_some(Self::Run { line, folder })
            }
            ToolAction::Edit => {
                let patch = || members.first(&Call::PATCH_KEYS).or(members.get("command")).or(arguments).string();
                let edits = match words(members.first(&Call::FILE_KEYS)) {
                    Some(path) => vec![FileEdit::of(path, arguments)],
                    None => FileEdit::in_patch(&patch()),
                };
                (!edits.is_empty()).then_some(Self::Edit(edits))
            }
            ToolAction::Ask | ToolAction::Plan | ToolAction::Other => None,
        }
    }
}

impl FileEdit {
    /// Whether it leaves `words` in the file more often than it found them, in any letter case.
    pub fn adds(&self, words: &str) -> bool {
        let count = |text: &str| text.to_lowercase().matches(&words.to_lowercase()).count();
        count(&self.new) > count(&self.old)
    }

    fn of(path: String, arguments: Json) -> Self {
        const NEW: [&str; 8] =
            ["new_string", "newString", "new_str", "newText", "new_source", "content", "contents", "file_text"];
        const OLD: [&str; 4] = ["old_string", "oldString", "old_str", "oldText"];
        let steps: Vec<Object> =
            arguments.get("edits").items().into_iter().chain([arguments]).map(Json::object).collect();
        let all = |keys: &[&str]| text::join(steps.iter().map(|step| step.first(keys).string()), "\n");
        Self { path: path.into(), new: all(&NEW), old: all(&OLD) }
    }

    /// A file that the patch moves counts under both of its names.
    fn in_patch(patch: &str) -> Vec<Self> {
        let mut edits: Vec<Self> = Vec::new();
        for line in patch.lines() {
            let header = line.strip_prefix("*** ").and_then(|header| header.split_once(": "));
            match (header, line.split_at_checked(1), edits.last_mut()) {
                (Some((_, path)), ..) => edits.push(Self { path: path.trim().into(), ..Self::default() }),
                (_, Some(("+", added)), Some(edit)) => edit.new.extend([added, "\n"]),
                (_, Some(("-", removed)), Some(edit)) => edit.old.extend([removed, "\n"]),
                _ => {}
            }
        }
        edits
    }
}

fn words(value: Json) -> Option<String> {
    Some(value.string().into_owned()).filter(|words| !words.is_empty())
}
