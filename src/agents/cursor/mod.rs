//! Cursor, the editor and its CLI.

mod reader;
mod setup;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use self::reader::Reader;
use super::agent::{Agent, Commands};
use super::reading::listing::{self, Layout, stem};
use super::reading::{lines, read_whole};
use super::transcript::{self, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::whole::read_text;
use crate::text;

const TRANSCRIPTS: &str = "agent-transcripts";
const SUBAGENTS: &str = "subagents";
/// `<project>/agent-transcripts/<id>/<id>.jsonl`, or earlier a file directly in that folder. A subagent's is in
/// `<id>/subagents/`.
const LAYOUT: Layout = Layout {
    depths: 3..=5,
    is_transcript: |names| {
        names.last().is_some_and(|name| name.ends_with(".jsonl") || name.ends_with(".txt"))
            && (names.len() < 5 || names[3] == SUBAGENTS)
    },
    may_hold_some: |names| matches!(names, [_] | [_, TRANSCRIPTS, ..]),
};

pub struct Cursor;

impl Agent for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn home(&self, homes: &Homes) -> PathBuf {
        homes.variable("CURSOR_DATA_DIR").unwrap_or_else(|| homes.home.join(".cursor"))
    }

    fn commands(&self) -> Commands {
        Commands::of("agent {prompt}", "agent --resume {session}", "")
    }

    fn places(&self, homes: &Homes) -> Vec<PathBuf> {
        vec![self.home(homes).join("projects")]
    }

    fn transcripts_in(&self, changed: &Path, homes: &Homes, files: &Files) -> Vec<Transcript> {
        let mut found = LAYOUT.transcripts_in(changed, &self.places(homes), files);
        found.retain(|transcript| !has_newer_form(&transcript.file));
        found
    }

    fn is_named_like_a_transcript(&self, file: &Path) -> bool {
        is_plain_text(file) && project(file).is_some() && !has_newer_form(file)
    }

    fn recognise(&self, file: &Path, files: &Files) -> Vec<Transcript> {
        if !is_plain_text(file) {
            return lines::recognise::<Reader>(file, files);
        }
        let is_own = read_text(file).is_ok_and(|source| source.lines().any(|line| line.trim_end() == "user:"));
        is_own.then(|| listing::transcript(file.to_owned(), files)).flatten().into_iter().collect()
    }

    /// No record names the folder. A file beside the transcripts may; the project's own name is lossy, and can only
    /// be matched.
    fn origin(&self, transcript: &Transcript, roots: &[PathBuf]) -> Origin {
        let folder = project(&transcript.file).and_then(|project| {
            let name = project.file_name()?.to_str()?;
            trusted_folder(project)
                .or_else(|| roots.iter().find(|root| slug(root) == name).cloned())
                .or_else(|| roots.iter().find_map(|root| subfolder_named(name, root)))
        });
        let parent = transcript.file.parent().filter(|folder| folder.ends_with(SUBAGENTS)).and_then(Path::parent);
        Origin { folder, ..Origin::under(parent.map(|parent| stem(parent).to_owned())) }
    }

    fn read(
        &self,
        transcript: &Transcript,
        from: Option<&transcript::Cursor>,
        reading: &mut Reading,
        found: &mut dyn FnMut(Found),
    ) -> io::Result<ReadSoFar> {
        let file = &transcript.file;
        if !is_plain_text(file) {
            return lines::read::<Reader>(transcript, from, reading, found);
        }
        read_whole(stem(file), from, reading, found, |out, _| {
            Reader::read_plain_text(file, &read_text(file)?, out);
            Ok(())
        })
    }
}

fn is_plain_text(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "txt")
}

fn has_newer_form(file: &Path) -> bool {
    let id = stem(file);
    is_plain_text(file) && file.with_extension("jsonl").is_file()
        || file.with_file_name(id).join(format!("{id}.jsonl")).is_file()
}

fn project(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| folder.ends_with(TRANSCRIPTS))?.parent()
}

fn trusted_folder(project: &Path) -> Option<PathBuf> {
    let source = read_text(&project.join(".workspace-trusted")).ok()?;
    let folder = Json::parse(&source).ok()?.get("workspacePath").string();
    (!folder.is_empty()).then(|| folder.into_owned().into())
}

fn slug(folder: &Path) -> String {
    text::join(folder.to_string_lossy().split(|c: char| !c.is_ascii_alphanumeric()), "-")
}

/// The folder under `folder` whose slug is `project`. Only folders on the way there are listed.
fn subfolder_named(project: &str, folder: &Path) -> Option<PathBuf> {
    project.strip_prefix(&slug(folder)).filter(|rest| rest.starts_with('-'))?;
    let entries =
        fs::read_dir(folder).ok()?.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut inside: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    inside.sort();
    inside
        .into_iter()
        .find_map(|path| if slug(&path) == project { Some(path) } else { subfolder_named(project, &path) })
}
