//! Which folders' conversations are this workspace's.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use crate::agents::transcript::Origin;
use crate::files::git;
use crate::files::lock::held;
use crate::files::place::innermost;
use crate::files::place::resolved;
use crate::files::place::under_wsl;
use crate::files::workspace::Workspace;

#[derive(Debug, Default)]
pub struct Owner {
    /// The workspace's worktrees, and where it used to be.
    pub roots: Vec<PathBuf>,
    checkout: PathBuf,
    /// Where its repository was cloned from, as [`address`] spells it. Git is asked only when that matters.
    remote: OnceLock<Option<String>>,
    /// The answers of [`Self::local`], which asks the disk. Thousands of transcripts share a few folders.
    known: Mutex<HashMap<String, Option<PathBuf>>>,
}

impl Owner {
    pub fn new(workspace: &Workspace, former_paths: &[PathBuf]) -> Self {
        let roots = [&workspace.worktrees(), former_paths].concat();
        Self { roots, checkout: workspace.root.clone(), ..Self::default() }
    }

    /// The folder as this machine spells it, if it lies under a root.
    pub fn local(&self, recorded: &Path) -> Option<PathBuf> {
        let is_ours = |folder: &PathBuf| {
            innermost(&self.roots, folder).is_some() && !folder.components().any(|part| part == Component::ParentDir)
        };
        let find = || {
            let mut spellings = std::iter::once(recorded.to_owned()).chain(under_wsl(&recorded.to_string_lossy()));
            spellings.find_map(|folder| {
                let is_absolute = folder.is_absolute();
                Some(folder.clone()).filter(is_ours).or_else(|| is_absolute.then(|| resolved(&folder)).filter(is_ours))
            })
        };
        let mut known = held(&self.known);
        known.entry(recorded.to_string_lossy().into_owned()).or_insert_with(find).clone()
    }

    pub fn owns(&self, origin: &Origin) -> bool {
        let Some(folder) = &origin.folder else { return false };
        self.local(folder).is_some() || self.was_a_worktree(folder, origin.repository.as_deref())
    }

    /// Git forgets a worktree that is removed, so only the repository's address tells whose it was.
    /// A folder that is still there, or that was part of another clone, is another workspace's.
    fn was_a_worktree(&self, folder: &Path, repository: Option<&str>) -> bool {
        let Some(theirs) = repository.filter(|_| !folder.exists()).map(address) else { return false };
        let own = self.remote.get_or_init(|| remote_of(&self.checkout));
        *own == Some(theirs) && remote_of(folder) != *own
    }

    /// Where a conversation that worked in `folders`, and last in `last`, can be resumed: where it began, unless
    /// it has moved to another worktree since.
    pub fn resume_in(&self, folders: &[PathBuf], last: Option<&Path>) -> Option<PathBuf> {
        let last = last.and_then(|last| self.local(last));
        let mut ours = folders.iter().filter_map(|folder| self.local(folder));
        ours.find(|folder| {
            last.as_ref().is_none_or(|last| innermost(&self.roots, last) == innermost(&self.roots, folder))
        })
        .or_else(|| folders.first().cloned())
    }
}

fn remote_of(folder: &Path) -> Option<String> {
    git::remote(folder).as_deref().map(address)
}

/// `example.org/pat/tides`, whether it was cloned by HTTPS or by SSH.
fn address(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let rest = url.split_once("://").map_or(&*url, |(_, rest)| rest);
    let rest = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).trim_end_matches('/');
    rest.trim_end_matches(".git").replace(':', "/")
}

#[cfg(all(test, unix))]
mod tests {
    use std::path::{Path, PathBuf};

    use super::{Owner, address};

    fn owner(roots: &[&str]) -> Owner {
        Owner { roots: roots.iter().map(PathBuf::from).collect(), ..Owner::default() }
    }

    #[test]
    fn windows_spellings_of_a_wsl_folder_are_the_same_folder() {
        let owner = owner(&["/home/pat/tides", "/mnt/d/charts"]);
        let local = |folder: &str| owner.local(Path::new(folder));
        for folder in [r"C:\home\pat\tides", r"\\wsl$\Ubuntu\home\pat\tides", r"\\?\UNC\wsl.localhost\U\home\pat\tides"]
        {
            assert_eq!(local(folder), Some("/home/pat/tides".into()), "{folder}");
        }
        assert_eq!(local(r"D:\charts\src"), Some("/mnt/d/charts/src".into()));
        assert_eq!([r"C:\home\pat\tides-old", "/home/pat/tides/../other", "."].map(local), [None, None, None]);
    }

    #[test]
    fn a_conversation_resumes_where_it_began_unless_it_moved_to_another_worktree() {
        let owner = owner(&["/w", "/w/trees/x"]);
        let folders = ["/w/app", "/w/app/src", "/w/trees/x", "/w/trees/x/src"].map(PathBuf::from);
        let resume_in = |last: &str| owner.resume_in(&folders, Some(Path::new(last))).unwrap();
        assert_eq!(
            ["/w/app/src", "/w/trees/x/src", "/tmp"].map(resume_in),
            ["/w/app", "/w/trees/x", "/w/app"].map(PathBuf::from)
        );
    }

    #[test]
    fn a_repository_has_one_address_however_it_was_cloned() {
        for url in
            ["git@example.org:Pat/tides.git", "https://pat:x@example.org/pat/tides/", "ssh://git@example.org/pat/tides"]
        {
            assert_eq!(address(url), "example.org/pat/tides");
        }
    }
}
