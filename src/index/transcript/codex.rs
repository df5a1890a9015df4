//! The records of Codex, in their legacy and their paginated form.

use std::borrow::Cow;

use super::conversation::{At, Conversation, Words};
use super::marks::{Want, is_any, keys};
use super::todos::Todo;
use crate::files::json::{Json, Object};
use crate::model::message::Arrival;
use crate::text;

const NEEDED: [&str; 12] = [
    "user_message",
    "UserMessage",
    "agent_message",
    "AgentMessage",
    "task_started",
    "task_complete",
    "turn_aborted",
    "turn_context",
    "thread_name_updated",
    "thread_rolled_back",
    "compacted",
    "session_meta",
];
const CALLS: [&str; 4] = ["function_call", "custom_tool_call", "CommandExecution", "FileChange"];

pub fn want(block: &[u8]) -> Want {
    let mut want = Want::Parse;
    for (key, value) in keys(block) {
        want = match (key, want) {
            (b"name", _) if is_any(value, &["update_plan"]) => return Want::Parse,
            (b"type", _) if is_any(value, &NEEDED) => return Want::Parse,
            // A second one means records glued together.
            (b"type", Want::Latest) if is_any(value, &CALLS) => return Want::Parse,
            (b"type", _) if is_any(value, &CALLS) => Want::Latest,
            (b"type", Want::Parse) => Want::Skip,
            _ => want,
        };
    }
    want
}

pub fn is_one(record: &Object) -> bool {
    record.get("payload").is_object()
}

/// Where in the thread the reader is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thread {
    has_meta: bool,
    turn: Option<String>,
    /// How many messages had been typed when each turn began.
    turn_starts: Vec<usize>,
    /// The call whose failure was noted last, which two records may report.
    failed_call: String,
}

impl Thread {
    /// Says whether the record is of a kind that we know.
    pub fn read(&mut self, record: &Object, at: &At, conversation: &mut Conversation) -> bool {
        let payload = record.get("payload").object();
        match &*record.get("type").words() {
            // A fork copies its parent's as well, on line 2.
            "session_meta" if !std::mem::replace(&mut self.has_meta, true) => meta(&payload, conversation),
            "turn_context" => conversation.worked_in(&payload.get("cwd").words()),
            "event_msg" => self.event(&payload, at, conversation),
            "response_item" => self.response(&payload, at, conversation),
            "compacted" => {
                conversation.compaction = payload
                    .get("message")
                    .str()
                    .filter(|summary| !summary.is_empty())
                    .map(|summary| Words::new(&summary, at))
                    .or(conversation.compaction.take());
                conversation.remark("Conversation compacted", "", at);
            }
            other => return matches!(other, "session_meta" | "world_state"),
        }
        true
    }

    fn is_imported(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.starts_with("external-import-turn-"))
    }

    fn event(&mut self, event: &Object, at: &At, conversation: &mut Conversation) {
        let is_item = event.get("type").is("item_completed");
        let item = if is_item { &event.get("item").object() } else { event };
        let said = || {
            if is_item {
                text::join(item.get("content").items().into_iter().map(|block| block.get("text").words()), "\n").into()
            } else {
                item.get("message").words()
            }
        };
        let turn = event.get("turn_id").str().map(Cow::into_owned);
        if item.get("type").is("task_started")
            || item.get("type").is("UserMessage") && turn.is_some() && turn != self.turn
        {
            self.turn = turn;
            self.turn_starts.push(conversation.typed.len());
        }
        match &*item.get("type").words() {
            _ if self.is_imported() => {}
            "user_message" | "UserMessage" => self.typed(&said(), at, conversation),
            "agent_message" | "AgentMessage" => conversation.say(&said(), item.get("phase").is("final_answer"), at),
            "task_complete" => conversation.say(&item.get("last_agent_message").words(), true, at),
            "turn_aborted" if item.get("reason").is("interrupted") => conversation.interrupt(at),
            "thread_name_updated" => conversation.entitle(1, item.get("thread_name").safe_line()),
            "thread_rolled_back" => {
                let kept = self.turn_starts.len().saturating_sub(item.get("num_turns").count().unwrap_or(0) as usize);
                self.turn_starts
                    .split_off(kept)
                    .first()
                    .into_iter()
                    .for_each(|&first| conversation.abandon_from(first));
            }
            kind @ ("CommandExecution" | "FileChange" | "exec_command_end" | "patch_apply_end") => {
                let subject = item.get("command").items().last().map(|command| command.words().into_owned());
                let subject = subject.unwrap_or_else(|| {
                    text::join(item.get("changes").object().0.into_iter().map(|(path, _)| path), ", ")
                });
                if is_item {
                    conversation.call(if kind == "FileChange" { "Edit" } else { "Run" }, &subject, at);
                }
                if item.get("status").is("failed")
                    || item.get("success").0 == "false"
                    || !matches!(item.get("exit_code").0, "" | "null" | "0")
                {
                    self.fail(item, &subject, at, conversation);
                }
            }
            _ => {}
        }
    }

    fn typed(&self, filed: &str, at: &At, conversation: &mut Conversation) {
        let request = ["## My request for Codex:", "## My request:"].iter().find_map(|marker| filed.split_once(marker));
        let words = request.map_or(filed, |(_, request)| request).trim();
        if words.starts_with("PLEASE IMPLEMENT THIS PLAN:") || words == "Implement the plan." {
            return;
        }
        let in_turn = self.turn_starts.last().map_or(0, |start| conversation.typed.len() - start);
        if let Some(typed) = conversation.type_in(words, if in_turn > 0 { Arrival::Queued } else { Arrival::Turn }, at)
        {
            typed.keys.extend(self.turn.as_ref().map(|turn| format!("{turn} {in_turn} {}", typed.message.id)));
        }
    }

    /// Messages are ignored here: they repeat the events, mixed with the program's own text.
    fn response(&mut self, item: &Object, at: &At, conversation: &mut Conversation) {
        let name = item.get("name").words();
        match &*item.get("type").words() {
            _ if self.is_imported() => {}
            "function_call" => {
                let source = item.get("arguments").words();
                let arguments = Json::parse(&source).unwrap_or_default().object();
                if name == "update_plan" && arguments.get("plan").is_array() {
                    conversation.todos.push("", Todo::list(arguments.get("plan"), &at.place));
                }
                match arguments.first(&["cmd", "command"]).items().last() {
                    Some(command) => conversation.call("Run", &command.words(), at),
                    None => conversation.call(&name, "", at),
                }
            }
            "custom_tool_call" => {
                let input = item.get("input").words();
                let edited = input.lines().filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1));
                if name == "apply_patch" {
                    conversation.call("Edit", &text::join(edited, ", "), at)
                } else {
                    conversation.call(&name, &input, at)
                }
            }
            "function_call_output" | "custom_tool_call_output" => {
                let output = item.get("output").words();
                let exit = output
                    .lines()
                    .take(6)
                    .find(|line| line.strip_prefix("Process exited with code ").is_some_and(|code| code != "0"));
                let refused = ["exec_command failed", "apply_patch verification failed"]
                    .iter()
                    .any(|opening| output.starts_with(opening));
                if let Some(why) = exit.or(refused.then_some(&output)) {
                    self.fail(item, why, at, conversation);
                }
            }
            _ => {}
        }
    }

    fn fail(&mut self, item: &Object, why: &str, at: &At, conversation: &mut Conversation) {
        let call = item.first(&["call_id", "id"]).words().into_owned();
        if call.is_empty() || call != self.failed_call {
            conversation.remark("Failed", why, at);
            self.failed_call = call;
        }
    }
}

fn meta(meta: &Object, conversation: &mut Conversation) {
    let source = meta.get("source");
    conversation.id = meta.first(&["id", "session_id"]).safe_line().map(Into::into);
    conversation.worked_in(&meta.get("cwd").words());
    conversation.is_subagent = is_subagent(meta);
    conversation.is_scripted = source.is("exec") || source.is("mcp");
    conversation.forked_from = meta.get("forked_from_id").safe_line();
    conversation.continues = meta.get("history_base").exists();
    conversation.branch = meta.get("git").get("branch").safe_line();
}

/// Its "user" is another agent.
pub fn is_subagent(meta: &Object) -> bool {
    let source = meta.get("source");
    source.is_object() && !source.object().has("custom") || !matches!(&*meta.get("thread_source").words(), "user" | "")
}
