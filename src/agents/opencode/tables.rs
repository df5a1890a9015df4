//! OpenCode's database. It also holds credentials, so no table is read but those named here.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rusqlite::Connection;

use super::session::{Header, Session, StoredMessage, time};
use crate::agents::reading::database::{has_table, open, rows};
use crate::agents::reading::{Key, Recorder, TodoItem, TodoStep, listing};
use crate::agents::transcript::Transcript;
use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::text;

/// One set of tables.
struct Tables {
    sessions: &'static str,
    messages: &'static str,
    /// The columns that put a session's messages in order.
    order: &'static [&'static str],
    /// The column with a message's type.
    kind: &'static str,
    parts: &'static str,
    part_order: &'static str,
}

/// The newest comes first.
const VERSIONS: [Tables; 2] = [
    Tables {
        sessions: "session_v2",
        messages: "session_message",
        order: &["seq"],
        kind: "type",
        parts: "session_part",
        part_order: "ordinal",
    },
    Tables {
        sessions: "session",
        messages: "message",
        order: &["time_created", "id"],
        kind: "''",
        parts: "part",
        part_order: "id",
    },
];

pub fn is_sqlite(file: &Path) -> bool {
    let mut start = [0; 16];
    file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"SQLite format 3\0"
}

fn versions(database: &Connection) -> rusqlite::Result<Vec<&'static Tables>> {
    let is_there =
        |tables: &'static Tables| has_table(database, tables.sessions).map(|is_there| is_there.then_some(tables));
    VERSIONS.iter().filter_map(|tables| is_there(tables).transpose()).collect()
}

pub fn list(file: &Path, files: &Files) -> Vec<Transcript> {
    if listing::transcript(file.to_owned(), files).is_none() {
        return Vec::new();
    }
    let mut found = Vec::new();
    if let Err(why) = list_into(file, &mut found) {
        let advice = "if OpenCode can open it, it may be newer than this version of dwp-tui";
        files.warn(
            file,
            0,
            format!("its conversations cannot be read ({}); {advice}", text::safe_start(&why.to_string(), 120)),
        );
    }
    found
}

fn list_into(file: &Path, found: &mut Vec<Transcript>) -> Result<(), Box<dyn std::error::Error>> {
    let database = open(file)?;
    let versions = versions(&database)?;
    if versions.is_empty() {
        return Err("it has no table of sessions".into());
    }
    let mut ids = HashSet::new();
    for tables in versions {
        let Tables { sessions, messages, parts, .. } = tables;
        // Only the last message of a session changes, so the others need only be counted.
        let newest_first = text::join(tables.order.iter().map(|column| format!("{column} DESC")), ", ");
        let last = format!("FROM {messages} WHERE session_id = s.id ORDER BY {newest_first} LIMIT 1");
        let of_parts = match has_table(&database, parts)? {
            true => format!(
                "(SELECT count(*) || ' ' || max(time_updated) FROM {parts} WHERE message_id = (SELECT id {last}))"
            ),
            false => "''".to_owned(),
        };
        let query = format!(
            "SELECT id, time_updated, title, revert, (SELECT count(*) FROM {messages} WHERE session_id = s.id),
                    (SELECT id || ' ' || time_updated {last}), {of_parts}
             FROM {sessions} s ORDER BY time_created, id"
        );
        for row in rows::<7>(&database, &query, [])? {
            if ids.insert(row[0].clone()) {
                let (revision, modified) = (format!("{sessions} {:x}", Key::of(&row).0), time(Json(&row[1])));
                found.push(Transcript { file: file.to_owned(), part: row[0].clone(), revision, modified });
            }
        }
    }
    Ok(())
}

fn find(database: &Connection, id: &str) -> rusqlite::Result<(Header, &'static Tables)> {
    for tables in versions(database)? {
        let sessions = tables.sessions;
        let query = format!("SELECT parent_id, directory, title, revert, time_created FROM {sessions} WHERE id = ?1");
        let Some([parent, folder, title, revert, created]) = rows(database, &query, [id])?.pop() else { continue };
        // Not every version has these columns.
        let optional = |column: &str| {
            let found = rows(database, &format!("SELECT {column} FROM {sessions} WHERE id = ?1"), [id]);
            found.unwrap_or_default().pop().map(|[value]| value).unwrap_or_default()
        };
        // A session that was migrated from the earliest files has only its project's folder.
        let of_project = || optional("(SELECT worktree FROM project WHERE id = project_id AND worktree != '/')");
        let folder = if folder.is_empty() { of_project() } else { folder };
        let (forked_from, permission, created) =
            (optional("fork_session_id"), optional("permission"), time(Json(&created)));
        return Ok((
            Header { id: id.to_owned(), parent, forked_from, folder, title, created, revert, permission },
            tables,
        ));
    }
    Err(rusqlite::Error::QueryReturnedNoRows)
}

pub fn header(file: &Path, id: &str) -> Option<Header> {
    Some(find(&open(file).ok()?, id).ok()?.0)
}

pub fn read(file: &Path, id: &str, out: &mut Recorder, reading: &mut Reading) -> rusqlite::Result<()> {
    let mut connection = open(file)?;
    // One transaction sees one moment, however much is written meanwhile.
    let database = connection.transaction()?;
    let (header, tables @ Tables { messages, kind, parts, part_order, .. }) = find(&database, id)?;
    let mut session = Session::begin(&header, out);
    let of_session =
        format!("SELECT id, {kind} FROM {messages} WHERE session_id = ?1 ORDER BY {}", tables.order.join(", "));
    let of_message = format!("SELECT data FROM {parts} WHERE message_id = ?1 ORDER BY {part_order}");
    let (has_parts, by_id) = (has_table(&database, parts)?, format!("SELECT data FROM {messages} WHERE id = ?1"));
    for [message, kind] in rows(&database, &of_session, [id])? {
        let [data] = rows(&database, &by_id, [&message])?.pop().unwrap_or_default();
        let parts = if has_parts { rows(&database, &of_message, [&message])? } else { Vec::new() };
        let parts = parts.iter().map(|[part]| part.as_str()).collect();
        session.message(&StoredMessage { id: &message, kind: &kind, data: &data, parts }, out, reading);
    }
    session.end(out);
    // 2.x keeps its to-dos only in the calls, and leaves those of 1.x behind in this table.
    if tables.sessions == "session" && has_table(&database, "todo")? {
        let todos = rows(&database, "SELECT content, status FROM todo WHERE session_id = ?1 ORDER BY position", [id])?;
        let items: Vec<TodoItem> =
            todos.iter().map(|[content, status]| TodoItem::new(Some(text::safe_line(content)), status, 0)).collect();
        if !items.is_empty() {
            out.todos().apply(TodoStep::Replace(items));
        }
    }
    Ok(())
}
