//! Reading a block that is too long to hold: an inline image, or a whole file as one array.
//! Each object in it is passed on by itself, with its longest strings cut.

use super::reading::Reading;
use super::span::{Fold, Position, Span};

/// A longer block is read through [`Oversize`].
pub const BLOCK_LIMIT: usize = 4 * 1024 * 1024;
/// What is kept of a string while its record is small, and once it is half the limit.
const STRING_LIMITS: [usize; 2] = [1024 * 1024, 4096];
const LONGEST_ESCAPE: usize = 6;

pub struct Oversize {
    /// Where the next byte fed lies.
    cursor: Position,
    record: Vec<u8>,
    record_line: u64,
    depth: usize,
    /// How much of the open string has been kept.
    string: Option<usize>,
    previous: u8,
    shortened: bool,
}

impl Oversize {
    pub fn at(cursor: Position) -> Self {
        Self {
            cursor,
            record: Vec::new(),
            record_line: cursor.line,
            depth: 0,
            string: None,
            previous: 0,
            shortened: false,
        }
    }

    /// Takes `bytes` up to the start of the next block, and says where that is.
    /// `position` moves whenever no record is open.
    pub fn feed<F: Fold>(
        &mut self,
        bytes: &[u8],
        position: &mut Position,
        fold: &mut F,
        reading: &mut Reading,
    ) -> Option<usize> {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            if byte == b'{' && self.previous == b'\n' {
                self.emit(fold, reading);
                *position = self.cursor;
                return Some(at);
            }
            let dropped = self.droppable(&bytes[at..]);
            if dropped == 0 {
                self.take(byte, fold, reading);
            }
            self.shortened |= dropped > 0;
            let length = dropped.max(1);
            self.cursor.offset += length as u64;
            at += length;
            if self.depth == 0 {
                *position = self.cursor;
            }
        }
        None
    }

    /// How many of the next bytes are plain text in a string that is past its limit.
    fn droppable(&self, next: &[u8]) -> usize {
        if !self.is_dropping() || self.previous == b'\\' {
            return 0;
        }
        memchr::memchr3(b'"', b'\\', b'\n', next).unwrap_or(next.len())
    }

    fn is_dropping(&self) -> bool {
        self.string.is_some_and(|kept| kept >= STRING_LIMITS[usize::from(self.record.len() > BLOCK_LIMIT / 2)])
    }

    fn take<F: Fold>(&mut self, byte: u8, fold: &mut F, reading: &mut Reading) {
        let escaped = self.string.is_some() && self.previous == b'\\';
        self.previous = if escaped && byte == b'\\' { 0 } else { byte };
        let ends_string = byte == b'\n' || byte == b'"' && !escaped;
        match (self.string, byte) {
            (Some(_), _) if ends_string => {
                if self.is_dropping() {
                    self.drop_broken_escape();
                }
                self.string = None;
            }
            (Some(_), _) if self.is_dropping() => return self.shortened = true,
            (Some(kept), _) => self.string = Some(kept + 1),
            (None, b'{') if self.depth == 0 => (self.depth, self.record_line) = (1, self.cursor.line),
            (None, _) if self.depth == 0 && !byte.is_ascii_whitespace() && !b"[],".contains(&byte) => {
                reading.warn(self.cursor.line, "text that is not a record, on a line of over 4 MiB, was skipped")
            }
            (None, _) if self.depth == 0 => {}
            (None, b'"') => self.string = Some(0),
            (None, b'{') => self.depth += 1,
            (None, b'}') => self.depth -= 1,
            (None, _) => {}
        }
        self.cursor.line += u64::from(byte == b'\n');
        let closes = self.depth == 0 && !self.record.is_empty();
        if (self.depth > 0 || closes) && self.record.len() <= BLOCK_LIMIT {
            self.record.push(byte);
        }
        if closes {
            self.emit(fold, reading);
        }
    }

    /// A string that was cut must not end inside an escape.
    fn drop_broken_escape(&mut self) {
        let tail = self.record.len().saturating_sub(LONGEST_ESCAPE);
        if let Some(at) = self.record[tail..].iter().position(|&byte| byte == b'\\') {
            let run = self.record[..tail + at].iter().rev().take_while(|&&byte| byte == b'\\').count();
            self.record.truncate(tail + at - run);
            self.shortened = true;
        }
    }

    fn emit<F: Fold>(&mut self, fold: &mut F, reading: &mut Reading) {
        if self.record.len() > BLOCK_LIMIT {
            reading.warn(
                self.record_line,
                "a record was skipped: it is over the limit of 4 MiB even with its long strings cut",
            );
        } else if !self.record.is_empty() {
            if self.shortened {
                reading.warn(self.record_line, "a record is over the limit of 4 MiB, so its long strings were cut");
            }
            fold.span(&mut Span { bytes: &self.record, line: self.record_line }, reading);
        }
        self.record.clear();
        self.shortened = false;
    }

    /// The file has ended. Says whether a record is still being written.
    pub fn finish<F: Fold>(mut self, position: &mut Position, fold: &mut F, reading: &mut Reading) -> bool {
        let is_unfinished = self.depth > 0 && self.previous != b'\n';
        if !is_unfinished {
            self.emit(fold, reading);
            *position = self.cursor;
        }
        is_unfinished
    }
}
