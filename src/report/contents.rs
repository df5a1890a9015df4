//! What a report holds.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::civil::Date;

use super::facts::WorkStatus;
use super::item::Item;
use super::level::Level;
use crate::files::place::Warning;
use crate::model::clock::Clock;
use crate::model::history::Day;
use crate::model::id::MessageId;
use crate::model::session::{Activity, Session};
use crate::suggest::Correction;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportRequest {
    pub level: Level,
    /// Its id, or the start of it. Without one, the report is on the current session.
    pub session: Option<String>,
    pub audience: Audience,
    /// The ids of conversations that only ask for a report, and so are none to report on.
    pub passed_over: Vec<String>,
    /// The work that the user is about to start, in their words.
    pub new_task: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The user, or the agent whose own conversation it is about.
    SameWork,
    /// An agent that has just started, with the id of its conversation. Unreviewed candidates must not reach it.
    NewConversation(Option<String>),
}

impl ReportRequest {
    pub fn at(level: Level) -> Self {
        Self { level, session: None, audience: Audience::SameWork, passed_over: Vec::new(), new_task: None }
    }

    /// Whether `session` has only just begun, or only asks for this report.
    pub fn passes_over(&self, session: &Session) -> bool {
        let newcomer = if let Audience::NewConversation(id) = &self.audience { id.as_ref() } else { None };
        self.passed_over.iter().chain(newcomer).any(|id| **id == *session.id)
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    pub level: Level,
    /// Standing corrections, then candidates.
    pub corrections: Vec<Correction>,
    /// All the `high` candidates of the current session, even those that the level has no room for.
    pub sure_candidates: Vec<MessageId>,
    pub current: Option<Arc<Session>>,
    /// Where the current session is a conversation.
    pub work: Option<WorkStatus>,
    pub sessions: Vec<Arc<Session>>,
    /// Earlier conversations about the new task, the nearest first.
    pub related: Vec<Arc<Session>>,
    pub conclusions: Vec<Item>,
    pub open_issues: Vec<Item>,
    pub activity: Vec<Activity>,
    /// Oldest first.
    pub days: Vec<(Date, Day)>,
    pub warnings: Arc<[Warning]>,
    /// What the reader must know before trusting the rest. These come first.
    pub cautions: Vec<String>,
    pub(super) workspace: String,
    /// The workspace's path, which is left off the paths in tool calls.
    pub(super) root: PathBuf,
    pub(super) clock: Clock,
    pub(super) request: ReportRequest,
    /// What the reader must know before trusting the task.
    pub(super) task_cautions: Vec<String>,
    pub(super) totals: Totals,
    pub(super) fit: Fit,
}

/// How much there is in all, so that the report can say what it leaves out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub standing: usize,
    pub candidates: usize,
    pub dismissed: usize,
    pub retired: usize,
    /// Answers and amendments that mattered only to a plan that is finished.
    pub ended_with_plan: usize,
    pub conclusions: usize,
    pub open_issues: usize,
    pub sessions: usize,
    pub activity: usize,
    pub days: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Whole,
    /// Items were dropped to meet a cap.
    Capped,
    /// The cap has room for little but the headings: corrections are bare, and all else is out.
    Bare,
}
