//! Finding a repository, and the one way to run git in it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use super::place::resolved;
use super::program;
use super::whole::read_text;

/// Commands that never read a file's content, and so start no filter.
const WITHOUT_CONTENT: [&str; 6] = ["check-ignore", "config", "ls-files", "rev-list", "rev-parse", "symbolic-ref"];
/// What a config could start besides filters. Signatures are checked by a program that it names.
const STARTS_NOTHING: [&str; 4] =
    ["core.fsmonitor=false", "core.hooksPath=/dev/null", "log.showSignature=false", "protocol.allow=never"];

/// What a git command prints in the checkout whose root is `checkout`; `None` if it fails.
pub fn output(checkout: &Path, arguments: &[impl AsRef<OsStr>]) -> Option<String> {
    let output = run(checkout, arguments).filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The repository is named outright, since a clone can lay out any of its folders as one, with a config of its own.
/// The real config is not trusted either: an unpacked archive brings it along.
fn run(checkout: &Path, arguments: &[impl AsRef<OsStr>]) -> Option<Output> {
    let (name, arguments) = arguments.split_first()?;
    let name = name.as_ref().to_str()?;
    let filters = if WITHOUT_CONTENT.contains(&name) { Vec::new() } else { without_filters(checkout)? };
    let mut git = program::command("git").ok()?;
    git.args(["--git-dir=.git", "--work-tree=.", "--no-optional-locks", "--no-pager"]).current_dir(checkout);
    for setting in STARTS_NOTHING.into_iter().chain(filters.iter().map(String::as_str)) {
        git.args(["-c", setting]);
    }
    git.arg(name).args(match name {
        // Looking inside a submodule would start git there, with that one's filters.
        "status" => &["--ignore-submodules=dirty"][..],
        "blame" => &["--no-textconv"],
        "diff" | "log" | "show" => &["--no-textconv", "--no-ext-diff"],
        _ => &[],
    });
    // A partial clone would otherwise fetch the versions that it lacks.
    git.args(arguments).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    git.env_remove("GIT_INDEX_FILE").env_remove("GIT_COMMON_DIR").stdin(Stdio::null()).output().ok()
}

/// The settings that turn off every filter; `None` if one has a name that `-c` cannot spell.
fn without_filters(checkout: &Path) -> Option<Vec<String>> {
    let keys = output(checkout, &["config", "--null", "--name-only", "--list"])?;
    let of_filters = keys.split('\0').filter(|key| key.starts_with("filter."));
    of_filters.map(|key| (!key.contains(['=', '\u{fffd}'])).then(|| format!("{key}="))).collect()
}

/// The root of the innermost checkout that holds `folder`, which itself need not exist.
pub fn checkout_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| common_directory(folder).is_some())
}

/// The checkout that holds `file`, and the way to it from there.
pub fn locate(file: &Path) -> Option<(&Path, &Path)> {
    let checkout = checkout_around(file.parent()?)?;
    Some((checkout, file.strip_prefix(checkout).ok()?))
}

/// Locates many files, and looks at each folder above them once.
#[derive(Default)]
pub struct Locator(HashMap<PathBuf, (PathBuf, Option<PathBuf>)>);

impl Locator {
    /// Where `path` really is, and the checkout above it there.
    pub fn locate(&mut self, path: &Path) -> (PathBuf, Option<PathBuf>) {
        let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| !path.is_symlink()) else {
            let real = resolved(path);
            let checkout = locate(&real).map(|(checkout, _)| checkout.to_owned());
            return (real, checkout);
        };
        if !self.0.contains_key(folder) {
            let (real, above) = self.locate(folder);
            let is_checkout = real.join(".git").exists() && common_directory(&real).is_some();
            self.0.insert(folder.to_owned(), (real.clone(), is_checkout.then_some(real).or(above)));
        }
        let (real, checkout) = &self.0[folder];
        (real.join(name), checkout.clone())
    }
}

/// Whether the repository around `file` tracks it; `None` where there is none, or git cannot say.
pub fn tracks(file: &Path) -> Option<bool> {
    let (checkout, inside) = locate(file)?;
    // On a disk that ignores case, `agents.md` answers to `AGENTS.md`.
    let listed = output(checkout, &["ls-files", "--", &format!(":(literal,icase){}", inside.to_str()?)])?;
    Some(!listed.is_empty())
}

/// Whether a `!` pattern has git take `file`, whatever `info/exclude` says.
pub fn is_unignored(file: &Path) -> bool {
    let verdict = locate(file).and_then(|(checkout, inside)| {
        output(checkout, &["check-ignore", "--verbose", "--no-index", "--", inside.to_str()?])
    });
    verdict.is_some_and(|line| line.splitn(3, ':').nth(2).is_some_and(|pattern| pattern.starts_with('!')))
}

/// The directory that all worktrees share, if `folder` is the top of one.
pub fn common_directory(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder.join(".git");
    let own = if dot_git.is_dir() { dot_git } else { pointer(folder, ".git")? };
    let common = resolved(&pointer(&own, "commondir").unwrap_or_else(|| own.clone()));
    // These are git's own signs of a repository. A sandbox can leave an empty `.git` behind.
    (own.join("HEAD").is_file() && common.join("objects").is_dir() && common.join("refs").is_dir()).then_some(common)
}

/// The path written in one of git's one-line files.
fn pointer(folder: &Path, name: &str) -> Option<PathBuf> {
    let line = read_text(&folder.join(name)).ok()?;
    Some(folder.join(line.strip_prefix("gitdir:").unwrap_or(&line).trim()))
}

/// All the checkouts of the repository that has one at `checkout`, and its common directory at `git`.
pub fn checkouts(checkout: &Path, git: &Path) -> impl Iterator<Item = PathBuf> {
    let linked = fs::read_dir(git.join("worktrees")).into_iter().flatten().flatten();
    let linked = linked.filter_map(|entry| Some(resolved(pointer(&entry.path(), "gitdir")?.parent()?)));
    main_checkout(checkout, git).into_iter().chain(linked)
}

/// A submodule's git directory names its checkout. Any other lies in it, as `.git` or beside a `.git` that points to it.
fn main_checkout(checkout: &Path, git: &Path) -> Option<PathBuf> {
    let parent = git.parent()?;
    if git.ends_with(".git") || common_directory(parent).is_some_and(|common| common == git) {
        return Some(parent.to_owned());
    }
    let named = output(checkout, &["config", "--get", "core.worktree"])?;
    Some(resolved(&git.join(named.trim_end())))
}

/// The branch that is checked out, if one is.
pub fn branch(checkout: &Path) -> Option<String> {
    Some(output(checkout, &["symbolic-ref", "HEAD"])?.trim_end().strip_prefix("refs/heads/")?.to_owned())
}

/// The names that the default branch may have.
pub fn default_branches(checkout: &Path) -> Vec<String> {
    let head = output(checkout, &["symbolic-ref", "refs/remotes/origin/HEAD"]);
    let of_remote = head.and_then(|head| Some(head.trim().strip_prefix("refs/remotes/origin/")?.to_owned()));
    ["main", "master", "trunk"].map(str::to_owned).into_iter().chain(of_remote).collect()
}

/// The address that the repository around `folder` was cloned from. The folder itself need not exist.
pub fn remote(folder: &Path) -> Option<String> {
    let listed = output(checkout_around(folder)?, &["config", "--get-regexp", r"^remote\..*\.url$"])?;
    let remotes = listed.lines().filter_map(|line| line.split_once(' '));
    remotes.min_by_key(|(key, _)| *key != "remote.origin.url").map(|(_, url)| url.to_owned())
}
