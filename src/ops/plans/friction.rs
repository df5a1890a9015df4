//! Listing friction, showing its evidence, and dismissing it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::output::{PlaceOutput, Reply, Time};
use crate::plans::event::Event;
use crate::plans::evidence::{self, LogPath, LogTail};
use crate::plans::friction::{Mark, Row};
use crate::plans::plan::Plan;
use crate::plans::{self, validate};
use crate::text;
use crate::text::doc::Doc;
use crate::text::problem::{Problem, ProblemKind, Result};

/// An event of a journal.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "event")]
pub struct EventOutput {
    pub plan: String,
    pub seq: u64,
    event_type: String,
    reason: String,
    pub task: Option<String>,
    /// new, curated or dismissed.
    pub status: &'static str,
    pub friction: bool,
    time: Time,
    #[serde(flatten)]
    place: PlaceOutput,
    #[serde(skip)]
    pub summary: String,
}

impl EventOutput {
    fn of(plan: &Plan, event: &Event) -> Self {
        Self {
            plan: plan.name.clone(),
            seq: event.seq,
            event_type: event.event_type.clone(),
            reason: event.reason.clone(),
            task: event.task.clone(),
            status: plan.event_mark(event.seq).name(),
            friction: event.is_friction,
            time: Time(event.time),
            place: PlaceOutput::of(Some(&event.place)),
            summary: event.summary(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Friction,
    AllEvents,
}

pub fn list(context: &Context, plans: &[Arc<Plan>], listing: Listing) -> Reply<Vec<EventOutput>> {
    let events = plans.iter().flat_map(|plan| {
        let listed = plan.events.iter().filter(move |event| listing == Listing::AllEvents || event.is_friction);
        listed.map(|event| EventOutput::of(plan, event))
    });
    let notes = plans.iter().filter_map(|plan| Some(plan.writable().err()?.cause)).collect();
    Reply { notes, ..Reply::new(context, events.collect()) }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Evidence {
    events: Vec<EventOutput>,
    passed_at: Option<u64>,
    log: Option<Vec<String>>,
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub doc: Doc,
}

pub fn log_tail(context: &Context, path: &LogPath) -> LogTail {
    plans::read::log::tail(&path.written, &path.plan_folder, context.root())
}

pub fn show(context: &Context, plan: &Plan, seq: u64) -> Result<Reply<Evidence>> {
    let row = plan.row_of(event(plan, seq)?);
    let log = LogPath::of(plan, &row).map(|path| log_tail(context, &path));
    let value = Evidence {
        events: row.events.iter().map(|event| EventOutput::of(plan, event)).collect(),
        passed_at: row.passed_at,
        title: evidence::title(plan, &row),
        doc: evidence::describe(plan, &row, log.as_ref(), &context.clock, context.root()),
        log: log.and_then(std::result::Result::ok),
    };
    Ok(Reply::new(context, value))
}

fn event(plan: &Plan, seq: u64) -> Result<&Arc<Event>> {
    let why = || validate::seq(&seq.to_string(), Some(plan)).err().unwrap_or_default();
    plan.event(seq).ok_or_else(|| Problem::of(ProblemKind::UnknownEvent, why()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triage {
    Dismiss,
    Restore,
}

/// Each seq stands for its whole row.
pub(super) fn triage(context: &Context, plan: &Arc<Plan>, seqs: &[u64], triage: Triage) -> Result<Done> {
    let row = |&seq: &u64| match plan.row_of(event(plan, seq)?) {
        row if !row.first().is_friction => {
            Err(Problem::of(ProblemKind::UnknownEvent, format!("event #{seq} is not friction")))
        }
        row if plan.row_mark(&row) == Mark::Curated => Err(Problem::new(
            format!("event #{seq} is curated"),
            "Nothing was marked. Only friction that has no learning can be dismissed.",
        )),
        row => Ok(row),
    };
    let rows: Vec<Row> = seqs.iter().map(row).collect::<Result<_>>()?;
    let dismissed = triage == Triage::Dismiss;
    let marks =
        plans::change::Change::Marks { plan: plan.clone(), seqs: rows.iter().flat_map(Row::seqs).collect(), dismissed };
    let undo = change::apply(context, [Change::Plans(marks)])?;
    let which = text::join(seqs.iter().map(|seq| format!("#{seq}")), ", ");
    Ok(Done::new(format!("{} {which} of {}", if dismissed { "Dismissed" } else { "Restored" }, plan.name), undo))
}
