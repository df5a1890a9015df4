//! `guard`.

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::options::{Global, example};
use super::output::{self, Printer};
use crate::model::session::session_label;
use crate::ops::library::{self, Coverage};
use crate::ops::output::Reply;
use crate::ops::rules::guards::{self, GuardRequest, GuardStatus};
use crate::rules::guard::{Spec, Strength};
use crate::text;
use crate::text::problem::Result;

/// `--json` has them all.
const HITS_PRINTED: usize = 30;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Guard a rule, and print the guard's id. A flag given twice means either
    #[command(after_help = example!(
        "guard add 3f9a --stop --after-editing 'src/**' --unless-ran 'make check'",
        "guard add 3f9a --run 'git commit' --on-branch main --block"
    ))]
    Add {
        /// The rule's id
        rule: String,
        #[command(flatten)]
        flags: Flags,
    },
    /// Say where a guard would have fired in your past conversations; nothing is saved
    #[command(after_help = example!("guard try --run 'git push' --unless-ran 'cargo test'"))]
    Try(Flags),
    /// List each firing and what came of it, the newest first
    #[command(after_help = example!("guard log --json"))]
    Log,
    /// End a guard
    #[command(after_help = example!("guard remove 7c1e"))]
    Remove {
        /// The guard's id
        id: String,
    },
}

#[derive(Debug, Args)]
pub struct Flags {
    /// When the agent is about to run this command
    #[arg(long, value_name = "WORDS", help_heading = "Moment")]
    run: Vec<String>,
    /// When it is about to write such a file, written as in .gitignore
    #[arg(long, value_name = "GLOB", help_heading = "Moment")]
    edit: Vec<String>,
    /// When it is about to end its turn
    #[arg(long, help_heading = "Moment")]
    stop: bool,
    /// Only if the command, or the text that the edit adds, holds this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Conditions")]
    containing: Vec<String>,
    /// Not for this command
    #[arg(long, value_name = "WORDS", help_heading = "Conditions")]
    except: Vec<String>,
    /// Only on this branch
    #[arg(long, value_name = "NAME", help_heading = "Conditions")]
    on_branch: Vec<String>,
    /// Only if such a file was edited since the moment last went through [default with the next two: any file]
    #[arg(long, value_name = "GLOB", help_heading = "Conditions")]
    after_editing: Vec<String>,
    /// Not if this command has run since the last such edit
    #[arg(long, value_name = "WORDS", help_heading = "Conditions")]
    unless_ran: Vec<String>,
    /// Not if such a file was edited too
    #[arg(long, value_name = "GLOB", help_heading = "Conditions")]
    unless_edited: Vec<String>,
    /// Only log it [default: stop the agent once, and let it try again]
    #[arg(long, conflicts_with = "block", help_heading = "Strength")]
    watch: bool,
    /// Refuse it each time
    #[arg(long, help_heading = "Strength")]
    block: bool,
}

impl From<Flags> for Spec {
    fn from(flags: Flags) -> Self {
        let Flags { run, edit, stop, containing, except, on_branch, after_editing, unless_ran, unless_edited, .. } =
            flags;
        let strength = match (flags.watch, flags.block) {
            (true, _) => Strength::Watch,
            (_, true) => Strength::Block,
            _ => Strength::Hold,
        };
        Self { run, edit, stop, containing, except, on_branch, after_editing, unless_ran, unless_edited, strength }
    }
}

pub fn run(global: &Global, command: Option<Command>) -> Result<ExitCode> {
    let printer = Printer::new(global)?;
    let context = &printer.context;
    // Only a replay, and a rule that is still a suggestion, need the conversations.
    let library = match command {
        Some(Command::Try(_) | Command::Add { .. }) => library::load_all(context),
        _ => ManuallyDrop::new(library::load(context, &Coverage::None, &|_, _| {})),
    };
    let request = match command {
        None => return printer.print(&Reply::new(context, library.guards()), |guards| list(guards)),
        Some(Command::Try(flags)) => {
            return printer.print(&library.try_guard(&flags.into())?, |replay| {
                let rows = replay.hits.iter().take(HITS_PRINTED).map(|hit| {
                    [
                        context.clock.day(hit.time),
                        session_label(hit.source, &hit.session),
                        text::shorten(&hit.text, 100),
                    ]
                });
                let more = replay.hits.len().saturating_sub(HITS_PRINTED);
                let more = if more > 0 { format!("and {more} more; --json lists them all\n") } else { String::new() };
                let table = if replay.hits.is_empty() { String::new() } else { output::table(rows, "") };
                format!("{}\n{table}{more}", replay.sentence())
            });
        }
        Some(Command::Log) => {
            return printer.print(&Reply::new(context, library.guard_log()), |entries| {
                let rows = entries.iter().map(|entry| {
                    let day = context.clock.day(Some(entry.time));
                    [day, entry.guard.clone(), entry.outcome.to_string(), entry.source.clone(), entry.text.clone()]
                });
                output::table(rows, "No guard has fired here.")
            });
        }
        Some(Command::Add { rule, flags }) => GuardRequest::Add { rule, spec: Box::new(flags.into()), replaces: None },
        Some(Command::Remove { id }) => GuardRequest::Remove { id },
    };
    printer.done(&guards::write(context, &library.snapshot, &request)?)
}

fn list(guards: &[GuardStatus]) -> String {
    if guards.is_empty() {
        output::to_stderr("No guards yet; `dwp-tui guard add RULE …` makes a rule hold.");
    }
    let describe = |guard: &GuardStatus| {
        let lines = [guard.spec.sentence(), guard.counts.sentence()].into_iter().chain(guard.cautions());
        let lines: String = lines.map(|line| format!("          {line}\n")).collect();
        format!("{}  {}\n{lines}", guard.id, text::safe_start(&guard.text, 200))
    };
    guards.iter().map(describe).collect()
}
