//! The one way to start another program.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

/// A bare name is looked for on the `PATH`; a path is taken as it is.
pub fn command(program: impl AsRef<OsStr>) -> io::Result<Command> {
    let program = Path::new(&program);
    if program.components().count() > 1 {
        return Ok(Command::new(program));
    }
    let found = on_path(program).next().ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it is not on the PATH"));
    found.map(Command::new)
}

/// Each program of this name on the `PATH`. A relative entry there, such as `.`, would find a clone's own file.
pub fn on_path(name: &Path) -> impl Iterator<Item = PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute())).ok();
    which::which_in_global(name, folders).into_iter().flatten()
}
