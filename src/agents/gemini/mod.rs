//! Gemini CLI.

mod reader;
mod setup;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub use self::reader::Reader;
use self::reader::parent_of;
use super::agent::{Agent, Commands};
use super::reading::listing::{self, Layout, stem};
use super::reading::{lines, read_whole};
use super::transcript::{Cursor, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::whole::read_text;

/// `<project>/chats/session-….jsonl`, and a subagent's in `chats/<parent>/`.
const LAYOUT: Layout = Layout {
    depths: 3..=4,
    is_transcript: |names| if names.len() == 3 { is_session(names[2]) } else { listing::is_json_lines(names) },
    may_hold_some: |names| matches!(names, [_] | [_, "chats", ..]),
};

pub struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn home(&self, homes: &Homes) -> PathBuf {
        homes.variable("GEMINI_CLI_HOME").unwrap_or_else(|| homes.home.clone()).join(".gemini")
    }

    fn commands(&self) -> Commands {
        Commands::of("gemini -i {prompt}", "gemini -r {session}", "")
    }

    fn places(&self, homes: &Homes) -> Vec<PathBuf> {
        vec![self.home(homes).join("tmp")]
    }

    /// An upgrade copies a project's folder, and a resume copies a `.json` to a `.jsonl`. The last copy has it all.
    fn transcripts_in(&self, changed: &Path, homes: &Homes, files: &Files) -> Vec<Transcript> {
        let mut found = LAYOUT.transcripts_in(changed, &self.places(homes), files);
        found.retain(|found| !is_document(&found.file) || !found.file.with_extension("jsonl").exists());
        let is_in_old_folder =
            |found: &Transcript| project(&found.file).is_some_and(|project| hash_in(project).is_some());
        let copied: HashSet<String> =
            found.iter().filter(|found| !is_in_old_folder(found)).map(|found| stem(&found.file).to_owned()).collect();
        found.retain(|found| !is_in_old_folder(found) || !copied.contains(stem(&found.file)));
        found
    }

    fn is_named_like_a_transcript(&self, file: &Path) -> bool {
        file.file_name().and_then(|name| name.to_str()).is_some_and(is_session)
    }

    fn recognise(&self, file: &Path, files: &Files) -> Vec<Transcript> {
        if !is_document(file) {
            return lines::recognise::<Reader>(file, files);
        }
        let is_own = read_text(file).is_ok_and(|source| Json(source.trim()).get("projectHash").exists());
        is_own.then(|| listing::transcript(file.to_owned(), files)).flatten().into_iter().collect()
    }

    fn origin(&self, transcript: &Transcript, roots: &[PathBuf]) -> Origin {
        let hashed = || {
            let hash = hash_in(project(&transcript.file)?)?;
            let of = |root: &Path| format!("{:x}", Sha256::digest(root.as_os_str().as_encoded_bytes()));
            roots.iter().find(|root| of(root) == hash).cloned()
        };
        Origin { folder: folder_of(&transcript.file).or_else(hashed), ..Origin::under(parent_of(&transcript.file)) }
    }

    fn read(
        &self,
        transcript: &Transcript,
        from: Option<&Cursor>,
        reading: &mut Reading,
        found: &mut dyn FnMut(Found),
    ) -> io::Result<ReadSoFar> {
        let file = &transcript.file;
        let mut progress = match is_document(file) {
            true => read_whole(stem(file), from, reading, found, |out, reading| {
                Reader::read_document(&read_text(file)?, out, reading)
            })?,
            false => lines::read::<Reader>(transcript, from, reading, found)?,
        };
        progress.about.last_folder = folder_of(file);
        progress.about.folders = progress.about.last_folder.iter().cloned().collect();
        Ok(progress)
    }
}

fn is_session(name: &str) -> bool {
    name.starts_with("session-") && (name.ends_with(".jsonl") || name.ends_with(".json"))
}

/// The old form is one JSON object.
fn is_document(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json")
}

fn project(file: &Path) -> Option<&Path> {
    file.ancestors().take(3).find(|folder| folder.ends_with("chats"))?.parent()
}

/// Old versions named a project's folder by the SHA-256 of its path.
fn hash_in(project: &Path) -> Option<&str> {
    project.file_name()?.to_str().filter(|name| name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// No record names the folder. A file beside the chats does, and so does the list of projects.
fn folder_of(file: &Path) -> Option<PathBuf> {
    let project = project(file)?;
    if let Ok(root) = read_text(&project.join(".project_root"))
        && !root.trim().is_empty()
    {
        return Some(root.trim().into());
    }
    let source = read_text(&project.parent()?.with_file_name("projects.json")).ok()?;
    let is_ours = |path: &str, slug: Json| match hash_in(project) {
        Some(hash) => format!("{:x}", Sha256::digest(path)) == hash,
        None => project.file_name().is_some_and(|name| name == &*slug.string()),
    };
    let projects = Json(source.trim()).get("projects").members();
    projects.into_iter().find(|(path, slug)| is_ours(path, *slug)).map(|(path, _)| path.into_owned().into())
}
