//! What git's own files say of a repository. Reading them is far quicker than running git.

use std::fs;
use std::path::{Path, PathBuf};

use super::place::resolved;
use super::whole::read_text;

/// The checkouts of the repository whose common directory is `git`.
pub fn checkouts(git: &Path) -> impl Iterator<Item = PathBuf> {
    let linked = fs::read_dir(git.join("worktrees")).into_iter().flatten().flatten();
    checkout_of(git)
        .into_iter()
        .chain(linked.filter_map(|entry| Some(resolved(pointer(&entry.path(), "gitdir")?.parent()?))))
}

/// The names that the default branch may have.
pub fn default_branches(git: Option<&Path>) -> Vec<String> {
    let pointer = git.and_then(|git| read_text(&git.join("refs/remotes/origin/HEAD")).ok());
    let of_remote = pointer.and_then(|line| Some(line.trim().strip_prefix("ref: refs/remotes/origin/")?.to_owned()));
    ["main", "master", "trunk"].map(str::to_owned).into_iter().chain(of_remote).collect()
}

/// The path written in one of git's one-line files.
fn pointer(folder: &Path, name: &str) -> Option<PathBuf> {
    let line = read_text(&folder.join(name)).ok()?;
    Some(folder.join(line.strip_prefix("gitdir:").unwrap_or(&line).trim()))
}

/// The directory that all worktrees share, if `folder` is the top of one.
pub fn common_directory(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder.join(".git");
    let own = if dot_git.is_dir() { dot_git } else { pointer(folder, ".git")? };
    Some(resolved(&pointer(&own, "commondir").unwrap_or(own)))
}

/// A submodule's git directory names its checkout. Any other lies in it, as `.git` or beside a `.git` that points to it.
fn checkout_of(git: &Path) -> Option<PathBuf> {
    let parent = git.parent()?;
    if git.ends_with(".git") || common_directory(parent).is_some_and(|common| common == git) {
        return Some(parent.to_owned());
    }
    let named = setting(git, "[core]", "worktree")?;
    Some(resolved(&git.join(named)))
}

/// The address that the repository around `folder` was cloned from. The folder itself need not exist.
pub fn remote(folder: &Path) -> Option<String> {
    let git = folder.ancestors().find_map(common_directory)?;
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
