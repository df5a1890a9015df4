//! The thread that reads files, so that keys never wait for them.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use super::{Wake, watcher};
use crate::ops::context::Context;
use crate::ops::library::{self, Coverage, Loaded};
use crate::plans::evidence::LogPath;
use crate::report::Request;
use crate::rules::correction::Correction;
use crate::tui::app::{Msg, Shown};

/// Progress is told in about this many steps, since each costs a frame.
const PROGRESS_STEPS: usize = 20;

pub enum Job {
    /// Files have changed.
    Reload,
    /// One of the user's changes has been made, or refused.
    FollowChange,
    Report(Request),
    Around(Arc<Correction>),
    Log(LogPath),
}

type Post<'a> = &'a (dyn Fn(Msg) + Sync);

pub struct Reader {
    context: Arc<Context>,
    request: Request,
    loaded: Option<Loaded>,
    changes_seen: u64,
}

impl Reader {
    pub fn new(context: Arc<Context>, request: Request) -> Self {
        Self { context, request, loaded: None, changes_seen: 0 }
    }

    /// Trails and plans come first, so that the screen fills while transcripts are still being read.
    pub fn begin(&mut self, post: Post) {
        self.load(&Coverage::None, post);
        self.report(post);
        self.work(vec![Job::Reload], post);
    }

    /// Does what has piled up; of reloads and reports, one each is enough.
    pub fn work(&mut self, jobs: Vec<Job>, post: Post) {
        let (mut reload, mut report) = (false, false);
        for job in jobs {
            match (job, &self.loaded) {
                (Job::Reload, _) => reload = true,
                (Job::FollowChange, _) => (reload, self.changes_seen) = (true, self.changes_seen + 1),
                (Job::Report(request), _) => (self.request, report) = (request, true),
                (Job::Around(correction), Some(loaded)) => {
                    post(Msg::Around(correction.id, library::around(&self.context, &loaded.snapshot, &correction)))
                }
                (Job::Around(_), None) => {}
                (Job::Log(wanted), _) => {
                    post(Msg::Log(wanted.clone(), crate::ops::plans::friction::log_tail(&self.context, &wanted)))
                }
            }
        }
        if reload {
            self.load(&Coverage::All { named: self.context.named_transcripts.clone() }, post);
        }
        if report || reload {
            self.report(post);
        }
        if reload {
            self.context.files.forget_unused();
        }
    }

    fn load(&mut self, coverage: &Coverage, post: Post) {
        let is_first_scan = self.loaded.take().is_none_or(|loaded| !loaded.has_transcripts);
        let progress = |done: usize, total: usize| {
            if is_first_scan && done.is_multiple_of(total.div_ceil(PROGRESS_STEPS)) {
                post(Msg::Progress(done, total));
            }
        };
        self.context.files.take_log();
        let loaded = library::load(&self.context, coverage, &progress);
        post(Msg::Loaded {
            snapshot: loaded.snapshot.clone(),
            complete: loaded.has_transcripts,
            changes_seen: self.changes_seen,
        });
        self.loaded = Some(loaded);
    }

    fn report(&self, post: Post) {
        if let Some(loaded) = &self.loaded {
            post(Msg::Reported(
                self.request.clone(),
                library::report(&self.context, loaded, &self.request).map(|report| Arc::new(Shown::from(report))),
            ));
        }
    }
}

pub(super) fn start(mut reader: Reader, inbox: Receiver<Job>, jobs: &Sender<Job>, wakes: Sender<Wake>) {
    let watcher = watcher::start(jobs.clone(), &wakes);
    crate::tui::runtime::spawn(&wakes.clone(), move || {
        let post = |msg: Msg| drop(wakes.send(Wake::Msg(msg)));
        reader.begin(&post);
        loop {
            let _ = watcher.send(watcher::Message::Watch(reader.context.files.consulted()));
            let Ok(first) = inbox.recv() else { return };
            reader.work(std::iter::once(first).chain(inbox.try_iter()).collect(), &post);
        }
    });
}
