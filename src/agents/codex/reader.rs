//! Turning Codex's records into turns, in their legacy and their paginated form.

use std::collections::VecDeque;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::calls::Calls;
use super::filed::{self, Filed};
use super::records::{Payload, Record};
use super::thread::{self, Prompter};
use crate::agents::reading::{Format, Key, RecordKind, Recorder, TitleRank, lines};
use crate::agents::transcript::Base;
use crate::files::json::Json;
use crate::model::correction::CorrectionId;
use crate::model::message::Arrival;

/// A rollback of more turns than this marks only so many as taken back.
const MOST_ROLLED_BACK: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// `None` before the first `session_meta`. A fork copies its parent's as well, which does not count.
    prompter: Option<Prompter>,
    /// The id that names the file which this one goes on from, and the ordinal at which that one ends.
    #[serde(skip)]
    base: Option<(String, i64)>,
    /// A forked subagent's file opens with a copy of its parent's turns.
    is_in_parents_history: bool,
    turn: Option<String>,
    is_in_turn: bool,
    typed_in_turn: usize,
    /// The number of our first turn in each of Codex's latest ones.
    turn_starts: VecDeque<usize>,
    /// How many turns have begun since a review did, while it lasts.
    review: Option<usize>,
    /// The end of a turn repeats its last answer, and a review repeats its prompt.
    last_said: Key,
    calls: Calls,
}

impl Format for Reader {
    type Record<'a> = Record<'a>;

    fn is_own(record: &Record) -> bool {
        record.kind.exists() && record.payload.object().is_some()
    }

    fn time<'a>(record: &Self::Record<'a>) -> Json<'a> {
        record.timestamp
    }

    fn read(&mut self, record: &Record, out: &mut Recorder) -> RecordKind {
        let Some(payload) = record.payload.object() else { return RecordKind::Unknown };
        // Ids begin with their time, so a turn of its own sorts after the thread.
        let made = |id: &str| id.get(..13).map(str::to_owned);
        self.is_in_parents_history = self.is_in_parents_history && made(payload.turn_id.name()) < made(&out.about().id);
        match record.kind.name() {
            _ if self.prompter == Some(Prompter::Agent) || self.is_in_parents_history => {}
            "session_meta" if self.prompter.is_none() => self.meta(payload, out),
            "turn_context" => out.worked_in(&thread::folder(payload.cwd.string())),
            "event_msg" => self.event(payload, out),
            // Its messages are ignored: they repeat the events, mixed with the program's own text.
            "response_item" if !self.is_imported() => {
                let notes = self.calls.response(payload, out);
                notes.iter().for_each(|note| self.typed(note, Arrival::Answer, out));
            }
            "compacted" => out.compaction(filed::summary(&payload.message.string())),
            "session_meta" | "response_item" | "world_state" | "token_usage_record" => {}
            kind if kind.starts_with("inter_agent_communication") => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Known
    }

    /// Ordinals run on through a chain of files, so the base's own first one is needed to make a line of its last.
    fn finish(&mut self, file: &Path, out: &mut Recorder) {
        let Some((id, end)) = self.base.take() else { return };
        let first_ordinal =
            |base: &Path| lines::find::<Self, _>(base, |record| Some(record.ordinal.number().unwrap_or(0)));
        let first = thread::rollout_named(&id, file).and_then(|base| first_ordinal(&base)).unwrap_or(0);
        out.about().base = Some(Base { name_ends: id, last_line: end.saturating_sub(first).try_into().unwrap_or(0) });
    }
}

impl Reader {
    fn meta(&mut self, meta: &Payload, out: &mut Recorder) {
        let prompter = *self.prompter.insert(Prompter::of(meta));
        let about = out.about();
        if let Some(id) = meta.id.or(meta.session_id).id() {
            about.id = id;
        }
        about.is_scripted = prompter == Prompter::Script;
        about.forked_from = meta.forked_from_id.id();
        let end = meta.history_base.get("end_ordinal_exclusive").number().unwrap_or(i64::from(i32::MAX));
        self.base =
            meta.history_base.get("thread_id").id().map(|id| (id, end)).filter(|_| prompter != Prompter::Parent);
        self.is_in_parents_history = prompter == Prompter::Parent && about.forked_from.is_some();
        out.worked_in(&thread::folder(meta.cwd.string()));
        out.on_branch(&meta.git.get("branch").string());
    }

    /// Such turns are copies of another agent's conversation.
    fn is_imported(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.starts_with("external-import-turn-"))
    }

    fn event(&mut self, event: &Payload, out: &mut Recorder) {
        let item = event.subject();
        self.prompter = self.prompter.map(|prompter| prompter.after(item));
        let turn = Some(event.turn_id.name()).filter(|id| !id.is_empty());
        let starts_turn = matches!(item.kind.name(), "task_started" | "turn_started");
        if starts_turn || item.is_from_the_user() && turn.is_some() && turn != self.turn.as_deref() {
            self.start_turn(turn, out);
        }
        match item.kind.name() {
            "thread_name_updated" => out.set_title(TitleRank::Chosen, item.thread_name.safe_line()),
            "thread_goal_updated" => {
                out.goal(
                    item.goal.get("objective").safe_line(),
                    item.goal.get("status").name().starts_with("complete"),
                );
            }
            "thread_rolled_back" => {
                let count = item.num_turns.number().and_then(|count| count.try_into().ok()).unwrap_or(0);
                if let Some(first) = self.turn_starts.split_off(self.turn_starts.len().saturating_sub(count)).front() {
                    out.abandon_from(*first);
                }
            }
            _ if self.is_imported() || self.prompter == Some(Prompter::Agent) => {}
            "user_message" | "UserMessage" => self.message(item, out),
            "agent_message" | "AgentMessage" => {
                let said = filed::joined(&item.parts());
                self.last_said = Key::of(said.trim());
                out.answer(&said, item.phase.name() != "commentary");
            }
            "task_complete" | "turn_complete" => {
                let said = item.last_agent_message.text();
                if self.is_news(&said) {
                    out.answer(&said, true);
                }
                self.is_in_turn = false;
            }
            "turn_aborted" => {
                (self.review, self.is_in_turn) = (None, false);
                if item.reason.name() == "interrupted" {
                    out.interruption();
                }
            }
            "entered_review_mode" | "EnteredReviewMode" => self.review = Some(0),
            "exited_review_mode" | "ExitedReviewMode" => self.review = None,
            "exec_command_end" | "CommandExecution" | "patch_apply_end" | "FileChange" | "McpToolCall" => {
                self.calls.ended(item, out);
            }
            _ => {}
        }
    }

    fn start_turn(&mut self, id: Option<&str>, out: &Recorder) {
        (self.turn, self.typed_in_turn, self.last_said) = (id.map(str::to_owned), 0, Key::default());
        self.is_in_turn = true;
        // A review has one turn of its own. If the program died in it, no record ends it.
        self.review = self.review.map(|turns| turns + 1).filter(|turns| *turns < 2);
        if self.turn_starts.len() == MOST_ROLLED_BACK {
            self.turn_starts.pop_front();
        }
        self.turn_starts.push_back(out.turns());
    }

    fn is_news(&mut self, said: &str) -> bool {
        let key = Key::of(said.trim());
        std::mem::replace(&mut self.last_said, key) != key
    }

    fn message(&mut self, item: &Payload, out: &mut Recorder) {
        if !matches!(item.message_kind.name(), "" | "plain") {
            return;
        }
        let text = filed::joined(&item.parts());
        let is_news = self.is_news(&text);
        let arrival = if self.is_in_turn && self.typed_in_turn > 0 { Arrival::Queued } else { Arrival::Turn };
        match Filed::of(&text) {
            _ if self.review.is_some() && !is_news => {}
            _ if self.review.is_some() => out.prompt(&text),
            Filed::Prompt => out.prompt(&text),
            Filed::Plan(plan) => out.approved_plan(&text, &plan),
            Filed::Relayed => out.scripted(&text),
            Filed::Typed(parts) => parts.iter().for_each(|part| self.typed(part, arrival, out)),
            Filed::Answers(answers) => answers.iter().for_each(|answer| self.typed(answer, Arrival::Answer, out)),
        }
    }

    /// A legacy fork copies its parent's lines with new times, but with the same turn ids.
    fn typed(&mut self, words: &str, arrival: Arrival, out: &mut Recorder) {
        if matches!(self.prompter, Some(Prompter::Script | Prompter::Parent)) {
            return out.scripted(words);
        }
        if !words.trim().is_empty() {
            let key =
                self.turn.as_ref().map(|turn| format!("{turn} {} {}", self.typed_in_turn, CorrectionId::of(words)));
            self.typed_in_turn += 1;
            out.typed(words, arrival, key.into_iter().collect());
        }
    }
}
