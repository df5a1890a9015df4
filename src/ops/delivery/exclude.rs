//! Keeping a file that holds this machine's path out of commits.

use std::path::Path;

use crate::files::git;
use crate::files::place::{path_label, real_path};
use crate::ops::context::Context;
use crate::rules::instructions::change::FileChange;
use crate::text::problem::{Problem, Result};

/// The change that has git pass `file` over, if it lies in a repository. It is refused if git would take it anyway.
pub fn excluding(context: &Context, file: &Path) -> Result<Option<FileChange>> {
    let real = real_path(file);
    let why = if git::tracks(&real) == Some(true) {
        "git tracks it"
    } else if git::is_unignored(&real) {
        "a `!` line in .gitignore has git take it"
    } else {
        return Ok(change(&real, true));
    };
    Err(Problem::new(
        format!("{} would get a path of this machine, and {why}", path_label(&real, context.root())),
        "It was left untouched. `dwp-tui hook install --user` puts the hook into your own settings instead.",
    ))
}

/// The change that takes `file`'s line out again, unless the same file in another worktree still needs it.
pub fn including(context: &Context, file: &Path) -> Option<FileChange> {
    let real = real_path(file);
    let (checkout, inside) = git::locate(&real)?;
    let needs_it = |other: &Path| {
        context
            .files
            .text(&other.join(inside), |source, _| source.contains("dwp-tui"))
            .is_some_and(|has_ours| *has_ours)
    };
    let is_needed = context.workspace.worktrees().iter().any(|other| other != checkout && needs_it(other));
    change(&real, false).filter(|_| !is_needed)
}

fn change(real: &Path, is_excluded: bool) -> Option<FileChange> {
    let (checkout, inside) = git::locate(real)?;
    let escaped = |name: &std::ffi::OsStr| -> String {
        let name = name.to_string_lossy();
        name.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c])).collect()
    };
    let pattern: String = inside.iter().map(|name| format!("/{}", escaped(name))).collect();
    let list = git::common_directory(checkout)?.join("info").join("exclude");
    Some(FileChange::Exclude { list, pattern, is_excluded })
}
