//! Printing. Nothing leaves here with a control character in it.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::options::Global;
use crate::files::place::Warning;
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::ops::output::Reply;
use crate::text;
use crate::text::problem::{Problem, ProblemKind, Result};

const WARNINGS_PRINTED: usize = 20;

/// Prints the results of `ops` in the form asked for.
pub struct Printer {
    pub context: Context,
    wants_json: bool,
}

impl Printer {
    pub fn new(global: &Global) -> Result<Self> {
        Ok(Self::with(global, global.context()?))
    }

    pub fn with(global: &Global, context: Context) -> Self {
        Self { context, wants_json: global.json }
    }

    pub fn print<T: Serialize>(&self, reply: &Reply<T>, as_text: impl FnOnce(&T) -> String) -> Result<ExitCode> {
        self.print_as(reply, |value| value, as_text)
    }

    /// For a result that is costly to put in the shape of its JSON.
    pub fn print_as<'a, T, J: Serialize>(
        &self,
        reply: &'a Reply<T>,
        as_json: impl FnOnce(&'a T) -> J,
        as_text: impl FnOnce(&T) -> String,
    ) -> Result<ExitCode> {
        warnings(&reply.warnings, self.context.root());
        reply.notes.iter().for_each(|note| to_stderr(&format!("note: {note}")));
        if self.wants_json {
            json(&as_json(&reply.value))?
        } else {
            text(&as_text(&reply.value))?
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Says what a command changed. One that made something prints only its id, for scripts.
    pub fn done(&self, done: &Done) -> Result<ExitCode> {
        let reply = Reply { notes: done.notes.clone(), ..Reply::new(&self.context, done) };
        self.print(&reply, |done| format!("{}\n", done.id.as_ref().unwrap_or(&done.message)))?;
        Ok(if done.is_partial { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// Only for our own text, such as a script whose tabs matter.
/// A reader that has closed the pipe has all it wants, so that is no failure.
pub fn verbatim(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::new(format!("could not write the output: {error}"), "What was printed is incomplete."))
        }
        _ => Ok(()),
    }
}

pub fn text(words: &str) -> Result<()> {
    verbatim(text::clean(words).as_bytes())
}

fn json(value: &impl Serialize) -> Result<()> {
    let mut source = serde_json::to_string_pretty(value).expect("a JSON value can be written to memory") + "\n";
    // JSON escapes only the lowest controls by itself.
    if !source.is_ascii() || source.contains('\x7f') {
        source = source.chars().fold(String::with_capacity(source.len()), |mut out, c| {
            let _ = if text::is_control(c) { write!(out, "\\u{:04x}", u32::from(c)) } else { out.write_char(c) };
            out
        });
    }
    verbatim(source.as_bytes())
}

pub fn to_stderr(words: &str) {
    let _ = writeln!(io::stderr(), "{}", text::safe(words));
}

pub fn problem(problem: &Problem) {
    let command = match problem.kind {
        ProblemKind::UnknownSession => "`dwp-tui sessions` lists them.",
        ProblemKind::UnknownCorrection => {
            "`dwp-tui corrections --all`, `dwp-tui suggest` and `dwp-tui messages` show the ids."
        }
        ProblemKind::UnknownPlan => {
            "Plans are the PLAN_* folders in .dwp/plans; `dwp-tui doctor` lists where it looked."
        }
        ProblemKind::UnknownEvent => "`dwp-tui friction --all` lists the events.",
        ProblemKind::UnknownLearning => "`dwp-tui learn list` shows the ids.",
        ProblemKind::Unanchored => "Give --seq or --section, or say --unanchored.",
        ProblemKind::NothingFound => "`dwp-tui doctor` says where it looked.",
        ProblemKind::Other => "",
    };
    to_stderr(&format!("error: {}\nhint: {}", problem.cause, text::join([&problem.hint, command], " ")));
}

pub fn warning_line(warning: &Warning, root: &Path) -> String {
    format!("{}: {}", warning.place.label(root), warning.message)
}

pub fn warnings(warnings: &[Warning], root: &Path) {
    for warning in warnings.iter().take(WARNINGS_PRINTED) {
        to_stderr(&format!("warning: {}", warning_line(warning, root)));
    }
    if let Some(more @ 1..) = warnings.len().checked_sub(WARNINGS_PRINTED) {
        to_stderr(&format!("warning: and {more} more; `dwp-tui doctor` lists them all"));
    }
}

/// Rows in aligned columns; with none, `if_empty` goes to stderr, where scripts do not see it.
pub fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>, if_empty: &str) -> String {
    let rows: Vec<[String; N]> = rows.collect();
    if rows.is_empty() {
        to_stderr(if_empty);
    }
    let widths: Vec<usize> =
        (0..N - 1).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
    let mut out = String::new();
    for row in &rows {
        for (cell, width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
            out.extend([cell, " ".repeat(width - cell.width() + 2).as_str()]);
        }
        out.extend([text::collapse(&row[N - 1]).as_str(), "\n"]);
    }
    out
}
