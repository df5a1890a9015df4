//! `corrections`.

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};

use crate::cli::options::example;
use crate::cli::output::{self, Printer};
use crate::model::correction::Scope;
use crate::ops::library::{self, Coverage};
use crate::ops::rules::guards;
use crate::ops::rules::listing::{CorrectionOutput, Listing};
use crate::ops::rules::{self, Promotion, RuleRequest};
use crate::rules::Verb;
use crate::text::problem::Result;
use crate::text::{self, markdown};

/// A candidate may be a long message; `--json` and `corrections show` give it whole.
const CANDIDATE_WIDTH: usize = 200;

#[derive(Debug, Args)]
pub struct Ids {
    /// Ids of corrections, messages or suggestions; four digits or more of each will do
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write a correction, and print its id
    #[command(after_help = example!("corrections add 'Use pnpm, never npm'", "corrections add 'Answer briefly' --scope user"))]
    Add {
        /// Its words
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Where it holds: in this project, or in all of yours [default: project]
        #[arg(long, value_parser = scope_parser())]
        scope: Option<Scope>,
        /// Also write it into the instruction files
        #[arg(long)]
        promote: bool,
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
    /// Confirm candidates, messages or suggestions, or restore what was dismissed or retired
    #[command(after_help = example!("corrections confirm 3f9a 81c2", "corrections confirm 3f9a --as 'Run the linter' --promote"))]
    Confirm {
        #[command(flatten)]
        ids: Ids,
        /// The rule's words, for a single id
        #[arg(long = "as", value_name = "TEXT", allow_hyphen_values = true)]
        words: Option<String>,
        /// Where they hold: in this project, or in all of yours
        #[arg(long, value_parser = scope_parser())]
        scope: Option<Scope>,
        /// Also write them into the instruction files
        #[arg(long)]
        promote: bool,
        /// Also keep the guards that your agent drafted with them
        #[arg(long)]
        guard: bool,
    },
    /// Make a rule hold in this project alone, or in all of yours; promoted lines move with it
    #[command(after_help = example!("corrections scope 3f9a user"))]
    Scope {
        /// Its id
        id: String,
        /// Where it holds
        #[arg(value_parser = scope_parser())]
        scope: Scope,
    },
    /// Say that these never were corrections, or are not wanted as suggestions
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

fn scope_parser() -> impl TypedValueParser<Value = Scope> {
    PossibleValuesParser::new([Scope::Project.name(), Scope::User.name()])
        .map(|name| if name == Scope::User.name() { Scope::User } else { Scope::Project })
}

pub fn list(printer: &Printer, all: bool) -> Result<ExitCode> {
    let context = &printer.context;
    let row = |CorrectionOutput { correction, .. }: &CorrectionOutput| {
        let (latest, times) = (correction.latest(), correction.times_said());
        let words = if correction.stands() {
            correction.text().to_owned()
        } else {
            text::shorten(correction.text(), CANDIDATE_WIDTH)
        };
        let reasons = correction.flag().into_iter().flat_map(|flag| flag.reasons.iter().copied());
        let repeats = if times > 1 { format!("×{times}") } else { String::new() };
        let notes = text::join([repeats.as_str()].into_iter().chain(correction.marks()).chain(reasons), "; ");
        let status = text::join(
            [correction.status().name(), correction.confidence().map_or("", |confidence| confidence.name())],
            " ",
        );
        [
            correction.id().to_string(),
            status,
            latest.source.name().to_owned(),
            context.clock.day(latest.time),
            if notes.is_empty() { words } else { format!("{words} [{notes}]") },
        ]
    };
    let reply = library::load_all(context).corrections(if all { Listing::All } else { Listing::Open });
    printer.print(&reply, |listed| {
        output::table(listed.iter().map(row), "No corrections yet; `dwp-tui corrections add TEXT` writes one.")
    })
}

pub fn run(printer: &Printer, command: Command) -> Result<ExitCode> {
    let context = &printer.context;
    let library = match command {
        // New words need no conversation, so adding a rule costs the same in any history.
        Command::Add { .. } => ManuallyDrop::new(library::load(context, &Coverage::None, &|_, _| {})),
        _ => library::load_all(context),
    };
    let snapshot = &library.snapshot;
    let decide = |Ids { ids }: Ids, verb: Verb| RuleRequest::Decide { ids, verb };
    let promotion = |is_asked: bool| if is_asked { Promotion::Now } else { Promotion::Later };
    let request = match command {
        Command::Show { id } => {
            return printer.print(&library.correction(&id)?, |shown| markdown::render(&shown.doc));
        }
        Command::Promote { ids: Ids { ids }, dry_run: true } => {
            return printer.done(&rules::rehearse_promotion(context, snapshot, &ids)?);
        }
        Command::Promote { ids: Ids { ids }, .. } => RuleRequest::Promote { ids },
        Command::Add { text, scope, promote } => RuleRequest::Create { text, scope, promotion: promotion(promote) },
        Command::Scope { id, scope } => RuleRequest::Decide { ids: vec![id], verb: Verb::Scope(scope) },
        Command::Reword { id, text } => RuleRequest::Decide { ids: vec![id], verb: Verb::Reword(text) },
        Command::Confirm { ids: Ids { ids }, words, scope, promote, guard } => {
            let accept = RuleRequest::Accept { ids: ids.clone(), words, scope, promotion: promotion(promote) };
            if guard {
                return printer.done(&guards::accept_with_guards(context, snapshot, &ids, &accept)?);
            }
            accept
        }
        Command::Dismiss(ids) => decide(ids, Verb::Dismiss),
        Command::Retire(ids) => decide(ids, Verb::Retire),
        Command::Pin(ids) => decide(ids, Verb::Pin),
        Command::Unpin(ids) => decide(ids, Verb::Unpin),
    };
    printer.done(&rules::write(context, snapshot, &request)?)
}
