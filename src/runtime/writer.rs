//! The thread that saves. It is apart from the reader, so a draft never waits behind a long scan.

use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use super::Event;
use super::reader::Job;
use crate::app::{Msg, Purpose};
use crate::domain::change::Change;
use crate::store::apply::apply;
use crate::store::workspace::Workspace;

type Request = (Purpose, Vec<Change>);

/// Dropping it waits until all that was submitted is on disk.
pub struct Writer(Option<(Sender<Request>, JoinHandle<()>)>);

impl Writer {
    pub(super) fn start(workspace: Workspace, events: Sender<Event>, jobs: Sender<Job>) -> Self {
        let (requests, inbox) = mpsc::channel::<Request>();
        let thread = super::spawn(&events.clone(), move || {
            while let Ok(first) = inbox.recv() {
                let mut waiting = std::iter::once(first).chain(inbox.try_iter()).peekable();
                while let Some(request) = waiting.next() {
                    if waiting.peek().is_some_and(|next| supersedes(next, &request)) {
                        continue;
                    }
                    let (purpose, changes) = request;
                    let reloads = purpose != Purpose::KeepDraft;
                    let _ = events.send(Event::Msg(Msg::Applied(purpose, apply(&workspace, &changes))));
                    if reloads {
                        let _ = jobs.send(Job::Reload { follows_change: true });
                    }
                }
            }
        });
        Self(Some((requests, thread)))
    }

    pub fn submit(&self, purpose: Purpose, changes: Vec<Change>) {
        if let Some((requests, _)) = &self.0 {
            let _ = requests.send((purpose, changes));
        }
    }
}

/// Of several versions of one draft, only the last needs writing.
fn supersedes(next: &Request, earlier: &Request) -> bool {
    let is_same_draft = match (&next.1[..], &earlier.1[..]) {
        ([Change::Draft { plan, origin, .. }], [Change::Draft { plan: other, origin: its, .. }]) => {
            plan.state_key == other.state_key && origin == its
        }
        ([Change::Wording { origin, .. }], [Change::Wording { origin: its, .. }]) => origin == its,
        _ => false,
    };
    is_same_draft && next.0 == Purpose::KeepDraft && earlier.0 == Purpose::KeepDraft
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Some((requests, thread)) = self.0.take() {
            drop(requests);
            let _ = thread.join();
        }
    }
}
