//! Reading back the rows of a transcript, its turns and its messages.

use std::hash::Hash;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Connection, Error, OptionalExtension, Result, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::tally::{Tally, Trouble, Typed};
use crate::agents::transcript::{About, Cursor, Origin, Transcript};
use crate::files::place::Place;
use crate::model::correction::Sighting;
use crate::model::message::Message;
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

/// The first id of these turns, and the one past their last.
pub fn turn_ids(transcript: i64, numbers: Range<usize>) -> [i64; 2] {
    [turn_id(transcript, numbers.start), turn_id(transcript, numbers.end)]
}

/// The transcript and the number of a turn.
pub fn split(turn_id: i64) -> (i64, usize) {
    (turn_id >> NUMBER_BITS, turn_id as usize % END)
}

/// A hash that SQLite can store as an integer.
pub fn digest(value: impl Hash) -> i64 {
    hash::quick(value) as i64
}

/// Names a transcript before it has an id: a hash of its file and its part.
pub type Key = i64;

pub fn key_of(transcript: &Transcript) -> Key {
    digest((transcript.file.as_os_str(), &transcript.part))
}

pub fn revision_of(transcript: &Transcript) -> i64 {
    digest(&transcript.revision)
}

/// A transcript that was read, without its turns and messages.
#[derive(Debug, PartialEq)]
pub struct Stored {
    pub id: i64,
    pub source: Source,
    pub file: Arc<Path>,
    /// Which conversation, in a file that holds several.
    pub part: Box<str>,
    pub revision: i64,
    pub about: Arc<About>,
    /// For a subagent's transcript, the id of the conversation that started it.
    pub parent: Option<String>,
    pub turns: usize,
    pub messages: usize,
    /// A hash of the first message's id, which an older copy of the transcript shares.
    pub first_message: Option<i64>,
    /// Differs whenever the messages do.
    pub digest: i64,
    pub is_conversation: bool,
    pub trouble: Option<Box<Trouble>>,
}

impl Stored {
    /// How many of its turns there are up to the end of `line`.
    pub fn turns_up_to(&self, db: &Connection, line: u64) -> Result<usize> {
        let [from, to] = turn_ids(self.id, 0..self.turns);
        db.prepare_cached("SELECT id FROM turns WHERE id >= ? AND id < ? AND line <= ? ORDER BY id DESC LIMIT 1")?
            .query_row([from, to, line.try_into().unwrap_or(i64::MAX)], |row| row.get(0))
            .optional()
            .map(|last| last.map_or(0, |id| split(id).1 + 1))
    }

    /// Whether it differs from `old` only in ways that leave the layout of every conversation as it is.
    pub fn has_only_grown(&self, old: &Self) -> bool {
        let (new, was) = (&self.about, &old.about);
        (self.id, self.is_conversation, self.first_message) == (old.id, old.is_conversation, old.first_message)
            && (self.turns >= old.turns && old.turns > 0)
            && (&new.id, &new.base, &new.forked_from) == (&was.id, &was.base, &was.forked_from)
            && (&new.folders, new.started, &self.trouble) == (&was.folders, was.started, &old.trouble)
    }
}

/// A row of `transcripts`. Its columns are decoded on demand, since most rows are other projects'.
pub struct TranscriptRow<'a>(&'a Row<'a>);

const TRANSCRIPTS: &str = "SELECT id, key, agent, file, part, origin_revision, folder, repository, is_subagent, parent,
    revision, turns, messages, first_message, digest, is_conversation, trouble, about FROM transcripts";

pub fn each_transcript(db: &Connection, mut each: impl FnMut(TranscriptRow) -> Result<()>) -> Result<()> {
    db.prepare_cached(TRANSCRIPTS)?.query_map([], |row| each(TranscriptRow(row)))?.collect()
}

pub fn transcript<T>(db: &Connection, key: Key, read: impl FnOnce(TranscriptRow) -> Result<T>) -> Result<Option<T>> {
    db.prepare_cached(&format!("{TRANSCRIPTS} WHERE key = ?"))?
        .query_row([key], |row| read(TranscriptRow(row)))
        .optional()
}

impl TranscriptRow<'_> {
    fn text(&self, column: usize) -> Result<&str> {
        Ok(self.0.get_ref(column)?.as_str_or_null()?.unwrap_or_default())
    }

    pub fn id(&self) -> Result<i64> {
        self.0.get(0)
    }

    pub fn key(&self) -> Result<Key> {
        self.0.get(1)
    }

    pub fn agent(&self) -> Result<&str> {
        self.text(2)
    }

    pub fn file(&self) -> Result<&Path> {
        self.text(3).map(Path::new)
    }

    pub fn part(&self) -> Result<&str> {
        self.text(4)
    }

    /// Whether its agent and its origin were found out at the transcript's present revision.
    pub fn has_origin_of(&self, transcript: &Transcript) -> Result<bool> {
        Ok(self.0.get::<_, Option<i64>>(5)? == Some(revision_of(transcript)))
    }

    pub fn origin(&self) -> Result<Origin> {
        let row = self.0;
        let folder = row.get::<_, Option<String>>(6)?.map(PathBuf::from);
        Ok(Origin { folder, repository: row.get(7)?, is_subagent: row.get(8)?, parent: row.get(9)? })
    }

    /// None unless the transcript has been read to its end.
    pub fn revision(&self) -> Result<Option<i64>> {
        self.0.get(10)
    }

    pub fn stored(&self, source: Source, file: &Path) -> Result<Option<Stored>> {
        let (row, Some(revision)) = (self.0, self.revision()?) else { return Ok(None) };
        Ok(Some(Stored {
            id: self.id()?,
            source,
            file: file.into(),
            part: self.part()?.into(),
            revision,
            parent: row.get(9)?,
            turns: count(row, 11)?,
            messages: count(row, 12)?,
            first_message: row.get(13)?,
            digest: row.get(14)?,
            is_conversation: row.get(15)?,
            trouble: from_json(row, 16)?,
            about: from_json(row, 17)?,
        }))
    }
}

pub fn tally(db: &Connection, transcript: i64) -> Result<Tally> {
    let mut query = db.prepare_cached("SELECT tally FROM cursors WHERE id = ?")?;
    Ok(query.query_row([transcript], |row| from_json(row, 0)).optional()?.unwrap_or_default())
}

pub fn cursor(db: &Connection, transcript: i64) -> Result<Option<Cursor>> {
    let mut query = db.prepare_cached("SELECT cursor FROM cursors WHERE id = ? AND cursor IS NOT NULL")?;
    query.query_row([transcript], |row| row.get(0).map(Cursor)).optional()
}

pub fn turns(db: &Connection, transcript: i64, numbers: Range<usize>) -> Result<Vec<Turn>> {
    let turn = |row: &Row| {
        Ok(Turn {
            line: count(row, 0)? as u64,
            time: time(row, 1)?,
            abandoned: row.get(2)?,
            by_subagent: row.get(3)?,
            kind: from_json(row, 4)?,
            text: row.get(5)?,
        })
    };
    db.prepare_cached("SELECT line, time, abandoned, by_subagent, kind, text FROM turns WHERE id >= ? AND id < ?")?
        .query_map(turn_ids(transcript, numbers), turn)?
        .collect()
}

pub fn times(db: &Connection, transcript: i64, numbers: Range<usize>) -> Result<Vec<Option<Timestamp>>> {
    db.prepare_cached("SELECT time FROM turns WHERE id >= ? AND id < ?")?
        .query_map(turn_ids(transcript, numbers), |row| time(row, 0))?
        .collect()
}

/// The messages typed in these turns.
pub fn messages(db: &Connection, transcript: &Stored, numbers: Range<usize>) -> Result<Vec<Typed>> {
    let session = Some(transcript.about.id.as_str().into());
    let typed = |row: &Row| {
        let TurnKind::Typed { id, arrival } = from_json(row, 1)? else { return Err(Error::InvalidQuery) };
        let place = Some(Place::new(transcript.file.clone(), count(row, 2)? as u64));
        let message = Message {
            id,
            arrival,
            sighting: Sighting { source: transcript.source, session: session.clone(), time: time(row, 3)?, place },
            abandoned: row.get(4)?,
            text: row.get(5)?,
            position: count(row, 6)?,
            flag: from_json(row, 7)?,
            after: row.get(8)?,
            reply: row.get(9)?,
        };
        Ok(Typed { turn: split(row.get(0)?).1, copy_keys: copy_keys(row, 10)?, message })
    };
    let sql = "SELECT id, kind, line, turns.time, abandoned, text, position, flag, after, reply, copy_keys
        FROM messages CROSS JOIN turns USING (id) WHERE id >= ? AND id < ?";
    db.prepare_cached(sql)?.query_map(turn_ids(transcript.id, numbers), typed)?.collect()
}

pub fn copy_keys(row: &Row, column: usize) -> Result<Vec<i64>> {
    Ok(row.get_ref(column)?.as_bytes()?.as_chunks().0.iter().copied().map(i64::from_le_bytes).collect())
}

fn count(row: &Row, column: usize) -> Result<usize> {
    row.get::<_, i64>(column).map(|count| count as usize)
}

fn time(row: &Row, column: usize) -> Result<Option<Timestamp>> {
    Ok(row.get::<_, Option<i64>>(column)?.and_then(|microseconds| Timestamp::from_microsecond(microseconds).ok()))
}

/// SQL's null is read as JSON's.
pub fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str_or_null()?.unwrap_or("null"))
        .map_err(|error| Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}
