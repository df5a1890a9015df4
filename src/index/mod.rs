//! The conversations, in SQLite: written by [`Index::sync`], and read by queries.
//!
//! The index is a cache of the transcripts, so nothing here fails. A file that turns out to be damaged is built
//! again, and one that is locked or cannot be written gives way to an index in memory.

mod build;
mod conversation;
mod conversations;
mod database;
mod layout;
mod listing;
mod messages;
mod owner;
mod query;
mod search;
mod spelling;
mod stored;
mod summary;
mod sync;
mod tally;
mod words;
mod write;

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use rusqlite::{Connection, OptionalExtension, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::build::Settings;
pub use self::build::{Detector, OnProgress};
pub use self::conversation::{Conversation, Part};
pub use self::conversations::Conversations;
use self::database::Attempt;
pub use self::layout::Said;
pub use self::listing::{Projects, Wanted};
pub use self::messages::Select;
pub use self::query::{Filters, Query};
pub use self::search::{Hit, Hits, Limit, by_conversation};
use self::sync::Mirror;
pub use self::sync::{Deadline, SyncOptions};
use crate::files::lock::held;
use crate::model::correction::CorrectionId;
use crate::model::message::Message;
use crate::model::turn::Turn;

/// A result can be worked out again, so storing it is not worth a longer wait for the lock.
const RESULT_TIMEOUT: Duration = Duration::from_millis(20);

pub struct Index {
    folder: PathBuf,
    state: Mutex<State>,
    /// A second connection, so that queries need not wait for a long sync. An index in memory has none.
    reader: Mutex<Option<Connection>>,
}

struct State {
    /// Opened at its first use.
    db: Option<Connection>,
    attempt: Attempt,
    /// The ids and keys of the transcripts in a database that failed. Conversations in use still refer to them.
    known: Vec<[i64; 2]>,
    /// By [`Projects`].
    mirrors: [Mirror; 2],
}

impl Index {
    pub fn new(folder: PathBuf, zone: &TimeZone, detector: Detector) -> Self {
        let settings = Settings { owner: Arc::default(), zone: zone.clone(), detector, is_following: false };
        let mirrors = [Mirror::new(settings.clone()), Mirror::new(settings)];
        let state = State { db: None, attempt: Attempt::File, known: Vec::new(), mirrors };
        Self { folder, state: Mutex::new(state), reader: Mutex::default() }
    }

    fn is_open(&self) -> bool {
        let has_reader = held(&self.reader).is_some();
        has_reader || held(&self.state).db.is_some()
    }

    /// Runs a query. Before the first sync there is nothing to find.
    fn read<T: Default>(&self, query: impl Fn(&Connection) -> Result<T>) -> T {
        let done = held(&self.reader).as_ref().and_then(|db| query(db).ok());
        done.or_else(|| self.is_open().then(|| self.with(None, |db, _| query(db)))).unwrap_or_default()
    }

    /// Does `work`, and where the database fails, does it again on the next best one.
    fn with<T: Default>(
        &self,
        deadline: Option<&Deadline>,
        work: impl Fn(&Connection, &mut [Mirror; 2]) -> Result<T>,
    ) -> T {
        let state = &mut *held(&self.state);
        loop {
            let error = match self.try_with(state, deadline, &work) {
                Ok(done) => return done,
                Err(error) => error,
            };
            (state.db, *held(&self.reader)) = (None, None);
            state.known.extend(state.mirrors.iter_mut().flat_map(Mirror::forget_stored));
            match state.attempt.after(&error) {
                Some(attempt) => state.attempt = attempt,
                None => return T::default(),
            }
        }
    }

    fn try_with<T>(
        &self,
        state: &mut State,
        deadline: Option<&Deadline>,
        work: impl Fn(&Connection, &mut [Mirror; 2]) -> Result<T>,
    ) -> Result<T> {
        // Most of the time left has to remain for reading the transcripts into memory instead.
        let timeout = deadline.map_or(database::TIMEOUT, |own| own.at.saturating_duration_since(Instant::now()) / 4);
        let db = match &mut state.db {
            Some(db) => db,
            closed => {
                let (db, reader) = database::open(&self.folder, state.attempt, timeout, &state.known)?;
                let db = closed.insert(db);
                state.mirrors.iter_mut().try_for_each(|mirror| mirror.catch_up(db, deadline, &|_, _| {}))?;
                *held(&self.reader) = reader;
                db
            }
        };
        db.busy_timeout(timeout)?;
        let done = work(db, &mut state.mirrors)?;
        if state.attempt == Attempt::NewFile {
            state.attempt = Attempt::File;
        }
        Ok(done)
    }

    /// Looks at every transcript, and reads what has changed, newest first.
    pub fn sync(&self, wanted: &Wanted, options: &SyncOptions) -> Arc<Conversations> {
        let SyncOptions { workspace, files, deadline, .. } = *options;
        // Someone who has no transcripts gets no index.
        if !self.is_open() && !database::exists(&self.folder) && wanted.finds_nothing(workspace, files) {
            return Arc::new(Conversations { searched: wanted.places(workspace), ..Conversations::default() });
        }
        self.with(deadline, |db, mirrors| {
            let mirror = &mut mirrors[wanted.projects as usize];
            mirror.sync(db, wanted, options)?;
            Ok(mirror.conversations.clone())
        })
    }

    /// After a [sync](Self::sync), looks only at these paths, and gives this project's conversations: the
    /// very same as before if none has changed. It gives none where the changes call for another sync.
    pub fn follow(&self, changed: &[PathBuf], options: &SyncOptions) -> Option<Arc<Conversations>> {
        if !self.is_open() {
            return None;
        }
        self.with(options.deadline, |db, [mirror, _]| {
            Ok(mirror.follow(db, changed, options)?.then(|| mirror.conversations.clone()))
        })
    }

    /// The turns with these numbers, as far as there are any.
    pub fn turns(&self, conversation: &Conversation, numbers: Range<usize>) -> Vec<Turn> {
        self.read(|db| conversation.read_turns(db, numbers.clone()))
    }

    /// Every message of one conversation, oldest first.
    pub fn said(&self, conversation: &Conversation) -> Vec<Said> {
        self.read(|db| conversation.read_said(db))
    }

    /// Each of the selected messages once, newest first.
    pub fn messages(&self, conversations: &Conversations, select: Select) -> Vec<Arc<Message>> {
        self.read(|db| messages::select(db, conversations, select))
    }

    /// The ids of the flagged messages, for counting them.
    pub fn flagged_ids(&self, conversations: &Conversations) -> HashSet<CorrectionId> {
        self.read(|db| messages::flagged_ids(db, conversations))
    }

    /// The turns that hold all of the query, best first.
    pub fn search(&self, conversations: &Conversations, query: &Query, limit: Limit) -> Hits {
        self.read(|db| search::search(db, conversations, query, limit))
    }

    /// The same, but where nothing matches it gives what comes nearest.
    pub fn search_or_nearest(&self, conversations: &Conversations, query: &Query, limit: Limit) -> Hits {
        self.read(|db| spelling::search_or_nearest(db, conversations, query, limit))
    }

    /// The numbers of all the turns of one conversation that match, in order.
    pub fn matching_turns(&self, conversation: &Conversation, query: &Query) -> Vec<usize> {
        self.read(|db| search::matching_turns(db, conversation, query))
    }

    /// The conversations that have matching turns, the latest first, each with the numbers of those turns.
    pub fn matches(&self, conversations: &Conversations, query: &Query) -> Vec<(Arc<Conversation>, Vec<usize>)> {
        self.read(|db| search::all_matches(db, conversations, query))
    }

    /// What `work` gives, unless that is stored under `key` for the same `input`. Each key keeps one result, and
    /// all of them go when any text leaves the index.
    pub fn remember<T: Serialize + DeserializeOwned>(&self, key: &str, input: &str, work: impl FnOnce() -> T) -> T {
        let known: Option<String> = self.read(|db| {
            db.query_row("SELECT result FROM results WHERE key = ? AND input = ?", [key, input], |row| row.get(0))
                .optional()
        });
        if let Some(result) = known.and_then(|known| serde_json::from_str(&known).ok()) {
            return result;
        }
        let result = work();
        if let Ok(json) = serde_json::to_string(&result) {
            self.read(|db| {
                db.busy_timeout(RESULT_TIMEOUT)?;
                let _ = db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", [key, input, &json]);
                Ok(())
            });
        }
        result
    }
}
