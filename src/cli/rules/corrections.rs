//! `corrections`.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use crate::cli::options::example;
use crate::cli::output::{self, Printer};
use crate::ops::change::Done;
use crate::ops::rules::corrections::{self, CorrectionOutput, Listing};
use crate::ops::rules::{self, Request};
use crate::ops::{delivery, library};
use crate::rules::decision::Verb;
use crate::text::problem::Result;
use crate::text::{self, markdown};

/// A candidate may be a long message; `--json` and `corrections show` give it whole.
const CANDIDATE_WIDTH: usize = 200;

#[derive(Debug, Args)]
pub struct Ids {
    /// Ids of corrections or messages; four digits or more of each will do
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write a correction, and print its id
    #[command(after_help = example!("corrections add 'Use pnpm, never npm'"))]
    Add {
        /// Its words
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Show a correction in its context
    #[command(after_help = example!("corrections show 3f9a"))]
    Show {
        /// Its id
        id: String,
    },
    /// Change a correction's words; it keeps its id
    #[command(after_help = example!("corrections reword 3f9a 'Money is integer cents'"))]
    Reword {
        /// Its id
        id: String,
        /// The new words
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Confirm candidates or messages, or restore what was dismissed or retired
    #[command(after_help = example!("corrections confirm 3f9a 81c2"))]
    Confirm(Ids),
    /// Say that these never were corrections
    #[command(after_help = example!("corrections dismiss 3f9a"))]
    Dismiss(Ids),
    /// Say that these no longer hold, and remove their promoted lines
    #[command(after_help = example!("corrections retire 3f9a"))]
    Retire(Ids),
    /// Keep these at the top
    #[command(after_help = example!("corrections pin 3f9a"))]
    Pin(Ids),
    /// Let these take their usual place again
    #[command(after_help = example!("corrections unpin 3f9a"))]
    Unpin(Ids),
    /// Write these into the marked block of AGENTS.md or CLAUDE.md
    #[command(after_help = example!("corrections promote 3f9a --dry-run"))]
    Promote {
        #[command(flatten)]
        ids: Ids,
        /// Show the change, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn list(printer: &Printer, all: bool) -> Result<ExitCode> {
    let context = &printer.context;
    let row = |CorrectionOutput { correction, .. }: &CorrectionOutput| {
        let (latest, times) = (correction.latest(), correction.times_said());
        let words = if correction.status.stands() {
            correction.text.clone()
        } else {
            text::shorten(&correction.text, CANDIDATE_WIDTH)
        };
        let reasons = correction
            .flag
            .iter()
            .filter(|_| correction.confidence().is_some())
            .flat_map(|flag| flag.reasons.iter().map(|reason| &reason[..]));
        let repeats = if times > 1 { format!("×{times}") } else { String::new() };
        let notes = text::join([repeats.as_str()].into_iter().chain(correction.marks()).chain(reasons), "; ");
        let status = text::join(
            [correction.status.name(), correction.confidence().map_or("", |confidence| confidence.name())],
            " ",
        );
        [
            correction.id.to_string(),
            status,
            latest.source.name().to_owned(),
            context.clock.day(latest.time),
            if notes.is_empty() { words } else { format!("{words} [{notes}]") },
        ]
    };
    let reply = corrections::list(
        context,
        &library::load_all(context).snapshot,
        if all { Listing::All } else { Listing::Open },
    );
    printer.print(&reply, |listed| {
        output::table(listed.iter().map(row), "No corrections yet; `dwp-tui corrections add TEXT` writes one.")
    })
}

pub fn run(printer: &Printer, command: Command) -> Result<ExitCode> {
    let context = &printer.context;
    let snapshot = &library::load_all(context).snapshot;
    let decide = |Ids { ids }: Ids, verb: Verb| Request::Decide { ids, verb };
    let request = match command {
        Command::Show { id } => {
            return printer.print(&corrections::show(context, snapshot, &id)?, |shown| markdown::render(&shown.doc));
        }
        Command::Promote { ids: Ids { ids }, dry_run: true } => {
            let diff = delivery::preview(snapshot, &delivery::Request::Promote { ids })?;
            let diff = diff.map(|doc| text::join(doc.paras.into_iter().map(|para| para.text), "\n"));
            return printer.done(&Done {
                message: diff.unwrap_or("Already promoted, in these words".to_owned()),
                ..Done::default()
            });
        }
        Command::Promote { ids: Ids { ids }, .. } => {
            return printer.done(&delivery::write(context, snapshot, &delivery::Request::Promote { ids })?);
        }
        Command::Add { text } => Request::Add { text },
        Command::Reword { id, text } => Request::Decide { ids: vec![id], verb: Verb::Reword(text) },
        Command::Confirm(ids) => decide(ids, Verb::Confirm),
        Command::Dismiss(ids) => decide(ids, Verb::Dismiss),
        Command::Retire(ids) => decide(ids, Verb::Retire),
        Command::Pin(ids) => decide(ids, Verb::Pin),
        Command::Unpin(ids) => decide(ids, Verb::Unpin),
    };
    printer.done(&rules::write(context, snapshot, &request)?)
}
