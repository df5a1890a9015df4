//! Codex's tool calls. Up to three records tell of one: the model's call, an event when it ends, and its output.

use std::borrow::Cow;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize, Serializer};

use super::filed;
use super::records::Payload;
use crate::agents::reading::{Call, Key, Recent, Recorder, TodoItem, TodoStep, command};
use crate::files::json::{Json, quote};
use crate::model::turn::{CallStatus, ToolAction};
use crate::text;

/// An output says how its call ended within this many bytes, unless it repeats a long command first.
const HEADER_BYTES: usize = 512;
const COMMAND_BYTES: usize = 1000;
const DENIED: &str = "blocked by PreToolUse hook";

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Expected {
    Output,
    Answers,
    /// The call is a script. What it runs has items of its own.
    ScriptOutput,
    /// The call looks in on the command that this other call left running.
    MoreOf(Key),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Calls {
    known: Recent<Expected, 32>,
    /// The calls that left a command running, by the number that Codex gave it.
    running: Recent<Key, 16>,
    /// The commands that the latest script names and has not run yet. A denial may not say which one it stopped.
    #[serde(serialize_with = "masked")]
    scripted: VecDeque<String>,
}

fn masked<S: Serializer>(commands: &VecDeque<String>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(commands.iter().map(|command| text::safe_start(command, COMMAND_BYTES)))
}

impl Calls {
    /// A `response_item`. Gives back what the user typed in answer to a question.
    pub fn response(&mut self, item: &Payload, out: &mut Recorder) -> Vec<String> {
        match item.kind.name() {
            "function_call" => {
                // The arguments are JSON inside a string.
                let source = item.arguments.text();
                self.call(item, serde_json::from_str(&source).unwrap_or_default(), out);
            }
            "custom_tool_call" => self.call(item, item.input, out),
            "local_shell_call" => {
                self.known.insert(Key::of(&*item.call_id.text()), Expected::Output);
                out.call(Call::with_arguments(item.call_id, Json("\"shell\""), ToolAction::Run, item.action));
            }
            "function_call_output" | "custom_tool_call_output" => return self.output(item, out),
            _ => {}
        }
        Vec::new()
    }

    fn call(&mut self, item: &Payload, arguments: Json, out: &mut Recorder) {
        let (id, line) = (Key::of(&*item.call_id.text()), out.line);
        let action = match item.name.name() {
            "exec" => {
                self.scripted = commands_in(&arguments.text());
                return self.known.insert(id, Expected::ScriptOutput);
            }
            "write_stdin" => {
                let running = self.running.get(Key::of(&*arguments.get("session_id").text()));
                return self.known.insert(id, running.map_or(Expected::Output, |call| Expected::MoreOf(*call)));
            }
            "exec_command" | "shell" | "shell_command" | "container.exec" => ToolAction::Run,
            "apply_patch" => ToolAction::Edit,
            "request_user_input" => ToolAction::Ask,
            "update_plan" if arguments.get("plan").is_array() => {
                out.todos()
                    .attempt(&item.call_id.text(), TodoStep::Replace(TodoItem::read_all(arguments.get("plan"), line)));
                ToolAction::Other
            }
            _ => ToolAction::Other,
        };
        self.known.insert(id, if action == ToolAction::Ask { Expected::Answers } else { Expected::Output });
        out.call(Call::with_arguments(item.call_id, item.name, action, arguments));
    }

    fn output(&mut self, item: &Payload, out: &mut Recorder) -> Vec<String> {
        let id = item.call_id.text();
        let own = Key::of(&*id);
        let call = match self.known.get(own).copied() {
            Some(Expected::Answers) => {
                out.result_of(own, CallStatus::Succeeded, Cow::default);
                return filed::notes(&item.output.content());
            }
            Some(Expected::ScriptOutput) => {
                // A patch that does not apply has no item.
                if item.output.0.contains("Script failed") && item.output.0.contains("apply_patch verification failed")
                {
                    out.call(Call::new(item.call_id, "apply_patch", ToolAction::Edit, ""));
                    out.result_of(own, CallStatus::Failed, Cow::default);
                }
                // Nor has a call that a hook denied, which ends the script.
                if item.output.0.contains("Script failed") && item.output.0.contains(DENIED) {
                    out.call(denied_call(item.call_id, &item.output.content(), self.scripted.pop_front()));
                    out.result_of(own, CallStatus::Refused, Cow::default);
                }
                self.scripted.clear();
                return Vec::new();
            }
            Some(Expected::MoreOf(call)) => call,
            _ if out.awaits(&id) => own,
            _ => return Vec::new(),
        };
        let start = item.output.start(HEADER_BYTES);
        let output = if start.contains("\nOutput:") { start } else { item.output.content() };
        let header = output.split("\nOutput:").next().unwrap_or_default();
        match header.lines().find_map(|line| line.strip_prefix("Process running with session ID ")) {
            Some(process) if call == own => self.running.insert(Key::of(process.trim()), call),
            Some(_) => {}
            None => out.result_of(call, status_in(header), || printed(item.output)),
        }
        Vec::new()
    }

    /// The event or the item that ends a command, an edit or a call to a server.
    pub fn ended(&mut self, item: &Payload, out: &mut Recorder) {
        let id = item.call_id.or(item.id);
        let id = if id.exists() { id } else { Json("unnamed") };
        if self.known.get(Key::of(&*id.text())).is_none() {
            match item.kind.name() {
                "CommandExecution" | "exec_command_end" => {
                    self.scripted.pop_front();
                    let tool = if item.source.name() == "user_shell" { "user_shell" } else { "exec_command" };
                    let folder = Some(item.cwd.string().trim_start_matches("file://").replace("%20", " ").into());
                    out.call(Call { folder, ..Call::new(id, tool, ToolAction::Run, command(item.command)) });
                }
                "McpToolCall" => {
                    let tool = text::join([item.server.text(), item.tool.text()], ".").into();
                    out.call(Call { tool, ..Call::with_arguments(id, item.tool, ToolAction::Other, item.arguments) });
                }
                _ => {
                    let patch = if out.keeps_deeds { quote(&as_patch(item.changes)) } else { String::new() };
                    let call = Call::new(id, "apply_patch", ToolAction::Edit, changed_files(item.changes));
                    out.call(Call { arguments: Json(&patch), ..call });
                }
            }
        }
        let status = match item.status.name() {
            "declined" => CallStatus::Refused,
            "failed" => CallStatus::Failed,
            _ if item.success.is_false() || item.exit_code.number().is_some_and(|code| code != 0) => CallStatus::Failed,
            _ => CallStatus::Succeeded,
        };
        out.result(&id.text(), status, || item.aggregated_output.or(item.stdout).text());
    }
}

/// The commands that a script spells out, in order.
fn commands_in(script: &str) -> VecDeque<String> {
    let command = |call: &str| {
        let value = call.split_once("cmd")?.1.trim_start_matches('"').trim_start().strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter::<String>().next()?.ok()
    };
    script.split("tools.exec_command(").skip(1).map(|call| command(call).unwrap_or_default()).collect()
}

/// The call that a denial quotes after its reason, or else the script's `next` command.
fn denied_call<'a>(id: Json<'a>, output: &str, next: Option<String>) -> Call<'a> {
    let quoted = output.split_once(DENIED).and_then(|(_, rest)| rest.split_once("Command: "));
    match quoted.map(|(_, command)| command.trim().to_owned()).or(next).unwrap_or_default() {
        patch if patch.starts_with("*** Begin Patch") => Call::new(id, "apply_patch", ToolAction::Edit, ""),
        command => Call::new(id, "exec_command", ToolAction::Run, command),
    }
}

fn changed_files(changes: Json) -> String {
    let file = |(path, change): (Cow<str>, Json)| match change.get("move_path").string() {
        moved if moved.is_empty() => path.into_owned(),
        moved => moved.into_owned(),
    };
    text::join(changes.members().into_iter().map(file), "\n")
}

/// The patch that made these changes, as far as its files and its added and removed lines go.
fn as_patch(changes: Json) -> String {
    let file = |(path, change): (Cow<str>, Json)| {
        let mark = if change.get("type").name() == "delete" { "-" } else { "+" };
        let content: String = change.get("content").text().lines().flat_map(|line| [mark, line, "\n"]).collect();
        format!("*** Update File: {path}\n{content}{}\n", change.get("unified_diff").text())
    };
    changes.members().into_iter().map(file).collect()
}

/// Early versions wrap an output in JSON, with its exit code.
fn wrapped(output: &str) -> Option<Json<'_>> {
    serde_json::from_str(output).ok().filter(|_| output.starts_with("{\"output\""))
}

fn printed(output: Json<'_>) -> Cow<'_, str> {
    let output = output.content();
    let unwrapped = wrapped(&output).map(|wrapped| wrapped.get("output").text().into_owned());
    unwrapped.map_or(output, Cow::from)
}

fn status_in(header: &str) -> CallStatus {
    let code = |line: &str| {
        ["Process exited with code ", "Exit code: "]
            .iter()
            .find_map(|opening| line.strip_prefix(opening))?
            .trim()
            .parse()
            .ok()
    };
    let code: Option<i64> = match wrapped(header) {
        Some(output) => output.get("metadata").get("exit_code").number(),
        None => header.lines().find_map(code),
    };
    let opening = header.lines().next().unwrap_or_default();
    let failures = ["exec_command failed", "apply_patch verification failed", "failed to parse function arguments"];
    match code {
        Some(0) => CallStatus::Succeeded,
        Some(_) => CallStatus::Failed,
        None if opening.contains(DENIED) => CallStatus::Refused,
        None if opening.contains("rejected by user") || header.contains("aborted by user") => CallStatus::Refused,
        None if failures.iter().any(|failure| opening.starts_with(failure)) => CallStatus::Failed,
        None => CallStatus::Succeeded,
    }
}
