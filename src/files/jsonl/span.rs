//! A stretch of a file that holds whole blocks, the records in it, and what they are read into.

use memchr::memmem;

use super::pieces::{self, Piece};
use super::reading::Reading;
use super::salvage;
use crate::files::json::{Json, Object};
use crate::text::lines::{line_counter, newlines};

/// Whole blocks, and the line on which the first starts.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    pub bytes: &'a [u8],
    pub line: u64,
}

impl<'a> Span<'a> {
    pub fn split_at(self, at: usize) -> (Self, Self) {
        let (head, tail) = self.bytes.split_at(at);
        (Self { bytes: head, line: self.line }, Self { bytes: tail, line: self.line + newlines(head) })
    }

    /// Where the block that holds byte `at` starts.
    pub fn block_start(self, at: usize) -> usize {
        memchr::memrchr_iter(b'\n', &self.bytes[..at])
            .find(|&newline| self.bytes.get(newline + 1) == Some(&b'{'))
            .map_or(0, |newline| newline + 1)
    }

    /// The block that holds byte `at`, between what precedes and what follows it.
    pub fn around(self, at: usize) -> (Self, Self, Self) {
        let (before, rest) = self.split_at(self.block_start(at));
        let (block, after) = rest.first_block();
        (before, block, after)
    }

    fn first_block(self) -> (Self, Self) {
        let (mut end, mut line) = (self.bytes.len(), self.line);
        for newline in memchr::memchr_iter(b'\n', self.bytes) {
            line += 1;
            if self.bytes.get(newline + 1) == Some(&b'{') {
                end = newline + 1;
                break;
            }
        }
        (Self { bytes: &self.bytes[..end], line: self.line }, Self { bytes: &self.bytes[end..], line })
    }

    /// Takes the blocks off the front, one by one.
    pub fn blocks(&mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let block;
            (block, *self) = self.first_block();
            (!block.bytes.is_empty()).then_some(block)
        })
    }

    /// The last answer that `pick` gives for a record in the blocks that hold `needle`.
    pub fn last<T>(
        self,
        needle: &[u8],
        reading: &Reading,
        mut pick: impl FnMut(&Object, &mut Reading) -> Option<T>,
    ) -> Option<T> {
        // Searching forward is the quick way to learn that there is none.
        memmem::find(self.bytes, needle)?;
        let mut end = self.bytes.len();
        loop {
            end = self.block_start(memmem::rfind(&self.bytes[..end], needle)?);
            let mut found = None;
            Self { bytes: &self.bytes[end..], line: 0 }
                .first_block()
                .0
                .records(&mut reading.aside(), |record, _, aside| found = pick(record, aside).or(found.take()));
            if found.is_some() {
                return found;
            }
        }
    }

    /// Calls `each` with every record and its line, and notes the damage.
    pub fn records(mut self, reading: &mut Reading, mut each: impl FnMut(&Object, u64, &mut Reading)) {
        for block in self.blocks() {
            let text = str::from_utf8(block.bytes).map_or_else(|_| String::from_utf8_lossy(block.bytes), Into::into);
            let mut line_in_block = line_counter(&text);
            for (start, piece) in pieces::of(&text) {
                let line = block.line + line_in_block(start) - 1;
                match piece {
                    Piece::Record(record) => each(&record, line, reading),
                    Piece::Stray => reading
                        .warn(line, "text that is not a record was skipped; remove it, or make it one JSON object"),
                    Piece::Broken { source, .. } => {
                        let mended = if reading.salvages { salvage::mend(source) } else { String::new() };
                        let record = Json(&mended).object();
                        let outcome = if record.0.is_empty() { "skipped" } else { "salvaged" };
                        reading.warn(line, format!("a damaged record was {outcome}; check its quotes and braces"));
                        if !record.0.is_empty() {
                            each(&record, line, reading);
                        }
                    }
                }
            }
        }
    }
}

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
