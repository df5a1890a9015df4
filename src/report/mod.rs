//! The recovery report: what each level holds, how it is worded, and how it is cut to a cap.

mod cap;
mod level;
mod select;
pub mod snapshot;
mod withheld;
mod wording;

use std::sync::Arc;

use jiff::civil::Date;

pub use self::level::Level;
pub use self::select::{Material, Request};
pub use self::wording::{CORRECTIONS, CURRENT_TASK};
use crate::files::place::Warning;
use crate::model::clock::Clock;
use crate::model::history::Day;
use crate::model::session::{Activity, Note, Session};
use crate::rules::correction::Correction;

#[derive(Clone, Debug)]
pub struct Report {
    pub level: Level,
    workspace: String,
    clock: Clock,
    /// Standing corrections, then candidates.
    pub corrections: Vec<Arc<Correction>>,
    pub current: Option<Arc<Session>>,
    /// Why the current session may not be the one meant.
    doubt: Option<String>,
    pub sessions: Vec<Arc<Session>>,
    pub conclusions: Vec<Note>,
    pub open_issues: Vec<Note>,
    pub activity: Vec<Activity>,
    /// Oldest first.
    pub days: Vec<(Date, Day)>,
    pub warnings: Arc<[Warning]>,
    lacks_decisions: bool,
    totals: Totals,
    fit: Fit,
}

/// How much there is in all, so that the report can say what it leaves out.
#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    standing: usize,
    candidates: usize,
    dismissed: usize,
    retired: usize,
    conclusions: usize,
    open_issues: usize,
    sessions: usize,
    activity: usize,
    days: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fit {
    Whole,
    /// Items were dropped to meet a cap.
    Capped,
    /// The cap has room for little but the headings: corrections are bare, and all else is out.
    Bare,
}

impl Report {
    pub fn tokens(&self) -> usize {
        crate::text::tokens(&self.markdown())
    }
}
