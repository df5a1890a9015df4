//! All reading goes through [`Files`]. It refuses what would hang, remembers what it has parsed,
//! reads only what was appended since, and notes every path consulted so that they can be watched.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use jiff::tz::TimeZone;

use super::encoding::{self, Encoding};
use super::json::{self, Json};
use super::jsonl::{self, Fold, Position, Reading};
use super::place::{Place, Warning};
use crate::text;
use crate::text::hash::hash;

/// For files that are read whole. Files of lines have no limit.
pub const FILE_LIMIT: u64 = 64 * 1024 * 1024;
const SEAM_BYTES: u64 = 512;

/// Changes whenever the file or folder does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub is_folder: bool,
    length: u64,
    modified: Option<SystemTime>,
    inode: u64,
    /// Unlike `modified`, a program cannot set it back.
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }

    /// The same, as text to store.
    pub fn revision(&self) -> String {
        let modified = self.modified.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        let (seconds, nanoseconds) = self.changed;
        format!("{} {} {} {seconds}.{nanoseconds}", self.length, self.inode, modified.unwrap_or_default().as_nanos())
    }

    pub fn modified(&self) -> Option<SystemTime> {
        self.modified
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, (0, 0));
        Self {
            is_folder: metadata.is_dir(),
            length: metadata.len(),
            modified: metadata.modified().ok(),
            inode,
            changed,
        }
    }
}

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
    /// Set where reading can go on after an append.
    resume: Option<(Position, ResumeChecksum)>,
    used: bool,
}

/// The bytes at the start of a file and just before a position, to tell an append from a rewrite.
#[derive(PartialEq, Eq)]
struct ResumeChecksum(u64);

impl ResumeChecksum {
    fn at(file: &mut File, offset: u64) -> io::Result<Self> {
        let length = SEAM_BYTES.min(offset);
        let mut bytes = vec![0; 2 * length as usize];
        for (part, start) in bytes.chunks_mut(length.max(1) as usize).zip([0, offset - length]) {
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(part)?;
        }
        Ok(Self(hash(&bytes)))
    }
}

pub struct Files {
    pub zone: TimeZone,
    /// Off for a command, which reads each file once.
    remembers: bool,
    cache: Mutex<HashMap<(PathBuf, TypeId), Cached>>,
    log: Mutex<Log>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Files {
    pub fn new(zone: TimeZone, remembers: bool) -> Self {
        Self { zone, remembers, cache: Mutex::default(), log: Mutex::default() }
    }

    pub fn take_log(&self) -> Log {
        let mut log = std::mem::take(&mut *lock(&self.log));
        for list in [&mut log.warnings, &mut log.remarks] {
            tidy(list);
        }
        log
    }

    /// The warnings so far, in order and each line's once.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut log = lock(&self.log);
        tidy(&mut log.warnings);
        log.warnings.clone()
    }

    /// Every path looked at so far, and how it was found.
    pub fn consulted(&self) -> HashMap<PathBuf, Option<Stamp>> {
        lock(&self.log).consulted.clone()
    }

    /// Forgets the files that were not read since the last call.
    pub fn forget_unused(&self) {
        lock(&self.cache).retain(|_, cached| std::mem::take(&mut cached.used));
    }

    pub fn warn(&self, path: &Path, line: u64, message: impl Into<String>) {
        lock(&self.log).warnings.push(Warning { place: Place::new(path, line), message: message.into() });
    }

    fn metadata(&self, path: &Path) -> Option<Metadata> {
        let metadata = fs::metadata(path);
        if self.remembers {
            lock(&self.log).consulted.entry(path.to_owned()).or_insert(metadata.as_ref().ok().map(Stamp::from));
        }
        metadata.map_err(|error| self.warn_unless_missing(path, &error)).ok()
    }

    fn warn_unless_missing(&self, path: &Path, error: &io::Error) {
        if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
            self.warn(path, 0, format!("it cannot be read: {error}"));
        }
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
        let metadata = self.metadata(path)?;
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
        let known = lock(&self.cache).remove(&key);
        let mut cached = match known {
            Some(known) if known.stamp == stamp => known,
            stale => read(stamp, stale).map_err(|error| self.warn_unless_missing(path, &error)).ok()?,
        };
        let mut log = lock(&self.log);
        log.warnings.extend_from_slice(cached.reading.warnings());
        let mut remark =
            |line: u64, message: String| log.remarks.push(Warning { place: Place::new(path, line), message });
        if cached.reading.unknown > 0 {
            remark(0, format!("{} of an unknown kind, passed over", text::count(cached.reading.unknown, "record")));
        }
        if let Some((position, _)) = cached.resume.as_ref().filter(|(position, _)| position.pending) {
            remark(position.line, "the last record is unfinished, and is read once it is complete".to_owned());
        }
        drop(log);
        let value = cached.value.clone().downcast().ok();
        if self.remembers {
            cached.used = true;
            lock(&self.cache).insert(key, cached);
        }
        value
    }

    /// What `parse` makes of a whole text file. One path has one parser for each type `T`.
    pub fn text<T: Any + Send + Sync>(
        &self,
        path: &Path,
        parse: impl FnOnce(&str, &mut Reading) -> T,
    ) -> Option<Arc<T>> {
        self.cached(path, |stamp, _| {
            let mut reading = Reading::new(path, &self.zone, false);
            let value = Arc::new(parse(&read_text(path)?, &mut reading));
            Ok(Cached { stamp, value, reading, resume: None, used: true })
        })
    }

    /// What `parse` makes of a JSON file. One that does not parse is a warning, and counts as empty.
    pub fn json<T: Any + Send + Sync>(
        &self,
        path: &Path,
        parse: impl FnOnce(Json, &mut Reading) -> T,
    ) -> Option<Arc<T>> {
        self.text(path, |source, reading| {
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
            let mut file = File::open(path)?;
            let appended = stale.and_then(|Cached { stamp: old, value, reading, resume, .. }| {
                let (position, seam) = resume?;
                let grew = old.inode == stamp.inode
                    && old.length < stamp.length
                    && ResumeChecksum::at(&mut file, position.offset).is_ok_and(|now| now == seam);
                let fold = value.downcast::<F>().ok().filter(|fold| grew && fold.is_usable())?;
                Some((Arc::unwrap_or_clone(fold), reading, position))
            });
            let (mut fold, mut reading, mut position) =
                appended.unwrap_or_else(|| (start(), Reading::new(path, &self.zone, F::SALVAGES), Position::START));
            let (source, is_plain) = open_at(&mut file, &mut position)?;
            if let Err(error) = jsonl::read(source, &mut position, &mut fold, &mut reading) {
                reading.warn(position.line, format!("it cannot be read past here: {error}"));
            }
            if !fold.is_usable() && !position.pending && reading.warnings().is_empty() && !is_blank(path, stamp) {
                reading.warn(0, "it holds no record of the format expected");
            }
            let seam = if is_plain && self.remembers {
                ResumeChecksum::at(&mut file, position.offset)?
            } else {
                ResumeChecksum(0)
            };
            Ok(Cached { stamp, value: Arc::new(fold), reading, resume: Some((position, seam)), used: true })
        })
    }

    /// The fold of no more than the first `length` bytes. Nothing in them is warned about.
    pub fn peek<F: Fold + Any + Send + Sync>(&self, path: &Path, length: u64, mut fold: F) -> Option<Arc<F>> {
        // The start of a file that is only appended to does not change, so it is not watched.
        let key = (path.to_owned(), TypeId::of::<F>());
        if let Some(known) = lock(&self.cache).get_mut(&key) {
            known.used = true;
            return known.value.clone().downcast().ok();
        }
        let stamp = fs::metadata(path).ok().filter(Metadata::is_file).as_ref().map(Stamp::from)?;
        let (mut reading, mut position) = (Reading::new(path, &self.zone, false), Position::START);
        let _ = jsonl::read(
            open_at(&mut File::open(path).ok()?, &mut position).ok()?.0.take(length),
            &mut position,
            &mut fold,
            &mut reading,
        );
        let value = Arc::new(fold);
        if self.remembers && value.is_usable() {
            lock(&self.cache).insert(key, Cached { stamp, value: value.clone(), reading, resume: None, used: true });
        }
        Some(value)
    }
}

fn tidy(warnings: &mut Vec<Warning>) {
    warnings.sort();
    warnings.dedup_by(|a, b| a.place == b.place);
}

fn is_blank(path: &Path, stamp: Stamp) -> bool {
    stamp.length < 4096
        && read_text(path)
            .is_ok_and(|content| content.trim_matches(|c: char| c.is_whitespace() || "[]".contains(c)).is_empty())
}

/// The UTF-8 of a file from `position` on, and whether offsets in it are offsets in the file.
fn open_at<'a>(file: &'a mut File, position: &mut Position) -> io::Result<(Box<dyn Read + 'a>, bool)> {
    const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
    if position.offset == 0 {
        let mut head = [0; 4];
        file.rewind()?;
        let length = file.read(&mut head)?;
        file.rewind()?;
        match Encoding::of(&head[..length]) {
            _ if head == ZSTD_MAGIC => {
                return Ok((Box::new(encoding::transcode(zstd::Decoder::new(file)?)), false));
            }
            Encoding::Utf16Le | Encoding::Utf16Be => return Ok((Box::new(encoding::transcode(file)), false)),
            utf8 => position.offset = utf8.mark().len() as u64,
        }
    }
    file.seek(SeekFrom::Start(position.offset))?;
    Ok((Box::new(file), true))
}

pub fn read_text(path: &Path) -> io::Result<String> {
    read_whole(path).map(|bytes| encoding::decode(&bytes))
}

/// A regular file within the limit.
pub fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > FILE_LIMIT => {
            Err(io::Error::other("it is over the limit of 64 MiB for a file read whole"))
        }
        _ => fs::read(path),
    }
}
