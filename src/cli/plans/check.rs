//! `check`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::output::{self, Printer};
use crate::ops::output::WarningOutput;
use crate::ops::plans::check::check;
use crate::text::count;
use crate::text::problem::Result;

pub fn run(printer: &Printer, files: &[PathBuf]) -> Result<ExitCode> {
    let reply = check(&printer.context, files)?;
    printer.print(&reply, |checked| {
        let line = |found: &WarningOutput| output::warning_line(&found.warning, printer.context.root()) + "\n";
        let cautions = checked.cautions.iter().map(|caution| format!("note: {}", line(caution)));
        let lines: String = checked.faults.iter().map(line).chain(cautions).collect();
        format!("{lines}{} checked, {}\n", count(checked.files.len(), "file"), count(checked.faults.len(), "fault"))
    })?;
    Ok(if reply.value.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
