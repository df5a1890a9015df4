//! The projects to offer where the app is started outside any.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jiff::Timestamp;
use rayon::prelude::*;

use super::resume::hand_over;
use crate::agents::{self, Agent};
use crate::files::program;
use crate::ops::context::{Context, find_workspace};
use crate::report::snapshot::Snapshot;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Project {
    pub root: PathBuf,
    pub conversations: usize,
    pub last_active: Option<Timestamp>,
}

/// The projects that have conversations, the latest first. There are none to offer from inside a project.
/// Only the first records of each transcript are read.
pub fn to_offer(context: &Context, snapshot: &Snapshot) -> Vec<Project> {
    let workspace = &context.workspace;
    let has_records = snapshot.sessions.iter().any(|session| !session.source.is_transcript());
    if workspace.git.is_some() || has_records || !context.named_transcripts.is_empty() {
        return Vec::new();
    }
    let read = context.config.sources.iter().filter_map(|source| agents::of(*source));
    let found = |agent: &'static dyn Agent| {
        agent.discover(workspace, &[], &context.files).into_iter().map(move |transcript| (agent, transcript))
    };
    let transcripts: Vec<_> = read.flat_map(found).collect();
    let placed = transcripts.par_iter().filter_map(|(agent, transcript)| {
        let origin = agent.origin(transcript, &[]);
        Some((origin.folder.filter(|folder| folder.is_absolute() && !origin.is_subagent)?, transcript.modified))
    });

    let (mut roots, mut projects) = (HashMap::new(), HashMap::<PathBuf, Project>::new());
    for (folder, modified) in placed.collect::<Vec<_>>() {
        let root = roots.entry(folder).or_insert_with_key(|folder| {
            Some(find_workspace(folder, workspace.homes.clone()).ok()?.main_checkout().to_owned())
        });
        let Some(root) = root else { continue };
        let project =
            projects.entry(root.clone()).or_insert_with(|| Project { root: root.clone(), ..Project::default() });
        (project.conversations, project.last_active) = (project.conversations + 1, project.last_active.max(modified));
    }
    // A folder in which an agent has worked is a project, but anyone starts one in their home folder now and then.
    if projects.contains_key(&workspace.root) && (workspace.root != workspace.homes.home || projects.len() == 1) {
        return Vec::new();
    }
    let mut projects: Vec<Project> = projects.into_values().collect();
    projects.sort_by(|one, other| (other.last_active, &one.root).cmp(&(one.last_active, &other.root)));
    projects
}

/// Starts the app afresh in `root`, in place of this process.
pub fn open(context: &Context, root: &Path) -> Result<ExitCode> {
    let level = context.config.level.to_string();
    let start = |own: PathBuf| hand_over(program::command(own)?.args(["--level", &level, "-C"]).arg(root));
    std::env::current_exe().and_then(start).map_err(|error| {
        Problem::new(format!("could not open {}: {error}", root.display()), "Start dwp-tui in that folder.")
    })
}
