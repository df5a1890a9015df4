//! The commands for plans.

mod friction;
mod learn;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;

use super::options::{Global, example};
use super::output::{self, Printer};
use crate::ops::output::WarningOutput;
use crate::ops::plans::{self, plans_under};
use crate::text::count;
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
        /// The files, or plans by name, number or slug [default: every plan here]
        files: Vec<PathBuf>,
        /// The plan: its name, number or slug
        #[arg(long, value_name = "P", conflicts_with = "files")]
        plan: Option<String>,
    },
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let printer = &Printer::new(global)?;
    match command {
        Command::Friction(options) => friction::run(printer, options),
        Command::Learn(options) => learn::run(printer, options),
        Command::Check { files, plan } => check(printer, &files, plan.as_deref()),
    }
}

fn check(printer: &Printer, files: &[PathBuf], plan: Option<&str>) -> Result<ExitCode> {
    let reply = plans::check::check(&printer.context, &plans_under(&printer.context, &[])?, files, plan)?;
    printer.print(&reply, |checked| {
        let line = |found: &WarningOutput| output::warning_line(&found.warning, printer.context.root()) + "\n";
        let cautions = checked.cautions.iter().map(|caution| format!("note: {}", line(caution)));
        let lines: String = checked.faults.iter().map(line).chain(cautions).collect();
        format!("{lines}{} checked, {}\n", count(checked.files.len(), "file"), count(checked.faults.len(), "fault"))
    })?;
    Ok(if reply.value.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
