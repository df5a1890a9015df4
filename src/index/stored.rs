//! Reading back what the index holds of a transcript.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Connection, Error, OptionalExtension, Result, Row, ffi, params};
use serde::de::DeserializeOwned;

use super::tally::{Tally, Typed};
use crate::agents::transcript::{About, Cursor, Origin, Transcript};
use crate::files::place::Place;
use crate::model::correction::Sighting;
use crate::model::message::Message;
use crate::model::session::SessionId;
use crate::model::source::Source;
use crate::model::turn::{Turn, TurnKind};
use crate::text::hash;

/// How many bits of a turn's id hold its number.
const NUMBER_BITS: u32 = 28;
/// Past the number of any turn.
pub const END: usize = 1 << NUMBER_BITS;

pub fn turn_id(transcript: i64, number: usize) -> i64 {
    (transcript << NUMBER_BITS) + number.min(END) as i64
}

/// The transcript and the number of a turn.
pub fn split(turn_id: i64) -> (i64, usize) {
    (turn_id >> NUMBER_BITS, turn_id as usize % END)
}

pub fn checksum(content: impl Hash) -> i32 {
    hash::quick(content) as i32
}

/// Fails unless `content` is what the row's last column says that it was.
fn verify(row: &Row, content: impl Hash) -> Result<()> {
    let last = row.as_ref().column_count() - 1;
    if row.get::<_, i32>(last)? == checksum(content) { Ok(()) } else { Err(damage()) }
}

fn damage() -> Error {
    Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), None)
}

/// What a transcript is stored under. Unlike its id, this outlasts a rebuild.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    pub file: String,
    pub part: String,
}

impl Name {
    pub fn of(transcript: &Transcript) -> Self {
        Self { file: transcript.file.to_string_lossy().into_owned(), part: transcript.part.clone() }
    }

    pub fn holds(&self, id: &str) -> bool {
        self.file.contains(id) || self.part.contains(id)
    }
}

/// A transcript that was read, without its turns.
#[derive(Debug, PartialEq)]
pub struct StoredTranscript {
    pub id: i64,
    pub name: Name,
    pub source: Source,
    pub file: Arc<Path>,
    pub revision: String,
    pub about: About,
    pub tally: Tally,
    pub typed: Vec<Typed>,
}

impl StoredTranscript {
    pub fn load(db: &Connection, source: Source, transcript: &Transcript) -> Result<Option<Self>> {
        let Some(mut stored) = Self::without_messages(db, source, transcript)? else { return Ok(None) };
        stored.typed = stored.messages(db, 0..stored.tally.turns)?;
        Ok(Some(stored))
    }

    pub fn without_messages(db: &Connection, source: Source, transcript: &Transcript) -> Result<Option<Self>> {
        let name = Name::of(transcript);
        let read = |row: &Row| {
            verify(row, (row.get_ref(2)?.as_str()?, row.get_ref(3)?.as_str()?))?;
            Ok((row.get(0)?, row.get(1)?, json(row, 2)?, json(row, 3)?))
        };
        db.prepare_cached("SELECT id, revision, about, tally, checksum FROM transcripts WHERE file = ? AND part = ?")?
            .query_row([&name.file, &name.part], read)
            .optional()
            .map(|row| {
                let ((id, revision, about, tally), file) = (row?, transcript.file.as_path().into());
                Some(Self { id, name, source, file, revision, about, tally, typed: Vec::new() })
            })
    }

    pub fn messages(&self, db: &Connection, turns: Range<usize>) -> Result<Vec<Typed>> {
        let session = SessionId::from(self.about.id.as_str());
        let read = |row: &Row| {
            let TurnKind::Typed { id, arrival } = json(row, 4)? else { return Err(damage()) };
            let place = Some(Place::new(self.file.clone(), row.get::<_, i64>(1)? as u64));
            let message = Message {
                id,
                text: row.get(10)?,
                arrival,
                sighting: Sighting { source: self.source, session: Some(session.clone()), time: time(row, 2)?, place },
                position: row.get::<_, i64>(5)? as usize,
                after: row.get(8)?,
                reply: row.get(9)?,
                abandoned: row.get(3)?,
                flag: json(row, 7)?,
            };
            let keys = row.get_ref(6)?.as_bytes()?.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
            let typed = Typed { turn: split(row.get(0)?).1, keys, message: Arc::new(message) };
            verify(row, typed.content()).map(|()| typed)
        };
        db.prepare_cached("SELECT * FROM messages WHERE id >= ? AND id < ?")?
            .query_map([turn_id(self.id, turns.start), turn_id(self.id, turns.end)], read)?
            .collect()
    }

    pub fn cursor(&self, db: &Connection) -> Result<Option<Cursor>> {
        db.prepare_cached("SELECT cursor, checksum FROM cursors WHERE id = ?")?
            .query_row([self.id], |row| verify(row, row.get_ref(0)?.as_str()?).and_then(|()| row.get(0).map(Cursor)))
            .optional()
    }

    /// How many of its turns there are up to the end of `line`.
    pub fn turns_up_to(&self, db: &Connection, line: u64) -> Result<usize> {
        let bounds = [turn_id(self.id, 0), turn_id(self.id, self.tally.turns), line.try_into().unwrap_or(i64::MAX)];
        db.prepare_cached("SELECT id FROM turns WHERE id >= ? AND id < ? AND line <= ? ORDER BY id DESC LIMIT 1")?
            .query_row(bounds, |row| row.get(0))
            .optional()
            .map(|last| last.map_or(0, |id| split(id).1 + 1))
    }

    pub fn is_conversation(&self) -> bool {
        !self.typed.is_empty() || self.tally.prompt.is_some() || self.tally.has_answer
    }

    /// Whether it differs from `old` only in ways that concern no other conversation.
    pub fn has_only_grown(&self, old: &Self) -> bool {
        let (new, was) = (&self.about, &old.about);
        (self.id, self.is_conversation(), &self.typed) == (old.id, old.is_conversation(), &old.typed)
            && (&new.id, &new.base, &new.forked_from) == (&was.id, &was.base, &was.forked_from)
            && (&new.folders, new.started, &self.tally.trouble) == (&was.folders, was.started, &old.tally.trouble)
    }
}

pub fn transcript_id(db: &Connection, name: &Name) -> Result<Option<i64>> {
    db.prepare_cached("SELECT id FROM transcripts WHERE file = ? AND part = ?")?
        .query_row([&name.file, &name.part], |row| row.get(0))
        .optional()
}

pub fn turns(db: &Connection, transcript: i64, numbers: Range<usize>) -> Result<Vec<Turn>> {
    let read = |row: &Row| {
        let (line, time, text): (_, _, String) = (row.get::<_, i64>(1)? as u64, time(row, 2)?, row.get(5)?);
        verify(row, (line, time.map(Timestamp::as_microsecond), row.get_ref(4)?.as_str()?, &text))?;
        Ok(Turn { line, time, abandoned: row.get(3)?, kind: json(row, 4)?, text })
    };
    db.prepare_cached("SELECT * FROM turns WHERE id >= ? AND id < ?")?
        .query_map([turn_id(transcript, numbers.start), turn_id(transcript, numbers.end)], read)?
        .collect()
}

/// What is known of any transcript, whichever project's it is.
#[derive(Debug)]
pub struct Seen {
    pub agent: String,
    pub revision: String,
    pub origin: Origin,
}

pub fn origins(db: &Connection) -> Result<HashMap<Name, Seen>> {
    let seen = |row: &Row| Ok::<_, Error>(Seen { agent: row.get(6)?, revision: row.get(2)?, origin: origin_in(row)? });
    db.prepare_cached("SELECT * FROM origins")?
        .query_map([], |row| Ok((Name { file: row.get(0)?, part: row.get(1)? }, seen(row)?)))?
        .collect()
}

pub fn origin(db: &Connection, name: &Name, revision: &str) -> Result<Option<Origin>> {
    db.prepare_cached("SELECT * FROM origins WHERE file = ? AND part = ? AND revision = ?")?
        .query_row(params![name.file, name.part, revision], origin_in)
        .optional()
}

fn origin_in(row: &Row) -> Result<Origin> {
    let (folder, repository): (Option<String>, Option<String>) = (row.get(3)?, row.get(4)?);
    verify(row, (folder.as_deref(), &repository))?;
    Ok(Origin { folder: folder.map(PathBuf::from), repository, is_subagent: row.get(5)? })
}

fn time(row: &Row, column: usize) -> Result<Option<Timestamp>> {
    Ok(row.get::<_, Option<i64>>(column)?.and_then(|microseconds| Timestamp::from_microsecond(microseconds).ok()))
}

fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
