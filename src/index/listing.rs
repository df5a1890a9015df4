//! Finding the transcripts on the disk, without reading them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::owner::Owner;
use super::stored::{Key, Stored, key_of};
use crate::agents::transcript::{Origin, Transcript};
use crate::agents::{self, Agent};
use crate::files::cache::Files;
use crate::files::place::resolved;
use crate::files::workspace::Workspace;
use crate::model::findings::Searched;

/// Whose conversations count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Projects {
    #[default]
    This,
    All,
}

/// Where to look for transcripts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wanted {
    pub agents: Vec<&'static dyn Agent>,
    pub projects: Projects,
    /// Narrows all projects to the transcripts whose names hold this, such as the start of an id.
    pub name_holds: String,
    /// Files and folders that count wherever they were recorded.
    pub named: Vec<PathBuf>,
    /// Where the workspace used to be.
    pub former_paths: Vec<PathBuf>,
}

/// Why a transcript is of interest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interest {
    /// Only if it was recorded in this workspace.
    IfOurs,
    /// Another conversation begins in it.
    Base,
    /// The user asked for it, wherever it was recorded.
    Asked,
}

/// A transcript that is on the disk.
#[derive(Clone, Debug)]
pub struct Listed {
    pub agent: &'static dyn Agent,
    pub transcript: Transcript,
    pub interest: Interest,
    /// As of the transcript's revision, once it is known.
    pub origin: Option<Origin>,
    /// As it was last read, if it is worth reading.
    pub stored: Option<Arc<Stored>>,
    /// The index has all that is needed of this revision.
    pub is_synced: bool,
}

impl Listed {
    fn new(agent: &'static dyn Agent, transcript: Transcript, interest: Interest) -> Self {
        Self { agent, transcript, interest, origin: None, stored: None, is_synced: false }
    }

    pub fn name_holds(&self, id: &str) -> bool {
        self.transcript.file.to_string_lossy().contains(id) || self.transcript.part.contains(id)
    }

    /// A subagent's transcript counts only as part of its parent's conversation.
    pub fn is_worth_reading(&self, owner: &Owner) -> bool {
        let origin = self.origin.as_ref().filter(|origin| !origin.is_subagent || origin.parent.is_some());
        origin.is_some_and(|origin| {
            self.interest != Interest::IfOurs || owner.owns(origin) || self.may_have_moved_here(origin, &owner.roots)
        })
    }

    /// A transcript of `tides-old` looks as if it were filed under `tides`, but its own folder fits better.
    fn may_have_moved_here(&self, origin: &Origin, roots: &[PathBuf]) -> bool {
        let fit = |folder: &PathBuf| {
            self.agent.is_filed_under(&self.transcript, std::slice::from_ref(folder)).then(|| folder.as_os_str().len())
        };
        roots.iter().filter_map(fit).max().is_some_and(|ours| Some(ours) > origin.folder.as_ref().and_then(fit))
    }
}

/// Gives the agent that a file was read as before, if it has not changed since.
pub type KnownAgent<'a> = &'a dyn Fn(&Transcript) -> Option<&'static dyn Agent>;

impl Wanted {
    pub(super) fn list(
        &self,
        workspace: &Workspace,
        roots: &[PathBuf],
        files: &Files,
        known_agent: KnownAgent,
    ) -> HashMap<Key, Box<Listed>> {
        let keyed = |listed: Listed| (key_of(&listed.transcript), Box::new(listed));
        let mut all = HashMap::new();
        for &agent in &self.agents {
            all.extend(agent.discover(workspace, roots, files).into_iter().map(|transcript| {
                let mut listed = Listed::new(agent, transcript, Interest::IfOurs);
                if self.projects == Projects::All && listed.name_holds(&self.name_holds) {
                    listed.interest = Interest::Asked;
                }
                keyed(listed)
            }));
        }
        let named: Vec<PathBuf> = self.named.iter().flat_map(|path| files_under(path, files)).collect();
        // A named file may be one that was just found, by another path.
        let file_names: HashSet<_> = named.iter().filter_map(|file| file.file_name()).collect();
        let mut namesakes: HashMap<PathBuf, Vec<&mut Listed>> = HashMap::new();
        for listed in all.values_mut().filter(|_| !named.is_empty()) {
            if listed.transcript.file.file_name().is_some_and(|name| file_names.contains(name)) {
                namesakes.entry(resolved(&listed.transcript.file)).or_default().push(listed);
            }
        }
        let mut further = Vec::new();
        for file in &named {
            let known = if namesakes.is_empty() { None } else { namesakes.get_mut(&resolved(file)) };
            match known {
                Some(known) => known.iter_mut().for_each(|listed| listed.interest = Interest::Asked),
                None => further.extend(recognise(file, files, known_agent)),
            }
        }
        all.extend(further.into_iter().map(keyed));
        all
    }

    pub fn places(&self, workspace: &Workspace) -> Vec<Searched> {
        let of_agent = |agent: &&'static dyn Agent| {
            let source = agent.source();
            agent.places(&workspace.homes).into_iter().map(move |path| Searched { source, path, sessions: 0 })
        };
        self.agents.iter().flat_map(of_agent).collect()
    }

    pub(super) fn finds_nothing(&self, workspace: &Workspace, files: &Files) -> bool {
        self.named.is_empty() && self.list(workspace, &workspace.worktrees(), files, &|_| None).is_empty()
    }
}

fn recognise(file: &Path, files: &Files, known_agent: KnownAgent) -> Vec<Listed> {
    if let Some(transcript) = Transcript::in_file(file.to_owned())
        && let Some(agent) = known_agent(&transcript)
    {
        return vec![Listed::new(agent, transcript, Interest::Asked)];
    }
    for &agent in agents::ALL {
        let found = agent.recognise(file, files);
        if !found.is_empty() {
            return found.into_iter().map(|transcript| Listed::new(agent, transcript, Interest::Asked)).collect();
        }
    }
    if file.metadata().is_ok_and(|metadata| !metadata.is_file() || metadata.len() > 0) {
        files.warn(file, 0, "it is not a transcript of any agent that this version knows, so it was skipped");
    }
    Vec::new()
}

/// `path`, or all under it that may be transcripts.
fn files_under(path: &Path, files: &Files) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    // Two links may lead to one folder, whose files must not count twice.
    let mut entered = HashSet::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| !entry.file_type().is_dir() || entered.insert(resolved(entry.path()))) {
        match entry {
            Ok(entry) if entry.depth() > 0 && agents::may_be_transcript(entry.path()) => found.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                if let Some(cause) = error.io_error().filter(|cause| cause.kind() != std::io::ErrorKind::NotFound) {
                    files.warn(error.path().unwrap_or(path), 0, format!("it cannot be read: {cause}"));
                }
            }
        }
    }
    found
}
