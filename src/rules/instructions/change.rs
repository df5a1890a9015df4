//! Saving a change to an agent's files, so that undoing it restores their bytes.

use std::fs;
use std::path::{Path, PathBuf};

use super::edit::FileEdit;
use crate::files::save::{self, Target};
use crate::files::state::State;
use crate::files::trust::Trust;
use crate::files::workspace::Workspace;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum FileChange {
    Lines(FileEdit),
    /// `None` stands for no file.
    Replace {
        file: PathBuf,
        old: Option<String>,
        new: Option<String>,
        /// What to do if the file is no longer `old`. Without it, the change is refused.
        otherwise: Option<FileEdit>,
    },
    /// Adds a pattern to git's `info/exclude`, or takes out the one that we added.
    Exclude {
        list: PathBuf,
        pattern: String,
        is_excluded: bool,
    },
    CreateFolder(PathBuf),
    RemoveFolderIfEmpty(PathBuf),
}

impl FileChange {
    /// Makes the change, and gives its inverse.
    pub fn apply(&self, workspace: &Workspace) -> Result<Self> {
        Ok(match self {
            Self::Lines(edit) => rewrite(workspace, &edit.file, Some(edit), |source| edit.apply(source))?,
            Self::Replace { file, old, new, otherwise } => {
                rewrite(workspace, file, otherwise.as_ref(), |source| match otherwise {
                    _ if source == old.as_deref() || source == new.as_deref() => Ok(new.clone()),
                    Some(edit) => edit.apply(source),
                    None => Err(Problem::new(
                        format!("{} has changed meanwhile", file.display()),
                        "It was left as it is now.",
                    )),
                })?
            }
            Self::Exclude { list, pattern, is_excluded } => {
                let was_excluded = exclude(workspace, list, pattern, *is_excluded)?;
                Self::Exclude { list: list.clone(), pattern: pattern.clone(), is_excluded: was_excluded }
            }
            Self::CreateFolder(folder) => {
                let checked = workspace.trust.check(folder).map_err(Into::into);
                checked.and_then(|()| fs::create_dir_all(folder)).map_err(|error| save::io_problem(folder, &error))?;
                Self::RemoveFolderIfEmpty(folder.clone())
            }
            Self::RemoveFolderIfEmpty(folder) => {
                // This fails for a folder that holds anything, which is then meant to stay.
                let _ = fs::remove_dir(folder);
                Self::CreateFolder(folder.clone())
            }
        })
    }
}

fn rewrite(
    workspace: &Workspace,
    file: &Path,
    edit: Option<&FileEdit>,
    new_text: impl Fn(Option<&str>) -> Result<Option<String>>,
) -> Result<FileChange> {
    State::of(workspace).project_target(file).update(|source| {
        let new = new_text(source)?;
        if source.is_some() && new.is_none() {
            remove(file).map_err(|error| save::io_problem(file, &error))?;
        }
        let (file, otherwise) = (file.to_owned(), edit.map(FileEdit::inverse));
        Ok((new.clone(), FileChange::Replace { file, old: new, new: source.map(str::to_owned), otherwise }))
    })
}

/// Says whether our line was there before. It goes first, so that taking it out restores any list's bytes.
fn exclude(workspace: &Workspace, list: &Path, pattern: &str, is_excluded: bool) -> Result<bool> {
    let lines = format!("# dwp-tui put a path of this machine into this file:\n{pattern}\n");
    // This is the one file of git's that we write, and we chose its path ourselves.
    let trust = &Trust::default();
    Target { path: list, trust, state: &workspace.homes.state, versions: None, private: false }.update(|source| {
        let old = source.unwrap_or_default();
        let new = match (old.contains(&lines), is_excluded) {
            (false, true) => Some([&lines, old].concat()),
            (true, false) => Some(old.replace(&lines, "")),
            _ => None,
        };
        Ok((new, old.contains(&lines)))
    })
}

fn remove(file: &Path) -> std::io::Result<()> {
    if file.metadata()?.permissions().readonly() {
        return Err(std::io::Error::other("it is read-only"));
    }
    fs::remove_file(file)
}
