//! The reads that go on whichever screen is in front, since the header or several screens show them.

use std::sync::{Arc, Mutex};

use super::drafting_run::DraftingRun;
use super::effect::Pace;
use super::fetch::Fetch;
use super::screen::Ui;
use crate::delivery::hooks::{self, HookStatus};
use crate::files::lock::held;
use crate::ops::change::Done;
use crate::ops::rules::guards::GuardStatus;
use crate::ops::rules::{Review, Reviewer};
use crate::suggest::Candidate;
use crate::text::doc::Tone;
use crate::text::problem::Result;

/// The reviewer remembers its work from one review to the next.
#[derive(Clone, Default)]
struct ReviewRequest {
    reviewer: Arc<Mutex<Reviewer>>,
    changes: [u64; 2],
}

impl PartialEq for ReviewRequest {
    fn eq(&self, other: &Self) -> bool {
        self.changes == other.changes
    }
}

pub struct Background {
    request: ReviewRequest,
    review: Fetch<ReviewRequest, Arc<Review>>,
    candidates: Fetch<u64, Arc<[Arc<Candidate>]>>,
    hooks: Fetch<u64, Vec<HookStatus>>,
    guards: Fetch<[u64; 2], Vec<GuardStatus>>,
    drafting: Fetch<Arc<DraftingRun>, Result<Done>>,
}

impl Default for Background {
    fn default() -> Self {
        Self {
            request: ReviewRequest::default(),
            review: Fetch::slow(|context, loaded, request: &ReviewRequest| {
                let mut reviewer = held(&request.reviewer);
                Arc::new(reviewer.review(context, &loaded.snapshot))
            }),
            candidates: Fetch::slow(|_, library, _| library.candidates().into()),
            hooks: Fetch::slow(|context, _, _| hooks::statuses(&context.site())),
            guards: Fetch::slow(|_, library, _| library.guards()),
            drafting: Fetch::at(Pace::Long, |_, library, run: &Arc<DraftingRun>| run.run(library)),
        }
    }
}

impl Background {
    pub fn refresh(&mut self, ui: &mut Ui) {
        if let Some(run) = ui.drafting.clone()
            && self.drafting.ask(ui, run.clone())
        {
            self.finish_drafting(&run, ui);
        }
        if self.candidates.ask(ui, ui.changes.corrections) {
            ui.candidates = self.candidates.latest().cloned().unwrap_or_default();
            ui.changes.review += 1;
        }
        self.request.changes = [ui.changes.corrections, ui.changes.by_user];
        if self.review.ask(ui, self.request.clone()) {
            ui.review = self.review.latest().cloned().unwrap_or_default();
            ui.changes.review += 1;
        }
        ui.is_reviewing = self.review.current().is_none() || self.candidates.current().is_none();
        if self.guards.ask(ui, self.request.changes) {
            ui.guards = self.guards.latest().cloned().unwrap_or_default();
        }
        if self.hooks.ask(ui, ui.changes.by_user) {
            ui.hooks = self.hooks.latest().cloned().unwrap_or_default();
        }
    }

    fn finish_drafting(&self, run: &DraftingRun, ui: &mut Ui) {
        (ui.drafting, ui.drafting_failure) = (None, None);
        ui.changes.by_user += 1;
        match self.drafting.latest() {
            Some(Ok(done)) => ui.tell_done(format!("{} for the Rules screen", ui.explain(&done.message)), done),
            Some(Err(problem)) if run.is_cancelled() => ui.tell(Tone::Plain, ui.explain(problem)),
            Some(Err(problem)) => {
                ui.refuse(problem);
                // The failure arrives while the user does something else, whose next key would clear the notice.
                ui.drafting_failure = Some(problem.clone());
            }
            None => {}
        }
    }
}
