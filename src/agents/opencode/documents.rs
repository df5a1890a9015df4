//! OpenCode's JSON files: one for each session, message and part before 1.2, and what `opencode export` prints.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::session::{Header, Session, StoredMessage, time};
use crate::agents::reading::Recorder;
use crate::agents::reading::listing::{self, Layout, stem};
use crate::agents::transcript::Transcript;
use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::stamp::Stamp;
use crate::files::whole::read_text;

/// `<project>/<session>.json`.
const LAYOUT: Layout =
    Layout { depths: 2..=2, is_transcript: |names| names[1].ends_with(".json"), may_hold_some: |_| true };

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Document<'a> {
    id: Json<'a>,
    #[serde(rename = "parentID")]
    parent: Json<'a>,
    directory: Json<'a>,
    title: Json<'a>,
    time: Json<'a>,
    revert: Json<'a>,
    permission: Json<'a>,
    /// An export has the rest under `info`, and its messages beside that.
    info: Json<'a>,
    messages: Json<'a>,
}

impl Document<'_> {
    fn header(&self, file: &Path) -> Header {
        if self.info.is_object() {
            return Document { info: Json::default(), ..self.info.decode() }.header(file);
        }
        Header {
            id: self.id.string().into_owned(),
            parent: self.parent.string().into_owned(),
            forked_from: String::new(),
            folder: self.directory.str().map(Into::into).or_else(|| project_folder(file)).unwrap_or_default(),
            title: self.title.string().into_owned(),
            created: time(self.time.get("created")),
            revert: self.revert.0.to_owned(),
            permission: self.permission.0.to_owned(),
        }
    }
}

/// An early session names no folder, and its project's file does. Outside git, that says `/`.
fn project_folder(session: &Path) -> Option<String> {
    let source = read_text(&folder_of("project", stem(session.parent()?), session).with_extension("json")).ok()?;
    Some(Json::parse(&source).ok()?.get("worktree").str()?.into_owned()).filter(|folder| folder != "/")
}

pub fn list(sessions: &Path, files: &Files) -> Vec<Transcript> {
    LAYOUT.transcripts_in(sessions, &[sessions.to_owned()], files).into_iter().map(with_its_messages).collect()
}

pub fn recognise(file: &Path, files: &Files) -> Option<Transcript> {
    header(file).filter(|header| header.id.starts_with("ses_"))?;
    listing::transcript(file.to_owned(), files).map(with_its_messages)
}

fn with_its_messages(mut transcript: Transcript) -> Transcript {
    let messages = Stamp::of(&folder_of("message", stem(&transcript.file), &transcript.file));
    transcript.revision.extend(messages.map(|stamp| stamp.revision()));
    transcript
}

/// `storage/<kind>/<owner>`, in the storage that holds `session`.
fn folder_of(kind: &str, owner: &str, session: &Path) -> PathBuf {
    session.ancestors().nth(3).unwrap_or(session).join(kind).join(owner)
}

pub fn header(file: &Path) -> Option<Header> {
    Some(serde_json::from_str::<Document>(&read_text(file).ok()?).ok()?.header(file))
}

pub fn read(file: &Path, out: &mut Recorder, reading: &mut Reading) -> io::Result<()> {
    let source = read_text(file)?;
    let document: Document = serde_json::from_str(&source)?;
    let mut session = Session::begin(&document.header(file), out);
    for message in document.messages.items() {
        let (info, parts) = (message.get("info"), message.get("parts").items().iter().map(|part| part.0).collect());
        session.message(&StoredMessage { id: info.get("id").name(), kind: "", data: info.0, parts }, out, reading);
    }
    // Ids, and so names, are in order of time. A file that cannot be read is told as a damaged message.
    for message in files_in(&folder_of("message", stem(file), file)) {
        let content = |file: &PathBuf| read_text(file).unwrap_or_default();
        let parts: Vec<String> = files_in(&folder_of("part", stem(&message), file)).iter().map(content).collect();
        let parts = parts.iter().map(String::as_str).collect();
        session.message(&StoredMessage { id: stem(&message), kind: "", data: &content(&message), parts }, out, reading);
    }
    session.end(out);
    Ok(())
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files
}
