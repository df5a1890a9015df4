//! `friction`.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use crate::cli::options::example;
use crate::cli::output::{self, Printer};
use crate::ops::plans::friction::{self, EventOutput, LogLength};
use crate::ops::plans::{self, Linking, PlanRequest, plans_under};
use crate::plans::friction::Triage;
use crate::plans::plan::{choose, narrow};
use crate::plans::triage::Listing;
use crate::text::problem::Result;
use crate::text::{self, markdown};

#[derive(Debug, Args)]
pub struct Options {
    /// The plan: its name, number or slug
    #[arg(long, global = true, value_name = "P")]
    plan: Option<String>,
    /// List every event of the journal, not only friction
    #[arg(long)]
    all: bool,
    /// List only the rows that hold all these words, in what they record or in a log
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    filter: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Args)]
struct Rows {
    /// The events' numbers; each stands for its whole row
    #[arg(value_name = "SEQ", required_unless_present = "all")]
    seqs: Vec<u64>,
    /// Every row that has no learning: of the plan named, or else of all plans
    #[arg(long, conflicts_with = "seqs")]
    all: bool,
    /// With --all: only the rows that hold all these words
    #[arg(long, value_name = "WORDS", conflicts_with = "seqs", allow_hyphen_values = true)]
    filter: Option<String>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Show an event with its evidence
    #[command(after_help = example!("friction show 14 --plan 12"))]
    Show {
        /// The event's number
        seq: u64,
        /// Print its whole log instead, with secrets masked
        #[arg(long)]
        log: bool,
    },
    /// Mark friction as not worth a learning
    #[command(after_help = example!("friction dismiss 14 16 18 --plan 12"))]
    Dismiss(Rows),
    /// Mark dismissed friction as new again
    #[command(after_help = example!("friction restore 14 --plan 12"))]
    Restore(Rows),
    /// Say that a row is the friction that an earlier plan's learning is about
    #[command(after_help = example!("friction link 14 LRN-002 --plan 12 --of 11"))]
    Link {
        /// The event's number
        seq: u64,
        /// The learning's id; without it, the row is matched by its words again
        id: Option<String>,
        /// The learning's plan: its name, number or slug
        #[arg(long, value_name = "P", requires = "id")]
        of: Option<String>,
    },
    /// Say that a row was not seen before, where it was matched wrongly
    #[command(after_help = example!("friction unlink 14 --plan 12"))]
    Unlink {
        /// The event's number
        seq: u64,
    },
}

pub fn run(printer: &Printer, Options { plan, all, filter, command }: Options) -> Result<ExitCode> {
    let context = &printer.context;
    let all_plans = plans_under(context, &[])?;
    let plans = narrow(all_plans.clone(), plan.as_deref())?;
    let link = |seq, linking| {
        printer.done(&plans::write(context, &all_plans, &PlanRequest::Link { plan: plan.clone(), seq, linking })?)
    };
    let (rows, triage) = match command {
        None => {
            let listing = if all { Listing::AllEvents } else { Listing::Friction };
            let reply = friction::list(context, &plans, listing, filter.as_deref());
            return printer.print(&reply, |events| output::table(events.iter().map(row), "No friction was found."));
        }
        Some(Command::Show { seq, log: false }) => {
            let reply = friction::show(context, choose(&plans, None)?, seq, LogLength::Excerpt)?;
            return printer.print(&reply, |evidence| markdown::titled(&evidence.title, &evidence.doc));
        }
        Some(Command::Show { seq, log: true }) => {
            let reply = friction::show(context, choose(&plans, None)?, seq, LogLength::Whole)?;
            return printer.print(&reply, |evidence| evidence.log.as_deref().unwrap_or_default().join("\n") + "\n");
        }
        Some(Command::Link { seq, id: Some(id), of }) => return link(seq, Linking::To { plan: of, id }),
        Some(Command::Link { seq, id: None, .. }) => return link(seq, Linking::Automatic),
        Some(Command::Unlink { seq }) => return link(seq, Linking::Unrelated),
        Some(Command::Dismiss(rows)) => (rows, Triage::Dismiss),
        Some(Command::Restore(rows)) => (rows, Triage::Restore),
    };
    let request = if rows.all {
        let filter = rows.filter.or(filter);
        PlanRequest::TriageRows { rows: friction::all_to(triage, context, &plans, filter.as_deref()), triage }
    } else {
        PlanRequest::Triage { plan, seqs: rows.seqs, triage }
    };
    printer.done(&plans::write(context, &plans, &request)?)
}

fn row(event: &EventOutput) -> [String; 5] {
    let status = if event.friction { event.status.name() } else { "" };
    let seen = if event.seen_before_count > 0 { "(seen before)" } else { "" };
    let task = event.task.clone().unwrap_or_default();
    [event.plan.clone(), format!("#{}", event.seq), status.to_owned(), task, text::join([&event.summary, seen], " ")]
}
