//! The thread that saves. It is apart from the reader, so a draft never waits behind a long scan.

use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use super::Wake;
use super::reader::Job;
use crate::app::{Msg, Purpose};
use crate::domain::change::Change;
use crate::store::apply::apply;
use crate::store::workspace::Workspace;

type Submission = (Purpose, Vec<Change>);

/// Dropping it waits until all that was submitted is on disk.
pub struct Writer(Option<(Sender<Submission>, JoinHandle<()>)>);

impl Writer {
    pub(super) fn start(workspace: Workspace, wakes: Sender<Wake>, jobs: Sender<Job>) -> Self {
        let (submissions, inbox) = mpsc::channel::<Submission>();
        let thread = super::spawn(&wakes.clone(), move || {
            while let Ok(first) = inbox.recv() {
                let mut waiting = std::iter::once(first).chain(inbox.try_iter()).peekable();
                while let Some((purpose, changes)) = waiting.next() {
                    // Of several versions of one draft, only the last needs writing.
                    if purpose.is_draft() && waiting.peek().is_some_and(|(next, _)| *next == purpose) {
                        continue;
                    }
                    let reloads = !purpose.is_draft();
                    let _ = wakes.send(Wake::Msg(Msg::Applied(purpose, apply(&workspace, &changes))));
                    if reloads {
                        let _ = jobs.send(Job::FollowChange);
                    }
                }
            }
        });
        Self(Some((submissions, thread)))
    }

    pub fn submit(&self, purpose: Purpose, changes: Vec<Change>) {
        if let Some((submissions, _)) = &self.0 {
            let _ = submissions.send((purpose, changes));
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
