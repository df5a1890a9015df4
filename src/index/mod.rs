//! The conversations, in SQLite.
//!
//! The index is a cache of the transcripts, so nothing here fails. A file that turns out to be damaged is built
//! again, and one that is locked or cannot be written gives way to an index in memory.

mod build;
mod conversation;
mod conversations;
mod copies;
mod database;
mod listing;
mod mirror;
mod owner;
mod search;
mod stored;
mod tally;
mod words;
mod write;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use rusqlite::{Connection, OptionalExtension, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::build::OnProgress;
use self::build::Tools;
pub use self::conversation::Conversation;
pub use self::conversations::Conversations;
use self::database::{Attempt, PATIENCE};
pub use self::listing::{Projects, Wanted};
use self::mirror::Mirror;
pub use self::mirror::{Hurry, Visit};
pub use self::search::{Hit, Hits, Limit, by_conversation};
pub use self::words::Query;
use crate::files::lock::held;
use crate::model::flag::Flag;
use crate::model::message::Message;
use crate::model::turn::Turn;

/// A result can be worked out again, so storing it is not worth a longer wait for the lock.
const BRIEF_PATIENCE: Duration = Duration::from_millis(20);

/// Scores each message as it is stored.
#[derive(Clone, Debug)]
pub struct Detector {
    pub assess: fn(&Message) -> Option<Flag>,
    /// Differs whenever the scores would.
    pub fingerprint: String,
}

pub struct Index {
    folder: PathBuf,
    detector: String,
    state: Mutex<State>,
    reader: Mutex<Option<Reader>>,
}

/// A second connection, so that turns can be read and searched while a long refresh has the first.
/// An index in memory has none.
struct Reader {
    db: Connection,
    latest: Latest,
}

/// The conversations as of the last refresh, by [`Projects`].
type Latest = [Arc<Conversations>; 2];

fn latest(mirrors: &[Mirror; 2]) -> Latest {
    mirrors.each_ref().map(|mirror| mirror.conversations.clone())
}

struct State {
    /// Opened at its first use.
    db: Option<Connection>,
    attempt: Attempt,
    patience: Duration,
    /// By [`Projects`].
    mirrors: [Mirror; 2],
}

impl Index {
    pub fn new(folder: PathBuf, zone: &TimeZone, detector: Detector) -> Self {
        let tools = Tools { owner: Arc::default(), zone: zone.clone(), assess: detector.assess };
        let mirrors = [Mirror::new(tools.clone()), Mirror::new(tools)];
        let state = State { db: None, attempt: Attempt::File, patience: PATIENCE, mirrors };
        Self { folder, detector: detector.fingerprint, state: Mutex::new(state), reader: Mutex::default() }
    }

    fn is_open(&self) -> bool {
        let has_reader = held(&self.reader).is_some();
        has_reader || held(&self.state).db.is_some()
    }

    /// For work that needs no refresh to end first.
    fn read<T: Default>(&self, work: impl Fn(&Connection, &Latest) -> Result<T>) -> T {
        let done = held(&self.reader).as_ref().and_then(|reader| work(&reader.db, &reader.latest).ok());
        done.unwrap_or_else(|| self.with(None, |db, mirrors| work(db, &latest(mirrors))))
    }

    /// Does `work`, and where the database fails, does it again on the next best one.
    fn with<T: Default>(&self, hurry: Option<&Hurry>, work: impl Fn(&Connection, &mut [Mirror; 2]) -> Result<T>) -> T {
        let state = &mut *held(&self.state);
        // Most of the time left has to remain for reading the transcripts into memory instead.
        state.patience = hurry.map_or(PATIENCE, |hurry| hurry.deadline.saturating_duration_since(Instant::now()) / 4);
        loop {
            let error = match self.try_with(state, hurry, &work) {
                Ok(done) => return done,
                Err(error) => error,
            };
            (state.db, *held(&self.reader)) = (None, None);
            state.mirrors.iter_mut().for_each(Mirror::forget_stored);
            match state.attempt.after(&error) {
                Some(attempt) => state.attempt = attempt,
                None => return T::default(),
            }
        }
    }

    fn try_with<T>(
        &self,
        state: &mut State,
        hurry: Option<&Hurry>,
        work: impl Fn(&Connection, &mut [Mirror; 2]) -> Result<T>,
    ) -> Result<T> {
        let db = match &mut state.db {
            Some(db) => db,
            closed => {
                let (db, second) = database::open(&self.folder, state.attempt, &self.detector, state.patience)?;
                let db = closed.insert(db);
                state.mirrors.iter_mut().try_for_each(|mirror| mirror.settle(db, hurry, &|_, _| {}))?;
                *held(&self.reader) = second.map(|db| Reader { db, latest: latest(&state.mirrors) });
                db
            }
        };
        db.busy_timeout(state.patience)?;
        let done = work(db, &mut state.mirrors)?;
        if let Some(reader) = &mut *held(&self.reader) {
            reader.latest = latest(&state.mirrors);
        }
        if state.attempt == Attempt::NewFile {
            state.attempt = Attempt::File;
        }
        Ok(done)
    }

    /// Looks at every transcript, and reads what has changed, newest first.
    pub fn refresh(&self, wanted: &Wanted, visit: &Visit) -> Arc<Conversations> {
        // Someone who has no transcripts gets no index.
        if !self.is_open() && !database::exists(&self.folder) && wanted.finds_nothing(visit.workspace, visit.files) {
            return Arc::new(Conversations { searched: wanted.places(visit.workspace), ..Conversations::default() });
        }
        self.with(visit.hurry, |db, mirrors| {
            let mirror = &mut mirrors[wanted.projects as usize];
            mirror.refresh(db, wanted, visit)?;
            Ok(mirror.conversations.clone())
        })
    }

    /// After a [refresh](Self::refresh), looks only at these paths, and gives this project's conversations: the
    /// very same as before if none has changed. It gives none where the changes call for another refresh.
    pub fn follow(&self, changed: &[PathBuf], visit: &Visit) -> Option<Arc<Conversations>> {
        if !self.is_open() {
            return None;
        }
        self.with(visit.hurry, |db, [mirror, _]| {
            Ok(mirror.follow(db, changed, visit)?.then(|| mirror.conversations.clone()))
        })
    }

    /// The turns with these numbers, as far as there are any.
    pub fn turns(&self, conversation: &Conversation, numbers: Range<usize>) -> Vec<Turn> {
        self.read(|db, _| conversation.turns(db, numbers.clone()))
    }

    pub fn search(&self, projects: Projects, query: &Query, limit: Limit) -> Hits {
        self.read(|db, latest| search::search(db, &latest[projects as usize], query, limit))
    }

    /// The numbers of all the turns of one conversation that match, in order.
    pub fn matching_turns(&self, conversation: &Conversation, query: &Query) -> Vec<usize> {
        self.read(|db, _| search::matching_turns(db, conversation, query))
    }

    /// What `work` gives, unless that is stored under `key` for the same `input`. Each key keeps one result, and
    /// all of them go when any text leaves the index.
    pub fn remember<T: Serialize + DeserializeOwned>(&self, key: &str, input: &str, work: impl FnOnce() -> T) -> T {
        if !self.is_open() {
            return work();
        }
        let known: Option<String> = self.read(|db, _| {
            db.query_row("SELECT result FROM results WHERE key = ? AND input = ?", [key, input], |row| row.get(0))
                .optional()
        });
        if let Some(result) = known.and_then(|known| serde_json::from_str(&known).ok()) {
            return result;
        }
        let result = work();
        if let Ok(json) = serde_json::to_string(&result) {
            self.read(|db, _| {
                db.busy_timeout(BRIEF_PATIENCE)?;
                let _ = db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", [key, input, &json]);
                Ok(())
            });
        }
        result
    }
}
