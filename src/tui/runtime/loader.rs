//! The thread that keeps the workspace loaded, so that keys never wait for files.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use super::wake::{Wake, spawn};
use crate::ops::context::Context;
use crate::ops::drafts;
use crate::ops::library::{self, Coverage, Library, Reload, Watch};
use crate::ops::request::Request;
use crate::tui::effect::Msg;

/// The newest conversations that can be read in this time are shown while the rest are indexed.
const FIRST_LOOK: Duration = Duration::from_millis(150);
/// Progress is told in about this many steps, since each costs a frame.
const PROGRESS_STEPS: usize = 25;

pub enum Job {
    Reload(Reload),
    /// One of the user's writes has been made or refused, and this shows it.
    FollowWrite(Reload),
    /// All the conversations have been read.
    Adopt(Box<Library>),
}

impl Job {
    pub fn after(request: &Request) -> Self {
        let concerns_plans = matches!(request, Request::Plans(_) | Request::Undo(_));
        Self::FollowWrite(if concerns_plans { Reload::Plans } else { Reload::Decisions })
    }
}

pub struct Loader {
    context: Arc<Context>,
    loaded: Arc<Library>,
    writes_seen: u64,
}

impl Loader {
    pub fn new(context: Arc<Context>, coverage: &Coverage) -> Self {
        Self { loaded: Arc::new(library::load(&context, coverage, &|_, _| {})), context, writes_seen: 0 }
    }

    /// What is loaded now, with the drafts.
    pub fn message(&self) -> Msg {
        let drafts = Some(drafts::read(&self.context, &self.loaded.snapshot));
        Msg::Loaded { loaded: self.loaded.clone(), drafts, writes_seen: self.writes_seen }
    }

    fn reload(&mut self, what: &Reload) {
        self.loaded = Arc::new(library::reload(&self.context, &self.loaded, what, &|_, _| {}));
    }

    /// Does what has piled up. The user's writes are shown first, and a reload that finds nothing new says nothing.
    pub fn work(&mut self, jobs: impl IntoIterator<Item = Job>, mut post: impl FnMut(Msg)) {
        let (mut written, mut changed) = (Vec::new(), Vec::new());
        let before = self.loaded.clone();
        for job in jobs {
            match job {
                Job::Reload(what) => changed.push(what),
                Job::FollowWrite(what) => written.push(what),
                Job::Adopt(loaded) => {
                    self.loaded = Arc::from(loaded);
                    // It may have been read before the latest writes.
                    if self.writes_seen > 0 {
                        self.reload(&Reload::Plans);
                    }
                }
            }
        }
        self.writes_seen += written.len() as u64;
        let mut shown = before.snapshot.clone();
        if let Some(what) = written.into_iter().reduce(Reload::and) {
            self.reload(&what);
            post(Msg::Loaded { loaded: self.loaded.clone(), drafts: None, writes_seen: self.writes_seen });
            shown = self.loaded.snapshot.clone();
        }
        if let Some(what) = changed.into_iter().reduce(Reload::and) {
            self.reload(&what);
        }
        if !Arc::ptr_eq(&shown, &self.loaded.snapshot) {
            post(self.message());
        }
    }
}

pub fn start(context: Arc<Context>, wakes: Sender<Wake>) -> Sender<Job> {
    let (jobs, inbox) = mpsc::channel();
    let own_jobs = jobs.clone();
    spawn(&wakes.clone(), move || {
        let post = |msg: Msg| drop(wakes.send(Wake::Msg(msg)));
        let first_look = Coverage::Until { deadline: Instant::now() + FIRST_LOOK, file: None, id: None };
        let mut loader = Loader::new(context, &first_look);
        post(loader.message());
        if !loader.loaded.has_transcripts {
            read_the_rest(&loader, own_jobs.clone(), wakes.clone());
        }
        let mut watch = Watch::new(move |what| drop(own_jobs.send(Job::Reload(what))));
        loop {
            if loader.loaded.has_transcripts
                && let Some(problem) = watch.cover(&loader.loaded)
            {
                post(Msg::Failed(problem));
            }
            let Ok(first) = inbox.recv() else { return };
            loader.work(std::iter::once(first).chain(inbox.try_iter()), post);
        }
    });
    jobs
}

/// On a thread of its own, so that a decision made meanwhile shows at once.
fn read_the_rest(loader: &Loader, jobs: Sender<Job>, wakes: Sender<Wake>) {
    let (context, loaded) = (loader.context.clone(), loader.loaded.clone());
    spawn(&wakes.clone(), move || {
        let progress = |done: usize, total: usize| {
            if done.is_multiple_of(total.div_ceil(PROGRESS_STEPS)) {
                let _ = wakes.send(Wake::Msg(Msg::Progress(done, total)));
            }
        };
        let _ = jobs.send(Job::Adopt(library::reload(&context, &loaded, &Reload::Everything, &progress).into()));
    });
}
