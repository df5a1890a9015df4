//! Finding the transcripts that may be this workspace's.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;

use super::reader::Beginning;
use crate::files::cache::{Files, Stamp};
use crate::files::workspace::{Homes, resolved};
use crate::model::findings::Searched;
use crate::model::source::Source;

/// A transcript names its folder within this many bytes.
const BEGINNING_BYTES: u64 = 1024 * 1024;
/// Where Claude Code cuts a folder's name.
const NAME_LIMIT: usize = 200;
/// How many of the newest files the hook looks into for one of this workspace's.
const HOOK_LOOKS: usize = 64;

/// The folders whose conversations count as this workspace's.
pub struct Owner(pub Vec<PathBuf>);

impl Owner {
    pub fn owns(&self, folder: &Path) -> bool {
        let under = |folder: &Path| self.0.iter().any(|root| folder.starts_with(root));
        under(folder) && !folder.components().any(|part| part == Component::ParentDir) || under(&resolved(folder))
    }

    fn may_own(&self, transcript: &Path, files: &Files) -> bool {
        // One that names no folder is read on, which tells what is wrong with it.
        beginning(transcript, files).is_none_or(|folder| self.owns(&folder))
    }

    /// The name is lossy, so this only says that the records are worth reading.
    fn may_have_named(&self, project: &str) -> bool {
        self.0.iter().any(|root| project.starts_with(&project_name(root)))
    }
}

fn project_name(folder: &Path) -> String {
    let name = folder.to_string_lossy();
    name.encode_utf16()
        .take(NAME_LIMIT)
        .map(|unit| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-'))
        .collect()
}

fn beginning(transcript: &Path, files: &Files) -> Option<PathBuf> {
    files.peek(transcript, BEGINNING_BYTES, Beginning::default())?.folder.clone()
}

fn is_transcript(name: &str) -> bool {
    name.ends_with(".jsonl") || name.ends_with(".jsonl.zst")
}

fn directly_in(folder: &Path, files: &Files) -> Vec<PathBuf> {
    files.list(folder).into_iter().filter(|name| is_transcript(name)).map(|name| folder.join(name)).collect()
}

/// Every transcript under `folder`. Each folder is entered once, so a loop of links ends.
pub fn under(folder: &Path, files: &Files) -> Vec<PathBuf> {
    let (mut found, mut waiting, mut entered) = (Vec::new(), vec![folder.to_owned()], HashSet::new());
    while let Some(folder) = waiting.pop() {
        if entered.insert(resolved(&folder)) {
            for name in files.list(&folder) {
                if is_transcript(&name) { &mut found } else { &mut waiting }.push(folder.join(name));
            }
            waiting.retain(|path| path.is_dir());
        }
    }
    found.sort();
    found
}

pub fn places(homes: &Homes, sources: &[Source]) -> Vec<Searched> {
    let all = [
        (Source::Agent("claude"), crate::agents::ALL[0].home(homes).join("projects")),
        (Source::Agent("codex"), crate::agents::ALL[1].home(homes).join("sessions")),
        (Source::Agent("codex"), crate::agents::ALL[1].home(homes).join("archived_sessions")),
    ];
    all.into_iter()
        .filter(|(source, _)| sources.contains(source))
        .map(|(source, path)| Searched { source, path, sessions: 0 })
        .collect()
}

pub fn all(places: &[Searched], owner: &Owner, files: &Files) -> Vec<PathBuf> {
    let of_project = |home: &Path, project: &String| {
        let mut transcripts = directly_in(&home.join(project), files);
        if !owner.may_have_named(project) {
            // A folder named after another project holds only that project's. One with a name of
            // the user's choosing, or reached through a link, has to be looked through.
            let first = transcripts.iter().find_map(|transcript| beginning(transcript, files));
            let is_anothers =
                first.is_some_and(|folder| project.starts_with(&project_name(&folder)) && !owner.owns(&folder));
            transcripts.retain(|transcript| !is_anothers && owner.may_own(transcript, files));
        }
        transcripts
    };
    let in_place = |place: &Searched| -> Vec<PathBuf> {
        match place.source {
            Source::Agent("claude") => {
                files.list(&place.path).par_iter().flat_map(|project| of_project(&place.path, project)).collect()
            }
            _ => under(&place.path, files)
                .into_par_iter()
                .filter(|transcript| owner.may_own(transcript, files))
                .collect(),
        }
    };
    places.iter().flat_map(in_place).collect()
}

/// The most recently written of this workspace's transcripts, other than the `excluded` ones.
pub fn latest(places: &[Searched], owner: &Owner, excluded: impl Fn(&Path) -> bool, files: &Files) -> Option<PathBuf> {
    let in_place = |place: &Searched| match place.source {
        Source::Agent("claude") => files
            .list(&place.path)
            .iter()
            .filter(|project| owner.may_have_named(project))
            .flat_map(|project| directly_in(&place.path.join(project), files))
            .collect(),
        _ => under(&place.path, files),
    };
    let newest = |place: &Searched| {
        let mut dated: Vec<_> = in_place(place)
            .into_iter()
            .filter(|path| !excluded(path))
            .filter_map(|path| Some(Reverse((Stamp::of(&path)?.modified(), path))))
            .collect();
        dated.sort();
        let is_a_conversation = |path: &Path| {
            files.peek(path, BEGINNING_BYTES, Beginning::default()).is_some_and(|beginning| {
                !beginning.is_subagent && beginning.folder.as_ref().is_some_and(|folder| owner.owns(folder))
            })
        };
        dated.into_iter().take(HOOK_LOOKS).map(|Reverse(dated)| dated).find(|(_, path)| is_a_conversation(path))
    };
    places.iter().filter_map(newest).max().map(|(_, path)| path)
}
