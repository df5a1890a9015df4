//! Running git so that it only reads.

use std::path::Path;
use std::process::{Command, Stdio};

/// Git in `folder`, with its output piped.
pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // Without these it rewrites the index, may start a daemon, and in a partial clone fetches old versions.
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).env("GIT_NO_LAZY_FETCH", "1");
    git.current_dir(folder).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    git
}
