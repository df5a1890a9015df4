//! All reading goes through [`Files`]. It refuses what would hang or what a clone must not choose, remembers what it
//! has parsed, reads only what was appended since, and notes every path consulted so that they can be watched.

use std::any::{Any, TypeId};
use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jiff::tz::TimeZone;

use super::encoding::{self};
use super::json::{self, Json};
use super::jsonl::{self, Fold, Position, Reading};
use super::jsonl::{Bookmark, Opened};
use super::lock::held;
use super::place::{Place, Warning};
use super::stamp::Stamp;
use super::trust::{self, Trust};
use super::whole::{FILE_LIMIT, HAND_WRITTEN_LIMIT, read_within};
use crate::text;

/// What reading has met since [`Files::take_log`] was last called.
#[derive(Debug, Default)]
pub struct Log {
    pub warnings: Vec<Warning>,
    /// Not damage: unknown kinds of record, and records still being written.
    pub remarks: Vec<Warning>,
    /// `None` for a path that was missing.
    consulted: HashMap<PathBuf, Option<Stamp>>,
}

struct Cached {
    stamp: Stamp,
    value: Arc<dyn Any + Send + Sync>,
    reading: Reading,
    /// How far a file of lines was read.
    position: Position,
    /// Set where reading can go on from there after an append.
    bookmark: Option<Bookmark>,
    used: bool,
}

pub struct Files {
    pub zone: TimeZone,
    pub trust: Arc<Trust>,
    /// The paths that `trust` has let through, so that a file in one of them takes one look and not one a folder.
    cleared: Mutex<HashSet<PathBuf>>,
    remembers: bool,
    cache: Mutex<HashMap<(PathBuf, TypeId), Cached>>,
    log: Mutex<Log>,
}

impl Files {
    /// For a command, which reads each file once.
    pub fn once(zone: TimeZone) -> Self {
        Self {
            zone,
            trust: Arc::default(),
            cleared: Mutex::default(),
            remembers: false,
            cache: Mutex::default(),
            log: Mutex::default(),
        }
    }

    /// For the app, which reads again whatever changes.
    pub fn remembering(zone: TimeZone) -> Self {
        Self { remembers: true, ..Self::once(zone) }
    }

    /// For the files of a project.
    pub fn within(self, trust: &Arc<Trust>) -> Self {
        Self { trust: trust.clone(), ..self }
    }

    /// Of the same kind, with nothing read yet.
    pub fn sibling(&self) -> Self {
        Self { remembers: self.remembers, ..Self::once(self.zone.clone()).within(&self.trust) }
    }

    pub fn take_log(&self) -> Log {
        let mut log = std::mem::take(&mut *held(&self.log));
        for list in [&mut log.warnings, &mut log.remarks] {
            tidy(list);
        }
        log
    }

    /// The warnings so far, in order and each line's once.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut log = held(&self.log);
        tidy(&mut log.warnings);
        log.warnings.clone()
    }

    /// Every path looked at so far, and how it was found.
    pub fn consulted(&self) -> HashMap<PathBuf, Option<Stamp>> {
        held(&self.log).consulted.clone()
    }

    /// Forgets the files that were not read since the last call.
    pub fn forget_unused(&self) {
        held(&self.cache).retain(|_, cached| std::mem::take(&mut cached.used));
    }

    pub fn warn(&self, path: &Path, line: u64, message: impl Into<String>) {
        held(&self.log).warnings.push(Warning { place: Place::new(path, line), message: message.into() });
    }

    pub fn remark(&self, path: &Path, line: u64, message: impl Into<String>) {
        held(&self.log).remarks.push(Warning { place: Place::new(path, line), message: message.into() });
    }

    fn metadata(&self, path: &Path) -> Option<Metadata> {
        let metadata = fs::metadata(path);
        if self.remembers {
            held(&self.log).consulted.entry(path.to_owned()).or_insert(metadata.as_ref().ok().map(Stamp::from));
        }
        metadata.map_err(|error| self.warn_unless_missing(path, &error)).ok()
    }

    fn warn_unless_missing(&self, path: &Path, error: &io::Error) {
        if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
            self.warn(path, 0, format!("it cannot be read: {error}"));
        }
    }

    /// What is at `path`, if that is no link and lies in a folder that has been let through.
    fn plain_entry(&self, path: &Path) -> Option<Metadata> {
        let folder = path.parent().filter(|folder| held(&self.cleared).contains(*folder))?;
        path.strip_prefix(folder).ok().filter(|name| trust::is_plain(name))?;
        fs::symlink_metadata(path).ok().filter(|metadata| !metadata.is_symlink())
    }

    fn may_read(&self, path: &Path) -> bool {
        let checked = if self.plain_entry(path).is_some() { Ok(()) } else { self.trust.check(path) };
        // In the app, a pull may put a link in a folder's place between two reads.
        if checked.is_ok() && !self.remembers && self.trust.is_in_project(path) {
            held(&self.cleared).insert(path.to_owned());
        }
        checked.map_err(|refusal| self.warn(&refusal.path, 0, format!("it was passed over: {}", refusal.why))).is_ok()
    }

    /// Counts `path` as consulted, so that a change to it brings a fresh read.
    fn watch(&self, path: &Path) {
        if self.remembers {
            self.metadata(path);
        }
    }

    /// The names in a folder, sorted; none where it is missing.
    pub fn list(&self, folder: &Path) -> Vec<String> {
        self.watch(folder);
        let entries = fs::read_dir(folder).map_err(|error| self.warn_unless_missing(folder, &error));
        let entries = entries.ok().filter(|_| self.may_read(folder));
        let readable = |entry: fs::DirEntry| {
            entry
                .file_name()
                .into_string()
                .map_err(|_| self.warn(&entry.path(), 0, "its name is not UTF-8, so it was skipped; rename it"))
                .ok()
        };
        let mut names: Vec<String> = entries.into_iter().flatten().flatten().filter_map(readable).collect();
        names.sort();
        names
    }

    /// Opening a pipe or a device could wait for ever.
    fn regular(&self, path: &Path) -> Option<Stamp> {
        let metadata = self.plain_entry(path).or_else(|| self.metadata(path).filter(|_| self.may_read(path)))?;
        if !metadata.is_file() {
            self.warn(path, 0, "it is not a regular file, so it was skipped");
        }
        metadata.is_file().then(|| Stamp::from(&metadata))
    }

    /// Runs `read` unless the file is as it was; `read` is given what was known of it before.
    fn cached<T: Any + Send + Sync>(
        &self,
        path: &Path,
        read: impl FnOnce(Stamp, Option<Cached>) -> io::Result<Cached>,
    ) -> Option<Arc<T>> {
        let stamp = self.regular(path)?;
        let key = (path.to_owned(), TypeId::of::<T>());
        let known = held(&self.cache).remove(&key);
        let mut cached = match known {
            Some(known) if known.stamp == stamp => known,
            stale => read(stamp, stale).map_err(|error| self.warn_unless_missing(path, &error)).ok()?,
        };
        held(&self.log).warnings.extend_from_slice(cached.reading.warnings());
        if cached.reading.unknown > 0 {
            self.remark(path, 0, jsonl::passed_over(cached.reading.unknown));
        }
        if cached.position.pending {
            self.remark(path, cached.position.line, jsonl::UNFINISHED);
        }
        let value = cached.value.clone().downcast().ok();
        if self.remembers {
            cached.used = true;
            held(&self.cache).insert(key, cached);
        }
        value
    }

    /// What `parse` makes of Markdown, or of any other text that people write. One path has one parser for each `T`.
    pub fn text<T: Any + Send + Sync>(
        &self,
        path: &Path,
        parse: impl FnOnce(&str, &mut Reading) -> T,
    ) -> Option<Arc<T>> {
        self.whole(path, HAND_WRITTEN_LIMIT, |source, reading| {
            parse(&text::lines::without_lone_returns(source), reading)
        })
    }

    /// The same for the source of a JSON file, which programs write and which may be larger.
    pub fn json_source<T: Any + Send + Sync>(
        &self,
        path: &Path,
        parse: impl FnOnce(&str, &mut Reading) -> T,
    ) -> Option<Arc<T>> {
        self.whole(path, FILE_LIMIT, parse)
    }

    fn whole<T: Any + Send + Sync>(
        &self,
        path: &Path,
        limit: u64,
        parse: impl FnOnce(&str, &mut Reading) -> T,
    ) -> Option<Arc<T>> {
        self.cached(path, |stamp, _| {
            let mut reading = Reading::of(path, &self.zone);
            let (source, broken_line) = encoding::decode_checked(&read_within(path, limit)?);
            if let Some(line) = broken_line {
                reading.warn(line, format!("{}, so some characters are lost; save it as UTF-8", encoding::NOT_TEXT));
            }
            let value = Arc::new(parse(&source, &mut reading));
            Ok(Cached { stamp, value, reading, position: Position::START, bookmark: None, used: true })
        })
    }

    /// What `parse` makes of a JSON file. One that does not parse is a warning, and counts as empty.
    pub fn json<T: Any + Send + Sync>(
        &self,
        path: &Path,
        parse: impl FnOnce(Json, &mut Reading) -> T,
    ) -> Option<Arc<T>> {
        self.json_source(path, |source, reading| {
            let root = Json::parse(source).unwrap_or_else(|error| {
                let (line, why) = json::explain(source, &error);
                reading.warn(line, format!("{why}; it is ignored until that is mended"));
                Json::default()
            });
            parse(root, reading)
        })
    }

    /// The fold of a file of JSON lines, brought up to date.
    pub fn follow<F: Fold + Clone + Any + Send + Sync>(
        &self,
        path: &Path,
        start: impl FnOnce() -> F,
    ) -> Option<Arc<F>> {
        self.cached(path, |stamp, stale| {
            let file = Opened::open(path)?;
            let appended = stale.and_then(|old| {
                let position = file.resume(&old.bookmark?, &old.reading)?;
                let fold = old.value.downcast::<F>().ok().filter(|fold| fold.is_usable())?;
                Some((Arc::unwrap_or_clone(fold), old.reading, position))
            });
            let (mut fold, mut reading, from) =
                appended.unwrap_or_else(|| (start(), Reading::of(path, &self.zone), Position::START));
            let position = file.read(from, &mut fold, &mut reading)?;
            let bookmark = if self.remembers { file.bookmark(position)? } else { None };
            Ok(Cached { stamp, value: Arc::new(fold), reading, position, bookmark, used: true })
        })
    }
}

fn tidy(warnings: &mut Vec<Warning>) {
    warnings.sort();
    warnings.dedup_by(|a, b| a.place == b.place);
}
