//! What a file of lines is read into, and how far it has been read.

use super::reading::Reading;
use super::span::Span;

/// What is gathered from a file, span by span. It is kept, and fed what is appended later.
pub trait Fold {
    /// Whether to make what can be made of a broken record, rather than skip it.
    const SALVAGES: bool = false;

    /// What it takes off the front of `span` has its lines counted already, which saves a pass.
    fn span(&mut self, span: &mut Span, reading: &mut Reading);

    /// The end of the file, for now.
    fn pause(&mut self, _reading: &mut Reading) {}

    /// Whether anything in the file was a record of its format.
    fn is_usable(&self) -> bool;

    /// Whether the rest of the file is of no interest.
    fn has_enough(&self) -> bool {
        false
    }
}

/// How far a file has been read. It never lies inside a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub offset: u64,
    pub line: u64,
    /// An unfinished record follows, which is read once its writer completes it.
    pub pending: bool,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1, pending: false };
}
