//! Opening a file of lines, and telling an append from a rewrite.

use super::fold::{Fold, Position};
use super::reading::Reading;
use super::stream;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::encoding::{self, Encoding};
use crate::files::stamp::Stamp;
use crate::text::hash;

const EXPANDED_LIMIT: u64 = 512 * 1024 * 1024;
pub const OVER_THE_LIMIT: &str =
    "it expands past the limit of 512 MiB for a compressed transcript, so it was skipped; unpack it with `zstd -d`";
/// How much of each end of what was read is compared, when a file has grown.
const COMPARED_BYTES: u64 = 16 * 1024;

/// How far a file was read, and how it looked then.
#[derive(Debug, Serialize, Deserialize)]
pub struct Bookmark {
    offset: u64,
    line: u64,
    length: u64,
    revision: String,
    checksum: u64,
}

pub struct Opened {
    file: File,
    metadata: Metadata,
    is_compressed: bool,
    /// Offsets in its text are offsets in the file, so that reading can go on in the middle.
    is_plain: bool,
}

impl Opened {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a pipe or a device could wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = File::open(path)?;
        let is_compressed = path.extension().is_some_and(|extension| extension == "zst");
        let mut head = Vec::new();
        (&file).take(3).read_to_end(&mut head)?;
        let is_plain = !is_compressed && Encoding::of(&head) == Encoding::Utf8;
        Ok(Self { metadata: file.metadata()?, file, is_compressed, is_plain })
    }

    /// The UTF-8 from `offset` to where the file ended when it was opened.
    pub fn text_from(&self, offset: u64) -> io::Result<Box<dyn Read + '_>> {
        (&self.file).seek(SeekFrom::Start(offset))?;
        let bytes = (&self.file).take(self.metadata.len().saturating_sub(offset));

        Ok(match (self.is_plain, self.is_compressed) {
            (true, _) => Box::new(bytes),
            (false, false) => Box::new(encoding::transcode(bytes)),
            (false, true) => Box::new(encoding::transcode(zstd::Decoder::new(bytes)?)),
        })
    }

    /// Expanding into nothing is far quicker than parsing, so the refusal comes before any work.
    pub fn is_over_the_limit(&self) -> io::Result<bool> {
        if !self.is_compressed {
            return Ok(false);
        }
        let expanded = io::copy(&mut self.text_from(0)?.take(EXPANDED_LIMIT + 1), &mut io::sink());
        Ok(expanded.is_ok_and(|bytes| bytes > EXPANDED_LIMIT))
    }

    /// Feeds `fold` what follows `position`, and gives how far it came. Trouble on the way is a warning.
    pub fn read(&self, mut position: Position, fold: &mut impl Fold, reading: &mut Reading) -> io::Result<Position> {
        let is_from_start = position.offset == 0;
        if let Err(error) = stream::read(self.text_from(position.offset)?, &mut position, fold, reading) {
            reading.warn(position.line, format!("it cannot be read past here: {error}"));
        }
        if is_from_start
            && !fold.is_usable()
            && !position.pending
            && reading.warnings().is_empty()
            && !self.is_blank()?
        {
            reading.warn(0, "it holds no record of the format expected");
        }
        Ok(position)
    }

    fn is_blank(&self) -> io::Result<bool> {
        let mut start = Vec::new();
        self.text_from(0)?.take(4096).read_to_end(&mut start)?;
        Ok(start.iter().all(|byte| byte.is_ascii_whitespace() || b"[]".contains(byte)))
    }

    pub fn bookmark(&self, position: Position) -> io::Result<Option<Bookmark>> {
        let bookmark = || {
            let (Position { offset, line, .. }, length) = (position, self.metadata.len());
            Ok(Bookmark { offset, line, length, revision: self.revision(), checksum: self.checksum(offset)? })
        };
        self.is_plain.then(bookmark).transpose()
    }

    /// Where to go on, provided that the file has only been added to. One that changed without growing was rewritten.
    pub fn resume(&self, bookmark: &Bookmark) -> Option<Position> {
        let may_be_append = self.metadata.len() > bookmark.length || self.revision() == bookmark.revision;
        let is_append = self.is_plain && may_be_append && self.checksum(bookmark.offset).ok()? == bookmark.checksum;
        is_append.then_some(Position { offset: bookmark.offset, line: bookmark.line, pending: false })
    }

    fn revision(&self) -> String {
        Stamp::from(&self.metadata).revision()
    }

    fn checksum(&self, end: u64) -> io::Result<u64> {
        let head = end.min(COMPARED_BYTES);
        let tail = (end - head).min(COMPARED_BYTES);
        let mut bytes = Vec::with_capacity((head + tail) as usize);
        for (start, length) in [(0, head), (end - tail, tail)] {
            (&self.file).seek(SeekFrom::Start(start))?;
            (&self.file).take(length).read_to_end(&mut bytes)?;
        }
        Ok(hash::quick(&bytes))
    }
}
