//! Reading a file whole, within a limit.

use std::path::Path;
use std::{fs, io};

use super::encoding;

/// For JSON that programs write. Files of lines are streamed, and have no limit.
pub const FILE_LIMIT: u64 = 64 << 20;
/// For Markdown and settings, whose parsers can take a hundred times a file's size in memory.
const HAND_WRITTEN_LIMIT: u64 = 4 << 20;

pub fn read_text(path: &Path) -> io::Result<String> {
    read_bytes(path).map(|bytes| encoding::decode(&bytes))
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    read_within(path, limit_of(path))
}

pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    if_present(read_bytes(path))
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

/// Opening a pipe or a device could wait for ever, so only a regular file is read.
fn read_within(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > limit => Err(too_large("it is", limit)),
        _ => fs::read(path),
    }
}

fn too_large(subject: &str, limit: u64) -> io::Error {
    let message = format!("{subject} over the limit of {} MiB for a file of its kind", limit >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

fn if_present(read: io::Result<Vec<u8>>) -> io::Result<Option<Vec<u8>>> {
    match read {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}
