//! Saving a change to an agent's files, so that undoing it restores their bytes.

use std::fs;
use std::path::{Path, PathBuf};

use super::edit::FileEdit;
use crate::files::save;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Lines(FileEdit),
    /// `None` stands for no file.
    Replace {
        file: PathBuf,
        old: Option<String>,
        new: Option<String>,
        /// What to do if the file is no longer `old`. Without it, the change is refused.
        otherwise: Option<FileEdit>,
    },
    CreateFolder(PathBuf),
    RemoveFolderIfEmpty(PathBuf),
}

impl Change {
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
            Self::CreateFolder(folder) => {
                fs::create_dir_all(folder).map_err(|error| save::io_problem(folder, &error))?;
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
) -> Result<Change> {
    State::of(workspace).project_target(file).update(|source| {
        let new = new_text(source)?;
        if source.is_some() && new.is_none() {
            remove(file).map_err(|error| save::io_problem(file, &error))?;
        }
        let (file, otherwise) = (file.to_owned(), edit.map(FileEdit::inverse));
        Ok((new.clone(), Change::Replace { file, old: new, new: source.map(str::to_owned), otherwise }))
    })
}

fn remove(file: &Path) -> std::io::Result<()> {
    if file.metadata()?.permissions().readonly() {
        return Err(std::io::Error::other("it is read-only"));
    }
    fs::remove_file(file)
}
