//! The thread that saves. It is apart from the reader, so a draft never waits behind a long scan.

use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use super::Wake;
use super::reader::Job;
use crate::ops::context::Context;
use crate::ops::request::{Request, write};
use crate::report::snapshot::Snapshot;
use crate::tui::app::{Msg, Purpose};
use std::sync::Arc;

type Submission = (Purpose, Request, Arc<Snapshot>);

/// Dropping it waits until all that was submitted is on disk.
pub struct Writer(Option<(Sender<Submission>, JoinHandle<()>)>);

impl Writer {
    pub(super) fn start(context: Arc<Context>, wakes: Sender<Wake>, jobs: Sender<Job>) -> Self {
        let (submissions, inbox) = mpsc::channel::<Submission>();
        let thread = crate::tui::runtime::spawn(&wakes.clone(), move || {
            while let Ok(first) = inbox.recv() {
                let mut waiting = std::iter::once(first).chain(inbox.try_iter()).peekable();
                while let Some((purpose, request, snapshot)) = waiting.next() {
                    // Of several versions of one draft, only the last needs writing.
                    if purpose.is_draft() && waiting.peek().is_some_and(|(next, ..)| *next == purpose) {
                        continue;
                    }
                    let reloads = !purpose.is_draft();
                    let _ = wakes.send(Wake::Msg(Msg::Applied(purpose, write(&context, &snapshot, &request))));
                    if reloads {
                        let _ = jobs.send(Job::FollowChange);
                    }
                }
            }
        });
        Self(Some((submissions, thread)))
    }

    pub fn submit(&self, purpose: Purpose, request: Request, snapshot: Arc<Snapshot>) {
        if let Some((submissions, _)) = &self.0 {
            let _ = submissions.send((purpose, request, snapshot));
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
