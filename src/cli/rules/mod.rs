//! The commands for corrections and rules.

mod corrections;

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
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let printer = &Printer::new(global)?;
    match command {
        Command::Corrections { all, command: None } => corrections::list(printer, all),
        Command::Corrections { command: Some(command), .. } => corrections::run(printer, command),
    }
}
