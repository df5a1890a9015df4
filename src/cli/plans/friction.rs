//! `friction`.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use crate::cli::options::example;
use crate::cli::output::{self, Printer};
use crate::ops::plans::digest::plans_under;
use crate::ops::plans::friction::{self, EventOutput, Listing, Triage};
use crate::ops::plans::{self, Request};
use crate::plans::plan::{choose, narrow};
use crate::text::markdown;
use crate::text::problem::Result;

#[derive(Debug, Args)]
pub struct Seqs {
    /// The events' numbers
    #[arg(required = true, value_name = "SEQ")]
    pub seqs: Vec<u64>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show an event with its evidence
    #[command(after_help = example!("friction show 14 --plan 12"))]
    Show {
        /// The event's number
        seq: u64,
    },
    /// Mark events as not worth a learning
    #[command(after_help = example!("friction dismiss 14 16 18 --plan 12"))]
    Dismiss(Seqs),
    /// Mark dismissed events as new again
    #[command(after_help = example!("friction restore 14 --plan 12"))]
    Restore(Seqs),
}

pub fn run(printer: &Printer, plan: Option<String>, all: bool, command: Option<Command>) -> Result<ExitCode> {
    let context = &printer.context;
    let plans = plans_under(context, &[])?;
    let (seqs, triage) = match command {
        None => {
            let reply = friction::list(
                context,
                &narrow(plans, plan.as_deref())?,
                if all { Listing::AllEvents } else { Listing::Friction },
            );
            return printer.print(&reply, |events| output::table(events.iter().map(row), "No friction was found."));
        }
        Some(Command::Show { seq }) => {
            let reply = friction::show(context, choose(&plans, plan.as_deref())?, seq)?;
            return printer.print(&reply, |evidence| markdown::titled(&evidence.title, &evidence.doc));
        }
        Some(Command::Dismiss(Seqs { seqs })) => (seqs, Triage::Dismiss),
        Some(Command::Restore(Seqs { seqs })) => (seqs, Triage::Restore),
    };
    printer.done(&plans::write(context, &plans, &Request::Triage { plan, seqs, triage })?)
}

fn row(event: &EventOutput) -> [String; 5] {
    let status = if event.friction { event.status } else { "" };
    [
        event.plan.clone(),
        format!("#{}", event.seq),
        status.to_owned(),
        event.task.clone().unwrap_or_default(),
        event.summary.clone(),
    ]
}
