//! What a transcript tells, whichever agent wrote it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::marks::Agent;
use super::todos::Todos;
use crate::files::place::Place;
use crate::model::correction::{CorrectionId, Sighting};
use crate::model::message::{Arrival, Message};
use crate::model::session::{Activity, ActivityKind, SessionId};
use crate::rules::detect;
use crate::text;
use crate::text::outline;

const RECENT: usize = 3;
const CONTEXT_WIDTH: usize = 200;
const REMARK_WIDTH: usize = 400;
/// More of an answer or a summary than this is a document, and stays in the transcript.
const ANSWER_WIDTH: usize = 2000;

/// When and where a record stands.
#[derive(Clone, Debug, PartialEq)]
pub struct At {
    pub time: Option<Timestamp>,
    pub place: Place,
}

/// Words of the agent's, as written. Making them safe waits until they are known to be needed.
#[derive(Clone, Debug, PartialEq)]
pub struct Words {
    raw: Arc<str>,
    pub at: At,
}

impl Words {
    pub fn new(raw: &str, at: &At) -> Self {
        Self { raw: raw[..raw.floor_char_boundary(ANSWER_WIDTH * 4)].into(), at: at.clone() }
    }

    pub fn prose(&self) -> String {
        text::shorten(&outline::prose(&self.raw), ANSWER_WIDTH)
    }

    fn opening(&self, width: usize) -> String {
        text::safe_start(&self.raw, width).replace("**", "")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub message: Arc<Message>,
    /// A message that shares any of these with an earlier one is a copy of it.
    pub keys: Vec<String>,
    pub is_forked_copy: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Logged {
    Said(Words),
    Done(Activity),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    pub agent: Option<Agent>,
    pub id: Option<SessionId>,
    /// Every folder that it worked in, the first first.
    pub folders: Vec<PathBuf>,
    pub forked_from: Option<String>,
    /// It goes on from an earlier file of the same thread.
    pub continues: bool,
    pub is_subagent: bool,
    /// A program wrote its prompts.
    pub is_scripted: bool,
    /// With its rank; the highest wins.
    pub title: Option<(u8, String)>,
    pub branch: Option<String>,
    pub goal: Option<String>,
    pub started: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
    pub typed: Vec<Typed>,
    /// The position of the latest prompt that follows each record.
    pub prompt_after: HashMap<String, usize>,
    pub todos: Todos,
    /// The last answer that ended a turn, else the last thing said.
    pub answer: Option<(Words, bool)>,
    pub recap: Option<Words>,
    pub compaction: Option<Words>,
    /// Set until the agent or the user next speaks.
    pub interrupted: Option<At>,
    last_deed: Option<Words>,
    /// Grows whenever the agent says or does something.
    pub deeds: usize,
    /// The first message that the agent has not replied to, and the first not yet assessed.
    unanswered: usize,
    unassessed: usize,
    entries: Vec<Logged>,
    keeps_everything: bool,
}

impl Conversation {
    pub fn keeping_everything() -> Self {
        Self { keeps_everything: true, ..Self::default() }
    }

    pub fn worked_in(&mut self, folder: &str) {
        if !folder.is_empty() && self.folders.iter().all(|known| known.as_os_str() != folder) {
            self.folders.push(folder.into());
        }
    }

    pub fn entitle(&mut self, rank: u8, title: Option<String>) {
        if let Some(title) = title.filter(|_| self.title.as_ref().is_none_or(|(known, _)| *known <= rank)) {
            self.title = Some((rank, title));
        }
    }

    fn log(&mut self, at: &At, entry: Logged, is_dialogue: bool) {
        self.started = self.started.or(at.time);
        self.last_active = at.time.or(self.last_active);
        if is_dialogue && !self.keeps_everything && self.entries.len() == RECENT {
            self.entries.remove(0);
        }
        if is_dialogue || self.keeps_everything {
            self.entries.push(entry);
        }
    }

    fn log_line(&mut self, at: &At, line: String, kind: ActivityKind) {
        self.log(
            at,
            Logged::Done(Activity { time: at.time, text: line.into(), place: at.place.clone(), kind }),
            kind != ActivityKind::Tool,
        );
    }

    /// Adds a message, and gives it back for its keys to be set.
    pub fn type_in(&mut self, raw: &str, arrival: Arrival, at: &At) -> Option<&mut Typed> {
        let words = text::safe(raw);
        let agent = self.agent.filter(|_| !words.is_empty())?;
        if self.is_scripted {
            self.entitle(0, Some(text::shorten(&words, 200)));
            self.log_line(at, format!("Script: {}", text::shorten(&words, REMARK_WIDTH)), ActivityKind::Remark);
            return None;
        }
        let id = CorrectionId::of(raw);
        let follows_interruption =
            self.interrupted.take().is_some() && matches!(arrival, Arrival::Turn | Arrival::Queued);
        self.log_line(
            at,
            format!("User: {}", text::shorten(&words, if self.keeps_everything { usize::MAX } else { REMARK_WIDTH })),
            ActivityKind::Said(id),
        );
        let message = Message {
            id,
            text: words,
            arrival: if follows_interruption { Arrival::Interruption } else { arrival },
            sighting: Sighting {
                source: agent.source(),
                session: self.id.clone(),
                time: at.time,
                place: Some(at.place.clone()),
            },
            position: self.typed.len(),
            after: self.last_deed.as_ref().map(|deed| deed.opening(CONTEXT_WIDTH)),
            reply: None,
            abandoned: false,
            flag: None,
        };
        Some(self.typed.push_mut(Typed { message: Arc::new(message), keys: Vec::new(), is_forked_copy: false }))
    }

    pub fn say(&mut self, raw: &str, ends_turn: bool, at: &At) {
        if raw.trim().is_empty() {
            return;
        }
        let words = Words::new(raw, at);
        // Only the latest message is being replied to; earlier ones went unanswered.
        if let Some(typed) = self.typed[self.unanswered..].last_mut() {
            Arc::make_mut(&mut typed.message).reply = Some(words.opening(CONTEXT_WIDTH));
            self.unassessed = self.unassessed.min(self.typed.len() - 1);
        }
        self.unanswered = self.typed.len();
        if ends_turn || self.answer.as_ref().is_none_or(|(_, ended)| !ended) {
            self.answer = Some((words.clone(), ends_turn));
        }
        if self.last_deed.as_ref().is_none_or(|last| last.raw != words.raw) {
            self.log(at, Logged::Said(words.clone()), true);
        }
        self.note_deed(words);
    }

    pub fn call(&mut self, tool: &str, subject: &str, at: &At) {
        let deed = Words::new(
            &if subject.is_empty() { ["Called ", tool].concat() } else { [tool, ": ", subject].concat() },
            at,
        );
        let line = if self.keeps_everything { deed.opening(REMARK_WIDTH) } else { String::new() };
        self.log_line(at, line, ActivityKind::Tool);
        self.note_deed(deed);
    }

    fn note_deed(&mut self, deed: Words) {
        (self.last_deed, self.interrupted) = (Some(deed), None);
        self.deeds += 1;
    }

    /// Something that only the whole trail shows, such as a failure.
    pub fn remark(&mut self, label: &str, raw: &str, at: &At) {
        if self.keeps_everything {
            self.log_line(at, text::join([label, &text::safe_start(raw, CONTEXT_WIDTH)], ": "), ActivityKind::Tool);
        }
    }

    pub fn interrupt(&mut self, at: &At) {
        if self.interrupted.replace(at.clone()).is_none() {
            self.remark("Interrupted by the user", "", at);
        }
    }

    pub fn abandon_from(&mut self, first: usize) {
        self.typed[first..].iter_mut().for_each(|typed| Arc::make_mut(&mut typed.message).abandoned = true);
    }

    /// Flags the messages that are new, or have a reply now.
    pub fn assess(&mut self) {
        for typed in &mut self.typed[self.unassessed..] {
            Arc::make_mut(&mut typed.message).flag = detect::assess(&typed.message);
        }
        self.unassessed = self.typed.len();
    }

    /// Every record, or the last few things said.
    pub fn activity(&self) -> Vec<Activity> {
        let record = |entry: &Logged| match entry {
            Logged::Done(activity) => activity.clone(),
            Logged::Said(words) => Activity {
                time: words.at.time,
                text: format!("Agent: {}", words.prose()).into(),
                place: words.at.place.clone(),
                kind: ActivityKind::Remark,
            },
        };
        self.entries.iter().map(record).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.last_deed.is_none()
    }

    /// A transcript that never names its session goes by its file's name.
    pub fn name_after(&mut self, file: &Path) {
        let name =
            || file.file_name().unwrap_or_default().to_string_lossy().split('.').next().unwrap_or_default().to_owned();
        self.id.get_or_insert_with(|| text::safe_line(&name()).into());
    }
}
