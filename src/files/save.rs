//! The one way that a file is changed: under a lock, from a fresh read, and all at once.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::encoding::{self, Encoding};
use super::place::real_path;
use super::trust::Trust;
use super::whole;
use super::whole::read_if_present;
use super::{lock, private};
use crate::text::hash::fingerprint;
use crate::text::problem::{Problem, Result};

const TEMPORARY_PREFIX: &str = ".dwp-tui-";
const ATTEMPTS: usize = 8;
const LOCK_TIMEOUT: Duration = Duration::from_secs(20);
const VERSIONS_KEPT: usize = 20;

pub struct Target<'a> {
    pub path: &'a Path,
    pub trust: &'a Trust,
    /// Our state folder, which holds the locks.
    pub state: &'a Path,
    /// The folder in which to keep the version that is replaced.
    pub versions: Option<PathBuf>,
    /// Whether a new file is for its owner alone.
    pub private: bool,
}

pub fn io_problem(path: &Path, error: &io::Error) -> Problem {
    Problem::new(
        format!("could not save {}: {error}", path.display()),
        "The file is as it was. Mend the cause and try again.",
    )
}

/// A refusal to replace a file that does not read as it should.
pub fn unreadable(path: &Path, line: u64, why: &str) -> Problem {
    Problem::new(format!("{}:{line}: {why}", path.display()), "It was left untouched. Mend it, then try again.")
}

/// Waits for the lock `file`, which guards `what`.
pub fn lock(file: &Path, what: impl std::fmt::Display) -> Result<File> {
    lock::on_file(file, LOCK_TIMEOUT).map_err(|error| match error.kind() {
        io::ErrorKind::WouldBlock => Problem::new(
            format!("another dwp-tui is holding {what}"),
            "Nothing was saved. Let it finish, or end it, and try again.",
        ),
        _ => io_problem(file, &error),
    })
}

impl Target<'_> {
    /// Replaces the file by what `change` makes of its text (`None` where it is missing), in the
    /// encoding it had. `change` runs again if another program writes meanwhile.
    pub fn update<T>(&self, mut change: impl FnMut(Option<&str>) -> Result<(Option<String>, T)>) -> Result<T> {
        let failed = |error: io::Error| io_problem(self.path, &error);
        let real = self.real_path().map_err(failed)?;
        let _lock = lock(
            &self.state.join("locks").join(fingerprint(real.as_os_str().as_encoded_bytes())),
            self.path.display(),
        )?;
        for _ in 0..ATTEMPTS {
            let old = read_if_present(&real).map_err(failed)?;
            let decoded = old
                .as_deref()
                .map(encoding::decode_exactly)
                .transpose()
                .map_err(|line| unreadable(self.path, line, encoding::NOT_TEXT))?;
            let (new, outcome) = change(decoded.as_ref().map(|(text, _)| text.as_str()))?;
            let new = new.map(|text| decoded.map_or(Encoding::Utf8, |(_, encoding)| encoding).encode(&text));
            let Some(new) = new.filter(|new| Some(new) != old.as_ref()) else { return Ok(outcome) };
            whole::check_size(&real, &new).map_err(failed)?;
            if self.replace(&real, old.as_deref(), &new).map_err(failed)? {
                return Ok(outcome);
            }
        }
        Err(Problem::new(
            format!("another program keeps changing {}", self.path.display()),
            "Nothing was saved. Try again in a moment.",
        ))
    }

    /// Where the bytes really live, so that a link survives and all ways to a file share one lock.
    fn real_path(&self) -> io::Result<PathBuf> {
        self.trust.check(self.path)?;
        if self.path.is_symlink() && !self.path.exists() {
            return Err(io::Error::other("it is a link to a file that does not exist"));
        }
        Ok(real_path(self.path))
    }

    /// Says whether the file was still `old`, and so was replaced.
    fn replace(&self, real: &Path, old: Option<&[u8]>, new: &[u8]) -> io::Result<bool> {
        let folder = real.parent().unwrap_or(real);
        let metadata = fs::metadata(real).ok();
        if metadata.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        if let Some((versions, old)) = self.versions.as_ref().zip(old) {
            let stamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
            write_among_newest(
                &versions.join(format!("{stamp:017}-{}", real.file_name().unwrap_or_default().display())),
                old,
            )?;
        }
        if self.path.starts_with(self.state) {
            private::create_folder(folder)?
        } else {
            fs::create_dir_all(folder)?
        }
        let prefix = format!("{TEMPORARY_PREFIX}{}-", real.file_name().unwrap_or_default().display());
        // We hold the lock, so any of these was left by a process that was killed.
        for entry in
            fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
        {
            let _ = fs::remove_file(entry.path());
        }

        let mut temporary = temporary_builder(self.private).prefix(&prefix).suffix(".tmp").tempfile_in(folder)?;
        temporary.as_file_mut().write_all(new)?;
        if let Some(metadata) = metadata {
            keep_owner(temporary.as_file(), &metadata);
            temporary.as_file().set_permissions(metadata.permissions())?;
        }
        temporary.as_file().sync_all()?;
        if read_if_present(real)?.as_deref() != old {
            return Ok(false);
        }
        temporary.persist(real)?;
        // Not every system can sync a folder, and the new file is whole either way.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(true)
    }
}

/// Writes a file of our state into a folder that keeps only its newest few.
pub fn write_among_newest(path: &Path, bytes: &[u8]) -> io::Result<()> {
    private::create(path)?.write_all(bytes).inspect_err(|_| drop(fs::remove_file(path)))?;
    let siblings = fs::read_dir(path.parent().unwrap_or(path))?.flatten();
    let mut dated: Vec<(SystemTime, PathBuf)> =
        siblings.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    dated.sort();
    for (_, old) in dated.iter().rev().skip(VERSIONS_KEPT) {
        let _ = fs::remove_file(old);
    }
    Ok(())
}

#[cfg(unix)]
fn temporary_builder<'a>(private: bool) -> tempfile::Builder<'a, 'a> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if private { 0o600 } else { 0o666 }));
    builder
}

#[cfg(not(unix))]
fn temporary_builder<'a>(_private: bool) -> tempfile::Builder<'a, 'a> {
    tempfile::Builder::new()
}

/// Only a privileged user can give a file away; for anyone else it was theirs already.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_file: &File, _old: &fs::Metadata) {}
