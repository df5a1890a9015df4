//! Sessions, and what every source says about them.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::correction::CorrectionId;
pub use super::source::SessionId;
use super::source::Source;
use crate::files::place::Place;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SessionStatus {
    InProgress,
    Blocked,
    Completed,
    Abandoned,
    /// A conversation with nothing left on its to-do list.
    Idle,
    Interrupted,
    #[default]
    Unknown,
    /// An audit trail may use any word.
    Other(String),
}

impl SessionStatus {
    pub fn named(name: &str) -> Self {
        [
            Self::InProgress,
            Self::Blocked,
            Self::Completed,
            Self::Abandoned,
            Self::Idle,
            Self::Interrupted,
            Self::Unknown,
        ]
        .into_iter()
        .find(|status| status.name() == name)
        .unwrap_or_else(|| Self::Other(name.to_owned()))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::InProgress => "in_progress",
            Self::Blocked => "blocked",
            Self::Completed => "completed",
            Self::Abandoned => "abandoned",
            Self::Idle => "idle",
            Self::Interrupted => "interrupted",
            Self::Unknown => "unknown",
            Self::Other(name) => name,
        }
    }
}

/// What a conversation's latest job needs of the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Waiting {
    Question,
    Failure,
    Unfinished,
}

impl Waiting {
    pub fn label(self) -> &'static str {
        match self {
            Self::Question => "asks",
            Self::Failure => "failing",
            Self::Unfinished => "unfinished",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub id: SessionId,
    pub source: Source,
    pub task: Option<String>,
    /// Set where the task is something the user typed.
    pub task_quotes: Option<CorrectionId>,
    pub status: SessionStatus,
    pub started: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
    pub place: Place,
    /// Where the work stands, beyond the task's name.
    pub details: Vec<Detail>,
    /// The files that hold its records, oldest first.
    pub trails: Vec<PathBuf>,
    /// Files of records not yet moved to the trail.
    pub pending: Vec<PathBuf>,
    /// The folder in which its conversation can be resumed.
    pub folder: Option<PathBuf>,
    /// Its source would call it the current one.
    pub leads_source: bool,
}

impl Session {
    pub fn new(id: SessionId, source: Source, place: Place) -> Self {
        Self {
            id,
            source,
            place,
            task: None,
            task_quotes: None,
            status: SessionStatus::Unknown,
            started: None,
            last_active: None,
            details: Vec::new(),
            trails: Vec::new(),
            pending: Vec::new(),
            folder: None,
            leads_source: false,
        }
    }

    /// The id as people read it: a conversation's is cut to what tells it from the others.
    pub fn label(&self) -> String {
        session_label(self.source, &self.id)
    }

    pub fn task_label(&self) -> &str {
        self.task.as_deref().unwrap_or("no task")
    }

    pub fn status_label(&self) -> String {
        self.status.name().replace('_', " ")
    }

    /// An id is unique only within its source.
    pub fn is(&self, other: &Self) -> bool {
        self.source == other.source && self.id == other.id
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let span = |session: &Self| session.started.zip(session.last_active);
        span(self).zip(span(other)).is_some_and(|(own, theirs)| own.0 <= theirs.1 && theirs.0 <= own.1)
    }
}

pub fn session_label(source: Source, id: &str) -> String {
    match source {
        // Only a random UUID differs from its neighbours at once. Other ids begin with the time.
        Source::Agent(_) => id.chars().take(if id.get(13..15) == Some("-4") { 8 } else { 13 }).collect(),
        _ => id.to_owned(),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    pub label: &'static str,
    pub text: String,
    /// Set where the text is something the user typed.
    pub quotes: Option<CorrectionId>,
    /// Goes after the text, and is kept however much that is shortened.
    pub aside: &'static str,
    /// It is waiting for the user, or is going wrong.
    pub needs_attention: bool,
}

impl Detail {
    pub fn new(label: &'static str, text: impl Into<String>) -> Self {
        Self { label, text: text.into(), quotes: None, aside: "", needs_attention: false }
    }

    pub fn whole_text(&self) -> String {
        if self.aside.is_empty() { self.text.clone() } else { format!("{} ({})", self.text, self.aside) }
    }
}

/// A conclusion or an open issue.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub text: String,
    pub source: Source,
    pub session: Option<SessionId>,
    pub time: Option<Timestamp>,
    pub place: Place,
    pub weight: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Critical,
    Normal,
    /// Says only that its session is unfinished, which is no news while that one is current.
    Reminder,
}

impl Note {
    pub fn is_of(&self, session: &Session) -> bool {
        self.source == session.source && self.session.as_ref() == Some(&session.id)
    }

    pub fn of(session: &Session, text: impl Into<String>, time: Option<Timestamp>, place: Place) -> Self {
        Self {
            text: text.into(),
            source: session.source,
            session: Some(session.id.clone()),
            time,
            place,
            weight: Weight::Normal,
        }
    }
}

/// One record of a trail, a journal or a transcript.
#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub time: Option<Timestamp>,
    pub text: Arc<str>,
    pub place: Place,
    pub kind: ActivityKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActivityKind {
    /// A tool call or the like, which is the first to go when a report is cut.
    Routine,
    Remark,
    /// An agent's or a script's words, after the speaker and a colon.
    Markdown,
    /// A correction, or a typed message that could become one.
    Said(CorrectionId),
    Pending(Option<CorrectionId>),
}

impl Activity {
    pub fn quotes(&self) -> Option<CorrectionId> {
        match self.kind {
            ActivityKind::Said(id) => Some(id),
            ActivityKind::Pending(id) => id,
            ActivityKind::Routine | ActivityKind::Remark | ActivityKind::Markdown => None,
        }
    }
}
