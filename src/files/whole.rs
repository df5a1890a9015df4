//! Reading a file whole, within a limit.

use std::path::Path;
use std::{fs, io};

use super::encoding;
use crate::text::markdown;

/// For JSON that programs write. Files of lines are streamed, and have no limit.
pub const FILE_LIMIT: u64 = 64 << 20;
/// For Markdown and settings, whatever their files are called.
pub const HAND_WRITTEN_LIMIT: u64 = markdown::LIMIT as u64;

pub fn read_text(path: &Path) -> io::Result<String> {
    read_bytes(path).map(|bytes| encoding::decode(&bytes))
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    read_within(path, limit_of(path))
}

pub fn read_within(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe or a device could wait for ever.
    match fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > limit => Err(too_large("it is", limit)),
        _ => fs::read(path),
    }
}

pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match read_bytes(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// Refuses `content` if the file could not be read again once it held that.
pub fn check_size(path: &Path, content: &[u8]) -> io::Result<()> {
    match limit_of(path) {
        limit if content.len() as u64 > limit => Err(too_large("it would be", limit)),
        _ => Ok(()),
    }
}

fn limit_of(path: &Path) -> u64 {
    let is_hand_written = path.extension().is_some_and(|extension| extension == "md" || extension == "toml");
    if is_hand_written { HAND_WRITTEN_LIMIT } else { FILE_LIMIT }
}

fn too_large(subject: &str, limit: u64) -> io::Error {
    let message = format!("{subject} over the limit of {} MiB for a file of its kind", limit >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
