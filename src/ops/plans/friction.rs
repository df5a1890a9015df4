//! Listing friction, showing its evidence, and dismissing it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::output::{PlaceOutput, Reply, Time};
use crate::plans::entry::Occurrence;
use crate::plans::event::Event;
use crate::plans::evidence::{self, LogPath, LogTail};
pub use crate::plans::friction::Triage;
use crate::plans::friction::{Row, TriageStatus};
use crate::plans::plan::Plan;
use crate::plans::read::log;
use crate::plans::store::PlanChange;
use crate::plans::triage::{self, Listing, PlanRow, RowId};
use crate::plans::{failure, validate};
use crate::text;
use crate::text::doc::Doc;
use crate::text::filter::Filter;
use crate::text::problem::{Problem, ProblemKind, Result};

/// How many rows a message names one by one.
const ROWS_NAMED: usize = 6;

/// An event of a journal.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "event")]
pub struct EventOutput {
    pub plan: String,
    pub seq: u64,
    event_type: String,
    reason: String,
    pub task: Option<String>,
    pub status: TriageStatus,
    /// It has a row in triage.
    pub friction: bool,
    /// It is the kind of friction that `derived` lists. A blocker, a failed invariant and the like are not.
    derived: bool,
    /// The line of a failed gate's log that best says what went wrong.
    error: Option<String>,
    /// The first seq of its row. A row's events are dismissed and curated together.
    row: u64,
    /// The rows of earlier plans that hold the same friction, oldest first: at most 20.
    seen_before: Vec<SeenBefore>,
    /// How many there are in all.
    pub seen_before_count: usize,
    time: Time,
    #[serde(flatten)]
    place: PlaceOutput,
    #[serde(skip)]
    pub summary: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
struct SeenBefore {
    plan: Arc<str>,
    /// Null where the row was linked by hand to a learning that has no event.
    seq: Option<u64>,
    /// The id of the learning that was written then.
    learning: Option<String>,
}

impl EventOutput {
    fn of(plan: &Plan, event: &Event) -> Self {
        let row = plan.friction.row_holding(event.seq);
        let seen = |seen: &Arc<Occurrence>| SeenBefore {
            plan: seen.plan.clone(),
            seq: seen.seq,
            learning: seen.learning.as_ref().map(|learning| learning.id.clone()),
        };
        Self {
            plan: plan.name.clone(),
            seq: event.seq,
            event_type: event.event_type.name().to_owned(),
            reason: event.reason.clone(),
            task: event.task.clone(),
            status: plan.event_status(event.seq),
            friction: event.is_friction,
            derived: event.is_derived(),
            error: event.error().map(str::to_owned),
            row: row.map_or(event.seq, |row| row.first().seq),
            seen_before: row.iter().flat_map(|row| row.seen_before.listed.iter().map(seen)).collect(),
            seen_before_count: row.map_or(0, |row| row.seen_before.count),
            time: Time(event.time),
            place: PlaceOutput::of(Some(&event.place)),
            summary: event.summary_with_error(),
        }
    }
}

pub fn list(context: &Context, plans: &[Arc<Plan>], listing: Listing, filter: Option<&str>) -> Reply<Vec<EventOutput>> {
    let mut events = Vec::new();
    for plan in plans {
        let rows = filtered(context, triage::rows(std::slice::from_ref(plan), listing), filter);
        let mut listed: Vec<&Arc<Event>> = rows.iter().flat_map(|listed| &listed.row.events).collect();
        listed.sort_by_key(|event| event.seq);
        events.extend(listed.into_iter().map(|event| EventOutput::of(plan, event)));
    }
    let notes = plans.iter().filter_map(|plan| Some(plan.writable().err()?.cause)).collect();
    Reply { notes, ..Reply::new(context, events) }
}

fn filtered(context: &Context, mut rows: Vec<PlanRow>, filter: Option<&str>) -> Vec<PlanRow> {
    if let Some(found) = filter.map(|typed| search_logs(context, &rows, typed)) {
        rows.retain(|row| found.contains(&row.id()));
    }
    rows
}

/// The rows that hold every word of `typed`, in what they record or anywhere in one of their logs.
pub fn search_logs(context: &Context, rows: &[PlanRow], typed: &str) -> HashSet<RowId> {
    let filter = Filter::new(typed);
    let matches = |listed: &&PlanRow| {
        let logs = listed.row.events.iter().filter_map(|event| LogPath::of_event(&listed.plan, event));
        let mut texts = logs.filter_map(|path| log::whole(&path, &context.workspace).ok());
        listed.matches(&filter) || texts.any(|log| listed.matches_with_log(&filter, &log))
    };
    rows.par_iter().filter(matches).map(PlanRow::id).collect()
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Evidence {
    events: Vec<EventOutput>,
    passed_at: Option<u64>,
    /// The lines of the log that matter, or with --log all of them.
    pub log: Option<Vec<String>>,
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub doc: Doc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogLength {
    Excerpt,
    Whole,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WholeLog {
    pub title: String,
    pub lines: Vec<String>,
    /// The position of the line to open it at.
    pub first_error: usize,
}

pub fn log_tail(context: &Context, path: &LogPath) -> LogTail {
    log::excerpt(path, &context.workspace)
}

pub fn whole_log(context: &Context, path: &LogPath) -> Result<WholeLog> {
    let hint = || format!("The journal gives that path, from {}.", path.plan_folder.display());
    let source = log::whole(path, &context.workspace).map_err(|why| Problem::new(why, hint()))?;
    let lines: Vec<String> = source.lines().map(str::to_owned).collect();
    Ok(WholeLog { title: path.title(), first_error: failure::first_error(&lines), lines })
}

/// The row that holds event `seq`, with that event's own log.
pub fn show(context: &Context, plan: &Plan, seq: u64, length: LogLength) -> Result<Reply<Evidence>> {
    let event = event(plan, seq)?;
    let row = plan.row_of(event);
    let path = LogPath::of_event(plan, event).or_else(|| LogPath::of(plan, &row));
    let excerpt = path.as_ref().map(|path| log_tail(context, path));
    let log = match (length, &path) {
        (LogLength::Excerpt, _) => excerpt.clone().and_then(|excerpt| Some(excerpt.ok()?.lines)),
        (LogLength::Whole, Some(path)) => Some(whole_log(context, path)?.lines),
        (LogLength::Whole, None) => {
            return Err(Problem::new(format!("event #{seq} has no log"), "The journal names none for it."));
        }
    };
    let value = Evidence {
        events: row.events.iter().map(|event| EventOutput::of(plan, event)).collect(),
        passed_at: row.passed_at,
        title: evidence::title(plan, &row),
        doc: evidence::describe(plan, &row, excerpt.as_ref(), &context.clock, context.root()),
        log,
    };
    Ok(Reply::new(context, value))
}

fn event(plan: &Plan, seq: u64) -> Result<&Arc<Event>> {
    let why = || validate::seq(&seq.to_string(), Some(plan)).err().unwrap_or_default();
    plan.event(seq).ok_or_else(|| Problem::of(ProblemKind::UnknownEvent, why()))
}

/// Every row that fits the filter and that `triage` would change.
pub fn all_to(triage: Triage, context: &Context, plans: &[Arc<Plan>], filter: Option<&str>) -> Vec<RowId> {
    let mut rows = triage::rows(plans, Listing::Friction);
    rows.retain(|listed| listed.status() != TriageStatus::Curated && changes(triage, &listed.plan, &listed.row));
    filtered(context, rows, filter).iter().map(PlanRow::id).collect()
}

fn changes(triage: Triage, plan: &Plan, row: &Row) -> bool {
    row.seqs().any(|seq| plan.dismissed.contains(&seq) == (triage == Triage::Restore))
}

/// Each id stands for its whole row. If one of them is refused, none is changed.
pub(super) fn triage(context: &Context, plans: &[Arc<Plan>], ids: &[RowId], triage: Triage) -> Result<Done> {
    let by_folder: HashMap<_, _> = plans.iter().map(|plan| (&plan.folder, plan)).collect();
    let mut rows: BTreeMap<RowId, (&Plan, &Row)> = BTreeMap::new();
    for id in ids {
        let gone = || Problem::of(ProblemKind::UnknownPlan, format!("{} is no longer there", id.plan.display()));
        let plan = by_folder.get(&id.plan).ok_or_else(gone)?;
        let row = dismissible_row(plan, id.seq)?;
        rows.insert(RowId { seq: row.first().seq, ..id.clone() }, (plan, row));
    }
    let (rows, unchanged): (Vec<_>, Vec<_>) = rows.into_values().partition(|(plan, row)| changes(triage, plan, row));
    let of_plan = |rows: &[(&Plan, &Row)]| {
        let seqs = rows.iter().flat_map(|(_, row)| row.seqs()).collect();
        Change::Plans(PlanChange::Triage { plan_key: rows[0].0.state_key.clone(), seqs, triage })
    };
    let undo = change::apply(context, rows.chunk_by(|a, b| a.0.folder == b.0.folder).map(of_plan))?;
    let (done, already) = match triage {
        Triage::Dismiss => ("Dismissed", "Dismissed already"),
        Triage::Restore => ("Restored", "Not dismissed"),
    };
    let already = (!unchanged.is_empty()).then(|| format!("{already}: {}", rows_label(&unchanged)));
    if rows.is_empty() {
        return Ok(Done::new(already.unwrap_or("No row was left to change".to_owned()), undo));
    }
    Ok(Done { notes: already.into_iter().collect(), ..Done::new(format!("{done} {}", rows_label(&rows)), undo) })
}

fn dismissible_row(plan: &Plan, seq: u64) -> Result<&Row> {
    let not_friction = || Problem::of(ProblemKind::UnknownEvent, format!("event #{seq} is not friction"));
    let row = plan.friction.row_holding(event(plan, seq)?.seq).ok_or_else(not_friction)?;
    match plan.entries_about(seq).next() {
        None => Ok(row),
        Some(entry) => Err(Problem::new(
            format!("event #{seq} is curated, by {}", text::safe_line(&entry.id)),
            "Only friction that has no learning can be dismissed, so nothing was changed.",
        )),
    }
}

/// `#2, #9 of PLAN_007_tide_tables`, or `14 rows of 3 plans`.
fn rows_label(rows: &[(&Plan, &Row)]) -> String {
    let plans = rows.chunk_by(|a, b| a.0.folder == b.0.folder).count();
    let which = match rows.len() {
        ..=ROWS_NAMED if plans == 1 => text::join(rows.iter().map(|(_, row)| format!("#{}", row.first().seq)), ", "),
        count => text::count(count, "row"),
    };
    format!("{which} of {}", if plans == 1 { rows[0].0.name.clone() } else { text::count(plans, "plan") })
}
