//! Every change to the stored transcripts. The caller holds the write lock.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use rusqlite::{Connection, Result, params};

use super::stored::{self, END, key_of, revision_of, to_json, turn_id, turn_ids};
use super::tally::{Batch, Tally, Trouble, Typed};
use super::words;
use crate::agents::transcript::{About, Cursor, Origin, Transcript};
use crate::model::turn::{Turn, TurnKind};

/// Erasing words one turn at a time is slow, so past this many turns the table of words is rewritten.
const MANY_TURNS: usize = 1000;
/// This many turns are held in memory while they are erased.
const ERASED_AT_ONCE: usize = 500;

/// SQLite starts a new segment of the table of words after most other statements, and whenever a row's id is lower
/// than the last. So this much text is held back, and then inserted in one sorted run.
const PENDING_BYTES: usize = 1024 * 1024;

/// What is known of a transcript once it has been read to its end.
#[derive(Debug)]
pub struct Ending {
    pub revision: i64,
    pub about: About,
    /// None where reading failed, so that the next one begins again.
    pub cursor: Option<Cursor>,
    pub tally: Tally,
    pub typed: Vec<Typed>,
}

pub struct Writer<'a> {
    db: &'a Connection,
    erased_turns: usize,
    /// The transcripts that were rewritten or forgotten.
    replaced: BTreeSet<i64>,
    /// Rows for the table of words, by id.
    pending: BTreeMap<i64, String>,
    pending_bytes: usize,
}

impl<'a> Writer<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self { db, erased_turns: 0, replaced: BTreeSet::new(), pending: BTreeMap::new(), pending_bytes: 0 }
    }

    fn execute(&self, sql: &str, values: impl rusqlite::Params) -> Result<usize> {
        self.db.prepare_cached(sql)?.execute(values)
    }

    /// Gives the transcript's id. The row stays even if it is never read, which is how a deleted file is noticed.
    pub fn set_origin(&self, agent: &str, transcript: &Transcript, origin: &Origin) -> Result<i64> {
        let sql = "INSERT INTO transcripts (key, agent, file, part, origin_revision, folder, repository, is_subagent, parent)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (key) DO UPDATE
            SET (agent, file, part, origin_revision, folder, repository, is_subagent, parent) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
        let Origin { folder, repository, is_subagent, parent } = origin;
        let (key, file) = (key_of(transcript), transcript.file.to_string_lossy());
        let (revision, folder) = (revision_of(transcript), folder.as_ref().map(|folder| folder.to_string_lossy()));
        self.execute(
            sql,
            params![key, agent, file, transcript.part, revision, folder, repository, is_subagent, parent],
        )?;
        self.db.prepare_cached("SELECT id FROM transcripts WHERE key = ?")?.query_row([key], |row| row.get(0))
    }

    /// Until [`Self::end`], the new turns lie past the transcript's count and nobody reads them.
    pub fn add(&mut self, id: i64, batch: Batch) -> Result<()> {
        if batch.starts_over {
            self.forget_all_but_turns(id)?;
        }
        // A file that is rewritten whole mostly holds what it held, so only what differs is written.
        let old = stored::turns(self.db, id, batch.first..batch.first + batch.turns.len())?;
        for (at, turn) in batch.turns.iter().enumerate() {
            self.put(turn_id(id, batch.first + at), turn, old.get(at))?;
        }
        for (number, outcome) in batch.outcomes {
            let Some(old) = stored::turns(self.db, id, number..number + 1)?.pop() else { continue };
            let mut turn = old.clone();
            if let TurnKind::Call(call) = &mut turn.kind {
                call.outcome = outcome;
            }
            self.put(turn_id(id, number), &turn, Some(&old))?;
        }
        for turns in batch.abandoned {
            self.execute("UPDATE turns SET abandoned = 1 WHERE id >= ? AND id < ?", turn_ids(id, turns))?;
        }
        Ok(())
    }

    fn put(&mut self, id: i64, turn: &Turn, old: Option<&Turn>) -> Result<()> {
        if old == Some(turn) {
            return Ok(());
        }
        let (row, text) = (words::row_id(id, turn), words::searchable(turn));
        if old.is_none_or(|old| words::searchable(old) != text || words::row_id(id, old) != row) {
            match old {
                // A call that has got its result only gains words, so no text leaves the index.
                Some(old) if text.starts_with(&*words::searchable(old)) => self.remove_words(id, old)?,
                Some(old) => self.erase_words(id, old)?,
                None => {}
            }
            self.pending.insert(row, words::tokens(&text).into_owned());
            self.pending_bytes += text.len();
            if self.pending_bytes > PENDING_BYTES {
                self.insert_pending()?;
            }
        }
        let (line, time, kind) = (turn.line as i64, microseconds(turn.time), to_json(&turn.kind)?);
        let values = params![id, line, time, turn.abandoned, turn.by_subagent, kind, turn.text];
        self.execute("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    fn insert_pending(&mut self) -> Result<()> {
        self.pending_bytes = 0;
        let mut insert = self.db.prepare_cached("INSERT INTO words (rowid, text) VALUES (?, ?)")?;
        std::mem::take(&mut self.pending).into_iter().try_for_each(|row| insert.execute(row).map(drop))
    }

    pub fn end(&mut self, id: i64, ending: &Ending) -> Result<()> {
        let Ending { revision, about, cursor, tally, typed } = ending;
        self.erase_from(id, tally.turns)?;
        typed.iter().try_for_each(|typed| self.put_message(turn_id(id, typed.turn), typed))?;
        let cursor = cursor.as_ref().map(|cursor| &cursor.0);
        self.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", params![id, to_json(tally)?, cursor])?;

        let sql =
            "UPDATE transcripts SET (revision, turns, messages, first_message, digest, is_conversation, trouble, about)
            = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?";
        let trouble = (tally.trouble != Trouble::default()).then(|| to_json(&tally.trouble)).transpose()?;
        let (turns, messages, about) = (tally.turns as i64, tally.messages as i64, to_json(about)?);
        let Tally { first_message, digest, .. } = tally;
        let values =
            params![revision, turns, messages, first_message, digest, tally.is_conversation(), trouble, about, id];
        self.execute(sql, values).map(drop)
    }

    /// Messages that share a key are marked, so that finding the copies never reads the others.
    fn put_message(&self, id: i64, Typed { copy_keys, message, .. }: &Typed) -> Result<()> {
        let mut shares_a_key = false;
        for &key in copy_keys {
            let sql = "SELECT message FROM copy_keys WHERE key = ? AND message != ? LIMIT 1";
            // Where there are several others, they have marked one another already.
            if let Some(row) = self.db.prepare_cached(sql)?.query([key, id])?.next()? {
                self.execute("UPDATE messages SET shares_a_key = 1 WHERE id = ?", [row.get::<_, i64>(0)?])?;
                shares_a_key = true;
            }
            self.execute("INSERT OR IGNORE INTO copy_keys VALUES (?, ?)", [key, id])?;
        }
        let keys: Vec<u8> = copy_keys.iter().flat_map(|key| key.to_le_bytes()).collect();
        let (message_id, time) = (message.id.to_string(), microseconds(message.sighting.time));
        let (position, flag) = (message.position as i64, message.flag.as_ref().map(to_json).transpose()?);
        let values = params![id, message_id, time, position, flag, message.after, message.reply, keys, shares_a_key];
        self.execute("INSERT OR REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    pub fn forget(&mut self, id: i64) -> Result<()> {
        self.erase_from(id, 0)?;
        self.forget_all_but_turns(id)?;
        self.execute("DELETE FROM transcripts WHERE id = ?", [id]).map(drop)
    }

    fn forget_all_but_turns(&mut self, id: i64) -> Result<()> {
        if self.execute("DELETE FROM cursors WHERE id = ?", [id])? == 0 {
            return Ok(());
        }
        self.replaced.insert(id);
        let mut messages = self.db.prepare_cached("SELECT id, copy_keys FROM messages WHERE id >= ? AND id < ?")?;
        let mut rows = messages.query(turn_ids(id, 0..END))?;
        while let Some(row) = rows.next()? {
            for key in stored::copy_keys(row, 1)? {
                self.execute("DELETE FROM copy_keys WHERE key = ? AND message = ?", [key, row.get(0)?])?;
            }
        }
        self.execute("DELETE FROM messages WHERE id >= ? AND id < ?", turn_ids(id, 0..END))?;
        self.execute("UPDATE transcripts SET (revision, trouble, about) = (NULL, NULL, NULL) WHERE id = ?", [id])
            .map(drop)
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
        self.remove_words(id, turn)
    }

    fn remove_words(&mut self, id: i64, turn: &Turn) -> Result<()> {
        if self.pending.remove(&words::row_id(id, turn)).is_some() {
            return Ok(());
        }
        let text = words::searchable(turn);
        let values = params![words::row_id(id, turn), words::tokens(&text)];
        self.execute("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", values).map(drop)
    }

    /// Must come before the commit. Removes the last traces of erased text, and says whether there was any.
    pub fn finish(mut self) -> Result<bool> {
        self.insert_pending()?;
        if self.erased_turns >= MANY_TURNS {
            self.execute("INSERT INTO words (words) VALUES ('optimize')", [])?;
            self.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 1)", [])?;
        }
        if self.erased_turns > 0 {
            let sql = "DELETE FROM summaries
                WHERE EXISTS (SELECT 1 FROM json_each(transcripts) WHERE value IN (SELECT value FROM json_each(?)))";
            self.execute(sql, [to_json(&self.replaced)?])?;
            self.execute("DELETE FROM results", [])?;
        }
        Ok(self.erased_turns > 0)
    }
}

fn microseconds(time: Option<Timestamp>) -> Option<i64> {
    time.map(Timestamp::as_microsecond)
}
