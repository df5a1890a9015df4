//! A refusal or a failure, worded for the user.

use std::fmt;

pub type Result<T> = std::result::Result<T, Problem>;

/// What went wrong, for a front end that has its own way out to offer: a command, or a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    UnknownSession,
    UnknownCorrection,
    UnknownPlan,
    UnknownEvent,
    UnknownLearning,
    /// A learning has neither a seq nor a section, and the user has not said that this is meant.
    Unanchored,
    /// The workspace has no session and no correction.
    NothingFound,
    /// The hint holds for every front end.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub cause: String,
    /// What to do about it, in any front end. It may be empty where the kind says enough.
    pub hint: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: ProblemKind::Other, cause: cause.into(), hint: hint.into() }
    }

    pub fn of(kind: ProblemKind, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), hint: String::new() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{}. {}", self.cause, self.hint).trim_end())
    }
}
