//! GitHub Copilot CLI.

mod reader;
mod setup;

use std::io;
use std::path::{Path, PathBuf};

pub use self::reader::Reader;
use super::agent::{Agent, Commands};
use super::reading::listing::{Layout, is_json_lines};
use super::reading::{TodoItem, database, lines};
use super::transcript::{Cursor, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::jsonl::Reading;
use crate::files::stamp::Stamp;
use crate::files::whole::read_text;
use crate::text;

const EVENTS: &str = "events.jsonl";
/// These lie beside the events, and hold the title and the to-dos.
const ABOUT: &str = "workspace.yaml";
const TODOS: &str = "session.db";
const BESIDE: [&str; 3] = [ABOUT, TODOS, "session.db-wal"];
/// `<session>/events.jsonl`, or earlier `<session>.jsonl`.
const LAYOUT: Layout = Layout {
    depths: 1..=2,
    is_transcript: |names| matches!(names, [_, EVENTS]) || names.len() == 1 && is_json_lines(names),
    may_hold_some: |_| true,
};

pub struct Copilot;

impl Agent for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn home(&self, homes: &Homes) -> PathBuf {
        homes.variable("COPILOT_HOME").unwrap_or_else(|| homes.home.join(".copilot"))
    }

    fn commands(&self) -> Commands {
        Commands::of("copilot -i {prompt}", "copilot --resume={session}", "")
    }

    fn places(&self, homes: &Homes) -> Vec<PathBuf> {
        vec![self.home(homes).join("session-state")]
    }

    fn transcripts_in(&self, changed: &Path, homes: &Homes, files: &Files) -> Vec<Transcript> {
        let events = BESIDE.iter().any(|name| changed.ends_with(name)).then(|| changed.with_file_name(EVENTS));
        let found = LAYOUT.transcripts_in(events.as_deref().unwrap_or(changed), &self.places(homes), files);
        found.into_iter().map(with_what_lies_beside).collect()
    }

    fn recognise(&self, file: &Path, files: &Files) -> Vec<Transcript> {
        lines::recognise::<Reader>(file, files).into_iter().map(with_what_lies_beside).collect()
    }

    fn origin(&self, transcript: &Transcript, _roots: &[PathBuf]) -> Origin {
        let started_in =
            lines::find::<Reader, _>(&transcript.file, |event| event.starts().then(|| event.folder().into_owned()));
        let folder = started_in.filter(|folder| !folder.is_empty()).or_else(|| described(&transcript.file, "cwd"));
        Origin { folder: folder.map(PathBuf::from), ..Origin::default() }
    }

    /// `/cwd`, or a resume in another folder, moves it. The file beside the events names where it is now.
    fn is_filed_under(&self, transcript: &Transcript, roots: &[PathBuf]) -> bool {
        described(&transcript.file, "cwd")
            .is_some_and(|folder| roots.iter().any(|root| Path::new(&folder).starts_with(root)))
    }

    fn read(
        &self,
        transcript: &Transcript,
        from: Option<&Cursor>,
        reading: &mut Reading,
        found: &mut dyn FnMut(Found),
    ) -> io::Result<ReadSoFar> {
        let mut progress = lines::read::<Reader>(transcript, from, reading, found)?;
        let (file, about) = (&transcript.file, &mut progress.about);
        // Until it has been given a name, a conversation goes by its first prompt, which is no title.
        let is_first_prompt = |name: &str| {
            let opening = lines::find::<Reader, _>(file, |event| event.opening()).unwrap_or_default();
            let name = text::collapse(name);
            name == opening || name.strip_suffix("...").is_some_and(|start| opening.starts_with(start))
        };
        about.title = described(file, "name")
            .filter(|name| !is_first_prompt(name))
            .map(|name| text::safe_line(&name))
            .or(about.title.take());
        if let Some(list) = beside(file, TODOS).filter(|list| list.is_file()) {
            // A conversation that never had a to-do has no such table.
            let query = "SELECT title, status FROM todos ORDER BY rowid";
            let rows = database::open(&list).and_then(|list| database::rows(&list, query, [])).unwrap_or_default();
            let item = |[title, status]: [String; 2]| TodoItem::new(Some(text::safe_line(&title)), &status, 0);
            about.open_todos = rows.into_iter().map(item).filter_map(TodoItem::open).collect();
        }
        Ok(progress)
    }
}

fn beside(events: &Path, name: &str) -> Option<PathBuf> {
    events.ends_with(EVENTS).then(|| events.with_file_name(name))
}

fn with_what_lies_beside(mut transcript: Transcript) -> Transcript {
    let stamps = BESIDE.map(|name| beside(&transcript.file, name).and_then(|file| Stamp::of(&file)));
    transcript.revision.extend(stamps.iter().flatten().map(|stamp| format!(" {}", stamp.revision())));
    transcript
}

/// A value in the YAML beside the events. It has only plain keys, with a long value on indented lines.
fn described(events: &Path, key: &str) -> Option<String> {
    let source = read_text(&beside(events, ABOUT)?).ok()?;
    let mut lines = source.lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let first = if first.starts_with(['|', '>']) { "" } else { first };
    let value =
        text::join([first].into_iter().chain(lines.take_while(|line| line.starts_with(' ')).map(str::trim)), " ");
    let single_quoted = value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let unquoted = single_quoted.map(|inside| inside.replace("''", "'")).or_else(|| serde_json::from_str(&value).ok());
    Some(unquoted.unwrap_or(value)).filter(|value| !matches!(value.as_str(), "" | "null"))
}
