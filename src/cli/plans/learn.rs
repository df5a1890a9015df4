//! `learn`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, Subcommand};
use csv::{QuoteStyle, WriterBuilder};

use crate::cli::options::example;
use crate::cli::output::{self, Printer};
use crate::ops::plans::digest::digest;
use crate::ops::plans::learnings::{self, Fields, LearningOutput};
use crate::ops::plans::{self, PlanRequest, plans_under};
use crate::plans::entry::CATEGORIES;
use crate::plans::plan::{choose, narrow};
use crate::plans::store::ProposalStatus;
use crate::text::problem::{Problem, Result};
use crate::text::{self, markdown};

#[derive(Debug, Args)]
pub struct Options {
    /// The plan: its name, number or slug
    #[arg(long, global = true, value_name = "P")]
    plan: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Args)]
struct EntryOptions {
    /// The kind of lesson
    #[arg(long, value_name = "C", value_parser = categories())]
    category: Option<String>,
    /// Anchor it to this event of the journal
    #[arg(long, value_name = "N")]
    seq: Option<String>,
    /// Anchor it to this section: up to 64 characters, no path
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    section: Option<String>,
    /// Give it no anchor
    #[arg(long, conflicts_with_all = ["seq", "section"])]
    unanchored: bool,
    /// What happened
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    finding: Option<String>,
    /// What a later version of the method could do about it
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    proposal: Option<String>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Add an entry, and print its id
    #[command(
        mut_args(required_in_a_new_entry),
        after_help = example!("learn add --category docs-gap --seq 14 --finding 'The guide names a removed target' --proposal 'Check guides in CI'")
    )]
    Add {
        #[command(flatten)]
        entry: EntryOptions,
        /// Take the fields not given from an earlier plan's learning about the same friction
        #[arg(long, requires = "seq")]
        from_earlier: bool,
    },
    /// List the entries, with each proposal's status and whether it came back
    #[command(after_help = example!("learn list --plan 12 --json"))]
    List,
    /// Print an entry with what failed, fit to paste into an issue
    #[command(after_help = example!("learn show LRN-004 --plan 12"))]
    Show {
        /// The entry's id
        id: String,
    },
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
    /// Say what has become of an entry's proposal
    #[command(after_help = example!("learn mark LRN-004 done --plan 12 --note 'CI runs the guide now'"))]
    Mark {
        /// The entry's id
        id: String,
        /// Only an open proposal, or one that came back, reaches the next plan's agent
        #[arg(value_parser = statuses())]
        status: ProposalStatus,
        /// Why, or where it was done
        #[arg(long, value_name = "T", allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// Make an entry's proposal a rule, and write it into the agents' instruction files
    #[command(after_help = example!("learn promote LRN-004 --plan 12 --as 'Start the database before the tests'"))]
    Promote {
        /// The entry's id
        id: String,
        /// The rule's words [default: the proposal]
        #[arg(long = "as", value_name = "TEXT", allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Regenerate `derived` from the journal, leaving `curated` alone
    #[command(after_help = example!("learn sync"))]
    Sync,
    /// Sum up the proposals and the friction of all plans, as Markdown, JSON or CSV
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

fn categories() -> PossibleValuesParser {
    PossibleValuesParser::new(
        CATEGORIES.iter().map(|category| PossibleValue::new(category.name()).help(category.meaning())),
    )
}

fn statuses() -> impl TypedValueParser<Value = ProposalStatus> {
    PossibleValuesParser::new(ProposalStatus::ALL.iter().map(|status| status.name()))
        .map(|name| ProposalStatus::ALL.iter().copied().find(|status| status.name() == name).unwrap_or_default())
}

fn required_in_a_new_entry(argument: Arg) -> Arg {
    let is_required = ["category", "finding", "proposal"].contains(&argument.get_id().as_str());
    if is_required { argument.required_unless_present("from_earlier") } else { argument }
}

impl From<EntryOptions> for Fields {
    fn from(EntryOptions { category, seq, section, unanchored, finding, proposal }: EntryOptions) -> Self {
        Self { category, seq, section, finding, proposal, is_unanchored: unanchored }
    }
}

pub fn run(printer: &Printer, Options { plan, command }: Options) -> Result<ExitCode> {
    let context = &printer.context;
    let plans = plans_under(context, if let Command::Digest { root, .. } = &command { root } else { &[] })?;
    let request = match command {
        Command::List => {
            let reply = learnings::list(context, &narrow(plans, plan.as_deref())?);
            return printer.print(&reply, |all| output::table(all.iter().cloned().map(row), "No learnings were read."));
        }
        Command::Show { id } => {
            let reply = learnings::show(context, &narrow(plans, plan.as_deref())?, &id)?;
            return printer.print(&reply, |shown| shown.markdown.clone());
        }
        Command::Digest { csv, .. } => {
            let reply = digest(context, &narrow(plans, plan.as_deref())?);
            return printer.print(&reply, |digest| {
                if csv { as_csv(&digest.all) } else { markdown::titled("Learnings digest", &digest.doc) }
            });
        }
        Command::Add { entry, .. } if entry.section.as_ref().is_some_and(|section| section.trim().is_empty()) => {
            return Err(Problem::new("section: blank", "Name a section, or leave out --section."));
        }
        Command::Add { entry, from_earlier: false } => PlanRequest::Add { plan, fields: entry.into() },
        Command::Add { entry, from_earlier: true } => PlanRequest::Add {
            fields: Fields::from(entry).filled_from_earlier(choose(&plans, plan.as_deref())?)?,
            plan,
        },
        Command::Edit { id, entry } => PlanRequest::Edit { plan, id, seen: None, fields: entry.into() },
        Command::Remove { id } => PlanRequest::Remove { plan, id, seen: None },
        Command::Mark { id, status, note } => PlanRequest::Mark { plan, id, status, note },
        Command::Promote { id, text } => PlanRequest::Promote { plan, id, text },
        Command::Sync => PlanRequest::Sync { plan },
    };
    printer.done(&plans::write(context, &plans, &request)?)
}

fn row(learning: LearningOutput) -> [String; 6] {
    let status =
        text::join([learning.status.name(), if learning.came_back_count > 0 { "came back" } else { "" }], ", ");
    let words = format!("{} → {}", learning.finding, learning.proposal);
    [learning.plan, learning.id, learning.category, learning.anchor_label, status, words]
}

const CSV_COLUMNS: [&str; 10] =
    ["workspace", "plan", "id", "category", "seq", "section", "finding", "proposal", "status", "came_back"];

fn as_csv(learnings: &[LearningOutput]) -> String {
    // Every cell is quoted, so that a spreadsheet which splits at semicolons finds no new cell in one.
    let mut writer = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::new());
    for row in [CSV_COLUMNS.map(str::to_owned)].into_iter().chain(learnings.iter().cloned().map(csv_row)) {
        writer.write_record(row.map(escape_formula)).expect("rows of one length can be written to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory needs no flushing")).into_owned()
}

fn csv_row(learning: LearningOutput) -> [String; 10] {
    let anchor = learning.anchor.unwrap_or_default();
    [
        learning.workspace,
        learning.plan,
        learning.id,
        learning.category,
        anchor.seq.map(|seq| seq.to_string()).unwrap_or_default(),
        anchor.section.unwrap_or_default(),
        learning.finding,
        learning.proposal,
        learning.status.name().to_owned(),
        learning.came_back_count.to_string(),
    ]
}

/// A spreadsheet would run a cell that starts like a formula.
fn escape_formula(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{cell}")
    } else {
        cell
    }
}
