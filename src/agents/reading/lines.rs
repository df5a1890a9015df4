//! Reading a transcript from its start or, if it is JSON lines, from a cursor.

use std::io::{self, Read};
use std::path::Path;

use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::listing::{self, stem};
use super::recorder::{Memory, Recorder};
use crate::agents::transcript::{Cursor, Found, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::json::{Json, Object, quote, unescape};
use crate::files::jsonl::{self, Fold, Position, Reading, Span};
use crate::files::jsonl::{Bookmark, OVER_THE_LIMIT, Opened};
use crate::text;

/// A file says whose it is within this many bytes, even one that opens with an inline image.
const BEGINNING_BYTES: u64 = 64 * 1024 * 1024;
/// A file with this many records, none of them an agent's own, is not that agent's.
const MOST_STRANGE_RECORDS: usize = 200;

/// What a record turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Known,
    Unknown,
    /// It points back to what a cursor does not keep, so the file must be read from its start.
    NeedsHistory,
}

/// One agent's records. The implementing type is what its reader remembers between them, and goes into the cursor.
pub trait Format: Default + Serialize + DeserializeOwned {
    type Record<'a>: Deserialize<'a>;

    /// The reader for the first line of `file`. One that came out of a cursor lacks its `#[serde(skip)]` fields.
    fn at_start(_file: &Path) -> Self {
        Self::default()
    }

    /// Whether only this agent writes such a record.
    fn is_own(record: &Self::Record<'_>) -> bool;

    fn time<'a>(record: &Self::Record<'a>) -> Json<'a>;

    fn read(&mut self, record: &Self::Record<'_>, out: &mut Recorder) -> RecordKind;

    /// The end of `file`, for now.
    fn finish(&mut self, _file: &Path, _out: &mut Recorder) {}
}

#[derive(Serialize, Deserialize)]
struct Saved<F> {
    bookmark: Bookmark,
    memory: Memory,
    format: F,
}

pub fn read<F: Format>(
    transcript: &Transcript,
    from: Option<&Cursor>,
    reading: &mut Reading,
    found: &mut dyn FnMut(Found),
) -> io::Result<ReadSoFar> {
    let (file, source) = (&transcript.file, Opened::open(&transcript.file)?.checksummed());
    if let Some(cursor) = from {
        if let Ok(saved) = serde_json::from_str::<Saved<F>>(&cursor.0)
            && let Some(position) = source.resume(&saved.bookmark, reading)
        {
            let mut pass = Pass::new(saved.format, saved.memory, found);
            // Only a usable file is given a cursor.
            pass.is_usable = true;
            let position = source.read(position, &mut pass, reading)?;
            if !pass.needs_history {
                return pass.finish(file, &source, position);
            }
        }
        restart(reading, found);
    }
    let mut pass = Pass::new(F::at_start(file), Memory::named(stem(file)), found);
    if source.is_over_the_limit()? {
        reading.warn(0, OVER_THE_LIMIT);
        return pass.finish(file, &source, Position::START);
    }
    let position = source.read(Position::START, &mut pass, reading)?;
    pass.finish(file, &source, position)
}

/// Reads a transcript that is rewritten rather than appended to: `tell` records all of the conversation, which goes
/// by `name` unless it says better.
pub fn read_whole(
    name: &str,
    from: Option<&Cursor>,
    reading: &mut Reading,
    found: &mut dyn FnMut(Found),
    tell: impl FnOnce(&mut Recorder, &mut Reading) -> io::Result<()>,
) -> io::Result<ReadSoFar> {
    if from.is_some() {
        restart(reading, found);
    }
    let mut out = Recorder::new(Memory::named(name), found);
    out.keeps_deeds = reading.wants_deeds;
    tell(&mut out, reading)?;
    Ok(ReadSoFar { about: out.memory.about(), cursor: Cursor(String::new()), unfinished_line: None, deeds: out.deeds })
}

/// Takes back all that was found, and all that was warned of.
fn restart(reading: &mut Reading, found: &mut dyn FnMut(Found)) {
    *reading = reading.aside();
    found(Found::Restart);
}

#[cfg(test)]
pub fn read_bytes<F: Format>(bytes: &[u8]) -> Vec<Found> {
    let (file, mut found, mut position) = (Path::new(""), Vec::new(), Position::START);
    let mut keep = |one| found.push(one);
    let mut pass = Pass::new(F::at_start(file), Memory::named("bytes"), &mut keep);
    jsonl::read(bytes, &mut position, &mut pass, &mut Reading::of(file, &TimeZone::UTC)).expect("memory can be read");
    pass.format.finish(file, &mut pass.out);
    found
}

/// One reading of a file, up to its present end.
struct Pass<'a, F> {
    format: F,
    out: Recorder<'a>,
    is_usable: bool,
    needs_history: bool,
}

impl<'a, F: Format> Pass<'a, F> {
    fn new(format: F, memory: Memory, found: &'a mut dyn FnMut(Found)) -> Self {
        Self { format, out: Recorder::new(memory, found), is_usable: false, needs_history: false }
    }

    fn finish(mut self, file: &Path, source: &Opened, position: Position) -> io::Result<ReadSoFar> {
        self.format.finish(file, &mut self.out);
        let (about, memory, format) = (self.out.memory.about(), self.out.memory, self.format);
        let saved =
            source.bookmark(position)?.filter(|_| self.is_usable).map(|bookmark| Saved { bookmark, memory, format });
        // An empty cursor is read from the start again.
        let cursor = Cursor(saved.and_then(|saved| serde_json::to_string(&saved).ok()).unwrap_or_default());
        Ok(ReadSoFar {
            about,
            cursor,
            unfinished_line: position.pending.then_some(position.line),
            deeds: self.out.deeds,
        })
    }
}

impl<F: Format> Fold for Pass<'_, F> {
    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        self.out.keeps_deeds = reading.wants_deeds;
        each_record(span, reading, |source, line, reading| {
            let record: F::Record<'_> = serde_json::from_str(source)?;
            (self.out.line, self.out.time) = (line, reading.time(F::time(&record), line));
            self.is_usable = self.is_usable || F::is_own(&record);
            match self.format.read(&record, &mut self.out) {
                RecordKind::Known => {}
                RecordKind::Unknown => reading.unknown += 1,
                RecordKind::NeedsHistory => self.needs_history = true,
            }
            Ok(())
        });
    }

    fn is_usable(&self) -> bool {
        self.is_usable
    }

    fn has_enough(&self) -> bool {
        self.needs_history
    }
}

/// Has `parse` try each line as it stands. Only one that it fails on is searched for whole records.
pub fn each_record(
    span: &mut Span,
    reading: &mut Reading,
    mut parse: impl FnMut(&str, u64, &mut Reading) -> serde_json::Result<()>,
) {
    for block in span.blocks() {
        let source = str::from_utf8(block.bytes).ok().filter(|source| source.starts_with('{'));
        if source.is_some_and(|source| parse(source, block.line, reading).is_ok()) {
            continue;
        }
        block.records(reading, |record, line, reading| {
            if parse(&written_anew(record), line, reading).is_err() {
                reading.warn(line, "a record was skipped: its fields are nested too deeply, or cannot be told apart");
            }
        });
    }
}

/// The record without the two things in valid JSON that serde refuses: half a surrogate pair, and a repeated key.
fn written_anew(record: &Object) -> String {
    let members = record.0.iter().map(|(key, value)| format!("{}:{}", quote(key), with_whole_characters(value.0)));
    let source = format!("{{{}}}", text::join(members, ","));
    serde_json::from_str::<serde_json::Value>(&source).map_or(source, |value| value.to_string())
}

fn with_whole_characters(json: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let units = rest.as_bytes().chunks_exact(6).take_while(|unit| unit.starts_with(b"\\u")).count();
        let (escapes, after) = rest.split_at(rest.ceil_char_boundary((6 * units).max(2)));
        let quoted = quote(&unescape(escapes));
        out.push_str(&quoted[1..quoted.len() - 1]);
        rest = after;
    }
    out + rest
}

/// The first answer that `look` gives for a record at the start of `file`. Nothing there is warned about.
pub fn find<F: Format, T>(file: &Path, look: impl FnMut(&F::Record<'_>) -> Option<T>) -> Option<T> {
    struct Search<F, L, T> {
        look: L,
        answer: Option<T>,
        format: std::marker::PhantomData<F>,
    }

    impl<F: Format, L: FnMut(&F::Record<'_>) -> Option<T>, T> Fold for Search<F, L, T> {
        fn span(&mut self, span: &mut Span, reading: &mut Reading) {
            while !self.has_enough()
                && let Some(mut block) = span.blocks().next()
            {
                each_record(&mut block, reading, |source, _, _| {
                    let record = serde_json::from_str(source)?;
                    self.answer = self.answer.take().or_else(|| (self.look)(&record));
                    Ok(())
                });
            }
        }

        fn is_usable(&self) -> bool {
            self.answer.is_some()
        }

        fn has_enough(&self) -> bool {
            self.answer.is_some()
        }
    }

    let source = Opened::open(file).ok()?;
    let mut search = Search::<F, _, T> { look, answer: None, format: std::marker::PhantomData };
    let (mut position, mut reading) = (Position::START, Reading::of(file, &TimeZone::UTC));
    // An answer from before an error stands.
    let _ = jsonl::read(source.text_from(0).ok()?.take(BEGINNING_BYTES), &mut position, &mut search, &mut reading);
    search.answer
}

/// `file` as a transcript, if one of its first records is of this format.
pub fn recognise<F: Format>(file: &Path, files: &Files) -> Vec<Transcript> {
    let mut strange = 0;
    let is_own = find::<F, _>(file, |record| {
        strange += 1;
        F::is_own(record).then_some(true).or((strange == MOST_STRANGE_RECORDS).then_some(false))
    });
    is_own.filter(|is_own| *is_own).and_then(|_| listing::transcript(file.to_owned(), files)).into_iter().collect()
}
