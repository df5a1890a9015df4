//! Printing. Nothing leaves here with a control character in it.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::domain::origin::Warning;
use crate::domain::problem::{Problem, Result};
use crate::domain::text;

const WARNINGS_PRINTED: usize = 20;

/// A reader that has closed the pipe has all it wants, so that is no failure.
fn write(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::new(format!("could not write the output: {error}"), "What was printed is incomplete."))
        }
        _ => Ok(()),
    }
}

pub fn text(words: &str) -> Result<()> {
    write(text::clean(words).as_bytes())
}

/// For our own scripts, whose tabs matter.
pub fn verbatim(bytes: &[u8]) -> Result<()> {
    write(bytes)
}

pub fn json(value: &Value) -> Result<()> {
    let mut source = serde_json::to_string_pretty(value).expect("a JSON value can be written to memory") + "\n";
    // JSON escapes only the lowest controls by itself.
    if !source.is_ascii() || source.contains('\x7f') {
        source = source.chars().fold(String::with_capacity(source.len()), |mut out, c| {
            let _ = if text::is_control(c) { write!(out, "\\u{:04x}", u32::from(c)) } else { out.write_char(c) };
            out
        });
    }
    write(source.as_bytes())
}

pub fn to_stderr(words: &str) {
    let _ = writeln!(io::stderr(), "{}", text::safe(words));
}

pub fn problem(problem: &Problem) {
    to_stderr(&format!("error: {}\nhint: {}", problem.cause, problem.hint));
}

pub fn warnings(warnings: &[Warning], root: &Path) {
    for warning in warnings.iter().take(WARNINGS_PRINTED) {
        to_stderr(&format!("warning: {}: {}", warning.place.label(root), warning.message));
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
