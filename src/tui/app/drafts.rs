//! Drafts on their way to the disk: those of the learning form, and those of a correction's wording.

use std::collections::BTreeMap;

use super::{App, Purpose};
use crate::ops::drafts::Request as Change;
use crate::ops::request::Request as Write;
use crate::plans::learning::Draft;
use crate::plans::plan::Plan;
use crate::report::snapshot::Snapshot;
use crate::text;
use crate::text::doc::Tone;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DraftName {
    /// `None` for a wording.
    plan_key: Option<String>,
    origin: String,
}

impl DraftName {
    fn new(plan: Option<&Plan>, origin: &str) -> Self {
        Self { plan_key: plan.map(|plan| plan.state_key.clone()), origin: origin.to_owned() }
    }

    pub(super) fn of(change: &Change) -> Option<Self> {
        Some(match change {
            Change::Learning { plan_key, origin, .. } => {
                Self { plan_key: Some(plan_key.clone()), origin: origin.clone() }
            }
            Change::Wording { origin, .. } => Self::new(None, origin),
        })
    }
}

#[derive(Default)]
pub struct Drafts {
    /// The latest change to each draft, until a snapshot has caught up with it.
    ahead: BTreeMap<DraftName, Change>,
    /// Why the latest write failed.
    failures: BTreeMap<DraftName, Problem>,
}

impl Drafts {
    pub(super) fn note(&mut self, change: &Change) {
        self.ahead.extend(DraftName::of(change).map(|name| (name, change.clone())));
    }

    pub(super) fn catch_up(&mut self, snapshot: &Snapshot) {
        self.ahead.retain(|_, change| match change {
            Change::Learning { plan_key, origin, draft } => stored(snapshot, plan_key, origin) != draft.as_ref(),
            Change::Wording { origin, text } => snapshot.wordings.get(origin) != text.as_ref(),
        });
    }

    pub(super) fn origins(&self) -> impl Iterator<Item = &String> {
        self.ahead.keys().map(|name| &name.origin)
    }

    /// The words that would go with the app, each with why they are not on disk.
    pub fn unsaved(&self) -> impl Iterator<Item = (String, &Problem)> {
        self.failures.iter().filter_map(|(name, problem)| {
            let words = match self.ahead.get(name)? {
                Change::Learning { draft: Some(draft), .. } => {
                    text::join([&draft.section, &draft.finding, &draft.proposal], "\n\n")
                }
                Change::Wording { text: Some(text), .. } => text.clone(),
                _ => return None,
            };
            Some((words, problem))
        })
    }
}

fn stored<'a>(snapshot: &'a Snapshot, plan_key: &str, origin: &str) -> Option<&'a Draft> {
    snapshot.plans.iter().find(|fresh| fresh.state_key == plan_key)?.drafts.get(origin)
}

impl App {
    pub(super) fn draft_named(&self, plan: &Plan, origin: &str) -> Option<Draft> {
        match self.drafts.ahead.get(&DraftName::new(Some(plan), origin)) {
            Some(Change::Learning { draft, .. }) => draft.clone(),
            _ => stored(&self.snapshot, &plan.state_key, origin).cloned(),
        }
    }

    pub(super) fn wording_named(&self, origin: &str) -> Option<String> {
        match self.drafts.ahead.get(&DraftName::new(None, origin)) {
            Some(Change::Wording { text, .. }) => text.clone(),
            _ => self.snapshot.wordings.get(origin).cloned(),
        }
    }

    /// An old draft does not come back over a newer one.
    pub(super) fn bring_back(&mut self, draft: Change) {
        let Change::Learning { plan_key, origin, .. } = &draft else { return };
        let plan = self.snapshot.plans.iter().find(|plan| plan.state_key == *plan_key);
        let is_taken = plan.is_some_and(|plan| self.draft_named(plan, origin).is_some());
        if !is_taken {
            self.keep_draft(draft);
        }
    }

    pub(super) fn keep_draft(&mut self, change: Change) {
        if let Some(name) = DraftName::of(&change) {
            self.apply(Purpose::KeepDraft(name), Write::Draft(change));
        }
    }

    pub(super) fn draft_written(&mut self, name: DraftName, outcome: Result<()>) {
        match outcome {
            Ok(()) => drop(self.drafts.failures.remove(&name)),
            Err(problem) => {
                self.tell(Tone::Bad, format!("The draft is not on disk: {}", self.explain(&problem)));
                self.drafts.failures.insert(name, problem);
            }
        }
    }

    /// For a form that has closed on the draft that `change` keeps.
    pub(super) fn tell_draft_kept(&mut self, change: &Change) {
        match DraftName::of(change).and_then(|name| self.drafts.failures.get(&name)) {
            Some(problem) => self.tell(
                Tone::Bad,
                format!("The draft is not on disk, and is printed when you quit: {}", self.explain(problem)),
            ),
            None => self.tell(Tone::Good, "Draft kept. It comes back when you open the form here again."),
        }
    }
}
