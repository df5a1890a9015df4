//! Making turns of what a reader finds, and keeping what is known of the conversation as a whole.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::git::GitIntent;
use super::markup::{is_notice, replace_elements};
use super::output;
use super::recent::{Key, Recent};
use super::todos::Todos;
use super::tool::{Call, heading};
use crate::agents::prompt;
use crate::agents::transcript::{About, Deed, Found};
use crate::model::correction::CorrectionId;
use crate::model::message::Arrival;
use crate::model::turn::{CallStatus, Outcome, ToolAction, ToolCall, Turn, TurnKind};
use crate::text;

/// More of a command than this is a file that it writes.
const COMMAND_BYTES: usize = 1000;
/// Masking looks this far past a cut, so that a secret which begins before it is recognised whole.
const MASKING_MARGIN: usize = 256;

/// The elements in which a program that drives an agent puts its own instructions round a person's message.
const WRAPPERS: [&str; 2] = ["system_instruction", "system-instruction"];

/// Where several things name a conversation, the later variant wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TitleRank {
    #[default]
    Summary,
    Generated,
    Chosen,
}

/// Typed words, cleaned and masked, with the id of what was really typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Words {
    pub id: CorrectionId,
    text: String,
}

impl Words {
    /// The id still covers a wrapper, since stored decisions name the message by it.
    pub fn of(raw: &str) -> Option<Self> {
        let text = text::safe(&WRAPPERS.iter().fold(raw.to_owned(), |words, name| replace_elements(words, name, "")));
        (!text.is_empty()).then(|| Self { id: CorrectionId::of(raw), text })
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct AwaitedCall {
    turn: usize,
    git: Option<GitIntent>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    may_report_failure: bool,
}

/// The part of a recorder that goes into a cursor.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    about: About,
    turns: usize,
    awaited: Recent<AwaitedCall, 64>,
    todos: Todos,
    title_rank: TitleRank,
    /// The branch that the records last named, which may lag behind a switch.
    named_branch: Key,
    is_goal_met: bool,
    /// Set until the agent or the user next speaks.
    is_interrupted: bool,
    has_script: bool,
    /// Stands for all the typed messages so far, in order.
    typed_so_far: Option<Key>,
}

impl Memory {
    /// A transcript goes by `name` until its records say better.
    pub fn named(name: &str) -> Self {
        Self { about: About { id: text::collapse(&text::clean(name)), ..About::default() }, ..Self::default() }
    }

    pub fn about(&self) -> About {
        let has_typed = self.typed_so_far.is_some();
        About {
            // A goal that is met still says what the work was, where nothing else does.
            goal: self.about.goal.clone().filter(|_| !(self.is_goal_met && has_typed)),
            open_todos: self.todos.open(),
            is_scripted: (self.has_script || self.about.is_scripted) && !has_typed && self.about.handed_over.is_none(),
            ..self.about.clone()
        }
    }
}

pub struct Recorder<'a> {
    pub memory: Memory,
    /// The line and the time of the record being read.
    pub line: u64,
    pub time: Option<Timestamp>,
    /// The record being read is a subagent's, in its parent's transcript.
    pub by_subagent: bool,
    /// Whole commands and edits are kept in `deeds`, which only a guard's replay needs.
    pub keeps_deeds: bool,
    pub deeds: Vec<Deed>,
    found: &'a mut dyn FnMut(Found),
}

impl<'a> Recorder<'a> {
    pub fn new(memory: Memory, found: &'a mut dyn FnMut(Found)) -> Self {
        Self { memory, line: 0, time: None, keeps_deeds: false, deeds: Vec::new(), by_subagent: false, found }
    }

    /// The number that the next turn will have.
    pub fn turns(&self) -> usize {
        self.memory.turns
    }

    pub fn about(&mut self) -> &mut About {
        &mut self.memory.about
    }

    pub fn todos(&mut self) -> &mut Todos {
        &mut self.memory.todos
    }

    fn push(&mut self, kind: TurnKind, text: String, copy_keys: Vec<String>) {
        let about = &mut self.memory.about;
        about.started = about.started.or(self.time);
        about.last_active = about.last_active.max(self.time);
        self.memory.turns += 1;
        let turn =
            Turn { kind, text, time: self.time, line: self.line, abandoned: false, by_subagent: self.by_subagent };
        (self.found)(Found::Turn { turn, copy_keys });
    }

    /// Says whether there was any text.
    fn push_text(&mut self, kind: TurnKind, raw: &str) -> bool {
        let text = text::safe(raw);
        let has_text = !text.is_empty();
        if has_text {
            self.push(kind, text, Vec::new());
        }
        has_text
    }

    /// A message that is filed as a person's. `copy_keys` are the ids that its copies in other files keep.
    pub fn typed(&mut self, raw: &str, arrival: Arrival, copy_keys: Vec<String>) {
        let mut raw = raw.trim();
        if raw.starts_with(prompt::MARK) {
            return self.prompt(raw);
        } else if is_notice(raw) {
            return;
        }
        if let Some(launch) = prompt::recognise(raw) {
            let task = launch.task.map(|task| text::safe_line(&task));
            self.memory.about.handed_over = task.or(self.memory.about.handed_over.take());
            self.prompt(launch.ours);
            raw = launch.rest;
        }
        if let Some(words) = Words::of(raw) {
            self.typed_words(words, arrival, copy_keys);
        }
    }

    /// A slash command with arguments. Its id is theirs alone, since stored decisions name the message by it.
    pub fn typed_command(&mut self, name: &str, arguments: &str, copy_keys: Vec<String>) {
        if let Some(Words { id, text }) = Words::of(arguments) {
            let text = text::join([text::safe_line(name), text], " ");
            self.typed_words(Words { id, text }, Arrival::Command, copy_keys);
        }
    }

    pub fn typed_words(&mut self, words: Words, arrival: Arrival, mut copy_keys: Vec<String>) {
        let history = Key::of(&(self.memory.typed_so_far, words.id));
        self.memory.typed_so_far = Some(history);
        if copy_keys.is_empty() {
            // With no id of its own, a copy is the same words after the same history, in a fork or a second file.
            let about = &self.memory.about;
            copy_keys.push(format!("{} {:x}", about.forked_from.as_ref().unwrap_or(&about.id), history.0));
        }
        let arrival = match (std::mem::take(&mut self.memory.is_interrupted), arrival) {
            (true, Arrival::Turn | Arrival::Queued) => Arrival::Interruption,
            _ => arrival,
        };
        self.push(TurnKind::Typed { id: words.id, arrival }, words.text, copy_keys);
    }

    /// The program's own prompt, sent because a person asked for it.
    pub fn prompt(&mut self, raw: &str) {
        self.memory.is_interrupted &= !self.push_text(TurnKind::Prompt, raw);
    }

    /// The prompt of a script, a timer or another agent.
    pub fn scripted(&mut self, raw: &str) {
        self.memory.has_script |= self.push_text(TurnKind::Prompt, raw);
    }

    /// The program's prompt to carry out a plan that a person approved, perhaps in another conversation.
    pub fn approved_plan(&mut self, prompt: &str, plan: &str) {
        self.prompt(prompt);
        let outcome = Outcome { status: CallStatus::Succeeded, ..Outcome::default() };
        let call = ToolCall { tool: "Plan".to_owned(), action: ToolAction::Plan, outcome };
        self.push_text(TurnKind::Call(call), heading(plan));
    }

    pub fn answer(&mut self, raw: &str, ends_turn: bool) {
        self.memory.is_interrupted &= !self.push_text(TurnKind::Answer { ends_turn }, raw);
    }

    pub fn interruption(&mut self) {
        if !std::mem::replace(&mut self.memory.is_interrupted, true) {
            self.push(TurnKind::Interruption, String::new(), Vec::new());
        }
    }

    pub fn recap(&mut self, raw: &str) {
        self.push_text(TurnKind::Recap, raw);
    }

    pub fn compaction(&mut self, summary: &str) {
        self.push(TurnKind::Compaction, text::safe(summary), Vec::new());
    }

    /// The turns from `first` on were taken back.
    pub fn abandon_from(&mut self, first: usize) {
        self.abandon(first..self.memory.turns);
    }

    pub fn abandon(&mut self, turns: std::ops::Range<usize>) {
        if !turns.is_empty() {
            (self.found)(Found::Abandoned(turns));
        }
    }

    pub fn call(&mut self, call: Call) {
        let folder = self.memory.about.last_folder.as_deref();
        if let Some(action) = self.keeps_deeds.then(|| call.whole()).flatten() {
            let (folder, branch) = (folder.map(Path::to_owned), self.memory.about.branch.clone());
            self.deeds.push(Deed { turn: self.memory.turns, action, folder, branch });
        }
        let (text, git) = match call.action {
            ToolAction::Run => {
                let checkout =
                    self.memory.about.folders.iter().find(|known| folder.is_some_and(|now| now.starts_with(known)));
                (
                    start_of(&call.subject),
                    GitIntent::of(&call.subject, call.folder.as_deref(), checkout.map(AsRef::as_ref)),
                )
            }
            ToolAction::Edit => {
                (text::safe(&text::join(call.subject.lines().map(|file| in_folder(file, folder)), "\n")), None)
            }
            _ => (
                start_of(&call.subject),
                call.tool.ends_with("create_pull_request").then(GitIntent::opening_a_pull_request),
            ),
        };
        let outcome =
            Outcome { commit_subject: git.as_ref().and_then(GitIntent::commit_subject), ..Outcome::default() };
        if !call.id.is_empty() {
            let may_report_failure = call.action == ToolAction::Run && output::may_report_failure(&text);
            let awaited = AwaitedCall { turn: self.memory.turns, git, may_report_failure };
            self.memory.awaited.insert(Key::of(&*call.id), awaited);
        }
        self.memory.is_interrupted = false;
        let tool = text::safe_start(&call.tool, 100);
        self.push(TurnKind::Call(ToolCall { tool, action: call.action, outcome }), text, Vec::new());
    }

    pub fn awaits(&self, call: &str) -> bool {
        self.memory.awaited.get(Key::of(call)).is_some()
    }

    /// What came of a call. Its `output` is asked for only where an error, a verdict or news from git may be in it.
    pub fn result<'o>(&mut self, call: &str, status: CallStatus, output: impl FnOnce() -> Cow<'o, str>) {
        self.result_of(Key::of(call), status, output);
    }

    pub fn result_of<'o>(&mut self, call: Key, status: CallStatus, output: impl FnOnce() -> Cow<'o, str>) {
        self.memory.todos.settle(call, status == CallStatus::Succeeded);
        let Some(awaited) = self.memory.awaited.remove(call) else { return };
        let is_telling = awaited.git.is_some() || awaited.may_report_failure || status == CallStatus::Failed;
        let mut outcome = Outcome { status, ..Outcome::default() };
        if is_telling && status != CallStatus::Refused {
            let printed = output();
            outcome = awaited.git.map_or(outcome, |git| git.outcome(status, &printed));
            outcome.error = (status == CallStatus::Failed).then(|| output::error_start(&printed)).flatten();
            if awaited.may_report_failure {
                (outcome.failure_line, outcome.echoes) = (output::failure_line(&printed), output::echoes(&printed));
            }
        }
        if let Some(branch) = &outcome.branch {
            self.memory.about.branch = Some(branch.clone());
        }
        (self.found)(Found::Outcome { call: awaited.turn, outcome });
    }

    pub fn worked_in(&mut self, folder: &str) {
        let about = &mut self.memory.about;
        if !folder.is_empty() && about.last_folder.as_ref().is_none_or(|last| last.as_os_str() != folder) {
            let folder = PathBuf::from(folder);
            if !about.folders.contains(&folder) {
                about.folders.push(folder.clone());
            }
            about.last_folder = Some(folder);
        }
    }

    /// A record names its branch. The same name as before is no news, and does not undo a switch.
    pub fn on_branch(&mut self, name: &str) {
        let key = Key::of(name);
        if !name.is_empty() && std::mem::replace(&mut self.memory.named_branch, key) != key {
            self.memory.about.branch = (name != "HEAD").then(|| text::safe_line(name));
        }
    }

    pub fn set_title(&mut self, rank: TitleRank, title: Option<String>) {
        if title.is_some() && rank >= self.memory.title_rank {
            (self.memory.title_rank, self.memory.about.title) = (rank, title);
        }
    }

    pub fn goal(&mut self, goal: Option<String>, is_met: bool) {
        (self.memory.about.goal, self.memory.is_goal_met) = (goal, is_met);
    }
}

fn start_of(command: &str) -> String {
    let mut text = text::safe(&command[..command.floor_char_boundary(COMMAND_BYTES + MASKING_MARGIN)]);
    if command.len() > COMMAND_BYTES + MASKING_MARGIN {
        text.truncate(text.floor_char_boundary(COMMAND_BYTES));
        text.push('…');
    }
    text
}

/// A path from another kind of system is left as it is.
fn in_folder<'a>(file: &'a str, folder: Option<&Path>) -> Cow<'a, str> {
    let is_relative = !file.is_empty() && !file.starts_with(['/', '\\', '~']) && file.get(1..2) != Some(":");
    match folder.filter(|_| is_relative) {
        Some(folder) => folder.join(file.trim_start_matches("./")).to_string_lossy().into_owned().into(),
        None => file.into(),
    }
}
