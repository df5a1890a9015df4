//! Noticing that a file which was read has changed.
//!
//! A few hundred paths are simply looked at twice a second, which works on any file system. With
//! more, the system's notifications say where to look, and the polling takes them in turn.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::Wake;
use super::reader::Job;
use crate::files::cache::Stamp;

const TICK: Duration = Duration::from_millis(500);
const PATHS_PER_TICK: usize = 300;
/// Lets a burst of writes end before it is read.
const SETTLE: Duration = Duration::from_millis(150);

pub enum Message {
    /// The paths that the last read consulted, and how it found them.
    Watch(HashMap<PathBuf, Option<Stamp>>),
    Notified(Vec<PathBuf>),
}

#[derive(Default)]
struct Watch {
    stamps: HashMap<PathBuf, Option<Stamp>>,
    /// Paths that no notification will tell of, and the others.
    always: Vec<PathBuf>,
    in_turn: Vec<PathBuf>,
    notifier: Option<RecommendedWatcher>,
    notified_of: HashSet<PathBuf>,
}

impl Watch {
    fn has_changed(&self, path: &Path) -> bool {
        self.stamps.get(path).is_some_and(|stamp| *stamp != Stamp::of(path))
    }

    /// Says whether something changed before its notifications began.
    fn set(&mut self, stamps: HashMap<PathBuf, Option<Stamp>>, messages: &Sender<Message>) -> bool {
        if stamps == self.stamps {
            return false;
        }
        self.stamps = stamps;
        if self.stamps.len() > PATHS_PER_TICK && self.notifier.is_none() {
            let messages = messages.clone();
            let forward = move |event: notify::Result<notify::Event>| {
                event
                    .into_iter()
                    .filter(|event| !event.kind.is_access())
                    .for_each(|event| drop(messages.send(Message::Notified(event.paths))))
            };
            self.notifier = notify::recommended_watcher(forward).ok();
        }
        let folder_of = |path: &'_ Path, stamp: &Option<Stamp>| {
            if stamp.is_some_and(|stamp| stamp.is_folder) {
                path.to_owned()
            } else {
                path.parent().unwrap_or(path).to_owned()
            }
        };
        let folders: HashSet<PathBuf> = self.stamps.iter().map(|(path, stamp)| folder_of(path, stamp)).collect();
        self.notified_of.retain(|folder| folders.contains(folder));
        if let Some(notifier) = &mut self.notifier {
            let new: Vec<PathBuf> = folders
                .into_iter()
                .filter(|folder| {
                    !self.notified_of.contains(folder) && notifier.watch(folder, RecursiveMode::NonRecursive).is_ok()
                })
                .collect();
            self.notified_of.extend(new);
        }
        (self.in_turn, self.always) = self
            .stamps
            .keys()
            .cloned()
            .partition(|path| self.notified_of.contains(&folder_of(path, &self.stamps[path])));
        self.in_turn.extend(self.always.drain(self.always.len().min(PATHS_PER_TICK)..));
        self.in_turn.iter().any(|path| self.has_changed(path))
    }

    fn poll(&mut self) -> bool {
        let turn = self.in_turn.len().min(PATHS_PER_TICK);
        self.in_turn.rotate_left(turn);
        self.always.iter().chain(&self.in_turn[..turn]).any(|path| self.has_changed(path))
    }
}

pub(super) fn start(jobs: Sender<Job>, wakes: &Sender<Wake>) -> Sender<Message> {
    let (messages, inbox) = mpsc::channel();
    let own = messages.clone();
    crate::tui::runtime::spawn(wakes, move || {
        let (mut watch, mut next_tick) = (Watch::default(), Instant::now() + TICK);
        loop {
            let has_changed = match inbox.recv_timeout(next_tick.saturating_duration_since(Instant::now())) {
                Ok(Message::Watch(stamps)) => watch.set(stamps, &own),
                Ok(Message::Notified(paths)) => {
                    paths.iter().flat_map(|path| path.ancestors().take(2)).any(|path| watch.has_changed(path))
                }
                Err(RecvTimeoutError::Timeout) => {
                    next_tick = Instant::now() + TICK;
                    watch.poll()
                }
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if has_changed {
                // The reload brings new stamps; until then there is nothing more to learn.
                watch.stamps.clear();
                std::thread::sleep(SETTLE);
                if jobs.send(Job::Reload).is_err() {
                    return;
                }
            }
        }
    });
    messages
}
