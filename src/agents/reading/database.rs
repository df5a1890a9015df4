//! Looking into an agent's SQLite database, which the agent may be writing to.

use crate::files::place::resolved;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

/// The write-ahead log, which alone holds the latest rows while the agent runs.
pub fn log_of(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

pub fn open(database: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = if log_of(&resolved(database)).exists() {
        Connection::open_with_flags(database, flags)?
    } else {
        // Nothing has it open. Even a read-only connection would create the log, and leave it in the agent's folder.
        let path = database.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
        Connection::open_with_flags(format!("file:{path}?immutable=1"), flags | OpenFlags::SQLITE_OPEN_URI)?
    };
    connection.busy_timeout(Duration::from_millis(200))?;
    Ok(connection)
}

/// Each column of each row as text, whatever its type. Null is empty.
pub fn rows<const N: usize>(
    connection: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> rusqlite::Result<Vec<[String; N]>> {
    let text = |value: ValueRef| match value {
        ValueRef::Null => String::new(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into_owned(),
    };
    let mut statement = connection.prepare_cached(query)?;
    statement
        .query_map(parameters, |row| Ok(std::array::from_fn(|at| row.get_ref(at).map(text).unwrap_or_default())))?
        .collect()
}

pub fn has_table(connection: &Connection, name: &str) -> rusqlite::Result<bool> {
    Ok(!rows::<1>(connection, "SELECT name FROM sqlite_master WHERE type = 'table' AND name = ?1", [name])?.is_empty())
}
