//! `friction`.

use std::sync::Arc;

use serde_json::json;

use super::args::{FrictionCommand, Seqs};
use super::context::Context;
use super::{json, output};
use crate::domain::change::Change;
use crate::domain::journal::Event;
use crate::domain::plan::{self, Plan};
use crate::domain::problem::{Problem, Result};
use crate::domain::{evidence, markdown, text, validate};

pub fn run(context: &Context, wanted: Option<&str>, all: bool, command: Option<FrictionCommand>) -> Result<()> {
    let plans = context.plans(wanted)?;
    let (seqs, dismissed) = match command {
        None => return list(context, &plans, all),
        Some(FrictionCommand::Show { seq }) => return show(context, plan::choose(&plans, None)?, seq),
        Some(FrictionCommand::Dismiss(Seqs { seqs })) => (seqs, true),
        Some(FrictionCommand::Restore(Seqs { seqs })) => (seqs, false),
    };
    let plan = plan::choose(&plans, None)?;
    for &seq in &seqs {
        if !event(plan, seq)?.is_friction {
            return Err(Problem::new(
                format!("event #{seq} is not friction"),
                "Nothing was marked. `dwp-tui friction` lists the events that are.",
            ));
        }
    }
    let which = text::join(seqs.iter().map(|seq| format!("#{seq}")), ", ");
    context.apply(&[Change::Marks { plan: plan.clone(), seqs, dismissed }])?;
    context.done(None, &format!("{} {which} of {}", if dismissed { "Dismissed" } else { "Restored" }, plan.name))
}

fn event(plan: &Plan, seq: u64) -> Result<&Arc<Event>> {
    plan.event(seq).ok_or_else(|| {
        Problem::new(
            validate::seq(&seq.to_string(), Some(plan)).err().unwrap_or_default(),
            "`dwp-tui friction --all` lists the events.",
        )
    })
}

fn list(context: &Context, plans: &[Arc<Plan>], all: bool) -> Result<()> {
    for problem in plans.iter().filter_map(|plan| plan.writable().err()) {
        output::to_stderr(&format!("note: {}", problem.cause));
    }
    let events = || {
        plans.iter().flat_map(|plan| {
            plan.events.iter().filter(|event| all || event.is_friction).map(move |event| (plan, event))
        })
    };
    let rows = events().map(|(plan, event)| {
        let mark = if event.is_friction { plan.event_mark(event.seq).name() } else { "" };
        [
            plan.name.clone(),
            format!("#{}", event.seq),
            mark.to_owned(),
            event.task.clone().unwrap_or_default(),
            event.summary(),
        ]
    });
    context.print(
        || json::all(events(), |(plan, event)| json::event(plan, event)),
        || output::table(rows, "No friction was found."),
    )
}

fn show(context: &Context, plan: &Plan, seq: u64) -> Result<()> {
    let row = plan.row_of(event(plan, seq)?);
    let log = evidence::LogPath::of(plan, &row).map(|path| context.library.log_tail(&path));
    context.print(
        || json!({ "events": json::all(&row.events, |event| json::event(plan, event)), "passed_at": row.passed_at, "log": log.as_ref().and_then(|log| log.as_ref().ok()) }),
        || markdown::titled(&evidence::title(plan, &row), &evidence::describe(plan, &row, log.as_ref(), &context.clock, context.root())),
    )
}
