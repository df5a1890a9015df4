//! Reading transcripts into the index: several threads parse, and the caller's thread writes.
//!
//! The work goes in short rounds, each one transaction under the write lock. So a kill loses one round at most,
//! and an instance that had to wait for the lock finds the work done.

use std::collections::VecDeque;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use rusqlite::{Connection, Result};

use super::database;
use super::owner::Owner;
use super::stored::{self, Name, Seen, StoredTranscript};
use super::tally::{Batch, Pass};
use super::write::{Ending, Writer};
use crate::agents::Agent;
use crate::agents::transcript::{About, Cursor, Origin, Transcript};
use crate::files::jsonl::Reading;
use crate::files::lock::held;
use crate::model::flag::Flag;
use crate::model::message::Message;

/// After this long, a round starts on no further transcript.
const ROUND: Duration = Duration::from_millis(400);
const MOST_IN_A_ROUND: usize = 1000;
/// More threads than this would only wait for the one that writes.
const MOST_THREADS: usize = 6;
/// A long transcript is stored in pieces of this size, so that it is never in memory whole.
const BATCH_BYTES: usize = 1024 * 1024;
const BATCHES_WAITING: usize = 16;
/// A transcript that keeps growing keeps no more warnings than this.
const MOST_WARNINGS: usize = 101;

/// Told how many transcripts are done, and of how many.
pub type OnProgress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Why a transcript is of interest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interest {
    /// Only if it was recorded in this workspace.
    IfOurs,
    /// Another conversation begins in it.
    Base,
    /// The user asked for it, wherever it was recorded.
    Asked,
}

/// A transcript that is on the disk.
#[derive(Clone, Debug)]
pub struct Listed {
    pub agent: &'static dyn Agent,
    pub transcript: Transcript,
    pub interest: Interest,
    /// As of the transcript's revision, once it is known.
    pub origin: Option<Origin>,
}

impl Listed {
    pub fn is_worth_reading(&self, owner: &Owner) -> bool {
        let Some(origin) = self.origin.as_ref().filter(|origin| !origin.is_subagent) else { return false };
        self.interest != Interest::IfOurs || owner.owns(origin) || self.may_have_moved_here(origin, &owner.roots)
    }

    /// A transcript of `tides-old` looks as if it were filed under `tides`, but its own folder fits better.
    fn may_have_moved_here(&self, origin: &Origin, roots: &[PathBuf]) -> bool {
        let fit = |folder: &PathBuf| {
            self.agent.is_filed_under(&self.transcript, std::slice::from_ref(folder)).then(|| folder.as_os_str().len())
        };
        roots.iter().filter_map(fit).max().is_some_and(|ours| Some(ours) > origin.folder.as_ref().and_then(fit))
    }
}

/// What every reading thread needs.
#[derive(Clone)]
pub struct Tools {
    pub owner: Arc<Owner>,
    pub zone: TimeZone,
    pub assess: fn(&Message) -> Option<Flag>,
}

struct Job {
    name: Name,
    listed: Listed,
    /// None where the index has this revision already.
    start: Option<(Option<Cursor>, Pass)>,
}

enum Delivery {
    Origin(Name, Seen),
    Turns(Name, Batch),
    LastTurns(Name, Batch, Box<Ending>),
    Done(Name, Origin),
}

type Queue = Arc<Mutex<VecDeque<Job>>>;

/// Brings the index up to date with `listed`, in that order, and gives the origins of those that it had time for.
pub fn read(
    db: &Connection,
    mut listed: &[Listed],
    tools: &Tools,
    deadline: Option<Instant>,
    progress: OnProgress,
) -> Result<Vec<(Name, Origin)>> {
    let (total, mut done, mut has_erased) = (listed.len(), Vec::new(), false);
    while !listed.is_empty() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let transaction = database::begin(db, deadline)?;
        let jobs = listed.iter().take(MOST_IN_A_ROUND).map(|listed| Job::new(db, listed));
        let queue: Queue = Arc::new(Mutex::new(jobs.collect::<Result<_>>()?));
        let (offered, mut writer) = (held(&queue).len(), Writer::new(db));
        let deliveries = start_threads(&queue, tools);
        let next = || match deadline {
            Some(deadline) => deliveries.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok(),
            None => deliveries.recv().ok(),
        };
        while let Some(delivery) = next() {
            match delivery {
                Delivery::Origin(name, seen) => writer.set_origin(&name, &seen)?,
                Delivery::Turns(name, batch) => _ = writer.add(&name, batch)?,
                Delivery::LastTurns(name, batch, ending) => {
                    let id = writer.add(&name, batch)?;
                    writer.end(id, &ending)?;
                }
                Delivery::Done(name, origin) => {
                    done.push((name, origin));
                    progress(done.len(), total);
                }
            }
        }
        listed = &listed[offered - held(&queue).len()..];
        has_erased |= writer.finish()?;
        transaction.commit()?;
    }
    if has_erased {
        database::empty_log(db)?;
    }
    Ok(done)
}

/// The threads are not joined, so that one enormous transcript cannot hold the caller past its deadline.
fn start_threads(queue: &Queue, tools: &Tools) -> Receiver<Delivery> {
    let (sender, deliveries) = mpsc::sync_channel(BATCHES_WAITING);
    let threads = match held(queue).len() {
        1 => 1,
        jobs => std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS).min(jobs),
    };
    for _ in 0..threads {
        let (queue, tools, sender) = (queue.clone(), tools.clone(), sender.clone());
        std::thread::spawn(move || {
            let start = Instant::now();
            while start.elapsed() < ROUND {
                let job = held(&queue).pop_front();
                if job.and_then(|job| job.run(&tools, &sender)).is_none() {
                    break;
                }
            }
        });
    }
    deliveries
}

impl Job {
    /// Looks under the write lock at what is stored, which another instance may have changed.
    fn new(db: &Connection, listed: &Listed) -> Result<Self> {
        let (transcript, source) = (&listed.transcript, listed.agent.source());
        let (name, file): (Name, Arc<Path>) = (Name::of(transcript), transcript.file.as_path().into());
        let mut listed = listed.clone();
        // Asking again makes sure that the origin is stored, which is how a deleted file is noticed.
        listed.origin = stored::origin(db, &name, &transcript.revision)?.filter(|origin| origin.folder.is_some());
        let stored = StoredTranscript::without_messages(db, source, transcript)?;
        let cursor = stored.as_ref().map(|stored| stored.cursor(db)).transpose()?.flatten();
        let start = match stored {
            Some(stored) if stored.revision == transcript.revision => None,
            Some(stored) if cursor.is_some() => {
                let unanswered = stored.tally.unanswered.map(|turn| stored.messages(db, turn..turn + 1)).transpose()?;
                Some((cursor, Pass::going_on(source, file, stored.tally, unanswered.and_then(|mut one| one.pop()))))
            }
            _ => Some((None, Pass::from_start(source, file))),
        };
        Ok(Self { name, listed, start })
    }

    /// Gives none once nobody is listening.
    fn run(self, tools: &Tools, sender: &SyncSender<Delivery>) -> Option<()> {
        let Self { name, mut listed, start } = self;
        if listed.origin.is_none() {
            let origin = listed.agent.origin(&listed.transcript, &tools.owner.roots);
            let (agent, revision) = (listed.agent.name().to_owned(), listed.transcript.revision.clone());
            sender.send(Delivery::Origin(name.clone(), Seen { agent, revision, origin: origin.clone() })).ok()?;
            listed.origin = Some(origin);
        }
        if let Some((cursor, pass)) = start.filter(|_| listed.is_worth_reading(&tools.owner)) {
            let deliver = |batch| drop(sender.send(Delivery::Turns(name.clone(), batch)));
            let (batch, ending) = read_one(&listed, cursor.as_ref(), pass, tools, deliver);
            sender.send(Delivery::LastTurns(name.clone(), batch, Box::new(ending))).ok()?;
        }
        sender.send(Delivery::Done(name, listed.origin?)).ok()
    }
}

fn read_one(
    listed: &Listed,
    from: Option<&Cursor>,
    mut pass: Pass,
    tools: &Tools,
    deliver: impl Fn(Batch),
) -> (Batch, Ending) {
    let Listed { agent, transcript, .. } = listed;
    let mut reading = Reading::of(&transcript.file, &tools.zone);
    let outcome = agent.read(transcript, from, &mut reading, &mut |found| {
        pass.add(found);
        if pass.batch.bytes > BATCH_BYTES {
            deliver(pass.take_batch());
        }
    });
    let mut revision = transcript.revision.clone();
    let (mut about, cursor) = match outcome {
        Ok(progress) => {
            let trouble = &mut pass.tally.trouble;
            trouble
                .warnings
                .extend(reading.warnings().iter().map(|warning| (warning.place.line, warning.message.clone())));
            trouble.warnings.truncate(MOST_WARNINGS);
            trouble.unknown_records += reading.unknown;
            trouble.unfinished_line = progress.unfinished_line;
            (progress.about, Some(progress.cursor))
        }
        Err(error) => {
            pass = Pass::from_start(agent.source(), transcript.file.as_path().into());
            pass.tally.trouble.warnings.push((0, format!("it cannot be read: {error}")));
            // The system's errors and a database's may pass, and a fault in a file's content does not.
            if error.raw_os_error().is_some() || !transcript.part.is_empty() {
                revision.clear();
            }
            (About::default(), None)
        }
    };
    if about.folders.is_empty() {
        about.folders.extend(listed.origin.iter().filter_map(|origin| origin.folder.clone()));
    }
    for typed in &mut pass.typed {
        let message = Arc::make_mut(&mut typed.message);
        // After a base, even the file's first message opens no conversation.
        let before = usize::from(about.base.is_some());
        message.position += before;
        message.flag = (tools.assess)(message);
        message.position -= before;
    }
    (pass.take_batch(), Ending { revision, about, cursor, tally: pass.tally, typed: pass.typed })
}
