//! Finding the `runs` folders that hold audit trails.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;

use super::run::is_session_file;
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::place::resolved;
use crate::files::workspace::Workspace;

pub const POINTER: &str = ".current_session";
/// In the order that a flush appends them.
pub const UNFLUSHED: [&str; 2] = ["audit_buffer.jsonl", "audit_pending.jsonl"];

/// How many subfolders are looked in, nearest first. A project with no trail at its top is unlikely to
/// have one below, and should not pay for a long search at every start.
const SUBFOLDERS_BESIDE_A_TRAIL: usize = 1000;
const SUBFOLDERS_OTHERWISE: usize = 30;
/// A trail under one of these is someone else's, or a test's.
const SKIPPED_FOLDERS: &str =
    "node_modules vendor third_party target build dist venv __pycache__ fixtures testdata samples examples";

fn dot_folders(homes: &Homes) -> impl Iterator<Item = &Path> {
    [".claude", ".codex", ".boo"].map(Path::new).into_iter().chain(homes.audit_dot_folder.as_deref())
}

fn candidates_in(folder: &Path, homes: &Homes) -> Vec<PathBuf> {
    dot_folders(homes).map(|parent| folder.join(parent).join("runs")).chain([folder.join("runs")]).collect()
}

/// Every place in which a root is looked for, each once.
pub fn candidates(workspace: &Workspace) -> Vec<PathBuf> {
    let homes = &workspace.homes;
    let mut roots: Vec<PathBuf> = workspace.folders.iter().flat_map(|folder| candidates_in(folder, homes)).collect();
    let most = match roots.iter().any(|root| !root.ends_with(workspace.root.join("runs")) && root.is_dir()) {
        // Below the home folder lie other projects.
        _ if homes.home.starts_with(&workspace.root) => 0,
        true => SUBFOLDERS_BESIDE_A_TRAIL,
        false if workspace.git.is_some() => SUBFOLDERS_OTHERWISE,
        false => 0,
    };
    roots.extend(in_subfolders(&workspace.root, homes, most));
    let mut seen = HashSet::new();
    roots.retain(|root| seen.insert(resolved(root)));
    roots
}

/// The hooks write under the folder that the agent is in, so an agent that works in a subfolder leaves a root there.
fn in_subfolders(top: &Path, homes: &Homes, most: usize) -> Vec<PathBuf> {
    let (mut roots, mut waiting) = (Vec::new(), VecDeque::from([top.to_owned()]));
    for _ in 0..most {
        let Some(folder) = waiting.pop_front() else { break };
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let is_wanted =
            |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir()) || entry.file_name() == ".git";
        let mut names: Vec<String> =
            entries.filter(is_wanted).filter_map(|entry| entry.file_name().into_string().ok()).collect();
        // Another repository, or a worktree, is a workspace of its own.
        if folder != top && names.iter().any(|name| name == ".git") {
            continue;
        }
        names.sort();
        for name in names {
            if dot_folders(homes).any(|dot_folder| dot_folder == Path::new(&name)) {
                roots.extend(Some(folder.join(name).join("runs")).filter(|root| root.is_dir()));
            } else if !name.starts_with('.') && name != "runs" && !SKIPPED_FOLDERS.split(' ').any(|other| other == name)
            {
                waiting.push_back(folder.join(name));
            }
        }
    }
    roots
}

pub fn has_root(folder: &Path, homes: &Homes) -> bool {
    let files = Files::once(TimeZone::UTC);
    candidates_in(folder, homes).iter().any(|root| is_root(root, &files.list(root), &files))
}

/// `runs` is a common name, so a root has to show a sign of being one.
pub fn is_root(root: &Path, names: &[String], files: &Files) -> bool {
    let has_entries = || {
        let index = files.json_source(&root.join("index.json"), |source, _| source.contains("\"entries\""));
        index.is_some_and(|has_entries| *has_entries)
    };
    names.iter().any(|name| name == POINTER || UNFLUSHED.contains(&name.as_str()))
        || has_entries()
        || names.iter().any(|name| files.list(&root.join(name)).iter().any(|inner| is_session_file(inner)))
}
