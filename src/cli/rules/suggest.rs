//! `suggest`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Args;

use crate::agents::Agent;
use crate::cli::options::agent_parser;
use crate::cli::output::{self, Printer};
use crate::ops::library;
use crate::ops::output::Reply;
use crate::ops::rules::drafting::{self, Drafting};
use crate::ops::rules::listing::{self, BEST, SuggestionOutput};
use crate::report::snapshot::Snapshot;
use crate::text;
use crate::text::problem::{Problem, Result};

#[derive(Debug, Args)]
pub struct Arguments {
    /// List all of them, and not only the best twenty
    #[arg(long)]
    all: bool,
    /// First have this agent draft rules from your messages; it says what will be sent, and asks
    #[arg(long, value_parser = agent_parser())]
    agent: Option<&'static dyn Agent>,
    /// Send without asking
    #[arg(long, requires = "agent")]
    yes: bool,
    /// Print the prompt, and send nothing
    #[arg(long, requires = "agent")]
    dry_run: bool,
}

pub fn run(printer: &Printer, arguments: &Arguments) -> Result<ExitCode> {
    let context = &printer.context;
    let snapshot = &library::load_all(context).snapshot;
    if let Some(agent) = arguments.agent {
        let drafting = drafting::prepare(context, snapshot, agent)?;
        if arguments.dry_run {
            let reply = Reply {
                notes: vec![format!("Nothing was sent. {}", drafting.consent)],
                ..Reply::new(context, drafting)
            };
            return printer.print(&reply, |drafting| drafting.prompts.join("\n----- The next prompt -----\n\n"));
        }
        output::to_stderr(&drafting.consent);
        if !arguments.yes {
            ask_for_consent()?;
        }
        draft(printer, snapshot, &drafting)?;
    }
    let reply = listing::suggestions(context, snapshot, if arguments.all { usize::MAX } else { BEST });
    printer.print(&reply, |listed| {
        let row = |one: &SuggestionOutput| {
            [one.id.clone(), one.kind.name().to_owned(), text::count(one.conversations, "conversation"), one.text.clone()]
        };
        output::table(
            listed.iter().map(row),
            "Nothing to suggest yet. A suggestion is something that you said in three conversations, or that reads like a rule.",
        )
    })
}

fn ask_for_consent() -> Result<()> {
    if !io::stdin().is_terminal() {
        return Err(Problem::new(
            "there is no terminal in which to ask for your consent",
            "Nothing was sent. Add --yes to agree, or --dry-run to read the prompt.",
        ));
    }
    let _ = write!(io::stderr(), "Send it? [y/N] ");
    let mut answer = String::new();
    match io::stdin().read_line(&mut answer) {
        Ok(_) if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") => Ok(()),
        _ => Err(Problem::new("you did not agree", "Nothing was sent.")),
    }
}

fn draft(printer: &Printer, snapshot: &Snapshot, drafting: &Drafting) -> Result<()> {
    let cancel = Arc::new(AtomicBool::new(false));
    // The agent runs in a process group of its own, which the terminal's signals do not reach.
    #[cfg(unix)]
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM, signal_hook::consts::SIGHUP] {
        let _ = signal_hook::flag::register(signal, cancel.clone());
    }
    let progress = |answered: usize, parts: usize| {
        let part = if parts > 1 { format!(" (prompt {} of {parts})", answered + 1) } else { String::new() };
        output::to_stderr(&format!(
            "Waiting for {}{part}. This can take a few minutes; Ctrl-C cancels.",
            drafting.agent
        ));
    };
    let done = drafting::run(&printer.context, snapshot, drafting, &cancel, &progress)?;
    output::to_stderr(&text::join([format!("{}.", done.message)].into_iter().chain(done.notes), " "));
    Ok(())
}
