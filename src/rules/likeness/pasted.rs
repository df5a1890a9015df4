//! Telling a program's output from a person's words.

use crate::model::turn::PASTED;

const OPENINGS: [&str; 15] = [
    "error:",
    "error[",
    "err!",
    "fatal:",
    "panic:",
    "warning:",
    "traceback",
    "thread '",
    "npm err",
    "--- ",
    "$ ",
    "❯",
    "{",
    "<",
    "[",
];

/// A log, a stack trace or a command: it opens as only a program would, or has few plain words.
pub fn is_pasted(text: &str) -> bool {
    let lower = text.to_lowercase().replace(PASTED, "");
    let first = text.split_whitespace().next().unwrap_or_default();
    let opens_so = OPENINGS.iter().any(|opening| lower.trim_start().starts_with(opening))
        || ["Error:", "Exception:", "FAIL", "FAILED"].iter().any(|end| first.ends_with(end));
    let pieces: Vec<&str> = lower.split_whitespace().filter(|piece| !piece.contains("://")).collect();
    let is_command = first.starts_with('/') && pieces.len() == 1;
    let is_mostly_code = pieces.len() > 2 && 2 * pieces.iter().filter(|piece| is_code(piece)).count() >= pieces.len();
    let is_listing = lower.contains('\n') && lower.lines().all(|line| line.split_whitespace().skip(1).any(is_code));
    opens_so || is_command || is_mostly_code || is_listing
}

fn is_code(piece: &str) -> bool {
    piece.trim_end_matches([':', ')']).contains(|c: char| c.is_ascii_digit() || "/\\=_{}[]<>|:(".contains(c))
}
