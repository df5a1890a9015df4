//! Asking git what has happened since a conversation ended.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::files::git;
use crate::files::lock::held;
use crate::files::place::innermost;
use crate::model::session::Session;
use crate::report::facts::{GitNews, Since};
use crate::text;

/// In a huge checkout `git status` can take longer than a report is worth waiting for.
pub const TIMEOUT: Duration = Duration::from_millis(1500);
/// While an agent works, the app makes its report several times a second, and git is not asked each time.
const FRESH_FOR: Duration = Duration::from_secs(5);

/// Git runs only in one of `checkouts`, never where a transcript points.
pub fn since(session: &Session, checkouts: &[PathBuf], timeout: Duration) -> GitNews {
    static LATEST: Mutex<Option<(PathBuf, Instant, GitNews)>> = Mutex::new(None);
    let is_checkout = |root: &&PathBuf| git::common_directory(root).is_some();
    let checkout =
        session.folder.as_ref().filter(|folder| folder.is_dir()).and_then(|folder| innermost(checkouts, folder));
    let Some((checkout, ended)) = checkout.filter(is_checkout).zip(session.last_active) else { return GitNews::None };
    let mut latest = held(&LATEST);
    if let Some((_, _, known)) =
        latest.as_ref().filter(|(file, asked, _)| *file == *session.place.file && asked.elapsed() < FRESH_FOR)
    {
        return known.clone();
    }
    let answer = in_background(checkout, move |checkout| ask(checkout, ended));
    let news = answer.recv_timeout(timeout / 4).or_else(|_| {
        // The branch is quick to tell however large the checkout is, and is what misleads most.
        let branch = in_background(checkout, |checkout| git::output(checkout, &["branch", "--show-current"]));
        answer.recv_timeout(timeout * 3 / 4).map_err(|_| branch.try_recv().ok().flatten())
    });
    let news = match news {
        Ok(since) => since.map_or(GitNews::None, GitNews::Known),
        Err(branch) => GitNews::Late(branch.map(|name| text::safe_line(&name)).filter(|name| !name.is_empty())),
    };
    *latest = Some((session.place.file.to_path_buf(), Instant::now(), news.clone()));
    news
}

fn in_background<T: Send + 'static>(
    checkout: &Path,
    work: impl FnOnce(&Path) -> T + Send + 'static,
) -> mpsc::Receiver<T> {
    let ((answers, inbox), checkout) = (mpsc::channel(), checkout.to_owned());
    std::thread::spawn(move || answers.send(work(&checkout)));
    inbox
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
