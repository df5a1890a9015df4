//! The user's agent at work on drafting rules, as the screen and the thread that runs it both see it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::ops::change::Done;
use crate::ops::library::Library;
use crate::ops::rules::drafting::Drafting;
use crate::text::problem::Result;

pub struct DraftingRun {
    pub drafting: Drafting,
    cancelled: AtomicBool,
    prompts_answered: AtomicUsize,
}

/// Running the same prompts again is another run.
impl PartialEq for DraftingRun {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl DraftingRun {
    pub fn new(drafting: Drafting) -> Self {
        Self { drafting, cancelled: AtomicBool::new(false), prompts_answered: AtomicUsize::new(0) }
    }

    /// It takes minutes.
    pub fn run(&self, library: &Library) -> Result<Done> {
        let progress = |done: usize, _| self.prompts_answered.store(done, Ordering::Relaxed);
        library.draft(&self.drafting, &self.cancelled, &progress)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// `drafting 1 of 3`.
    pub fn progress(&self) -> String {
        match self.drafting.prompts.len() {
            _ if self.is_cancelled() => "stopping".to_owned(),
            1 => "drafting".to_owned(),
            parts => format!("drafting {} of {parts}", parts.min(self.prompts_answered.load(Ordering::Relaxed) + 1)),
        }
    }
}
