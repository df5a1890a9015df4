//! Turning Claude Code's records into turns.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::filed::{self, Filed};
use super::queue::{self, Queue};
use super::records::{Attachment, Block, Record, ResultDetails};
use crate::agents::reading::listing::stem;
use crate::agents::reading::{Call, Format, Key, Recent, RecordKind, Recorder, TitleRank, TodoItem, TodoStep};
use crate::files::json::Json;
use crate::model::message::Arrival;
use crate::model::turn::{CallStatus, ToolAction};

/// Kinds of record that hold nothing for us. So do those that start `api-request` or `file-history-`.
const BOOKKEEPING: [&str; 20] = [
    "progress",
    "last-prompt",
    "pr-link",
    "mode",
    "permission-mode",
    "agent-name",
    "agent-color",
    "agent-setting",
    "worktree-state",
    "bridge-session",
    "tag",
    "atis-latch",
    "tools-used",
    "call-started",
    "declined-call",
    "cost-state",
    "attribution-snapshot",
    "content-replacement",
    "relocated",
    "fork-context-ref",
];

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// The `uuid` of every record so far, where reading began at the first line.
    #[serde(skip)]
    seen: Option<HashSet<Key>>,
    file_name: Key,
    has_id: bool,
    /// Its records are all marked as a side chain, and name the parent's session.
    is_subagents_file: bool,
    /// Titles that are this conversation's only if the record that they name turns up.
    summaries: Recent<String, 32>,
    /// The turn and the `uuid` of the latest prompts, by the record that each follows.
    prompts: Recent<(usize, Key), 64>,
    /// The calls whose results hold nothing but output.
    plain_calls: Recent<(), 16>,
    queue: Queue,
    /// Who wrote the latest prompt. Refusals and answers do not say, and are the same sender's.
    sender: Sender,
    /// How many messages the record being read has given.
    #[serde(skip)]
    messages_in_record: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Sender {
    #[default]
    Person,
    Script,
    /// A timer or another agent, in a conversation that a person may be watching.
    Other,
    /// The program, telling the model that something happened.
    Notice,
}

impl Sender {
    fn of(record: &Record) -> Self {
        let is_script = matches!(record.entrypoint.name(), "sdk-cli" | "sdk-py");
        match (record.origin.get("kind").name(), record.turn_origin.name()) {
            _ if record.prompt_source.name() == "system" => Self::Notice,
            ("human", "" | "human" | "sdk") | ("", "human") => Self::Person,
            // A front end built on this SDK relays what a person types.
            ("", "sdk") if record.entrypoint.name() == "sdk-ts" => Self::Person,
            ("", "sdk") => Self::Script,
            ("", "") if is_script => Self::Script,
            ("", "") => Self::Person,
            ("peer", _) | (_, "peer" | "scheduled") => Self::Other,
            _ => Self::Notice,
        }
    }
}

impl Format for Reader {
    type Record<'a> = Record<'a>;

    fn at_start(file: &Path) -> Self {
        Self {
            seen: Some(HashSet::new()),
            file_name: Key::of(stem(file)),
            is_subagents_file: is_subagents(file),
            ..Self::default()
        }
    }

    fn is_own(record: &Record) -> bool {
        match record.kind.name() {
            "" => false,
            "user" | "assistant" if record.message.object().is_some() => true,
            "summary" | "ai-title" | "custom-title" | "file-history-snapshot" | "queue-operation" => true,
            _ => record.session_id.exists(),
        }
    }

    fn time<'a>(record: &Self::Record<'a>) -> Json<'a> {
        record.timestamp
    }

    fn read(&mut self, record: &Record, out: &mut Recorder) -> RecordKind {
        out.by_subagent = record.is_sidechain.is_true() && !self.is_subagents_file;
        if out.by_subagent {
            inline_subagent(record, out);
            return RecordKind::Known;
        }
        if record.uuid.exists() {
            let uuid = Key::of(record.uuid.name());
            let is_new = self.seen.as_mut().map(|seen| seen.insert(uuid));
            // A fork may write each copy twice.
            match is_new {
                Some(false) if record.forked_from.exists() => return RecordKind::Known,
                None if record.forked_from.exists() => return RecordKind::NeedsHistory,
                _ => out.set_title(TitleRank::Summary, self.summaries.remove(uuid)),
            }
        }
        self.note_whereabouts(record, out);
        self.messages_in_record = 0;
        match record.kind.name() {
            "user" => self.user(record, out),
            "assistant" => self.assistant(record, out),
            "attachment" => {
                record.attachment.objects.iter().for_each(|attachment| self.attachment(record, attachment, out))
            }
            "queue-operation" => self.queue.operate(record, self.sender == Sender::Script, out),
            "system" if record.subtype.name() == "away_summary" => {
                out.recap(record.content.text().trim_end().trim_end_matches("(disable recaps in /config)"));
            }
            "system" => {}
            "custom-title" => out.set_title(TitleRank::Chosen, record.custom_title.safe_line()),
            "ai-title" => out.set_title(TitleRank::Generated, record.ai_title.safe_line()),
            "summary" => return self.summary(record, out),
            kind if BOOKKEEPING.contains(&kind)
                || kind.starts_with("api-request")
                || kind.starts_with("file-history-") => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Known
    }
}

/// `agent-<id>.jsonl`, whether under `<session>/subagents/` or, as in old versions, beside the sessions.
pub fn is_subagents(file: &Path) -> bool {
    stem(file).starts_with("agent-")
}

fn action(call: &Block) -> ToolAction {
    match call.name.name() {
        "Bash" | "PowerShell" => ToolAction::Run,
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => ToolAction::Edit,
        "AskUserQuestion" => ToolAction::Ask,
        "ExitPlanMode" => ToolAction::Plan,
        _ => ToolAction::Other,
    }
}

/// The earliest versions wrote a subagent's records among its parent's. Only its answers and calls are of use.
fn inline_subagent(record: &Record, out: &mut Recorder) {
    for block in record.blocks() {
        let status = if block.is_error.is_true() { CallStatus::Failed } else { CallStatus::Succeeded };
        match block.kind.name() {
            "text" if record.kind.name() == "assistant" => out.answer(&block.text.text(), false),
            "tool_use" => out.call(Call::with_arguments(block.id, block.name, action(block), block.input)),
            "tool_result" => out.result(&block.tool_use_id.text(), status, || block.content.content()),
            _ => {}
        }
    }
}

impl Reader {
    fn note_whereabouts(&mut self, record: &Record, out: &mut Recorder) {
        // A file can open with records copied from an earlier conversation. It is resumed by its own name.
        let id = record.session_id.name();
        if !id.is_empty()
            && !self.is_subagents_file
            && (!self.has_id || out.about().id != id && Key::of(id) == self.file_name)
        {
            out.about().id = record.session_id.id().unwrap_or_default();
            self.has_id = true;
        }
        if record.forked_from.exists() && out.about().forked_from.is_none() {
            out.about().forked_from = record.forked_from.get("sessionId").id();
        }
        if record.version.exists() {
            self.queue.written_by(record.version.name());
        }
        out.worked_in(&record.cwd.string());
        out.on_branch(&record.git_branch.string());
    }

    /// Old versions write the titles of other conversations into a file too.
    fn summary(&mut self, record: &Record, out: &mut Recorder) -> RecordKind {
        let Some(seen) = &self.seen else { return RecordKind::NeedsHistory };
        let leaf = Key::of(record.leaf_uuid.name());
        match record.summary.safe_line() {
            Some(title) if !seen.contains(&leaf) => self.summaries.insert(leaf, title),
            title => out.set_title(TitleRank::Summary, title),
        }
        RecordKind::Known
    }

    fn assistant(&mut self, record: &Record, out: &mut Recorder) {
        let Some(message) = record.message.object() else { return };
        if message.model.name() == "<synthetic>" || record.is_api_error_message.is_true() {
            return;
        }
        self.queue.tell_removed(out);
        let ends_turn = message.stop_reason.name() == "end_turn";
        message.content.strings.iter().for_each(|text| out.answer(text, ends_turn));
        for block in &message.content.objects {
            match block.kind.name() {
                "tool_use" => self.call(block, out),
                _ if block.text.exists() => out.answer(&block.text.text(), ends_turn),
                _ => {}
            }
        }
    }

    fn call(&mut self, block: &Block, out: &mut Recorder) {
        let (id, line) = (block.id.text(), out.line);
        match block.name.name() {
            "TodoWrite" => {
                out.todos().attempt(&id, TodoStep::Replace(TodoItem::read_all(block.input.get("todos"), line)))
            }
            "TaskCreate" | "TaskUpdate" => {
                out.todos().attempt(&id, TodoStep::Merge(vec![TodoItem::read(block.input, line)]))
            }
            "TaskList" | "AskUserQuestion" => {}
            _ => self.plain_calls.insert(Key::of(&*id), ()),
        }
        out.call(Call::with_arguments(block.id, block.name, action(block), block.input));
    }

    fn attachment(&mut self, record: &Record, attachment: &Attachment, out: &mut Recorder) {
        match attachment.kind.name() {
            "queued_command" => {
                let text = attachment.prompt.content();
                let filed = Filed::of(&text);
                if !self.queue.attached(queue::key(&text, &filed)) && matches!(filed, Filed::Typed(_)) {
                    return;
                }
                let is_prompt =
                    matches!(attachment.command_mode.name(), "prompt" | "") && !attachment.is_meta.is_true();
                let sender = match attachment.origin.get("kind").name() {
                    _ if !is_prompt => Sender::Notice,
                    "human" => Sender::Person,
                    "" => self.sender_in_turn(),
                    "peer" => Sender::Other,
                    _ => Sender::Notice,
                };
                self.tell(record, filed, sender, Arrival::Queued, out);
            }
            "task_reminder" => {
                let items = TodoItem::read_all(attachment.content, out.line);
                if !items.is_empty() {
                    out.todos().apply(TodoStep::Replace(items));
                }
            }
            "goal_status" => out.goal(attachment.condition.safe_line(), attachment.met.is_true()),
            _ => {}
        }
    }

    fn sender_in_turn(&self) -> Sender {
        if self.sender == Sender::Script { Sender::Script } else { Sender::Person }
    }

    fn user(&mut self, record: &Record, out: &mut Recorder) {
        let text = record.text();
        if record.is_compact_summary.is_true() {
            return out.compaction(filed::summary(&text));
        }
        let mut has_result = false;
        for block in record.blocks().iter().filter(|block| block.kind.name() == "tool_result") {
            has_result = true;
            self.result(record, block, out);
        }
        if text.is_empty() || record.is_meta.is_true() || has_result && text.trim() == "Tool loaded." {
            return;
        }
        let filed = match Filed::of(&text) {
            Filed::Typed(words) if record.plan_content.exists() => Filed::Plan(words, 0),
            Filed::Typed(words) if record.entrypoint.name() != "cli" && filed::is_notice_to_continue(&words) => return,
            filed => filed,
        };
        if has_result {
            return self.tell(record, filed, self.sender_in_turn(), Arrival::Turn, out);
        }
        let sender = Sender::of(record);
        self.queue.prompted(queue::key(&text, &filed));
        self.queue.tell_removed(out);
        let is_queued = record.prompt_source.name() == "queued";
        if matches!(filed, Filed::Typed(_) | Filed::Command(..) | Filed::BareCommand(_)) {
            if matches!(sender, Sender::Person | Sender::Script) {
                self.sender = sender;
            }
            if sender == Sender::Person && !is_queued {
                self.note_rewind(record, out);
            }
        }
        self.tell(record, filed, sender, if is_queued { Arrival::Queued } else { Arrival::Turn }, out);
    }

    /// A prompt edited after a rewind follows the same record as the one that it replaces.
    fn note_rewind(&mut self, record: &Record, out: &mut Recorder) {
        if !record.parent_uuid.exists() {
            return;
        }
        let (parent, own) = (Key::of(record.parent_uuid.0), Key::of(record.uuid.0));
        if let Some((first, _)) = self.prompts.remove(parent).filter(|(_, replaced)| *replaced != own) {
            out.abandon_from(first);
        }
        self.prompts.insert(parent, (out.turns(), own));
    }

    fn result(&mut self, record: &Record, block: &Block, out: &mut Recorder) {
        let call = block.tool_use_id.text();
        let is_plain = self.plain_calls.remove(Key::of(&*call)).is_some();
        if block.is_error.is_true() {
            return self.error(record, block, out);
        }
        if !is_plain {
            let (details, line) = (record.tool_use_result.decode::<ResultDetails>(), out.line);
            if let Some(id) = details.task_id.or(details.task.get("id")).id() {
                out.todos().name(&call, id);
            }
            if details.tasks.is_array() {
                out.todos().apply(TodoStep::Replace(TodoItem::read_all(details.tasks, line)));
            }
            for answer in filed::typed_answers(&details) {
                self.tell(record, Filed::of(&answer), self.sender_in_turn(), Arrival::Answer, out);
            }
        }
        // A command that goes on in the background has not succeeded yet.
        let is_running = block.content.name().starts_with("Command running in background");
        out.result(&call, if is_running { CallStatus::Unknown } else { CallStatus::Succeeded }, || {
            block.content.content()
        });
    }

    fn error(&mut self, record: &Record, block: &Block, out: &mut Recorder) {
        let (output, feedback) = (block.content.content(), record.user_feedback.string());
        let reason = match filed::refusal(&output) {
            None | Some("") if !feedback.is_empty() => Some(&*feedback),
            None if output.starts_with(filed::INTERRUPTION) => Some(""),
            reason => reason,
        };
        let never_ran = ["<tool_use_error>Cancelled", "<tool_use_error>Sibling tool call"];
        let status = match reason {
            Some(_) => CallStatus::Refused,
            None if record.tool_denial_kind.exists() || filed::is_denial(&output) => CallStatus::Refused,
            None if never_ran.iter().any(|opening| output.starts_with(opening)) => CallStatus::Unknown,
            None => CallStatus::Failed,
        };
        out.result(&block.tool_use_id.text(), status, || output.as_ref().into());
        match reason {
            Some("") => out.interruption(),
            Some(reason) => self.tell(record, Filed::of(reason), self.sender_in_turn(), Arrival::Rejection, out),
            None => {}
        }
    }

    fn tell(&mut self, record: &Record, filed: Filed, sender: Sender, arrival: Arrival, out: &mut Recorder) {
        match (filed, sender) {
            (Filed::Interruption, _) => out.interruption(),
            (Filed::Notice, _) | (_, Sender::Notice) => {}
            (Filed::Shell(command), _) => out.call(Call::by_the_user(command)),
            (Filed::Plan(prompt, start), _) => out.approved_plan(&prompt, &prompt[start..]),
            (Filed::Typed(words), Sender::Person) => out.typed(&words, arrival, self.copy_keys(record)),
            (Filed::Command(name, words), Sender::Person) => out.typed_command(&name, &words, self.copy_keys(record)),
            (Filed::Command(name, words), _) => out.scripted(&format!("{name} {words}")),
            (Filed::BareCommand(name), Sender::Person) => out.prompt(&name),
            (Filed::Typed(words) | Filed::BareCommand(words) | Filed::Relayed(words), _) => out.scripted(&words),
        }
    }

    /// One record can hold several answers, or a refusal with a note beside it.
    fn copy_keys(&mut self, record: &Record) -> Vec<String> {
        self.messages_in_record += 1;
        let source = record.attachment.object().map(|attachment| attachment.source_uuid).unwrap_or_default();
        let ids = [record.uuid, record.forked_from.get("messageUuid"), source].map(Json::name);
        let mut keys: Vec<String> =
            ids.iter().filter(|id| !id.is_empty()).map(|id| format!("{id} {}", self.messages_in_record)).collect();
        keys.dedup();
        keys
    }
}
