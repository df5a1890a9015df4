//! The commands for corrections, rules and suggestions.

mod corrections;
mod listing;
mod suggest;

use std::process::ExitCode;

use clap::Subcommand;

use super::options::{Global, example};
use super::output::Printer;
use crate::text::problem::Result;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List corrections and candidates, or decide on them
    #[command(after_help = example!("corrections", "corrections --all --json"))]
    Corrections {
        /// Include the dismissed and the retired
        #[arg(long)]
        all: bool,
        #[command(subcommand)]
        command: Option<corrections::Command>,
    },
    /// List every rule, whether you said it again and which agents get it; those said again first
    #[command(after_help = example!("rules", "rules show 3f9a"))]
    Rules {
        #[command(subcommand)]
        command: Option<listing::Command>,
    },
    /// List what is worth a rule, the likeliest wishes first, or have your agent draft rules
    #[command(after_help = example!("suggest", "suggest --all --json", "suggest --agent AGENT --dry-run"))]
    Suggest(suggest::Arguments),
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let printer = &Printer::new(global)?;
    match command {
        Command::Corrections { all, command: None } => corrections::list(printer, all),
        Command::Corrections { command: Some(command), .. } => corrections::run(printer, command),
        Command::Rules { command } => listing::run(printer, command),
        Command::Suggest(arguments) => suggest::run(printer, &arguments),
    }
}
