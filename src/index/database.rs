//! The SQLite file: its layout, opening it, and replacing it when it fails.

use std::fs::{self};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, Result, Transaction, TransactionBehavior};

use crate::files::{lock, private};
use crate::text::hash::hash;

/// The number is the layout's version.
const FILE: &str = "index-1.sqlite";
/// How long a lock is waited for while its holder gets nothing done.
pub const PATIENCE: Duration = Duration::from_secs(3);

/// `origins` has a row for every transcript that was seen, and `transcripts` for those that were read.
/// The id of a turn, and of the message typed in it, is its transcript's id followed by its number.
/// SQLite notices damage to its own structures, and `checksum` shows damage to the text inside them.
const LAYOUT: &str = "
    CREATE TABLE origins (file TEXT, part TEXT, revision TEXT, folder TEXT, repository TEXT, is_subagent INTEGER,
        agent TEXT, checksum INTEGER, PRIMARY KEY (file, part)) WITHOUT ROWID;
    CREATE TABLE transcripts (id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT, part TEXT, revision TEXT,
        about TEXT, tally TEXT, checksum INTEGER, UNIQUE (file, part));
    CREATE TABLE cursors (id INTEGER PRIMARY KEY, cursor TEXT, checksum INTEGER);
    CREATE TABLE turns (id INTEGER PRIMARY KEY, line INTEGER, time INTEGER, abandoned INTEGER, kind TEXT, text TEXT,
        checksum INTEGER);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, line INTEGER, time INTEGER, abandoned INTEGER, kind TEXT,
        position INTEGER, keys BLOB, flag TEXT, after TEXT, reply TEXT, text TEXT, checksum INTEGER);
    CREATE VIRTUAL TABLE words USING fts5 (text, content = '', columnsize = 0, tokenize = 'ascii');
    INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
    CREATE TABLE results (key TEXT PRIMARY KEY, input TEXT, result TEXT);
";

/// Deleted text is overwritten. Most pages are read once, so a small cache is quicker than a large one.
const SETTINGS: &str = "
    PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = 100; PRAGMA journal_size_limit = 4194304;
";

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
        let is_out_of_reach = matches!(
            error.sqlite_error_code(),
            Some(CannotOpen | DatabaseBusy | DatabaseLocked | DiskFull | PermissionDenied | ReadOnly)
        );
        match self {
            Self::File if !is_out_of_reach => Some(Self::NewFile),
            Self::File | Self::NewFile => Some(Self::Memory),
            Self::Memory => None,
        }
    }
}

pub fn exists(folder: &Path) -> bool {
    folder.join(FILE).exists()
}

/// An index that was written with another `detector`, or by another build, is replaced.
/// A file gets a second connection at once, since its name may lead to another file later.
pub fn open(
    folder: &Path,
    attempt: Attempt,
    detector: &str,
    patience: Duration,
) -> Result<(Connection, Option<Connection>)> {
    if attempt == Attempt::Memory {
        let db = Connection::open_in_memory()?;
        db.execute_batch(LAYOUT)?;
        return Ok((db, None));
    }
    let (path, build) = (folder.join(FILE), build(detector));
    // SQLite finds its log by name, so nobody may be opening the files while they are replaced.
    let _lock = lock::on_file(&folder.join("index.lock"), patience).map_err(cannot_open)?;
    if attempt == Attempt::File && path.exists() {
        let db = connect(&path, patience)?;
        if db.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))? == build {
            return Ok((db, Some(connect(&path, patience)?)));
        }
    }
    for ending in ["", "-wal", "-shm"] {
        let _ = fs::remove_file(folder.join([FILE, ending].concat()));
    }
    // Another instance may still be using a file that could not be removed.
    if path.exists() {
        return Err(cannot_open(io::ErrorKind::AlreadyExists.into()));
    }
    private::create(&path).map_err(cannot_open)?;
    let db = connect(&path, patience)?;
    db.execute_batch(&format!(
        "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; BEGIN; {LAYOUT} PRAGMA user_version = {build}; COMMIT;"
    ))?;
    Ok((db, Some(connect(&path, patience)?)))
}

/// Another build may read, mask or score differently. Its size tells it from one with the same version number.
fn build(detector: &str) -> i32 {
    let size = std::env::current_exe().and_then(fs::metadata).map_or(0, |program| program.len());
    hash(format!("{} {size} {detector}", env!("CARGO_PKG_VERSION")).as_bytes()) as i32 | 1
}

fn connect(path: &Path, patience: Duration) -> Result<Connection> {
    let db = Connection::open(path)?;
    db.busy_timeout(patience)?;
    db.set_prepared_statement_cache_capacity(32);
    db.execute_batch(SETTINGS)?;
    Ok(db)
}

fn cannot_open(error: io::Error) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CANTOPEN), Some(error.to_string()))
}

/// Takes the write lock. Without a deadline it waits for as long as another instance keeps committing,
/// since that one is most likely doing the same work.
pub fn begin(db: &Connection, deadline: Option<Instant>) -> Result<Transaction<'_>> {
    let commits = || db.pragma_query_value(None, "data_version", |row| row.get::<_, i64>(0));
    loop {
        let before = commits()?;
        match Transaction::new_unchecked(db, TransactionBehavior::Immediate) {
            Err(error) if is_busy(&error) && deadline.is_none() && commits()? != before => {}
            outcome => return outcome,
        }
    }
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

/// Moves the write-ahead log into the file and empties it, which also drops the old copies of changed pages.
pub fn empty_log(db: &Connection) -> Result<()> {
    db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
}
