//! Paths, and where in a file an item came from.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: Arc<Path>,
    /// From 1; 0 stands for the file as a whole.
    pub line: u64,
}

impl Place {
    pub fn new(file: impl Into<Arc<Path>>, line: u64) -> Self {
        Self { file: file.into(), line }
    }

    /// `file:line`, relative to `root` where the file lies under it.
    pub fn label(&self, root: &Path) -> String {
        match self.line {
            0 => path_label(&self.file, root),
            line => format!("{}:{line}", path_label(&self.file, root)),
        }
    }
}

pub fn path_label(path: &Path, root: &Path) -> String {
    let inside = path.strip_prefix(root).ok().filter(|rest| !rest.as_os_str().is_empty());
    text::safe(&inside.unwrap_or(path).to_string_lossy()).replace('\n', " ")
}

/// Something that could not be read as it stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    pub place: Place,
    pub message: String,
}

/// `words` with the paths in them relative to `folder`.
pub fn relative_paths(words: &str, folder: &Path) -> String {
    match folder.parent() {
        Some(_) => words.replace(&*folder.join("").to_string_lossy(), ""),
        None => words.to_owned(),
    }
}

/// `path` with its links resolved, where it exists.
pub fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// Where `path` really lies, or would once it is created.
pub fn real_path(path: &Path) -> PathBuf {
    let existing = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(path);
    resolved(existing).components().chain(path.strip_prefix(existing).unwrap_or(Path::new("")).components()).collect()
}

/// `path` with no `.` or `..` left. Links are not looked at.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

/// The one of `roots` that holds `path` most closely, since a worktree may lie inside another.
pub fn innermost<'a>(roots: &'a [PathBuf], path: &Path) -> Option<&'a PathBuf> {
    roots.iter().filter(|root| path.starts_with(root)).max_by_key(|root| root.as_os_str().len())
}

/// What a folder that a Windows program recorded may be called inside WSL.
pub fn under_wsl(recorded: &str) -> Vec<PathBuf> {
    let path = recorded.trim_start_matches(r"\\?\").replace('\\', "/");
    let shared = ["//wsl$/", "//wsl.localhost/", "UNC/wsl$/", "UNC/wsl.localhost/"];
    if let Some(rest) = shared.iter().find_map(|prefix| path.strip_prefix(prefix)) {
        return rest.find('/').map(|after_distribution| rest[after_distribution..].into()).into_iter().collect();
    }
    match path.split_once(":/") {
        Some((drive, rest)) if drive.len() == 1 => {
            vec![format!("/{rest}").into(), format!("/mnt/{}/{rest}", drive.to_lowercase()).into()]
        }
        _ => Vec::new(),
    }
}
