//! Opening a file of lines, feeding it to a fold with bounded memory, and telling an append from a rewrite.

use std::cell::Cell;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::oversize::{BLOCK_LIMIT, Oversize};
use super::pieces;
use super::reading::Reading;
use super::span::{Fold, Position, Span};
use crate::files::encoding::{self, Encoding};
use crate::files::stamp::Stamp;
use crate::text::hash;
use crate::text::lines::newlines;

/// Small enough to stay in the processor's cache between the read and the search.
const CHUNK: usize = 128 * 1024;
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
    inode: u64,
    revision: String,
    /// A hash of the two ends of what was read.
    ends: u64,
    /// Of the first `length` bytes, where the file was [`Opened::checksummed`].
    crc: Option<u32>,
}

/// The CRC-32 of the first `length` bytes of a file.
#[derive(Clone, Copy, Default)]
struct Checksum {
    length: u64,
    crc: u32,
}

/// Extends a checksum by the bytes that pass through, so that a first reading needs no second one.
struct Checksumming<'a, R> {
    source: R,
    offset: u64,
    checksum: &'a Cell<Checksum>,
}

impl<R: Read> Read for Checksumming<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (count, Checksum { length, crc }) = (self.source.read(buffer)?, self.checksum.get());
        let known = length.checked_sub(self.offset);
        self.offset += count as u64;
        if let Some(new) = known.and_then(|known| buffer[..count].get(known as usize..)) {
            let mut hasher = crc32fast::Hasher::new_with_initial(crc);
            hasher.update(new);
            self.checksum.set(Checksum { length: self.offset, crc: hasher.finalize() });
        }
        Ok(count)
    }
}

pub struct Opened {
    file: File,
    metadata: Metadata,
    is_compressed: bool,
    /// Offsets in its text are offsets in the file, so that reading can go on in the middle.
    is_plain: bool,
    checksum: Option<Cell<Checksum>>,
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
        Ok(Self { metadata: file.metadata()?, file, is_compressed, is_plain, checksum: None })
    }

    /// For a file whose text is stored: a word that is overwritten anywhere in it has to be noticed.
    pub fn checksummed(self) -> Self {
        Self { checksum: Some(Cell::default()), ..self }
    }

    /// The UTF-8 from `offset` to where the file ended when it was opened.
    pub fn text_from(&self, offset: u64) -> io::Result<Box<dyn Read + '_>> {
        (&self.file).seek(SeekFrom::Start(offset))?;
        let bytes = (&self.file).take(self.metadata.len().saturating_sub(offset));

        Ok(match (self.is_plain, self.is_compressed) {
            (true, _) => match &self.checksum {
                Some(checksum) => Box::new(Checksumming { source: bytes, offset, checksum }),
                None => Box::new(bytes),
            },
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
        if let Err(error) = read(self.text_from(position.offset)?, &mut position, fold, reading) {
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
            let (stamp, ends, crc) = (Stamp::from(&self.metadata), self.ends(offset)?, self.crc(length)?);
            Ok(Bookmark { offset, line, length, inode: stamp.inode, revision: stamp.revision(), ends, crc })
        };
        self.is_plain.then(bookmark).transpose()
    }

    /// Where to go on, provided that the file has only been added to. One that changed without growing was rewritten.
    pub fn resume(&self, bookmark: &Bookmark, reading: &Reading) -> Option<Position> {
        let stamp = Stamp::from(&self.metadata);
        let may_be_append = stamp.length > bookmark.length || stamp.revision() == bookmark.revision;
        if !(self.is_plain && may_be_append && stamp.inode == bookmark.inode) {
            return None;
        }
        if let Some((checksum, crc)) = self.checksum.as_ref().zip(bookmark.crc).filter(|_| reading.trusts_growth) {
            checksum.set(Checksum { length: bookmark.length, crc });
        }
        if self.ends(bookmark.offset).ok()? == bookmark.ends && self.crc(bookmark.length).ok()? == bookmark.crc {
            return Some(Position { offset: bookmark.offset, line: bookmark.line, pending: false });
        }
        self.checksum.iter().for_each(|checksum| checksum.set(Checksum::default()));
        None
    }

    /// Of the first `length` bytes. It reads those that have not been read yet.
    fn crc(&self, length: u64) -> io::Result<Option<u32>> {
        let Some(checksum) = &self.checksum else { return Ok(None) };
        let from = checksum.get().length;
        if from < length {
            let rest = self.text_from(from)?.take(length - from);
            io::copy(&mut io::BufReader::with_capacity(CHUNK, rest), &mut io::sink())?;
        }
        Ok(Some(checksum.get().crc))
    }

    fn ends(&self, end: u64) -> io::Result<u64> {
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

/// Reads `source`, which starts at `position`, to its end. What was read before an error stands.
pub fn read<F: Fold>(
    mut source: impl Read,
    position: &mut Position,
    fold: &mut F,
    reading: &mut Reading,
) -> io::Result<()> {
    reading.salvages = F::SALVAGES;
    let mut buffer = vec![0; CHUNK];
    let mut filled = 0;
    let mut oversize: Option<Oversize> = None;
    let outcome = loop {
        if filled == buffer.len() {
            if filled < BLOCK_LIMIT {
                buffer.resize(filled * 2, 0);
            } else {
                oversize = Some(Oversize::at(*position));
            }
        } else {
            let room = filled..buffer.len().min(filled + CHUNK);
            match source.read(&mut buffer[room]) {
                Ok(0) => break Ok(()),
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => break Err(error),
            }
        }
        let mut used = 0;
        if let Some(long) = &mut oversize {
            let end = long.feed(&buffer[..filled], position, fold, reading);
            used = end.unwrap_or(filled);
            oversize = oversize.filter(|_| end.is_none());
        }
        let span = Span { bytes: &buffer[used..filled], line: position.line };
        let whole = &span.bytes[..span.block_start(span.bytes.len())];
        deliver(whole, position, fold, reading);
        if fold.has_enough() {
            return Ok(());
        }
        used += whole.len();
        if used > 0 {
            buffer.copy_within(used..filled, 0);
            filled -= used;
        }
    };
    let unfinished = pieces::unfinished_from(&buffer[..filled]);
    deliver(&buffer[..unfinished.unwrap_or(filled)], position, fold, reading);
    position.pending = unfinished.is_some() || oversize.is_some_and(|long| long.finish(position, fold, reading));
    fold.pause(reading);
    outcome
}

fn deliver<F: Fold>(bytes: &[u8], position: &mut Position, fold: &mut F, reading: &mut Reading) {
    if !bytes.is_empty() {
        let mut span = Span { bytes, line: position.line };
        fold.span(&mut span, reading);
        position.offset += bytes.len() as u64;
        position.line = span.line + newlines(span.bytes);
    }
}
