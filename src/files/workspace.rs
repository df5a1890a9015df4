//! Finding the workspace.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git;
use super::homes::Homes;
use super::trust::Trust;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug)]
pub struct Workspace {
    pub root: PathBuf,
    /// The root, and each folder on the way down to the current one.
    pub folders: Vec<PathBuf>,
    /// Git's common directory, which worktrees share.
    pub git: Option<PathBuf>,
    pub homes: Homes,
    pub trust: Arc<Trust>,
}

impl Workspace {
    /// Outside git, the root is the nearest folder that `holds_records`.
    pub fn find(start: &Path, homes: Homes, holds_records: fn(&Path, &Homes) -> bool) -> Result<Self> {
        let refusal = |why: &dyn std::fmt::Display| {
            Problem::new(format!("cannot start in {}: {why}", start.display()), "Name a folder that exists.")
        };
        let current = dunce::canonicalize(start).map_err(|error| refusal(&error))?;
        if !current.is_dir() {
            return Err(refusal(&"it is not a folder"));
        }
        let git = current.ancestors().find_map(|folder| Some((folder, git::common_directory(folder)?)));
        let mut below_home = current.ancestors().take_while(|folder| !homes.home.starts_with(folder));
        let root = git
            .as_ref()
            .map(|(root, _)| *root)
            .or_else(|| below_home.find(|folder| holds_records(folder, &homes)))
            .unwrap_or(&current)
            .to_owned();
        let mut folders: Vec<PathBuf> =
            current.ancestors().take_while(|folder| folder.starts_with(&root)).map(Path::to_owned).collect();
        folders.reverse();
        let mut workspace = Self { git: git.map(|(_, common)| common), root, folders, homes, trust: Arc::default() };
        workspace.trust = Arc::new(Trust::new(workspace.worktrees(), &workspace.homes.home));
        Ok(workspace)
    }

    /// What decisions on corrections are kept by.
    pub fn identity(&self) -> &Path {
        self.git.as_ref().unwrap_or(&self.root)
    }

    /// The checkout that holds git's common directory.
    pub fn main_checkout(&self) -> &Path {
        self.git.as_ref().filter(|git| git.ends_with(".git")).and_then(|git| git.parent()).unwrap_or(&self.root)
    }

    /// The root and the repository's other worktrees.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let others = self.git.iter().flat_map(|git| git::checkouts(&self.root, git));
        let mut all: Vec<PathBuf> = others.chain([self.root.clone()]).collect();
        all.sort();
        all.dedup();
        all
    }
}
