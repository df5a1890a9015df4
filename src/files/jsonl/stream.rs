//! Feeding a file to a fold in spans of whole blocks, with bounded memory.

use crate::text::lines::newlines;
use std::io::{self, Read};

use super::fold::{Fold, Position};
use super::oversize::{BLOCK_LIMIT, Oversize};
use super::pieces;
use super::reading::Reading;
use super::span::Span;

/// Small enough to stay in the processor's cache between the read and the search.
const CHUNK: usize = 128 * 1024;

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
