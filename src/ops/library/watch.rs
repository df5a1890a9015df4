//! Noticing that something which was read has changed, or that something which was missing has come.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{Config, DebounceEventResult, DebouncedEventBatch, Debouncer, new_debouncer_opt};

use super::load::{Library, Reload};
use crate::files::cache::Files;
use crate::files::lock::held;
use crate::files::place::{Warning, resolved};
use crate::text::problem::Problem;

/// Lets a burst of writes end before it is read.
const SETTLE: Duration = Duration::from_millis(250);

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

/// A path that was read or looked for.
#[derive(Debug)]
struct Target {
    /// As its reader spells it.
    path: PathBuf,
    /// As the system will report it.
    real: PathBuf,
    mode: RecursiveMode,
}

/// What the thread that gets the notifications needs to know.
#[derive(Default)]
struct Shared {
    targets: Vec<Target>,
    /// The targets, and folders on the way to them, that have come or gone since they were last watched.
    moved: HashSet<PathBuf>,
}

type Tell = Arc<dyn Fn(Reload) + Send + Sync>;

/// Watches for as long as it lives.
pub struct Watch {
    debouncer: Option<Debouncer<RecommendedWatcher>>,
    shared: Arc<Mutex<Shared>>,
    tell: Tell,
    covered: Vec<Arc<Trace>>,
    watched: BTreeMap<PathBuf, RecursiveMode>,
    has_complained: bool,
}

impl Watch {
    /// `tell` is called, on any thread, with what should be read again.
    pub fn new(tell: impl Fn(Reload) + Send + Sync + 'static) -> Self {
        let (shared, tell) = (Arc::default(), Arc::new(tell));
        Self { debouncer: None, shared, tell, covered: Vec::new(), watched: BTreeMap::new(), has_complained: false }
    }

    /// Watches what `loaded` was read from, in place of what was watched before. The first time that the system
    /// refuses, it says why.
    pub fn cover(&mut self, loaded: &Library) -> Option<Problem> {
        let (traces, moved) = (loaded.traces(), std::mem::take(&mut held(&self.shared).moved));
        let is_covered = |trace: &&Arc<Trace>| self.covered.iter().any(|covered| covered.has_paths_of(trace));
        let is_the_same = moved.is_empty() && traces.iter().all(is_covered);
        self.covered = traces.into_iter().cloned().collect();
        let error = if is_the_same { None } else { self.rewatch(&moved).err() }?;
        let problem =
            Problem::new(format!("changes to the files will not show by themselves: {error}"), "Reload by hand.");
        (!std::mem::replace(&mut self.has_complained, true)).then_some(problem)
    }

    fn rewatch(&mut self, moved: &HashSet<PathBuf>) -> notify::Result<()> {
        let watcher = match &mut self.debouncer {
            Some(debouncer) => debouncer,
            none => none.insert(start(self.shared.clone(), self.tell.clone())?),
        }
        .watcher();
        let targets = targets(&self.covered);
        let wanted = folders(&targets);
        self.watched.retain(|folder, mode| {
            let stays = wanted.get(folder) == Some(mode) && !folder.ancestors().any(|path| moved.contains(path));
            if !stays {
                // A folder that is gone has lost its watch already.
                let _ = watcher.unwatch(folder);
            }
            stays
        });
        let new: Vec<_> = wanted.into_iter().filter(|(folder, _)| !self.watched.contains_key(folder)).collect();
        // Whatever happened between the reading and the watching would otherwise be missed.
        let is_in_new = |target: &&Target| new.iter().any(|(folder, _)| target.real.starts_with(folder));
        let unseen: Vec<PathBuf> = targets.iter().filter(is_in_new).map(|target| target.path.clone()).collect();
        held(&self.shared).targets = targets;
        let mut outcome = Ok(());
        for (folder, mode) in new {
            outcome = outcome
                .and(watcher.watch(&folder, mode).or_else(|error| if folder.exists() { Err(error) } else { Ok(()) }));
            self.watched.insert(folder, mode);
        }
        if !unseen.is_empty() {
            (self.tell)(Reload::Paths(unseen));
        }
        outcome
    }
}

fn start(shared: Arc<Mutex<Shared>>, tell: Tell) -> notify::Result<Debouncer<RecommendedWatcher>> {
    // Reading a database can change the owner or times of its log, which must not bring another reading.
    let kinds = notify::Config::default().with_event_kinds(EventKindMask::CORE - EventKindMask::MODIFY_META);
    let config = Config::default().with_timeout(SETTLE).with_notify_config(kinds);
    new_debouncer_opt(config, move |batch: DebounceEventResult| match batch {
        Ok(DebouncedEventBatch::Events(events)) => {
            let paths: Vec<PathBuf> = events.iter().flat_map(|event| held(&shared).changed_by(&event.path)).collect();
            if !paths.is_empty() {
                tell(Reload::Paths(paths));
            }
        }
        // Some notifications were lost.
        _ => tell(Reload::Everything),
    })
}

impl Shared {
    /// What a notification about `real` means for the readers, in their spelling.
    fn changed_by(&mut self, real: &Path) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for target in &self.targets {
            if target.real.starts_with(real) {
                self.moved.insert(real.to_owned());
                paths.push(target.path.clone());
            } else if let Ok(inside) = real.strip_prefix(&target.real)
                && (target.mode == RecursiveMode::Recursive || inside.iter().count() == 1)
            {
                paths.push(target.path.join(inside));
            }
        }
        paths
    }
}

fn targets(traces: &[Arc<Trace>]) -> Vec<Target> {
    let trees = traces.iter().flat_map(|trace| &trace.trees).map(|path| (path, RecursiveMode::Recursive));
    let others = traces.iter().flat_map(|trace| trace.others()).map(|path| (path, RecursiveMode::NonRecursive));
    let mut all = Vec::new();
    for (path, mode) in trees.chain(others) {
        let target = |real: PathBuf| Target { path: path.clone(), real, mode };
        let existing = path.ancestors().skip(1).find(|folder| folder.is_dir());
        all.extend(existing.and_then(|folder| Some(target(resolved(folder).join(path.strip_prefix(folder).ok()?)))));
        // A link can change at either end.
        all.extend(path.is_symlink().then(|| target(resolved(path))));
    }
    all
}

/// The folders to watch. For a file, or for something missing, that is the nearest folder above it.
fn folders(targets: &[Target]) -> BTreeMap<PathBuf, RecursiveMode> {
    let mut all = BTreeMap::new();
    for target in targets {
        if let Some(folder) = target.real.ancestors().find(|folder| folder.is_dir() && !folder.is_symlink()) {
            let known = all.entry(folder.to_owned()).or_insert(RecursiveMode::NonRecursive);
            if folder == target.real && target.mode == RecursiveMode::Recursive {
                *known = target.mode;
            }
        }
    }
    let is_tree = |folder: &Path| all.get(folder) == Some(&RecursiveMode::Recursive);
    let needed = all.iter().filter(|(folder, _)| !folder.ancestors().skip(1).any(is_tree));
    needed.map(|(folder, mode)| (folder.clone(), *mode)).collect()
}
