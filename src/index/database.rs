//! The SQLite file: its schema, opening it, and replacing it when it fails.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use rusqlite::{Connection, ErrorCode, Result, Transaction, TransactionBehavior};

use crate::files::{lock, private};

/// Each build has its own file, so that two installed builds do not rebuild one index in turn.
const FILE: &str = concat!("index-", env!("BUILD_ID"), ".sqlite");
/// The database, and the two files that SQLite keeps beside it.
const SUFFIXES: [&str; 3] = ["", "-wal", "-shm"];
/// How long a lock is waited for while its holder commits nothing.
pub const TIMEOUT: Duration = Duration::from_secs(3);
/// Another build's index is deleted once it has not been opened for this long.
const KEPT_UNUSED: Duration = Duration::from_hours(7 * 24);
/// The file's modification time records its last use, to within this.
const USE_PRECISION: Duration = Duration::from_hours(1);

/// Times are microseconds since 1970. The id of a turn, and of the message typed in it, is its transcript's id
/// followed by its number, so that a transcript's rows are one range of the table.
const SCHEMA: &str = "
    -- A row for every transcript seen, in any project. `revision` and what follows are null until it is read.
    CREATE TABLE transcripts (id INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER UNIQUE, agent TEXT, file TEXT,
        part TEXT, origin_revision INTEGER, folder TEXT, repository TEXT, is_subagent INTEGER, parent TEXT,
        revision INTEGER, turns INTEGER, messages INTEGER, first_message INTEGER, digest INTEGER,
        is_conversation INTEGER, trouble TEXT, about TEXT);
    -- What reading goes on from after an append.
    CREATE TABLE cursors (id INTEGER PRIMARY KEY, tally TEXT, cursor TEXT);
    CREATE TABLE turns (id INTEGER PRIMARY KEY, line INTEGER, time INTEGER, abandoned INTEGER, by_subagent INTEGER,
        kind TEXT, text TEXT);

    CREATE TABLE messages (id INTEGER PRIMARY KEY, message_id TEXT, time INTEGER, position INTEGER, flag TEXT,
        after TEXT, reply TEXT, copy_keys BLOB, shares_a_key INTEGER);
    CREATE INDEX messages_by_id ON messages (message_id);
    CREATE INDEX messages_by_time ON messages (time);
    CREATE INDEX flagged_messages ON messages (id, message_id) WHERE flag IS NOT NULL;
    CREATE INDEX possible_copies ON messages (id, copy_keys) WHERE shares_a_key;
    CREATE TABLE copy_keys (key INTEGER, message INTEGER, PRIMARY KEY (key, message)) WITHOUT ROWID;

    -- By the id of a conversation's last transcript. `transcripts` lists all that the summary was made from.
    CREATE TABLE summaries (id INTEGER PRIMARY KEY, signature INTEGER, transcripts TEXT, summary TEXT);
    CREATE TABLE results (key TEXT PRIMARY KEY, input TEXT, result TEXT);

    CREATE VIRTUAL TABLE words USING fts5 (text, content = '', columnsize = 0, tokenize = 'ascii');
    INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
    CREATE VIRTUAL TABLE terms USING fts5vocab (words, row);
";

/// Deleted text is overwritten. Most pages are read once, so a small cache is quicker than a large one.
const SETTINGS: &str = "
    PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = 100; PRAGMA journal_size_limit = 4194304;
";

/// Writing returns to the same pages of each index, which a small cache would write out again and again.
const WRITING_CACHE_PAGES: i64 = 1500;

/// What to try next, after the database in use has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    File,
    NewFile,
    Memory,
}

impl Attempt {
    pub fn after(self, error: &rusqlite::Error) -> Option<Self> {
        use ErrorCode::{CannotOpen, DatabaseBusy, DatabaseLocked, DiskFull, PermissionDenied, ReadOnly};
        let is_unavailable = matches!(
            error.sqlite_error_code(),
            Some(CannotOpen | DatabaseBusy | DatabaseLocked | DiskFull | PermissionDenied | ReadOnly)
        );
        match self {
            Self::File if !is_unavailable => Some(Self::NewFile),
            Self::File | Self::NewFile => Some(Self::Memory),
            Self::Memory => None,
        }
    }
}

pub fn exists(folder: &Path) -> bool {
    folder.join(FILE).exists()
}

/// Gives a connection to write with and, for a file, a second one to read with. Both are made at once, since the
/// file's name may lead to another file later.
///
/// A new database starts with `known`, the ids and keys of the transcripts that callers already refer to.
pub fn open(
    folder: &Path,
    attempt: Attempt,
    timeout: Duration,
    known: &[[i64; 2]],
) -> Result<(Connection, Option<Connection>)> {
    if attempt == Attempt::Memory {
        let db = Connection::open_in_memory()?;
        return create_tables(&db, known).map(|()| (db, None));
    }
    let path = folder.join(FILE);
    // SQLite finds its log by name, so nobody may be opening the files while they are replaced.
    let _lock = lock::on_file(&folder.join("index.lock"), timeout).map_err(cannot_open)?;
    if attempt == Attempt::NewFile || !path.exists() {
        remove(folder, FILE);
        // Another instance may still be using a file that could not be removed.
        if path.exists() {
            return Err(cannot_open(io::ErrorKind::AlreadyExists.into()));
        }
        private::create(&path).map_err(cannot_open)?;
        let db = connect(&path, timeout)?;
        db.execute_batch("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;")?;
        create_tables(&db, known)?;
    }
    remove_unused(folder);
    Ok((connect(&path, timeout)?, Some(connect(&path, timeout)?)))
}

fn create_tables(db: &Connection, known: &[[i64; 2]]) -> Result<()> {
    let transaction = db.unchecked_transaction()?;
    db.execute_batch(SCHEMA)?;
    for row in known {
        db.prepare_cached("INSERT OR IGNORE INTO transcripts (id, key) VALUES (?, ?)")?.execute(*row)?;
    }
    transaction.commit()
}

/// Marks this build's index as used, and deletes those of other builds that no longer are.
fn remove_unused(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap_or_default();
        let unused_for = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if name == FILE && unused_for() > Some(USE_PRECISION) {
            let _ = File::options().write(true).open(entry.path()).map(|file| file.set_modified(SystemTime::now()));
        } else if name.starts_with("index-") && name.ends_with(".sqlite") && unused_for() > Some(KEPT_UNUSED) {
            remove(folder, &name);
        }
    }
}

fn remove(folder: &Path, name: &str) {
    for suffix in SUFFIXES {
        let _ = fs::remove_file(folder.join([name, suffix].concat()));
    }
}

fn connect(path: &Path, timeout: Duration) -> Result<Connection> {
    let db = Connection::open(path)?;
    db.busy_timeout(timeout)?;
    db.set_prepared_statement_cache_capacity(48);
    db.execute_batch(SETTINGS)?;
    Ok(db)
}

fn cannot_open(error: io::Error) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CANTOPEN), Some(error.to_string()))
}

/// Takes the write lock. Without a deadline it waits for as long as another instance keeps committing,
/// since that one is most likely doing the same work.
pub fn begin(db: &Connection, deadline: Option<Instant>) -> Result<Transaction<'_>> {
    db.pragma_update(None, "cache_size", WRITING_CACHE_PAGES)?;
    let commits = || db.pragma_query_value(None, "data_version", |row| row.get::<_, i64>(0));
    loop {
        let before = commits()?;
        match Transaction::new_unchecked(db, TransactionBehavior::Immediate) {
            Err(error) if is_busy(&error) && deadline.is_none() && commits()? != before => {}
            outcome => return outcome,
        }
    }
}

pub fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

/// Moves the write-ahead log into the file and empties it, which also drops the old copies of changed pages.
pub fn empty_log(db: &Connection) -> Result<()> {
    db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
}
