//! Finding the transcripts on the disk, without reading them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::build::{Interest, Listed};
use super::stored::Name;
use crate::agents::transcript::Transcript;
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

/// The agent that a file was read as before, if it has not changed since.
pub type Recall<'a> = &'a dyn Fn(&Transcript) -> Option<&'static dyn Agent>;

impl Wanted {
    fn listed(&self, agent: &'static dyn Agent, transcript: Transcript) -> Listed {
        let is_asked = self.projects == Projects::All && Name::of(&transcript).holds(&self.name_holds);
        let interest = if is_asked { Interest::Asked } else { Interest::IfOurs };
        Listed { agent, transcript, interest, origin: None }
    }

    pub(super) fn list(
        &self,
        workspace: &Workspace,
        roots: &[PathBuf],
        files: &Files,
        recall: Recall,
    ) -> HashMap<Name, Listed> {
        let mut all = HashMap::new();
        for &agent in &self.agents {
            let found = agent.discover(workspace, roots, files);
            all.extend(found.into_iter().map(|transcript| (Name::of(&transcript), self.listed(agent, transcript))));
        }
        let named: Vec<PathBuf> = self.named.iter().flat_map(|path| files_under(path, files)).collect();
        // A named file may be one that was just found, by another path.
        let file_names: HashSet<_> = named.iter().filter_map(|file| file.file_name()).collect();
        let mut namesakes: HashMap<PathBuf, Vec<&mut Listed>> = HashMap::new();
        for listed in all.values_mut() {
            if listed.transcript.file.file_name().is_some_and(|name| file_names.contains(name)) {
                namesakes.entry(resolved(&listed.transcript.file)).or_default().push(listed);
            }
        }
        let mut further = Vec::new();
        for file in &named {
            let known = if namesakes.is_empty() { None } else { namesakes.get_mut(&resolved(file)) };
            match known {
                Some(known) => known.iter_mut().for_each(|listed| listed.interest = Interest::Asked),
                None => further.extend(recognise(file, files, recall)),
            }
        }
        all.extend(further.into_iter().map(|listed| (Name::of(&listed.transcript), listed)));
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

fn recognise(file: &Path, files: &Files, recall: Recall) -> Vec<Listed> {
    let asked = |agent, transcript| Listed { agent, transcript, interest: Interest::Asked, origin: None };
    if let Some(transcript) = Transcript::in_file(file.to_owned())
        && let Some(agent) = recall(&transcript)
    {
        return vec![asked(agent, transcript)];
    }
    for &agent in agents::ALL {
        let found = agent.recognise(file, files);
        if !found.is_empty() {
            return found.into_iter().map(|transcript| asked(agent, transcript)).collect();
        }
    }
    if file.metadata().is_ok_and(|metadata| !metadata.is_file() || metadata.len() > 0) {
        files.warn(file, 0, "it is not a transcript of any agent that this version knows, so it was skipped");
    }
    Vec::new()
}

/// `path`, or all under it that may be transcripts. Each folder is entered once, so a loop of links ends.
fn files_under(path: &Path, files: &Files) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let (mut found, mut waiting, mut entered) = (Vec::new(), vec![path.to_owned()], HashSet::new());
    while let Some(folder) = waiting.pop() {
        if entered.insert(resolved(&folder)) {
            for path in files.list(&folder).into_iter().map(|name| folder.join(name)) {
                if agents::may_be_transcript(&path) {
                    found.push(path);
                } else if path.is_dir() {
                    waiting.push(path);
                }
            }
        }
    }
    found
}
