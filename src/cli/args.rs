//! The command line. Help, completions, the manual and the reference are all made from this.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::domain::learning::CATEGORIES;
use crate::domain::origin::Agent;
use crate::domain::report::Level;

macro_rules! example {
    ($($line:literal),+) => {
        concat!("Examples:", $("\n  dwp-tui ", $line),+)
    };
}

/// Recover the corrections you gave a coding agent, and curate the lessons of a Deep Work Plan.
///
/// With no command it opens the app; where the output is not a terminal, it prints the report.
/// The exit code is 0 for success, 1 for a refusal or a failed check, and 2 for wrong usage.
#[derive(Debug, Parser)]
#[command(name = "dwp-tui", bin_name = "dwp-tui", version, after_help = example!("--demo", "-C ~/src/shop --level 3"))]
pub struct Cli {
    /// The level to open at: 0 to 4, L0 to L4, or full [default: 2, or the config's]
    #[arg(long, value_name = "N")]
    pub level: Option<Level>,
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Act as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Use a throwaway copy of a made-up workspace
    #[arg(long, global = true)]
    pub demo: bool,
    /// Also read this transcript, or every *.jsonl under this folder; may be repeated
    #[arg(long, global = true, value_name = "PATH")]
    pub transcript: Vec<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the recovery report
    #[command(after_help = example!("recover 2", "recover full --max-tokens 2000"))]
    Recover {
        /// 0 to 4, L0 to L4, or full
        #[arg(default_value = "0")]
        level: Level,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// Print what a new session should load: L0 and L2
    #[command(after_help = example!("start"))]
    Start(ReportOptions),
    /// List the sessions of all sources, the most recently active first
    #[command(after_help = example!("sessions"))]
    Sessions,
    /// Start an agent on the report, or resume its conversation
    #[command(after_help = example!("resume 3 --agent codex", "resume --conversation --dry-run"))]
    Resume(Resume),
    /// List corrections and candidates, or decide on them
    #[command(after_help = example!("corrections", "corrections --all --json"))]
    Corrections {
        /// Include the dismissed and the retired
        #[arg(long)]
        all: bool,
        #[command(subcommand)]
        command: Option<CorrectionsCommand>,
    },
    /// List what you typed to agents in this workspace, newest first
    #[command(after_help = example!("messages migration"))]
    Messages {
        /// Words that must all appear
        query: Vec<String>,
    },
    /// List friction events, or mark them
    #[command(after_help = example!("friction --plan 12"))]
    Friction {
        #[command(flatten)]
        plan: PlanOption,
        /// List every event of the journal, not only friction
        #[arg(long)]
        all: bool,
        #[command(subcommand)]
        command: Option<FrictionCommand>,
    },
    /// Add, list and change the curated entries of learnings.json
    #[command(after_help = example!("learn list"))]
    Learn {
        #[command(flatten)]
        plan: PlanOption,
        #[command(subcommand)]
        command: LearnCommand,
    },
    /// Validate learnings files: schema, anchors, ids, a stale `derived`, secrets
    #[command(after_help = example!("check"))]
    Check {
        /// The files [default: those of every plan here]
        files: Vec<PathBuf>,
    },
    /// Give the report to an agent whenever it starts a session
    #[command(after_help = example!("hook install --agent claude"))]
    Hook {
        /// The agent [default: each one that is set up on this machine]
        #[arg(long, global = true)]
        agent: Option<AgentName>,
        #[command(subcommand)]
        command: HookCommand,
    },
    /// Say what was found where, what was skipped and why, and where state lives
    #[command(after_help = example!("doctor", "doctor --adopt ~/old/shop"))]
    Doctor {
        /// Bring along the corrections and conversations of the folder that this workspace was moved from
        #[arg(long, value_name = "OLD_PATH")]
        adopt: Option<PathBuf>,
    },
    /// Print completions for a shell
    #[command(after_help = example!("completions fish > ~/.config/fish/completions/dwp-tui.fish"))]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, as roff
    #[command(after_help = example!("man > dwp-tui.1"))]
    Man,
}

#[derive(Debug, Default, Args)]
pub struct ReportOptions {
    /// Report on this session: its id, or the start of it
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// A hard cap: old routine activity goes first, corrections last
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<usize>,
}

#[derive(Debug, Args)]
pub struct Resume {
    /// The level of the report that a new conversation is pointed at
    #[arg(default_value = "2")]
    pub level: Level,
    #[command(flatten)]
    pub report: ReportOptions,
    /// The agent [default: the one used last]
    #[arg(long)]
    pub agent: Option<AgentName>,
    /// Resume the session's own conversation instead of starting a new one
    #[arg(long)]
    pub conversation: bool,
    /// Print the command, and run nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Debug, Args)]
pub struct PlanOption {
    /// The plan: its name, number or slug
    #[arg(long, global = true, value_name = "P")]
    pub plan: Option<String>,
}

#[derive(Debug, Args)]
pub struct Ids {
    /// Ids of corrections or messages; four digits or more of each will do
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

#[derive(Debug, Subcommand)]
pub enum CorrectionsCommand {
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

#[derive(Debug, Args)]
pub struct Seqs {
    /// The events' numbers
    #[arg(required = true, value_name = "SEQ")]
    pub seqs: Vec<u64>,
}

#[derive(Debug, Subcommand)]
pub enum FrictionCommand {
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
pub enum LearnCommand {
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

#[derive(Debug, Args)]
pub struct HookPlace {
    /// Change your own settings, for every project, instead of this project's
    #[arg(long)]
    pub user: bool,
}

#[derive(Debug, Subcommand)]
pub enum HookCommand {
    /// Answer an agent's SessionStart event, read from standard input
    #[command(after_help = example!("hook run < /dev/null"))]
    Run,
    /// Add the hook to the agent's settings, keeping all else in them
    #[command(after_help = example!("hook install --agent codex --user"))]
    Install(HookPlace),
    /// Take the hook out of the agent's settings
    #[command(after_help = example!("hook uninstall"))]
    Uninstall(HookPlace),
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum AgentName {
    Claude,
    Codex,
}

impl From<AgentName> for Agent {
    fn from(name: AgentName) -> Self {
        match name {
            AgentName::Claude => Self::Claude,
            AgentName::Codex => Self::Codex,
        }
    }
}
