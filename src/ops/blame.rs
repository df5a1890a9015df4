//! From a file, or one line of it, to the jobs behind it.

use std::cmp::Reverse;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::library::Library;
use super::output::{Reply, Time};
use crate::files::git;
use crate::files::place::{innermost, resolved};
use crate::index::{Conversation, Query};
use crate::model::job::{self, Job};
use crate::model::source::Source;
use crate::model::turn::{CallStatus, Commit, Role, ToolAction, Turn};
use crate::text;
use crate::text::problem::{Problem, Result};

const PAGE: usize = 500;
const SHORT_HASH: usize = 7;

/// A job that edited a file, or that made the commit of one of its lines.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "blamed")]
pub struct Blamed {
    pub session: String,
    pub source: Source,
    pub task: Option<String>,
    /// When it last edited the file, or made the commit.
    pub time: Time,
    /// The number of that turn in the conversation, from 0.
    pub turn: usize,
    /// All that the job made, oldest first.
    pub commits: Vec<Commit>,
}

/// The commit that last changed a line.
struct LastChange {
    hash: String,
    subject: String,
    time: Option<Timestamp>,
    /// The file's path in that commit, from the checkout's root.
    path: PathBuf,
}

impl Library {
    /// `target` is a path, which need not exist any more, or `PATH:LINE`. The newest job comes first.
    pub fn blame(&self, target: &str) -> Result<Reply<Vec<Blamed>>> {
        let context = &self.context;
        let with_line = target.rsplit_once(':').and_then(|(path, line)| Some((path, Some(line.parse::<u32>().ok()?))));
        let (path, line) = with_line.filter(|_| !context.path(Path::new(target)).exists()).unwrap_or((target, None));
        let (checkouts, file) = (self.checkouts(), absolute(&context.path(Path::new(path))));
        let inside = relative(&file, &checkouts, &[]);
        if inside.as_os_str().is_empty() {
            return Err(Problem::new(format!("{path} is the whole project"), "Name a file or a folder in it."));
        }
        let mut reply = Reply::new(context, Vec::new());
        let Some(line) = line else {
            reply.value = self.editors(&inside);
            return Ok(reply);
        };

        let Some(change) = last_change(&file, line, target)? else {
            reply.notes.push(format!("line {line} is not committed yet, so these are the jobs that edited its file"));
            reply.value = self.editors(&inside);
            return Ok(reply);
        };
        let commit = format!("{} “{}”", &change.hash[..SHORT_HASH], change.subject);
        reply.value = self.jobs_with(&change.hash, |_, turn| {
            turn.call().is_some_and(|call| call.outcome.commits.iter().any(|made| change.hash.starts_with(&made.id)))
        });
        if !reply.value.is_empty() {
            reply.notes.push(format!("line {line} is from the commit {commit}"));
            return Ok(reply);
        }
        // An amend, a rebase or a squash changes the hash and keeps the subject, to which a forge may add " (#12)".
        let subject = change.subject.rsplit_once(" (#").map_or(&*change.subject, |(subject, _)| subject);
        let editors = self.editors(&change.path);
        let has_subject = |job: &&Blamed| job.commits.iter().any(|made| made.subject == subject);
        reply.value = editors.iter().filter(has_subject).cloned().collect();
        let last_before = editors.iter().find(|job| job.time.0.is_some() && job.time.0 <= change.time);
        reply.notes.push(match last_before {
            _ if !reply.value.is_empty() => {
                format!("line {line} is from the commit {commit}, which was matched by its subject, as its hash has changed")
            }
            Some(Blamed { session, task, time, .. }) => format!(
                "no conversation made the commit {commit}; the last job to edit the file before it was “{}” ({}, {session})",
                text::shorten(task.as_deref().unwrap_or("no task"), 80),
                context.clock.day(time.0)
            ),
            None => format!("no conversation made the commit {commit}"),
        });
        Ok(reply)
    }

    /// The workspace's worktrees, and where it used to be.
    fn checkouts(&self) -> Vec<PathBuf> {
        let former = self.wanted().into_iter().flat_map(|wanted| wanted.former_paths.iter().cloned());
        self.context.workspace.worktrees().into_iter().chain(former).collect()
    }

    /// The jobs that edited `path`, or a file under it.
    fn editors(&self, path: &Path) -> Vec<Blamed> {
        let checkouts = self.checkouts();
        self.jobs_with(
            &format!("\"{}\"", path.to_string_lossy().replace(['"', '“', '”'], " ")),
            |conversation, turn| {
                let is_edit = turn.call().is_some_and(|call| {
                    call.action == ToolAction::Edit
                        && matches!(call.outcome.status, CallStatus::Succeeded | CallStatus::Unknown)
                });
                let is_it = |edited: &str| {
                    relative(Path::new(edited), &checkouts, &conversation.about.folders).starts_with(path)
                };
                is_edit && turn.text.lines().any(is_it)
            },
        )
    }

    /// The jobs that have a tool call which holds `words`, and of which `counts` says that it is the one looked for.
    fn jobs_with(&self, words: &str, counts: impl Fn(&Conversation, &Turn) -> bool) -> Vec<Blamed> {
        let mut query = Query::new(words);
        query.filters.from = Some(Role::Tool);
        let mut found = Vec::new();
        for (conversation, numbers) in self.context.index.matches(&self.snapshot.conversations, &query) {
            let read = |number: usize| Some((number, self.turns(&conversation, number..number + 1).pop()?));
            let calls: Vec<_> =
                numbers.into_iter().filter_map(read).filter(|(_, turn)| counts(&conversation, turn)).collect();
            let jobs = if calls.is_empty() { Vec::new() } else { self.jobs_of(&conversation) };
            for (at, job) in jobs.iter().enumerate().rev() {
                let Some((turn, call)) = calls.iter().rfind(|(number, _)| job.turns.contains(number)) else { continue };
                // The latest job goes by the name that lists give its conversation.
                let task = if at + 1 == jobs.len() { conversation.session.task.as_deref() } else { job.task() };
                found.push(Blamed {
                    session: conversation.session.id.to_string(),
                    source: conversation.session.source,
                    task: task.map(str::to_owned),
                    time: Time(call.time.or(conversation.session.last_active)),
                    turn: *turn,
                    commits: job.commits.clone(),
                });
            }
        }
        found.sort_by_key(|job| Reverse(job.time.0));
        found
    }

    fn jobs_of(&self, conversation: &Conversation) -> Vec<Job> {
        let pages = (0..conversation.turn_count()).step_by(PAGE);
        job::split(pages.flat_map(|first| (first..).zip(self.turns(conversation, first..first + PAGE))))
    }
}

/// Without `.` and `..`, and with the links on the way to it resolved. A file that is a link is edited under its own name.
fn absolute(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in path.components() {
        whole = resolved(&whole);
        match part {
            Component::ParentDir => _ = whole.pop(),
            part => whole.push(part),
        }
    }
    whole
}

/// `path` from the root of its checkout, so that a file is the same in every worktree. `folders` are those that its
/// conversation worked in, which tell the root where git no longer can. A path outside them all stays whole.
fn relative(path: &Path, checkouts: &[PathBuf], folders: &[PathBuf]) -> PathBuf {
    let slashed = |path: &Path| PathBuf::from(path.to_string_lossy().replace('\\', "/"));
    let holding = || folders.iter().map(|folder| slashed(folder)).filter(|folder| slashed(path).starts_with(folder));
    let is_worktree =
        |folder: &PathBuf| folder.parent().is_some_and(|parent| parent.to_string_lossy().ends_with("worktrees"));
    let checkout = innermost(checkouts, path).map(|checkout| slashed(checkout));
    let root = (holding().find(is_worktree).max(checkout)).or_else(|| holding().min());
    root.and_then(|root| Some(slashed(path).strip_prefix(root).ok()?.to_owned())).unwrap_or_else(|| slashed(path))
}

/// None where the line has not been committed.
fn last_change(file: &Path, line: u32, target: &str) -> Result<Option<LastChange>> {
    let refuse = |why: &str| {
        Problem::new(format!("{target} {why}"), "Without a line, blame lists the jobs that edited the file.")
    };
    let (checkout, inside) = git::locate(file).ok_or_else(|| refuse("is in no git repository"))?;
    if !file.is_file() {
        return Err(refuse("names no file"));
    }
    let range = format!("-L{line},{line}");
    let arguments = ["blame", "--porcelain", "-w", &range, "--"].map(Path::new).into_iter().chain([inside]);
    let Some(output) = git::output(checkout, &arguments.collect::<Vec<_>>()) else {
        return if git::tracks(file) == Some(false) {
            Ok(None)
        } else {
            Err(refuse("is no line that git can trace; is the file that long?"))
        };
    };
    let field = |name: &str| output.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    let hash =
        output.split(' ').next().filter(|hash| hash.len() > SHORT_HASH && hash.bytes().any(|digit| digit != b'0'));
    Ok(hash.map(|hash| LastChange {
        hash: hash.to_owned(),
        subject: text::safe_line(field("summary").unwrap_or_default()),
        time: field("author-time").and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok()),
        // Git quotes a name that is not ASCII.
        path: field("filename").filter(|name| !name.starts_with('"')).map_or(inside, Path::new).to_owned(),
    }))
}

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<Blamed>>("blame", "blame");
}
