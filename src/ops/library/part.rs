//! One source as it was read, with the paths that tell when to read it again.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::files::cache::Files;
use crate::files::place::Warning;

/// What reading a source met and looked at.
#[derive(Debug, Default)]
pub struct Trace {
    pub warnings: Vec<Warning>,
    pub remarks: Vec<Warning>,
    /// Folders that are the source's with all that is in them.
    pub trees: Vec<PathBuf>,
    consulted: Vec<PathBuf>,
    others: OnceLock<HashSet<PathBuf>>,
}

impl Trace {
    /// Takes what `files` has noted since the last time.
    pub fn take(files: &Files, trees: Vec<PathBuf>) -> Self {
        let (consulted, log) = (files.consulted().into_keys().collect(), files.take_log());
        Self { warnings: log.warnings, remarks: log.remarks, trees, consulted, others: OnceLock::new() }
    }

    /// The files and folders outside the trees that were looked at, or looked for.
    pub fn others(&self) -> &HashSet<PathBuf> {
        let is_outside = |path: &&PathBuf| !self.trees.iter().any(|tree| path.starts_with(tree));
        self.others.get_or_init(|| self.consulted.iter().filter(is_outside).cloned().collect())
    }

    pub fn has_paths_of(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.trees == other.trees && self.others() == other.others()
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.has_paths_of(other) && self.warnings == other.warnings
    }

    pub fn is_changed_by(&self, path: &Path) -> bool {
        self.trees.iter().any(|tree| path.starts_with(tree))
            || path.ancestors().take(2).any(|path| self.others().contains(path))
    }
}

/// Each part has a [`Files`] of its own, so that reading one again leaves the others' caches and warnings alone.
pub struct Part<T> {
    pub content: T,
    pub trace: Arc<Trace>,
    pub files: Arc<Files>,
}

impl<T> Part<T> {
    /// `read` also gives the source's [trees](Trace::trees).
    pub fn read(files: Arc<Files>, read: impl FnOnce(&Files) -> (T, Vec<PathBuf>)) -> Arc<Self> {
        let (content, trees) = read(&files);
        files.forget_unused();
        Arc::new(Self { content, trace: Arc::new(Trace::take(&files, trees)), files })
    }
}
