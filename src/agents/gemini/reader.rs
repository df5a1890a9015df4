//! Turning Gemini CLI's records into turns.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::agents::prompt::MARK;
use crate::agents::reading::{
    Call, Format, Key, Recent, RecordKind, Recorder, TitleRank, TodoItem, TodoStep, between, is_bare_command,
    replace_elements, unlisted_answers,
};
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::model::message::Arrival;
use crate::model::turn::{CallStatus, ToolAction};
use crate::text;
use crate::text::lines::line_counter;

/// How the program's own `user` messages begin.
const NOT_TYPED: [&str; 4] = [
    "System: ",
    "<session_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
];

const OWN_COMMAND: &str = "I ran the following shell command:";
/// The copies that follow a compaction's summary are all written within this time.
const RESTATING: SignedDuration = SignedDuration::from_secs(1);

/// The header, a message, or a change to either.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    session_id: Json<'a>,
    project_hash: Json<'a>,
    #[serde(rename = "kind")]
    session_kind: Json<'a>,
    summary: Json<'a>,
    messages: Json<'a>,

    id: Json<'a>,
    #[serde(rename = "type")]
    kind: Json<'a>,
    timestamp: Json<'a>,
    content: Json<'a>,
    display_content: Json<'a>,
    tool_calls: Json<'a>,

    #[serde(rename = "$set")]
    set: Json<'a>,
    #[serde(rename = "$rewindTo")]
    rewind_to: Json<'a>,
    #[serde(rename = "$patch")]
    patch: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    text: Json<'a>,
    thought: Json<'a>,
    function_response: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolCall<'a> {
    id: Json<'a>,
    name: Json<'a>,
    args: Json<'a>,
    status: Json<'a>,
    result: Json<'a>,
}

fn parts(content: Json<'_>) -> Vec<Part<'_>> {
    let part = |item| if Json::is_object(item) { item.decode() } else { Part { text: item, ..Part::default() } };
    content.items().into_iter().map(part).collect()
}

fn text_of(parts: &[Part]) -> String {
    text::join(parts.iter().filter(|part| !part.thought.is_true()).map(|part| part.text.text()), "")
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// The first turn of each message, by its id and by its text, where reading began at the first line.
    #[serde(skip)]
    starts: Option<HashMap<Key, usize>>,
    /// A message is written again whenever it gains a call or a result. These texts and calls were told already.
    told: Recent<(), 64>,
    last_summary: Key,
    /// When a compaction began to append its copies, until the `$patch` that ends them.
    restating_since: Option<Timestamp>,
    /// What a stop hook last said. It comes back as a `user` message.
    stop_reason: Option<Key>,
    has_parent: bool,
    /// A subagent's file that is not under its parent's id belongs to no conversation.
    is_orphan: bool,
}

/// The conversation whose subagent wrote `file`.
pub fn parent_of(file: &Path) -> Option<String> {
    let folder = file.parent().filter(|folder| folder.parent().is_some_and(|chats| chats.ends_with("chats")))?;
    Some(folder.file_name()?.to_str()?.to_owned())
}

impl Format for Reader {
    type Record<'a> = Record<'a>;

    fn at_start(file: &Path) -> Self {
        Self { starts: Some(HashMap::new()), has_parent: parent_of(file).is_some(), ..Self::default() }
    }

    fn is_own(record: &Record) -> bool {
        record.project_hash.exists() || record.set.is_object() || record.kind.name() == "gemini"
    }

    fn time<'a>(record: &Self::Record<'a>) -> Json<'a> {
        record.timestamp
    }

    fn read(&mut self, record: &Record, out: &mut Recorder) -> RecordKind {
        self.is_orphan |= record.session_kind.name() == "subagent" && !self.has_parent;
        if self.is_orphan {
            return RecordKind::Known;
        }
        if record.rewind_to.exists() {
            let Some(starts) = &self.starts else { return RecordKind::NeedsHistory };
            if let Some(first) = starts.get(&Key::of(record.rewind_to.0)) {
                out.abandon_from(*first);
            }
        } else if record.patch.exists() {
            // What it removes was interrupted or compacted, and was said all the same.
            self.restating_since = None;
            let updates = record.patch.get("updates").or(record.patch).items();
            updates.into_iter().for_each(|update| self.calls(&update.decode(), out));
        } else if record.set.exists() {
            let change: Record = record.set.decode();
            describe(&change, out);
            change.messages.items().into_iter().for_each(|message| self.restated(&message.decode(), out));
        } else if record.session_id.exists() {
            describe(record, out);
            for message in record.messages.items() {
                let message: Record = message.decode();
                out.time = message.timestamp.name().parse().ok();
                self.message(&message, out);
            }
        } else {
            return self.message(record, out);
        }
        RecordKind::Known
    }
}

fn describe(header: &Record, out: &mut Recorder) {
    if let Some(id) = header.session_id.id() {
        out.about().id = id;
    }
    out.set_title(TitleRank::Generated, header.summary.safe_line());
}

impl Reader {
    /// The old form: the header, with all the messages in it.
    pub fn read_document(source: &str, out: &mut Recorder, reading: &mut Reading) -> io::Result<()> {
        let mut document: Record = serde_json::from_str(source)?;
        let (mut reader, messages) = (Self::default(), std::mem::take(&mut document.messages));
        reader.read(&document, out);
        let mut line_at = line_counter(source);
        for message in messages.items() {
            let record: Record = message.decode();
            out.line = line_at(message.range_in(source).start);
            out.time = reading.time(record.timestamp, out.line);
            reading.unknown += usize::from(reader.read(&record, out) == RecordKind::Unknown);
        }
        Ok(())
    }

    fn is_news(&mut self, key: Key) -> bool {
        let is_news = self.told.get(key).is_none();
        if is_news {
            self.told.insert(key, ());
        }
        is_news
    }

    /// A compaction restates the history under new ids, after its summary. Nothing in it is newly typed.
    fn restated(&mut self, message: &Record, out: &mut Recorder) {
        let text = text_of(&parts(message.content));
        if let Some(starts) = &mut self.starts
            && let Some(&first) = starts.get(&Key::of(&text))
        {
            starts.entry(Key::of(message.id.0)).or_insert(first);
        }
        if let Some(summary) = between(&text, "state_snapshot").filter(|_| message.kind.name() == "user")
            && std::mem::replace(&mut self.last_summary, Key::of(summary)) != Key::of(summary)
        {
            out.compaction(summary);
        }
    }

    fn message(&mut self, message: &Record, out: &mut Recorder) -> RecordKind {
        let parts = parts(message.content);
        let text = text_of(&parts);
        let is_summary = message.kind.name() == "user"
            && !message.display_content.exists()
            && text.trim_end().ends_with("</state_snapshot>");
        self.restating_since = match (self.restating_since, out.time) {
            _ if is_summary => out.time,
            (Some(since), Some(now)) if now.duration_since(since) < RESTATING => Some(since),
            _ => None,
        };
        if is_summary || self.restating_since.is_some() {
            self.restated(message, out);
            return RecordKind::Known;
        }
        if let Some(starts) = &mut self.starts {
            let first = *starts.entry(Key::of(message.id.0)).or_insert(out.turns());
            starts.insert(Key::of(&text), first);
        }
        let is_news = !message.id.exists() || self.is_news(Key::of(&(message.id.0, &text)));
        match message.kind.name() {
            "user" if is_news => typed(message, &parts, self.stop_reason.take(), out),
            "warning" if let Some(reason) = text.strip_prefix("Agent execution blocked: ") => {
                self.stop_reason = Some(Key::of(reason.trim()));
            }
            "gemini" => {
                // Whether calls will follow is not known when the words are first written.
                out.answer(if is_news { &text } else { "" }, false);
                self.calls(message, out);
            }
            "info" if is_news && text.trim() == "Request cancelled." => out.interruption(),
            "user" | "info" | "warning" | "error" => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Known
    }

    fn calls(&mut self, message: &Record, out: &mut Recorder) {
        for (at, call) in message.tool_calls.items().into_iter().enumerate() {
            self.call(&format!("{} {at}", message.id.name()), &call.decode(), out);
        }
    }

    fn call(&mut self, id: &str, call: &ToolCall, out: &mut Recorder) {
        let action = match call.name.name() {
            "run_shell_command" => ToolAction::Run,
            "replace" | "write_file" => ToolAction::Edit,
            "ask_user" => ToolAction::Ask,
            "exit_plan_mode" => ToolAction::Plan,
            _ => ToolAction::Other,
        };
        if self.is_news(Key::of(&(id, call.id.0))) {
            out.call(Call { id: id.into(), ..Call::with_arguments(call.id, call.name, action, call.args) });
            if call.name.name() == "write_todos" {
                let list = TodoItem::read_all(call.args.get("todos"), out.line);
                out.todos().attempt(id, TodoStep::Replace(list));
            }
        }
        if out.awaits(id) {
            settle(id, call, action, out);
        }
    }
}

fn typed(message: &Record, content: &[Part], stop_reason: Option<Key>, out: &mut Recorder) {
    let keys = |at: usize| message.id.id().map(|id| format!("{id} {at}")).into_iter().collect();
    let mut steers = false;
    for (at, part) in
        content.iter().enumerate().filter(|(_, part)| part.text.name().starts_with("User steering update:"))
    {
        steers = true;
        out.typed(between(&part.text.text(), "user_input").unwrap_or_default(), Arrival::Queued, keys(at));
    }
    let text = without_hook_context(text_of(content));
    let is_own = |part: &&Part| !NOT_TYPED.iter().any(|opening| part.text.text().trim_start().starts_with(opening));
    let is_programs = text == "Please continue." || NOT_TYPED.iter().any(|opening| text.starts_with(opening));
    if steers || is_programs || text.is_empty() || content.iter().any(|part| part.function_response.exists()) {
        return;
    }
    if let Some(block) = text.strip_prefix(OWN_COMMAND) {
        let command = block.trim_start().trim_start_matches("```sh").split("\n```").next().unwrap_or_default();
        return out.call(Call::by_the_user(command.trim()));
    }
    // Its `displayContent` is left over from the request before.
    if stop_reason == Some(Key::of(text.as_str())) || text.starts_with(MARK) {
        return out.prompt(&text);
    }
    let words = without_hook_context(match text_of(&parts(message.display_content)) {
        shown if shown.trim().is_empty() => text::join(content.iter().filter(is_own).map(|part| part.text.text()), ""),
        shown => shown,
    });
    match words.split("--- Content from referenced files ---").next().unwrap_or_default() {
        command if is_bare_command(command) && command != text => out.prompt(command),
        words => out.typed(words, Arrival::Turn, keys(0)),
    }
}

/// A hook's context comes before the prompt or after it, and not always as a part of its own.
fn without_hook_context(message: String) -> String {
    replace_elements(message, "hook_context", "").trim().to_owned()
}

fn settle(id: &str, call: &ToolCall, action: ToolAction, out: &mut Recorder) {
    let output = match action {
        ToolAction::Edit | ToolAction::Other => String::new(),
        _ => {
            let of_part = |part: &Part| part.function_response.get("response").get("output").text().into_owned();
            text::join(parts(call.result).iter().map(of_part), "\n")
        }
    };
    let exited_badly = || {
        output.lines().rev().take(5).any(|line| {
            line.strip_prefix("Exit Code: ").is_some_and(|code| code.parse::<i32>().is_ok_and(|code| code != 0))
        })
    };
    let is_denied =
        |part: &Part| part.function_response.get("response").get("error").name().starts_with("Tool execution blocked");
    let status = match call.status.name() {
        "error" if parts(call.result).iter().any(is_denied) => {
            return out.result(id, CallStatus::Refused, Cow::default);
        }
        "cancelled" => CallStatus::Refused,
        _ if action == ToolAction::Plan && output.starts_with("Plan rejected") => CallStatus::Refused,
        "error" => CallStatus::Failed,
        "success" if exited_badly() => CallStatus::Failed,
        "success" => CallStatus::Succeeded,
        _ => return,
    };
    out.result(id, status, || Cow::from(output.replacen("Output: ", "\n", 1)));
    let feedback = output.strip_prefix("Plan rejected. User feedback: ").filter(|_| action == ToolAction::Plan);
    match feedback.and_then(|feedback| feedback.split("\n\nThe plan is stored").next()) {
        Some(feedback) => out.typed(feedback, Arrival::Rejection, vec![id.to_owned()]),
        None if status == CallStatus::Refused => out.interruption(),
        None if action == ToolAction::Ask => {
            let answers = Json(output.trim()).get("answers").members().into_iter().map(|(_, answer)| answer);
            for (at, answer) in unlisted_answers(call.args.get("questions"), answers).iter().enumerate() {
                out.typed(answer, Arrival::Answer, vec![format!("{id} {at}")]);
            }
        }
        None => {}
    }
}
