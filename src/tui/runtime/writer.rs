//! The thread that saves. It is apart from the others, so that a draft never waits behind a long read.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use super::loader::Job;
use super::wake::{Wake, spawn};
use crate::ops::context::Context;
use crate::ops::request;
use crate::report::snapshot::Snapshot;
use crate::tui::drafts;
use crate::tui::effect::{Msg, Write};

type Submission = (Box<Write>, Arc<Snapshot>);

/// Dropping it waits until all that was submitted is on disk.
pub struct Writer(Option<(Sender<Submission>, JoinHandle<()>)>);

/// Of several versions of one draft, only the last needs writing.
fn is_overtaken(write: &Write, next: &Write) -> bool {
    let names = write.as_draft().zip(next.as_draft()).map(|(own, next)| (drafts::name(own), drafts::name(next)));
    write.draft.is_none() && names.is_some_and(|(own, next)| own == next)
}

impl Writer {
    pub fn start(context: Arc<Context>, wakes: Sender<Wake>, jobs: Sender<Job>) -> Self {
        let (submissions, inbox) = mpsc::channel::<Submission>();
        let thread = spawn(&wakes.clone(), move || {
            while let Ok(first) = inbox.recv() {
                let mut waiting = std::iter::once(first).chain(inbox.try_iter()).peekable();
                while let Some((write, snapshot)) = waiting.next() {
                    if waiting.peek().is_some_and(|(next, _)| is_overtaken(&write, next)) {
                        continue;
                    }
                    let outcome = request::write(&context, &snapshot, &write.request);
                    let reload = write.as_draft().is_none().then(|| Job::after(&write.request));
                    let _ = wakes.send(Wake::Msg(Msg::Written(write, outcome)));
                    let _ = reload.map(|job| jobs.send(job));
                }
            }
        });
        Self(Some((submissions, thread)))
    }

    pub fn submit(&self, write: Box<Write>, snapshot: Arc<Snapshot>) {
        if let Some((submissions, _)) = &self.0 {
            let _ = submissions.send((write, snapshot));
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Some((submissions, thread)) = self.0.take() {
            drop(submissions);
            let _ = thread.join();
        }
    }
}
