//! Turning Copilot CLI's events into turns.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::agents::reading::{
    Call, Format, Key, Nested, Recent, RecordKind, Recorder, TitleRank, is_bare_command, lines,
};
use crate::files::json::Json;
use crate::model::message::Arrival;
use crate::model::turn::{CallStatus, ToolAction};
use crate::text;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    id: Json<'a>,
    timestamp: Json<'a>,
    agent_id: Json<'a>,
    data: Nested<Data<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Data<'a> {
    // These describe the conversation.
    session_id: Json<'a>,
    context: Json<'a>,
    cwd: Json<'a>,
    branch: Json<'a>,
    title: Json<'a>,

    // These belong to messages.
    content: Json<'a>,
    source: Json<'a>,
    delivery: Json<'a>,
    is_autopilot_continuation: Json<'a>,
    tool_requests: Json<'a>,
    reason: Json<'a>,
    summary: Json<'a>,
    summary_content: Json<'a>,
    hook_type: Json<'a>,
    output: Json<'a>,

    // These belong to tool calls.
    tool_call_id: Json<'a>,
    parent_tool_call_id: Json<'a>,
    tool_name: Json<'a>,
    arguments: Json<'a>,
    success: Json<'a>,
    result: Json<'a>,
    error: Json<'a>,
}

impl<'a> Event<'a> {
    /// Whether the conversation has begun by this event, so that a folder which is not named yet never will be.
    pub fn starts(&self) -> bool {
        matches!(self.kind.name(), "session.start" | "user.message")
    }

    pub fn folder(&self) -> Cow<'a, str> {
        self.data.object().map(|data| data.context.get("cwd").or(data.cwd).string()).unwrap_or_default()
    }

    /// The start of a person's message, on one line.
    pub fn opening(&self) -> Option<String> {
        let data = self.data.object().filter(|_| self.kind.name() == "user.message")?;
        Some(text::collapse(&data.content.start(4096)))
    }

    fn is_for_a_script(&self) -> bool {
        let opening =
            self.data.object().filter(|_| self.kind.name() == "system.message").map(|data| data.content.start(512));
        opening.is_some_and(|opening| opening.contains("running in non-interactive mode"))
    }

    fn keys(&self) -> Vec<String> {
        self.id.id().into_iter().collect()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// A result does not name its tool.
    actions: Recent<ToolAction, 32>,
    /// The calls whose permission was denied with a reason, which their errors repeat.
    explained: Recent<(), 8>,
    /// What stop hooks said. Each comes back as a queued message.
    stop_reasons: Recent<(), 4>,
    /// It was started with `-p`, and has not been resumed since.
    is_scripted: bool,
    /// False while the file ends before the record that tells.
    is_mode_known: bool,
}

impl Format for Reader {
    type Record<'a> = Event<'a>;

    /// Only the system prompt tells a script's run, and it follows the first message.
    fn at_start(file: &Path) -> Self {
        let is_scripted = lines::find::<Self, _>(file, |event| match event.kind.name() {
            "system.message" | "assistant.message" | "session.resume" => Some(event.is_for_a_script()),
            _ => None,
        });
        Self { is_scripted: is_scripted == Some(true), is_mode_known: is_scripted.is_some(), ..Self::default() }
    }

    fn is_own(event: &Event) -> bool {
        event.data.object().is_some()
            && event
                .kind
                .name()
                .split_once('.')
                .is_some_and(|(family, _)| matches!(family, "session" | "user" | "assistant" | "tool"))
    }

    fn time<'a>(event: &Self::Record<'a>) -> Json<'a> {
        event.timestamp
    }

    fn read(&mut self, event: &Event, out: &mut Recorder) -> RecordKind {
        let Some(data) = event.data.object() else { return RecordKind::Unknown };
        // Subagents write to the same file. Only their answers and calls are of use.
        out.by_subagent = event.agent_id.exists() || data.parent_tool_call_id.exists();
        let is_work =
            matches!(event.kind.name(), "assistant.message" | "tool.execution_start" | "tool.execution_complete");
        if out.by_subagent && !is_work {
            return RecordKind::Known;
        }
        match event.kind.name() {
            "system.message" if !std::mem::replace(&mut self.is_mode_known, true) && event.is_for_a_script() => {
                return RecordKind::NeedsHistory;
            }
            "session.start" | "session.resume" | "session.context_changed" => {
                if let Some(id) = data.session_id.id() {
                    out.about().id = id;
                }
                if event.kind.name() == "session.resume" {
                    (self.is_scripted, self.is_mode_known) = (false, true);
                }
                out.worked_in(&event.folder());
                out.on_branch(&data.context.get("branch").or(data.branch).string());
            }
            "session.title_changed" => out.set_title(TitleRank::Generated, data.title.safe_line()),
            "user.message"
                if matches!(data.source.name(), "" | "user") && !data.is_autopilot_continuation.is_true() =>
            {
                self.message(event, data, out);
            }
            "hook.end" if data.hook_type.name() == "agentStop" && data.output.get("reason").exists() => {
                self.stop_reasons.insert(Key::of(data.output.get("reason").text().trim()), ());
            }
            "assistant.message" => out.answer(&data.content.content(), data.tool_requests.items().is_empty()),
            "session.task_complete" => out.answer(&data.summary.text(), true),
            "session.compaction_complete" if !data.success.is_false() => out.compaction(&data.summary_content.text()),
            "abort" if data.reason.name().starts_with("user") => out.interruption(),
            "tool.execution_start" | "tool.user_requested" => self.call(data, out),
            "permission.completed" if data.result.get("kind").name() == "denied-interactively-by-user" => {
                let feedback = data.result.get("feedback").text();
                out.result(&data.tool_call_id.text(), CallStatus::Refused, Cow::default);
                refuse(&feedback, event, out);
                if !feedback.trim().is_empty() {
                    self.explained.insert(Key::of(data.tool_call_id.0), ());
                }
            }
            "tool.execution_complete" => self.result(event, data, out),
            // There are dozens of kinds, each named by its family.
            kind if kind.contains('.') || kind == "abort" => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Known
    }
}

impl Reader {
    fn message(&mut self, event: &Event, data: &Data, out: &mut Recorder) {
        let words = data.content.content();
        if self.stop_reasons.remove(Key::of(words.trim())).is_some() || is_bare_command(&words) {
            return out.prompt(&words);
        } else if self.is_scripted {
            return out.scripted(&words);
        }
        let is_queued = matches!(data.delivery.name(), "steering" | "queued");
        out.typed(&words, if is_queued { Arrival::Queued } else { Arrival::Turn }, event.keys());
    }

    fn call(&mut self, data: &Data, out: &mut Recorder) {
        let action = match data.tool_name.name() {
            "bash" | "powershell" | "local_shell" => ToolAction::Run,
            "str_replace_editor" if data.arguments.get("command").name() == "view" => ToolAction::Other,
            "edit" | "create" | "apply_patch" | "str_replace_editor" => ToolAction::Edit,
            "ask_user" => ToolAction::Ask,
            "exit_plan_mode" => ToolAction::Plan,
            _ => ToolAction::Other,
        };
        if action != ToolAction::Other {
            self.actions.insert(Key::of(data.tool_call_id.0), action);
        }
        out.call(Call::with_arguments(data.tool_call_id, data.tool_name, action, data.arguments));
    }

    fn result(&mut self, event: &Event, data: &Data, out: &mut Recorder) {
        let action = self.actions.remove(Key::of(data.tool_call_id.0)).unwrap_or(ToolAction::Other);
        let output = match action {
            _ if data.error.exists() => data.error.get("message").or(data.error).text(),
            ToolAction::Run | ToolAction::Ask | ToolAction::Plan => data.result.get("content").text(),
            ToolAction::Edit | ToolAction::Other => Cow::default(),
        };
        let is_refused = data.error.exists() && output.starts_with("The user rejected")
            || action == ToolAction::Plan && output.starts_with("Plan not approved");
        let status = match exit_code(&output).filter(|_| action == ToolAction::Run) {
            _ if is_refused || data.error.get("code").name() == "denied" => CallStatus::Refused,
            Some(1..) => CallStatus::Failed,
            _ if data.success.is_false() => CallStatus::Failed,
            _ => CallStatus::Succeeded,
        };
        out.result(&data.tool_call_id.text(), status, || output.as_ref().into());
        if is_refused {
            let feedback = output.split_once("User feedback:").map_or("", |(_, feedback)| feedback.trim());
            // A denial does not always name its call.
            if self
                .explained
                .remove(Key::of(data.tool_call_id.0))
                .or_else(|| self.explained.remove(Key::of("")))
                .is_none()
            {
                refuse(feedback, event, out);
            }
        } else if let Some(answer) = output.strip_prefix("User responded: ").filter(|_| action == ToolAction::Ask) {
            out.typed(answer, Arrival::Answer, event.keys());
        }
    }
}

fn refuse(feedback: &str, event: &Event, out: &mut Recorder) {
    match feedback.trim() {
        "" => out.interruption(),
        feedback => out.typed(feedback, Arrival::Rejection, event.keys()),
    }
}

/// A command's output ends `<… with exit code N>`, and its call counts as a success whatever N is.
fn exit_code(output: &str) -> Option<u32> {
    output.trim_end().strip_suffix('>')?.rsplit_once("with exit code ")?.1.parse().ok()
}
