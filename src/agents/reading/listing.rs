//! Finding transcripts by their names, without opening them.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::agents::transcript::Transcript;
use crate::files::cache::Files;
use crate::files::place::resolved;

/// Where an agent keeps transcripts inside one of its folders.
pub struct Layout {
    /// A file directly in the folder is at depth 1.
    pub depths: RangeInclusive<usize>,
    /// Is given the names on the way to a file, its own last.
    pub is_transcript: fn(&[&str]) -> bool,
    /// Is given the names on the way to a folder, its own last.
    pub may_hold_some: fn(&[&str]) -> bool,
}

impl Layout {
    /// The transcripts of `places` that lie at or under `path`.
    pub fn transcripts_in(&self, path: &Path, places: &[PathBuf], files: &Files) -> Vec<Transcript> {
        let mut walk = Walk { layout: self, files, entered: HashSet::new(), found: Vec::new() };
        for place in places {
            if place.starts_with(path) {
                walk.visit(place, &[]);
            } else if let Some(names) = names_below(place, path)
                && (1..names.len()).all(|depth| (self.may_hold_some)(&names[..depth]))
            {
                walk.visit(path, &names);
            }
        }
        walk.found
    }
}

fn names_below<'a>(place: &Path, path: &'a Path) -> Option<Vec<&'a str>> {
    path.strip_prefix(place).ok()?.iter().map(|name| name.to_str()).collect()
}

struct Walk<'a> {
    layout: &'a Layout,
    files: &'a Files,
    /// Each folder is entered once, so that a link gives no doubles and a loop of links ends.
    entered: HashSet<PathBuf>,
    found: Vec<Transcript>,
}

impl Walk<'_> {
    fn visit(&mut self, path: &Path, names: &[&str]) {
        let Layout { depths, is_transcript, may_hold_some } = self.layout;
        if depths.contains(&names.len()) && is_transcript(names) {
            self.found.extend(transcript(path.to_owned(), self.files));
        } else if names.len() < *depths.end() && (names.is_empty() || may_hold_some(names)) {
            let inside = self.files.list(path);
            if !inside.is_empty() && self.entered.insert(resolved(path)) {
                inside.iter().for_each(|name| self.visit(&path.join(name), &[names, &[name]].concat()));
            }
        }
    }
}

/// The one conversation in `file`. Anything but a regular file gets a warning.
pub fn transcript(file: PathBuf, files: &Files) -> Option<Transcript> {
    match fs::metadata(&file) {
        Ok(metadata) if metadata.is_file() => return Some(Transcript::of(file, &metadata)),
        Ok(_) => files.warn(&file, 0, "it is not a regular file, so it was skipped"),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
        Err(error) => files.warn(&file, 0, format!("it cannot be read: {error}")),
    }
    None
}

pub fn is_json_lines(names: &[&str]) -> bool {
    names.last().is_some_and(|name| name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"))
}

/// A file's name without any of its extensions.
pub fn stem(file: &Path) -> &str {
    file.file_name().and_then(|name| name.to_str()?.split('.').next()).unwrap_or_default()
}
