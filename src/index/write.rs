//! Every change to the stored transcripts. The caller holds the write lock.

use jiff::Timestamp;
use rusqlite::{Connection, Error, Result, params};
use serde::Serialize;

use super::stored::{self, END, Name, Seen, checksum, turn_id};
use super::tally::{Batch, Tally, Typed};
use super::words;
use crate::agents::transcript::{About, Cursor};
use crate::model::turn::{Turn, TurnKind};

/// Erasing words one turn at a time is slow, so past this many turns the table of words is rewritten.
const MANY_TURNS: usize = 1000;
/// So many turns are held in memory while they are erased.
const ERASED_AT_ONCE: usize = 500;

/// What is known of a transcript once it has been read to its end.
#[derive(Debug)]
pub struct Ending {
    pub revision: String,
    pub about: About,
    /// None where reading failed, so that the next one begins again.
    pub cursor: Option<Cursor>,
    pub tally: Tally,
    pub typed: Vec<Typed>,
}

pub struct Writer<'a> {
    db: &'a Connection,
    erased_turns: usize,
}

impl<'a> Writer<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self { db, erased_turns: 0 }
    }

    fn execute(&self, sql: &str, values: impl rusqlite::Params) -> Result<()> {
        self.db.prepare_cached(sql)?.execute(values).map(drop)
    }

    pub fn set_origin(&self, name: &Name, seen: &Seen) -> Result<()> {
        let Seen { agent, revision, origin } = seen;
        let folder = origin.folder.as_ref().map(|folder| folder.to_string_lossy());
        let sum = checksum((folder.as_deref(), &origin.repository));
        self.execute(
            "INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![name.file, name.part, revision, folder, origin.repository, origin.is_subagent, agent, sum],
        )
    }

    /// Gives the transcript's id. Until [`Self::end`], the new turns lie past its count and nobody reads them.
    pub fn add(&mut self, name: &Name, batch: Batch) -> Result<i64> {
        let id = match stored::transcript_id(self.db, name)? {
            Some(id) => id,
            None => {
                self.execute("INSERT INTO transcripts (file, part) VALUES (?, ?)", [&name.file, &name.part])?;
                self.db.last_insert_rowid()
            }
        };
        if batch.starts_over {
            self.describe(id, "", &About::default(), &Tally::default())?;
            self.forget_messages_and_cursor(id)?;
        }
        // A file that is rewritten whole mostly holds what it held, so only what differs is written.
        let old = stored::turns(self.db, id, batch.first..batch.first + batch.turns.len())?;
        for (at, turn) in batch.turns.iter().enumerate() {
            self.put(turn_id(id, batch.first + at), turn, old.get(at))?;
        }
        for (number, outcome) in batch.outcomes {
            if let Some(mut turn) = stored::turns(self.db, id, number..number + 1)?.pop()
                && let TurnKind::Call(call) = &mut turn.kind
            {
                call.outcome = outcome;
                self.put_row(turn_id(id, number), &turn)?;
            }
        }
        for turns in batch.abandoned {
            let bounds = [turn_id(id, turns.start), turn_id(id, turns.end)];
            self.execute("UPDATE turns SET abandoned = 1 WHERE id >= ? AND id < ?", bounds)?;
            self.execute("UPDATE messages SET abandoned = 1 WHERE id >= ? AND id < ?", bounds)?;
        }
        Ok(id)
    }

    fn put(&mut self, id: i64, turn: &Turn, old: Option<&Turn>) -> Result<()> {
        if old == Some(turn) {
            return Ok(());
        }
        let row = words::row_id(id, turn);
        if old.is_none_or(|old| old.text != turn.text || words::row_id(id, old) != row) {
            old.map(|old| self.erase_words(id, old)).transpose()?;
            self.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", params![row, words::spaced(&turn.text)])?;
        }
        self.put_row(id, turn)
    }

    fn put_row(&self, id: i64, turn: &Turn) -> Result<()> {
        let (time, kind) = (microseconds(turn.time), json(&turn.kind)?);
        let sum = checksum((turn.line, time, &kind, &turn.text));
        self.execute(
            "INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![id, turn.line as i64, time, turn.abandoned, kind, turn.text, sum],
        )
    }

    pub fn end(&mut self, id: i64, ending: &Ending) -> Result<()> {
        self.erase_from(id, ending.tally.turns)?;
        for typed @ Typed { turn, keys, message } in &ending.typed {
            let line = message.sighting.place.as_ref().map_or(0, |place| place.line as i64);
            let kind = json(&TurnKind::Typed { id: message.id, arrival: message.arrival })?;
            let keys: Vec<u8> = keys.iter().flat_map(|key| key.to_le_bytes()).collect();
            self.execute(
                "INSERT OR REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    turn_id(id, *turn),
                    line,
                    microseconds(message.sighting.time),
                    message.abandoned,
                    kind,
                    message.position as i64,
                    keys,
                    json(&message.flag)?,
                    message.after,
                    message.reply,
                    message.text,
                    checksum(typed.content())
                ],
            )?;
        }
        if let Some(Cursor(cursor)) = &ending.cursor {
            self.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", params![id, cursor, checksum(cursor)])?;
        }
        self.describe(id, &ending.revision, &ending.about, &ending.tally)
    }

    fn describe(&self, id: i64, revision: &str, about: &About, tally: &Tally) -> Result<()> {
        let (about, tally) = (json(about)?, json(tally)?);
        self.execute(
            "UPDATE transcripts SET revision = ?, about = ?, tally = ?, checksum = ? WHERE id = ?",
            params![revision, about, tally, checksum((&about, &tally)), id],
        )
    }

    pub fn forget(&mut self, name: &Name) -> Result<()> {
        if let Some(id) = stored::transcript_id(self.db, name)? {
            self.erase_from(id, 0)?;
            self.forget_messages_and_cursor(id)?;
            self.execute("DELETE FROM transcripts WHERE id = ?", [id])?;
        }
        self.execute("DELETE FROM origins WHERE file = ? AND part = ?", [&name.file, &name.part])
    }

    fn forget_messages_and_cursor(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM messages WHERE id >= ? AND id < ?", [turn_id(id, 0), turn_id(id, END)])?;
        self.execute("DELETE FROM cursors WHERE id = ?", [id])
    }

    fn erase_from(&mut self, transcript: i64, mut first: usize) -> Result<()> {
        loop {
            let turns = stored::turns(self.db, transcript, first..first + ERASED_AT_ONCE)?;
            if turns.is_empty() {
                return Ok(());
            }
            for turn in &turns {
                let id = turn_id(transcript, first);
                self.erase_words(id, turn)?;
                self.execute("DELETE FROM turns WHERE id = ?", [id])?;
                first += 1;
            }
        }
    }

    fn erase_words(&mut self, id: i64, turn: &Turn) -> Result<()> {
        self.erased_turns += 1;
        if self.erased_turns == MANY_TURNS {
            self.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 0)", [])?;
        }
        self.execute(
            "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
            params![words::row_id(id, turn), words::spaced(&turn.text)],
        )
    }

    /// Removes the last traces of erased text from the tables, and says whether there was any.
    pub fn finish(self) -> Result<bool> {
        if self.erased_turns >= MANY_TURNS {
            self.execute("INSERT INTO words (words) VALUES ('optimize')", [])?;
            self.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 1)", [])?;
        }
        if self.erased_turns > 0 {
            self.execute("DELETE FROM results", [])?;
        }
        Ok(self.erased_turns > 0)
    }
}

fn microseconds(time: Option<Timestamp>) -> Option<i64> {
    time.map(Timestamp::as_microsecond)
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}
