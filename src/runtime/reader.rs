//! The thread that reads files, so that keys never wait for them.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use super::{Event, watcher};
use crate::app::{Msg, Shown};
use crate::domain::correction::Correction;
use crate::domain::report::Request;
use crate::domain::time::Clock;
use crate::store::library::{Library, Loaded, Scope};

/// Progress is told in about this many steps, since each costs a frame.
const PROGRESS_STEPS: usize = 20;

pub enum Job {
    Reload { follows_change: bool },
    Report(Request),
    Around(Arc<Correction>),
    Log((PathBuf, String)),
}

type Post<'a> = &'a (dyn Fn(Msg) + Sync);

pub struct Reader {
    library: Library,
    scope: Scope,
    request: Request,
    clock: Clock,
    loaded: Option<Loaded>,
}

impl Reader {
    pub fn new(library: Library, scope: Scope, request: Request, clock: Clock) -> Self {
        Self { library, scope, request, clock, loaded: None }
    }

    /// Trails and plans come first, so that the screen fills while transcripts are still being read.
    pub fn begin(&mut self, post: Post) {
        self.load(&Scope::None, false, post);
        self.report(post);
        self.work(vec![Job::Reload { follows_change: false }], post);
    }

    /// Does what has piled up; of reloads and reports, one each is enough.
    pub fn work(&mut self, jobs: Vec<Job>, post: Post) {
        let (mut reload, mut report) = (None, false);
        for job in jobs {
            match (job, &self.loaded) {
                (Job::Reload { follows_change }, _) => reload = reload.max(Some(follows_change)),
                (Job::Report(request), _) => (self.request, report) = (request, true),
                (Job::Around(correction), Some(loaded)) => {
                    post(Msg::Around(correction.id, self.library.around(&loaded.snapshot, &correction)))
                }
                (Job::Around(_), None) => {}
                (Job::Log(wanted), _) => post(Msg::Log(wanted.clone(), self.library.log_tail(&wanted.0, &wanted.1))),
            }
        }
        if let Some(follows_change) = reload {
            self.load(&self.scope.clone(), follows_change, post);
        }
        if report || reload.is_some() {
            self.report(post);
        }
        if reload.is_some() {
            self.library.files.forget_unused();
        }
    }

    fn load(&mut self, scope: &Scope, follows_change: bool, post: Post) {
        let is_first_scan = self.loaded.take().is_none_or(|loaded| !loaded.has_transcripts);
        let progress = |done: usize, total: usize| {
            if is_first_scan && done.is_multiple_of(total.div_ceil(PROGRESS_STEPS)) {
                post(Msg::Progress(done, total));
            }
        };
        self.library.files.take_log();
        let loaded = self.library.load(scope, &progress);
        post(Msg::Loaded { snapshot: loaded.snapshot.clone(), complete: loaded.has_transcripts, follows_change });
        self.loaded = Some(loaded);
    }

    fn report(&self, post: Post) {
        if let Some(loaded) = &self.loaded {
            post(Msg::Reported(
                self.request.clone(),
                self.library.report(loaded, &self.request, &self.clock).map(|report| Arc::new(Shown::from(report))),
            ));
        }
    }
}

pub(super) fn start(mut reader: Reader, inbox: Receiver<Job>, jobs: &Sender<Job>, events: Sender<Event>) {
    let watcher = watcher::start(jobs.clone(), &events);
    super::spawn(&events.clone(), move || {
        let post = |msg: Msg| drop(events.send(Event::Msg(msg)));
        reader.begin(&post);
        loop {
            let _ = watcher.send(watcher::Message::Watch(reader.library.files.consulted()));
            let Ok(first) = inbox.recv() else { return };
            reader.work(std::iter::once(first).chain(inbox.try_iter()).collect(), &post);
        }
    });
}
