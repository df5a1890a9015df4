//! Asking git what has happened since a conversation ended.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::files::git;
use crate::files::lock::held;
use crate::files::place::innermost;
use crate::model::session::Session;
use crate::report::conversation::work::Since;
use crate::text;

/// In a huge checkout `git status` can take longer than a report is worth waiting for.
pub const PATIENCE: Duration = Duration::from_millis(1500);
/// While an agent works, the app makes its report several times a second, and git is not asked each time.
const FRESH_FOR: Duration = Duration::from_secs(5);

/// `None` where git cannot say within `patience`. It runs only in one of `checkouts`, never where a transcript points.
pub fn since(session: &Session, checkouts: &[PathBuf], patience: Duration) -> Option<Since> {
    static LATEST: Mutex<Option<(PathBuf, Instant, Option<Since>)>> = Mutex::new(None);
    let (folder, ended) = session.folder.as_ref().zip(session.last_active)?;
    let checkout =
        innermost(checkouts, folder).filter(|root| folder.is_dir() && git::common_directory(root).is_some())?.clone();
    let mut latest = held(&LATEST);
    if let Some((_, _, known)) =
        latest.as_ref().filter(|(file, asked, _)| *file == *session.place.file && asked.elapsed() < FRESH_FOR)
    {
        return known.clone();
    }
    let (answers, inbox) = mpsc::channel();
    std::thread::spawn(move || answers.send(ask(&checkout, ended)));
    let since = inbox.recv_timeout(patience).ok().flatten();
    *latest = Some((session.place.file.to_path_buf(), Instant::now(), since.clone()));
    since
}

fn ask(checkout: &Path, ended: Timestamp) -> Option<Since> {
    let since = format!("--max-age={}", ended.as_second() + 1);
    let (status, commits) = std::thread::scope(|scope| {
        let commits = scope.spawn(|| git::output(checkout, &["rev-list", "--count", &since, "HEAD", "--"]));
        (git::output(checkout, &["status", "--porcelain=v2", "--branch"]), commits.join().ok().flatten())
    });
    let status = status?;
    let branch =
        status.lines().find_map(|line| line.strip_prefix("# branch.head ")).filter(|name| *name != "(detached)");
    Some(Since {
        commits: if status.contains("# branch.oid (initial)") { 0 } else { commits?.trim().parse().ok()? },
        uncommitted: status.lines().filter(|line| !line.starts_with('#')).count(),
        branch: branch.map(text::safe_line),
    })
}
