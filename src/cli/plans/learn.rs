//! `learn`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};

use super::digest::csv;
use crate::cli::options::example;
use crate::cli::output::{self, Printer};
use crate::ops::plans::digest::{digest, plans_under};
use crate::ops::plans::learnings::{self, Fields, LearningOutput};
use crate::ops::plans::{self, Request};
use crate::plans::learning::CATEGORIES;
use crate::plans::plan::narrow;
use crate::text::markdown;
use crate::text::problem::{Problem, Result};

#[derive(Debug, Args)]
pub struct EntryOptions {
    /// The kind of lesson
    #[arg(long, value_name = "C", value_parser = PossibleValuesParser::new(CATEGORIES.map(|category| clap::builder::PossibleValue::new(category.name).help(category.meaning))))]
    pub category: Option<String>,
    /// Anchor it to this event of the journal
    #[arg(long, value_name = "N")]
    pub seq: Option<String>,
    /// Anchor it to this section: up to 64 characters, no path
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    pub section: Option<String>,
    /// Give it no anchor
    #[arg(long, conflicts_with_all = ["seq", "section"])]
    pub unanchored: bool,
    /// What happened
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub finding: Option<String>,
    /// What a later version of the method could do about it
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub proposal: Option<String>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Add an entry, and print its id
    #[command(
        mut_args(|arg| if ["category", "finding", "proposal"].contains(&arg.get_id().as_str()) { arg.required(true) } else { arg }),
        after_help = example!("learn add --category docs-gap --seq 14 --finding 'The guide names a removed target' --proposal 'Check guides in CI'")
    )]
    Add(EntryOptions),
    /// List the entries
    #[command(after_help = example!("learn list --plan 12 --json"))]
    List,
    /// Change the fields given, and no others; an empty --seq or --section clears it
    #[command(after_help = example!("learn edit LRN-004 --section Validation"))]
    Edit {
        /// The entry's id
        id: String,
        #[command(flatten)]
        entry: EntryOptions,
    },
    /// Remove an entry; its id is not used again
    #[command(after_help = example!("learn remove LRN-004 --plan 12"))]
    Remove {
        /// The entry's id
        id: String,
    },
    /// Regenerate `derived` from the journal, leaving `curated` alone
    #[command(after_help = example!("learn sync"))]
    Sync,
    /// Sum up the entries of all plans, as Markdown, JSON or CSV
    #[command(after_help = example!("learn digest --root ~/src/shop ~/src/site --csv"))]
    Digest {
        /// The workspaces to cover [default: this one]
        #[arg(long, value_name = "DIR", num_args = 1..)]
        root: Vec<PathBuf>,
        /// Print a row for each entry
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
}

impl From<EntryOptions> for Fields {
    fn from(EntryOptions { category, seq, section, unanchored, finding, proposal }: EntryOptions) -> Self {
        Self { category, seq, section, finding, proposal, is_unanchored: unanchored }
    }
}

pub fn run(printer: &Printer, plan: Option<String>, command: Command) -> Result<ExitCode> {
    let context = &printer.context;
    let plans = plans_under(context, if let Command::Digest { root, .. } = &command { root } else { &[] })?;
    let request = match command {
        Command::List => {
            let reply = learnings::list(context, &narrow(plans, plan.as_deref())?);
            return printer.print(&reply, |all| output::table(all.iter().cloned().map(row), "No learnings were read."));
        }
        Command::Digest { csv: as_csv, .. } => {
            let reply = digest(context, &narrow(plans, plan.as_deref())?);
            return printer.print(&reply, |digest| {
                if as_csv { csv(&digest.all) } else { markdown::titled("Learnings digest", &digest.doc) }
            });
        }
        Command::Add(entry) if entry.section.as_ref().is_some_and(|section| section.trim().is_empty()) => {
            return Err(Problem::new("section: blank", "Name a section, or leave out --section."));
        }
        Command::Add(entry) => Request::Add { plan, fields: entry.into() },
        Command::Edit { id, entry } => Request::Edit { plan, id, seen: None, fields: entry.into() },
        Command::Remove { id } => Request::Remove { plan, id, seen: None },
        Command::Sync => Request::Sync { plan },
    };
    printer.done(&plans::write(context, &plans, &request)?)
}

fn row(learning: LearningOutput) -> [String; 5] {
    let words = format!("{} → {}", learning.finding, learning.proposal);
    [learning.plan, learning.id, learning.category, learning.anchor_label, words]
}
