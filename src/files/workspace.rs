//! Finding the workspace, and the user's own folders.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use directories::{BaseDirs, ProjectDirs};

use super::whole::read_text;
use crate::text::problem::{Problem, Result};

/// What the environment says about where things are.
#[derive(Clone, Debug, Default)]
pub struct Homes {
    pub home: PathBuf,
    pub state: PathBuf,
    pub config: PathBuf,
    pub cache: PathBuf,
    /// The environment, in which each agent looks for its own variables.
    pub variables: HashMap<OsString, OsString>,
    pub dwp: Option<PathBuf>,
    pub audit_dot_folder: Option<PathBuf>,
    /// This machine's name, and this user's name and home, which a learning must not hold.
    pub private_names: Vec<String>,
}

impl Homes {
    /// The path in a variable that is set and not empty.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    pub fn from_environment() -> Result<Self> {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let (base, own) = BaseDirs::new()
            .zip(ProjectDirs::from("", "", "dwp-tui"))
            .ok_or_else(|| Problem::new("your home folder is not known", "Set HOME."))?;
        let home = base.home_dir();
        let names = ["USER", "LOGNAME", "USERNAME", "HOSTNAME", "COMPUTERNAME"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok());
        Ok(Self {
            state: own.data_local_dir().to_owned(),
            config: own.config_dir().join("config.toml"),
            cache: own.cache_dir().to_owned(),
            variables: std::env::vars_os().collect(),
            dwp: variable("DWP_DIR"),
            audit_dot_folder: variable("AUDIT_DOT_DIR"),
            private_names: names
                .chain(home.file_name().map(|name| name.to_string_lossy().into_owned()))
                .chain(host_name())
                .chain(home.to_str().map(str::to_owned))
                .collect(),
            home: resolved(home),
        })
    }
}

#[cfg(unix)]
fn host_name() -> Option<String> {
    rustix::system::uname().nodename().to_str().ok().map(str::to_owned)
}

/// Elsewhere the name is in `COMPUTERNAME`.
#[cfg(not(unix))]
fn host_name() -> Option<String> {
    None
}

#[derive(Clone, Debug)]
pub struct Workspace {
    pub root: PathBuf,
    /// The root, and each folder on the way down to the current one.
    pub folders: Vec<PathBuf>,
    /// Git's common directory, which worktrees share.
    pub git: Option<PathBuf>,
    pub homes: Homes,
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
        let git = current.ancestors().find_map(|folder| Some((folder, git_common_directory(folder)?)));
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
        Ok(Self { git: git.map(|(_, common)| common), root, folders, homes })
    }

    /// What decisions on corrections are kept by.
    pub fn identity(&self) -> &Path {
        self.git.as_ref().unwrap_or(&self.root)
    }

    /// The checkout that holds git's common directory.
    pub fn main_checkout(&self) -> &Path {
        self.git.as_ref().filter(|git| git.ends_with(".git")).and_then(|git| git.parent()).unwrap_or(&self.root)
    }

    /// The root and the repository's other worktrees, read from git's files rather than by running it.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let linked = self.git.iter().flat_map(|git| fs::read_dir(git.join("worktrees"))).flatten().flatten();
        let linked = linked.filter_map(|entry| Some(resolved(pointer(&entry.path(), "gitdir")?.parent()?)));
        let main = self.git.as_deref().and_then(checkout_of);
        let mut all: Vec<PathBuf> = [self.root.clone()].into_iter().chain(main).chain(linked).collect();
        all.sort();
        all.dedup();
        all
    }
}

/// `path` with its links resolved, where it exists.
pub fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The path written in one of git's one-line files.
fn pointer(folder: &Path, name: &str) -> Option<PathBuf> {
    let line = read_text(&folder.join(name)).ok()?;
    Some(folder.join(line.strip_prefix("gitdir:").unwrap_or(&line).trim()))
}

fn git_common_directory(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder.join(".git");
    let own = if dot_git.is_dir() { dot_git } else { pointer(folder, ".git")? };
    Some(resolved(&pointer(&own, "commondir").unwrap_or(own)))
}

/// A submodule's git directory names its checkout. Any other lies in it, as `.git` or beside a `.git` that points to it.
fn checkout_of(git: &Path) -> Option<PathBuf> {
    let parent = git.parent()?;
    if git.ends_with(".git") || git_common_directory(parent).is_some_and(|common| common == git) {
        return Some(parent.to_owned());
    }
    let named = setting(git, "[core]", "worktree")?;
    Some(resolved(&git.join(named)))
}

/// The address that the repository around `folder` was cloned from. The folder itself need not exist.
pub fn remote(folder: &Path) -> Option<String> {
    let git = folder.ancestors().find_map(git_common_directory)?;
    setting(&git, "[remote \"origin\"]", "url").or_else(|| setting(&git, "[remote ", "url"))
}

/// The first value of `key` in a section of the repository's config whose header starts so.
fn setting(git: &Path, header: &str, key: &str) -> Option<String> {
    let (config, mut is_inside) = (read_text(&git.join("config")).ok()?, false);
    config.lines().map(str::trim).find_map(|line| {
        if line.starts_with('[') {
            is_inside = line.starts_with(header);
        }
        let (name, value) = line.split_once('=').filter(|_| is_inside)?;
        name.trim().eq_ignore_ascii_case(key).then(|| value.trim().trim_matches('"').to_owned())
    })
}
