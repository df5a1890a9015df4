//! Files and folders that only their owner can read. Outside Unix they inherit that from the user's own folders.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

/// An empty file, with any folders that are missing on the way to it.
pub fn create(path: &Path) -> io::Result<File> {
    open(path, File::options().write(true).truncate(true))
}

/// The same for a file that may exist, and keeps its content unless `options` say otherwise.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    create_folder(path.parent().unwrap_or(path))?;
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.create(true).open(path)
}

pub fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub fn temporary_folder(prefix: &str) -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir()
}
