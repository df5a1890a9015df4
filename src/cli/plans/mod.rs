//! The commands for plans.

mod check;
mod digest;
mod friction;
mod learn;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::options::{Global, example};
use super::output::Printer;
use crate::text::problem::Result;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List friction events, or mark them
    #[command(after_help = example!("friction --plan 12"))]
    Friction {
        #[command(flatten)]
        plan: PlanOption,
        /// List every event of the journal, not only friction
        #[arg(long)]
        all: bool,
        #[command(subcommand)]
        command: Option<friction::Command>,
    },
    /// Add, list and change the curated entries of learnings.json
    #[command(after_help = example!("learn list"))]
    Learn {
        #[command(flatten)]
        plan: PlanOption,
        #[command(subcommand)]
        command: learn::Command,
    },
    /// Validate learnings files: schema, anchors, ids, a stale `derived`, secrets
    #[command(after_help = example!("check"))]
    Check {
        /// The files [default: those of every plan here]
        files: Vec<PathBuf>,
    },
}

#[derive(Debug, Args)]
pub struct PlanOption {
    /// The plan: its name, number or slug
    #[arg(long, global = true, value_name = "P")]
    pub plan: Option<String>,
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let printer = &Printer::new(global)?;
    match command {
        Command::Friction { plan, all, command } => friction::run(printer, plan.plan, all, command),
        Command::Learn { plan, command } => learn::run(printer, plan.plan, command),
        Command::Check { files } => check::run(printer, &files),
    }
}
