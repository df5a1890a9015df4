//! A Deep Work Plan, and finding one by its name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::entry::{self, EarlierLearning, Entry};
use super::event::Event;
use super::friction::{Friction, Row, TriageStatus};
use super::store::Link;
use super::task::{Task, TaskStatus};
use crate::text::problem::{Problem, ProblemKind, Result};

/// Only the method's own tool renders that page.
pub const REPORT_IS_BEHIND: &str = "DWP_REPORT.md is now behind; the method's `benchmark.py report` renders it again.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub name: String,
    pub folder: PathBuf,
    /// Names our state for it, wherever the folder is moved.
    pub state_key: String,
    /// What a learnings file for it must say, or why it cannot have one.
    pub identity: Identity,
    pub status: PlanStatus,
    pub started: Option<Timestamp>,
    /// How many of the workspace's plans were begun before it.
    pub order: usize,
    pub tasks: Vec<Task>,
    /// The full history, in seq order.
    pub events: Vec<Arc<Event>>,
    pub friction: Friction,
    pub entries: Vec<Entry>,
    pub learnings_file: LearningsFile,
    pub learnings_switched_on: bool,
    /// Headings of its task files.
    pub headings: Vec<String>,
    pub dismissed: BTreeSet<u64>,
    /// By the first seq of a row.
    pub links: BTreeMap<u64, Link>,
    /// By the first seq of a row, the positions of the entries that are about it.
    pub curated: BTreeMap<u64, Vec<usize>>,
    /// The highest id that our state knows to have been used.
    pub highest_id: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanStatus {
    InProgress,
    Blocked,
    /// Every task is closed, and nothing else holds the plan open.
    Completed,
    /// It is approved, and waits in the queue for its turn.
    Queued,
    /// Its state file says so, or the queue has skipped it.
    Abandoned,
    /// None of its tasks could be read.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Identity {
    Known { plan: String, generation: &'static str, contract_id: String },
    ReadOnly(&'static str),
}

impl Default for Identity {
    fn default() -> Self {
        Self::ReadOnly("it has no manifest of v6 or later, so it cannot have a valid learnings.json")
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum LearningsFile {
    #[default]
    Missing,
    Readable,
    Broken(String),
}

impl Plan {
    pub fn learnings_path(&self) -> PathBuf {
        self.folder.join("analysis_results").join("learnings.json")
    }

    /// The page that the method's own tool renders from the learnings.
    pub fn report_path(&self) -> PathBuf {
        self.learnings_path().with_file_name("DWP_REPORT.md")
    }

    pub fn position(&self, seq: u64) -> std::result::Result<usize, usize> {
        let at = self.events.partition_point(|event| event.seq < seq);
        if self.events.get(at).is_some_and(|event| event.seq == seq) { Ok(at) } else { Err(at) }
    }

    pub fn event(&self, seq: u64) -> Option<&Arc<Event>> {
        self.position(seq).ok().map(|at| &self.events[at])
    }

    /// A task's id, with its title where the contract has one.
    pub fn task_label(&self, id: &str) -> String {
        self.tasks.iter().find(|task| task.id == id).map_or_else(|| id.to_owned(), Task::label)
    }

    /// Known to be gone, as against out of sight in a file that cannot be read.
    pub fn lacks_entry(&self, id: &str) -> bool {
        !matches!(self.learnings_file, LearningsFile::Broken(_)) && self.entries.iter().all(|entry| entry.id != id)
    }

    pub fn is_finished(&self) -> bool {
        self.status == PlanStatus::Completed
    }

    pub fn current_task(&self) -> Option<&Task> {
        let blocked = self.tasks.iter().find(|task| task.status == TaskStatus::Blocked);
        blocked.or_else(|| self.tasks.iter().find(|task| !task.status.is_closed()))
    }

    /// The friction row that holds `event`, or a row of that event alone.
    pub fn row_of(&self, event: &Arc<Event>) -> Row {
        self.friction.row_holding(event.seq).cloned().unwrap_or_else(|| Row::single(event))
    }

    /// The entries about the row that holds event `seq`, or about the adaptation that answered it.
    pub fn entries_about(&self, seq: u64) -> impl Iterator<Item = &Entry> {
        let first = self.friction.row_holding(seq).map_or(seq, |row| row.first().seq);
        self.curated.get(&first).into_iter().flatten().map(|&at| &self.entries[at])
    }

    pub fn event_status(&self, seq: u64) -> TriageStatus {
        match self.entries_about(seq).next() {
            Some(_) => TriageStatus::Curated,
            None if self.dismissed.contains(&seq) => TriageStatus::Dismissed,
            None => TriageStatus::New,
        }
    }

    /// A row is dismissed only while all of its events are, so a new failure reopens it.
    pub fn row_status(&self, row: &Row) -> TriageStatus {
        match self.event_status(row.first().seq) {
            TriageStatus::Dismissed if !row.seqs().all(|seq| self.dismissed.contains(&seq)) => TriageStatus::New,
            status => status,
        }
    }

    pub fn new_rows(&self) -> usize {
        self.friction.iter().filter(|row| self.row_status(row) == TriageStatus::New).count()
    }

    pub fn progress(&self) -> String {
        match self.friction.len() {
            0 => "no friction".to_owned(),
            rows => format!("{} of {rows} triaged", rows - self.new_rows()),
        }
    }

    /// The learning that the row is linked to, else the latest of an earlier plan about this friction or about the
    /// failure that an adaptation answers.
    pub fn earlier_learning<'a>(&'a self, row: &Row) -> Option<&'a EarlierLearning> {
        let own = self.friction.row_holding(row.first().seq)?;
        let answered = own.answers.filter(|_| self.link(own).is_none()).and_then(|seq| self.friction.row_holding(seq));
        let latest = |row: &'a Row| row.seen_before.listed.iter().rev().find_map(|seen| seen.learning.as_ref());
        [own].into_iter().chain(answered).find_map(|row| row.linked.as_deref().or_else(|| latest(row)))
    }

    pub fn link(&self, row: &Row) -> Option<&Link> {
        self.links.get(&self.friction.row_holding(row.first().seq)?.first().seq)
    }

    /// Whether the row is shown with anything from an earlier plan.
    pub fn has_match(&self, row: &Row) -> bool {
        row.seen_before.count > 0 || self.earlier_learning(row).is_some()
    }

    /// Whether `wanted` is its name, its number, its slug or its folder.
    pub fn is_called(&self, wanted: &str) -> bool {
        let ((number, slug), short) = (name_parts(&self.name), wanted.strip_prefix("PLAN_").unwrap_or(wanted));
        self.name.strip_prefix("PLAN_") == Some(short)
            || slug == short
            || number.is_some() && number == short.parse().ok()
            || wanted.contains(['/', '\\']) && self.folder.ends_with(wanted.trim_start_matches("./"))
    }

    /// The id that a new entry is likely to get. The real one is chosen when it is saved.
    pub fn next_id(&self) -> Result<String> {
        entry::id_after(entry::highest_id(&self.entries).max(self.highest_id))
    }

    pub fn writable(&self) -> Result<()> {
        match self.identity {
            Identity::Known { .. } => Ok(()),
            Identity::ReadOnly(why) => {
                Err(Problem::new(format!("{} is read-only: {why}", self.name), "Choose a plan of v6 or later."))
            }
        }
    }

    /// What to know before writing a learning for this plan.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        match &self.learnings_file {
            LearningsFile::Broken(why) => notices.push(format!("Saving needs learnings.json mended first: {why}")),
            LearningsFile::Missing if !self.is_finished() => notices
                .push("Once learnings.json exists, this unfinished plan's agent is not asked to curate.".to_owned()),
            LearningsFile::Missing | LearningsFile::Readable => {}
        }
        if !self.learnings_switched_on {
            notices.push("The plan's report ignores learnings until .dwp/config.json switches them on.".to_owned());
        }
        notices
    }
}

/// The number and the slug of `PLAN_012_export_rework`.
pub fn name_parts(name: &str) -> (Option<u64>, &str) {
    let rest = name.strip_prefix("PLAN_").unwrap_or(name);
    match rest
        .split_once('_')
        .and_then(|(number, slug)| Some((number.parse().ok().filter(|_| number.len() >= 3)?, slug)))
    {
        Some((number, slug)) => (Some(number), slug),
        None => (None, rest),
    }
}

/// The plan with this name, number or slug; with none given, the only plan.
pub fn choose<'a>(plans: &'a [Arc<Plan>], wanted: Option<&str>) -> Result<&'a Arc<Plan>> {
    let fits = |plan: &&Arc<Plan>| wanted.is_none_or(|wanted| plan.is_called(wanted));
    let names = || plans.iter().map(|plan| plan.name.as_str()).collect::<Vec<_>>().join(", ");
    let mut found: Vec<&Arc<Plan>> = plans.iter().filter(fits).collect();
    // The whole name of one plan may be a short form of another's.
    if found.iter().any(|plan| Some(&*plan.name) == wanted) {
        found.retain(|plan| Some(&*plan.name) == wanted);
    }
    match (&found[..], wanted) {
        ([plan], _) => Ok(*plan),
        _ if plans.is_empty() => Err(Problem::of(ProblemKind::UnknownPlan, "this workspace has no plan")),
        ([], Some(wanted)) => {
            Err(Problem::new(format!("no plan is called {wanted}"), format!("The plans are: {}.", names())))
        }
        _ => Err(Problem::new(
            "more than one plan fits",
            format!("Give --plan a name or a folder. The plans are: {}.", names()),
        )),
    }
}

/// The plan named, or all of them.
pub fn narrow(plans: Vec<Arc<Plan>>, wanted: Option<&str>) -> Result<Vec<Arc<Plan>>> {
    if wanted.is_some() { Ok(vec![choose(&plans, wanted)?.clone()]) } else { Ok(plans) }
}
