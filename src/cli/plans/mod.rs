//! The commands for plans.

mod check;
mod csv;
mod friction;
mod learn;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;

use super::options::{Global, example};
use super::output::Printer;
use crate::text::problem::Result;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List what went wrong in a plan, show its evidence, or dismiss it
    #[command(after_help = example!("friction --plan 12"))]
    Friction(friction::Options),
    /// Write a plan's learnings, and follow what becomes of their proposals
    #[command(after_help = example!("learn list"))]
    Learn(learn::Options),
    /// Validate learnings files: schema, anchors, ids, a stale `derived`, secrets
    #[command(after_help = example!("check"))]
    Check {
        /// The files [default: those of every plan here]
        files: Vec<PathBuf>,
    },
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let printer = &Printer::new(global)?;
    match command {
        Command::Friction(options) => friction::run(printer, options),
        Command::Learn(options) => learn::run(printer, options),
        Command::Check { files } => check::run(printer, &files),
    }
}
