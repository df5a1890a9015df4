//! `suggest`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Args;

use crate::agents::Agent;
use crate::cli::options::agent_parser;
use crate::cli::output::{self, Printer};
use crate::ops::library::{self, Library};
use crate::ops::output::Reply;
use crate::ops::rules::BEST;
use crate::ops::rules::drafting::{Drafting, Sending};
use crate::suggest::Suggestion;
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
    /// Send all your messages, and not only those typed since the last draft
    #[arg(long, requires = "agent")]
    resend: bool,
}

pub fn run(printer: &Printer, arguments: &Arguments) -> Result<ExitCode> {
    let context = &printer.context;
    let library = &library::load_all(context);
    if let Some(agent) = arguments.agent {
        let drafting = library.prepare_drafting(agent, if arguments.resend { Sending::All } else { Sending::New })?;
        if arguments.dry_run {
            let reply = Reply {
                notes: vec![format!("Nothing was sent. {}", drafting.consent)],
                ..Reply::new(context, drafting)
            };
            return printer.print(&reply, |drafting| drafting.prompts.join("\n----- The next prompt -----\n\n"));
        }
        output::to_stderr(&drafting.consent);
        if drafting.prompts.is_empty() {
            output::to_stderr("Nothing was sent. Add --resend to send it all again.");
        } else {
            if !arguments.yes {
                ask_for_consent()?;
            }
            draft(library, &drafting)?;
        }
    }
    printer.print(&library.suggestions(if arguments.all { usize::MAX } else { BEST }), |listed| {
        let row = |one: &Suggestion| {
            let kind = if one.routine { "routine" } else { one.kind.into() };
            [one.id.to_string(), kind.to_owned(), text::count(one.conversations, "conversation"), one.text.clone()]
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

fn draft(library: &Library, drafting: &Drafting) -> Result<()> {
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
    let done = library.draft(drafting, &cancel, &progress)?;
    output::to_stderr(&text::join([format!("{}.", done.message)].into_iter().chain(done.notes), " "));
    Ok(())
}
