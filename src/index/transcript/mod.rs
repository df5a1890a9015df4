//! The transcripts of Claude Code and Codex.

mod claude;
mod codex;
mod conversation;
mod discover;
mod marks;
pub mod reader;
mod session;
mod todos;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use self::conversation::Conversation;
use self::discover::Owner;
use self::reader::{Scan, Whole};
use crate::files::cache::Files;
use crate::files::jsonl::{Fold, Reading, Span};
use crate::files::workspace::{Workspace, resolved};
use crate::model::clock::Clock;
use crate::model::findings::Findings;
use crate::model::history::Days;
use crate::model::message::Message;
use crate::model::session::{Activity, Session, SessionId};
use crate::model::source::Source;
use crate::text;

/// Which transcripts to read.
#[derive(Clone, Debug)]
pub enum Coverage {
    /// The workspace's, and those in these files and folders wherever they were recorded.
    All {
        named: Vec<PathBuf>,
    },
    Only(PathBuf),
    /// The workspace's latest that is, or is not, the conversation with this file or this id.
    Latest {
        is_that_one: bool,
        file: Option<PathBuf>,
        id: Option<String>,
    },
    None,
}

/// Told how many files are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub struct Wanted<'a> {
    pub coverage: &'a Coverage,
    pub sources: &'a [Source],
    pub former_paths: Vec<PathBuf>,
    pub progress: Progress<'a>,
}

/// The files that were read, by session, oldest first.
#[derive(Default)]
pub struct Transcripts(HashMap<SessionId, Vec<(PathBuf, Arc<Scan>)>>);

pub fn load(
    workspace: &Workspace,
    wanted: Wanted,
    files: &Files,
    found: &mut Findings,
) -> (Transcripts, Vec<Arc<Message>>) {
    let owner = Owner(workspace.worktrees().into_iter().chain(wanted.former_paths).collect());
    let mut places = discover::places(&workspace.homes, wanted.sources);
    let (named, discovered): (Vec<PathBuf>, Vec<PathBuf>) = match wanted.coverage {
        Coverage::All { named } => (
            named
                .iter()
                .flat_map(|path| if path.is_dir() { discover::under(path, files) } else { vec![path.clone()] })
                .collect(),
            discover::all(&places, &owner, files),
        ),
        Coverage::Only(path) => (vec![path.clone()], Vec::new()),
        Coverage::Latest { file, id, is_that_one } => {
            let is_own = |path: &Path| {
                Some(path) == file.as_deref()
                    || id
                        .as_ref()
                        .is_some_and(|id| path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with(id)))
            };
            (
                Vec::new(),
                discover::latest(&places, &owner, |path| is_own(path) != *is_that_one, files).into_iter().collect(),
            )
        }
        Coverage::None => return Default::default(),
    };
    let already: HashSet<PathBuf> = named.iter().map(|path| resolved(path)).collect();
    let paths: Vec<(PathBuf, bool)> = named
        .into_iter()
        .map(|path| (path, true))
        .chain(
            discovered
                .into_iter()
                .filter(|path| already.is_empty() || !already.contains(&resolved(path)))
                .map(|path| (path, false)),
        )
        .collect();
    let (total, done) = (paths.len(), AtomicUsize::new(0));
    let read = |(path, is_named): (PathBuf, bool)| {
        let scan = files.follow(&path, Scan::default);
        (wanted.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        let is_wanted = |talk: &Conversation| {
            !talk.is_subagent && !talk.is_empty() && (is_named || talk.folders.iter().any(|folder| owner.owns(folder)))
        };
        if !is_named
            && scan.as_ref().is_some_and(|scan| scan.conversation.folders.is_empty() && !scan.conversation.is_empty())
        {
            files.warn(
                &path,
                0,
                "it does not say in which folder it was recorded, so it is left out; --transcript reads it anyway",
            );
        }
        scan.filter(|scan| is_wanted(&scan.conversation)).map(|scan| (path, scan))
    };
    let mut scans: Vec<(PathBuf, Arc<Scan>)> = paths.into_par_iter().with_max_len(1).filter_map(read).collect();
    scans.sort_by(|a, b| order(a).cmp(&order(b)));

    let messages = distinct_messages(&scans);
    let mut transcripts = Transcripts::default();
    for (path, scan) in scans {
        transcripts.0.entry(scan.conversation.id.clone().unwrap_or_default()).or_default().push((path, scan));
    }
    let has_codex = transcripts
        .0
        .values()
        .flatten()
        .any(|(_, scan)| scan.conversation.agent.is_some_and(|agent| agent.source() == Source::Agent("codex")));
    let titles = has_codex
        .then(|| {
            files.follow(&crate::agents::ALL[1].home(&workspace.homes).join("session_index.jsonl"), Titles::default)
        })
        .flatten()
        .unwrap_or_default();
    let first = found.sessions.len();
    session::add_all(&transcripts, &messages, &titles.0, found);
    for place in &mut places {
        place.sessions =
            found.sessions[first..].iter().filter(|session| session.place.file.starts_with(&place.path)).count();
    }
    found.searched.extend(places);
    (transcripts, messages)
}

/// Originals come before their forks, so that a message keeps its first time and place.
fn order((path, scan): &(PathBuf, Arc<Scan>)) -> impl Ord + '_ {
    let talk = &scan.conversation;
    (talk.started, talk.forked_from.is_some(), talk.last_active, path)
}

/// Every typed message once, newest first.
fn distinct_messages(scans: &[(PathBuf, Arc<Scan>)]) -> Vec<Arc<Message>> {
    let parents: HashMap<&str, &Conversation> = scans
        .iter()
        .filter_map(|(_, scan)| Some((scan.conversation.id.as_deref()?, &scan.conversation)))
        .rev()
        .collect();
    let mut seen: HashSet<&str> = HashSet::new();
    let mut messages: Vec<Arc<Message>> = Vec::new();
    for forked in [false, true] {
        for talk in scans.iter().map(|(_, scan)| &scan.conversation) {
            // Without keys, a copy is told by its text and position: in a fork's parent, or in
            // another file of the same session.
            let original = talk
                .forked_from
                .as_deref()
                .or(talk.id.as_deref())
                .and_then(|id| parents.get(id))
                .filter(|original| !std::ptr::eq(**original, talk));
            let copied = original.map_or(0, |original| {
                original
                    .typed
                    .iter()
                    .zip(&talk.typed)
                    .take_while(|(theirs, own)| own.keys.is_empty() && theirs.message.id == own.message.id)
                    .count()
            });
            for typed in talk.typed.iter().skip(copied).filter(|typed| typed.is_forked_copy == forked) {
                if typed.keys.iter().all(|key| !seen.contains(key.as_str())) {
                    messages.push(typed.message.clone());
                }
                seen.extend(typed.keys.iter().map(String::as_str));
            }
        }
    }
    messages.reverse();
    messages.sort_by_key(|message| std::cmp::Reverse(message.sighting.time));
    messages
}

/// The names that the user gave Codex threads.
#[derive(Clone, Default)]
struct Titles(HashMap<String, String>);

impl Fold for Titles {
    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        span.records(reading, |record, _, _| {
            self.0.extend(record.get("id").safe_line().zip(record.get("thread_name").safe_line()))
        });
    }

    fn is_usable(&self) -> bool {
        !self.0.is_empty()
    }
}

impl Transcripts {
    pub fn last_records(&self, session: &Session) -> Vec<Activity> {
        self.0
            .get(&session.id)
            .and_then(|files| files.last())
            .map(|(_, scan)| scan.conversation.activity())
            .unwrap_or_default()
    }
}

pub fn all_records(paths: &[PathBuf], files: &Files) -> Vec<Activity> {
    paths
        .iter()
        .filter_map(|path| files.follow(path, Whole::default))
        .flat_map(|whole| whole.conversation.activity())
        .collect()
}

pub fn add_days(sessions: &[Arc<Session>], messages: &[Arc<Message>], clock: &Clock, days: &mut Days) {
    let mut typed: HashMap<&SessionId, BTreeMap<_, usize>> = HashMap::new();
    for (session, time) in
        messages.iter().filter_map(|message| message.sighting.session.as_ref().zip(message.sighting.time))
    {
        *typed.entry(session).or_default().entry(clock.date(time)).or_default() += 1;
    }
    for session in sessions.iter().rev() {
        for (date, count) in typed.remove(&session.id).unwrap_or_default() {
            let task = text::shorten(session.task.as_deref().unwrap_or("no task"), 100);
            days.entry(date).or_default().sessions.push(format!(
                "{}: {task} ({}, {})",
                session.label(),
                session.source.name(),
                text::count(count, "message")
            ));
        }
    }
}
