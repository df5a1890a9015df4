//! What a source gives when it is read.

use std::path::PathBuf;

use super::correction::Recorded;
use super::session::{Note, Session};
use super::source::Source;

#[derive(Debug, Default)]
pub struct Findings {
    pub sessions: Vec<Session>,
    pub recorded: Vec<Recorded>,
    pub conclusions: Vec<Note>,
    pub open_issues: Vec<Note>,
    pub searched: Vec<Searched>,
}

/// A place where a source was looked for, and how many sessions it gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Searched {
    pub source: Source,
    pub path: PathBuf,
    pub sessions: usize,
}
