//! Reading transcripts into the index: several threads parse, and the caller's thread writes.
//!
//! The work goes in short rounds, each one transaction under the write lock. So a kill loses one round at most,
//! and an instance that had to wait for the lock finds the work done.

use std::collections::{HashMap, VecDeque};
use std::num::NonZero;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use rusqlite::{Connection, Result};

use super::database;
use super::listing::Listed;
use super::owner::Owner;
use super::stored::{self, Key, key_of, revision_of};
use super::tally::{Batch, Pass};
use super::write::{Ending, Writer};
use crate::agents::transcript::{About, Cursor, Origin};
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
/// While following, a longer transcript that grows is not checked all through for overwritten words.
const CHECKED_BYTES: u64 = 1024 * 1024;
/// A transcript that keeps growing keeps no more warnings than this.
const MOST_WARNINGS: usize = 101;

/// Told how many transcripts are done, and of how many.
pub type OnProgress<'a> = &'a (dyn Fn(usize, usize) + Sync);
/// Scores each message as it is stored.
pub type Detector = fn(&Message) -> Option<Flag>;

/// What every reading thread needs.
#[derive(Clone)]
pub struct Settings {
    pub owner: Arc<Owner>,
    pub zone: TimeZone,
    pub detector: Detector,
    /// A busy agent is being followed, so the same files are read several times a second.
    pub is_following: bool,
}

struct Job {
    listed: Listed,
    /// None where the index has this revision already.
    start: Option<(Option<Cursor>, Pass)>,
}

/// What a reading thread sends to be written, about the transcript with a given key. `Origin` comes first.
enum Parsed {
    Origin(Box<Listed>, Origin),
    Turns(Batch),
    End(Box<Ending>),
    Done,
}

type Queue = Arc<Mutex<VecDeque<Job>>>;

/// Brings the index up to date with `listed`, in that order, and gives the keys of those that it had time for.
pub fn read(
    db: &Connection,
    mut listed: &[&Listed],
    settings: &Settings,
    deadline: Option<Instant>,
    progress: OnProgress,
) -> Result<Vec<Key>> {
    let (total, mut done, mut has_erased) = (listed.len(), Vec::new(), false);
    while !listed.is_empty() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let transaction = database::begin(db, deadline)?;
        let jobs = listed.iter().take(MOST_IN_A_ROUND).map(|listed| Job::new(db, listed));
        let queue: Queue = Arc::new(Mutex::new(jobs.collect::<Result<_>>()?));
        let (offered, mut writer, mut ids) = (held(&queue).len(), Writer::new(db), HashMap::new());
        let inbox = start_threads(&queue, settings);
        let next = || match deadline {
            Some(deadline) => inbox.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok(),
            None => inbox.recv().ok(),
        };
        while let Some((key, parsed)) = next() {
            match parsed {
                Parsed::Origin(listed, origin) => {
                    ids.insert(key, writer.set_origin(listed.agent.name(), &listed.transcript, &origin)?);
                }
                Parsed::Turns(batch) => writer.add(ids[&key], batch)?,
                Parsed::End(ending) => writer.end(ids[&key], &ending)?,
                Parsed::Done => {
                    done.push(key);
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
fn start_threads(queue: &Queue, settings: &Settings) -> Receiver<(Key, Parsed)> {
    let (sender, inbox) = mpsc::sync_channel(BATCHES_WAITING);
    let threads = match held(queue).len() {
        1 => 1,
        jobs => std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS).min(jobs),
    };
    for _ in 0..threads {
        let (queue, settings, sender) = (queue.clone(), settings.clone(), sender.clone());
        std::thread::spawn(move || {
            let start = Instant::now();
            while start.elapsed() < ROUND {
                let job = held(&queue).pop_front();
                if job.and_then(|job| job.run(&settings, &sender)).is_none() {
                    break;
                }
            }
        });
    }
    inbox
}

impl Job {
    /// Looks under the write lock at what is stored, which another instance may have changed.
    fn new(db: &Connection, listed: &Listed) -> Result<Self> {
        let (transcript, source) = (&listed.transcript, listed.agent.source());
        let stored = stored::transcript(db, key_of(transcript), |row| row.stored(source, &transcript.file))?.flatten();
        let cursor = stored.as_ref().map(|stored| stored::cursor(db, stored.id)).transpose()?.flatten();
        let start = match stored {
            Some(stored) if stored.revision == revision_of(transcript) => None,
            Some(stored) if cursor.is_some() => {
                let tally = stored::tally(db, stored.id)?;
                let unanswered =
                    tally.unanswered.map(|turn| stored::messages(db, &stored, turn..turn + 1)).transpose()?;
                Some((cursor, Pass::going_on(source, stored.file, tally, unanswered.and_then(|mut one| one.pop()))))
            }
            _ => Some((None, Pass::from_start(source, transcript.file.as_path().into()))),
        };
        Ok(Self { listed: listed.clone(), start })
    }

    /// Gives none once nobody is listening.
    fn run(self, settings: &Settings, sender: &SyncSender<(Key, Parsed)>) -> Option<()> {
        let Self { mut listed, start } = self;
        let key = key_of(&listed.transcript);
        let send = |parsed| sender.send((key, parsed)).ok();
        let origin =
            listed.origin.get_or_insert_with(|| listed.agent.origin(&listed.transcript, &settings.owner.roots)).clone();
        let is_subagent = origin.is_subagent;
        send(Parsed::Origin(Box::new(listed.clone()), origin))?;
        if let Some((cursor, mut pass)) = start.filter(|_| listed.is_worth_reading(&settings.owner)) {
            pass.is_subagent = is_subagent;
            let ending = read_one(&listed, cursor.as_ref(), pass, settings, |batch| _ = send(Parsed::Turns(batch)));
            send(Parsed::End(Box::new(ending)))?;
        }
        send(Parsed::Done)
    }
}

fn read_one(
    listed: &Listed,
    from: Option<&Cursor>,
    mut pass: Pass,
    settings: &Settings,
    send: impl Fn(Batch),
) -> Ending {
    let Listed { agent, transcript, .. } = listed;
    let mut reading = Reading::of(&transcript.file, &settings.zone);
    let is_long = || transcript.file.metadata().is_ok_and(|file| file.len() > CHECKED_BYTES);
    reading.trusts_growth = settings.is_following && from.is_some() && transcript.part.is_empty() && is_long();
    let outcome = agent.read(transcript, from, &mut reading, &mut |found| {
        pass.add(found);
        if pass.batch.bytes > BATCH_BYTES {
            send(pass.take_batch());
        }
    });
    // Under another revision, the next sync reads it again, which makes up for the check that was left out.
    let mut revision = if reading.trusts_growth { !revision_of(transcript) } else { revision_of(transcript) };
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
            // An error of the system or of a database may pass, so the next sync must see another revision.
            if error.raw_os_error().is_some() || !transcript.part.is_empty() {
                revision = !revision_of(transcript);
            }
            (About::default(), None)
        }
    };
    if about.folders.is_empty() {
        about.folders.extend(listed.origin.iter().filter_map(|origin| origin.folder.clone()));
    }
    for message in pass.typed.iter_mut().map(|typed| &mut typed.message) {
        // After a base, even the file's first message opens no conversation.
        let before = usize::from(about.base.is_some());
        message.position += before;
        message.flag = (settings.detector)(message);
        message.position -= before;
    }
    send(pass.take_batch());
    Ending { revision, about, cursor, tally: pass.tally, typed: pass.typed }
}
