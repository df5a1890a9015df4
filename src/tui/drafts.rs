//! The drafts of both forms: those on disk, and those on their way there.

use std::collections::BTreeMap;

use crate::ops::drafts::{DraftRequest, StoredDrafts};
use crate::plans::entry::Draft;
use crate::text;
use crate::text::problem::Problem;

/// A draft's plan, which a wording lacks, and its origin.
pub type Name = (Option<String>, String);

pub fn name(change: &DraftRequest) -> Name {
    match change {
        DraftRequest::Learning { plan_key, origin, .. } => (Some(plan_key.clone()), origin.clone()),
        DraftRequest::Wording { origin, .. } => (None, origin.clone()),
    }
}

#[derive(Default)]
pub struct Drafts {
    stored: StoredDrafts,
    /// The latest change to each draft, until a reload has caught up with it.
    ahead: BTreeMap<Name, DraftRequest>,
    /// Why the latest write failed.
    failures: BTreeMap<Name, Problem>,
}

impl Drafts {
    pub fn learning(&self, plan_key: &str, origin: &str) -> Option<&Draft> {
        match self.ahead.get(&(Some(plan_key.to_owned()), origin.to_owned())) {
            Some(DraftRequest::Learning { draft, .. }) => draft.as_ref(),
            _ => self.stored.learnings.get(plan_key)?.get(origin),
        }
    }

    pub fn wording(&self, origin: &str) -> Option<&String> {
        match self.ahead.get(&(None, origin.to_owned())) {
            Some(DraftRequest::Wording { text, .. }) => text.as_ref(),
            _ => self.stored.wordings.get(origin),
        }
    }

    /// The plan's key and the origin of each draft of a learning.
    pub fn learnings(&self) -> impl Iterator<Item = (&str, &str)> {
        let stored = self.stored.learnings.iter().flat_map(|(plan, drafts)| drafts.keys().map(move |at| (plan, at)));
        let ahead = self.ahead.keys().filter_map(|(plan, origin)| Some((plan.as_ref()?, origin)));
        let all = stored.chain(ahead).map(|(plan, origin)| (plan.as_str(), origin.as_str()));
        all.filter(|(plan, origin)| self.learning(plan, origin).is_some())
    }

    /// Whether the form that `change` is for has a draft now.
    pub fn has_one_for(&self, change: &DraftRequest) -> bool {
        match change {
            DraftRequest::Learning { plan_key, origin, .. } => self.learning(plan_key, origin).is_some(),
            DraftRequest::Wording { origin, .. } => self.wording(origin).is_some(),
        }
    }

    pub fn note(&mut self, change: &DraftRequest) {
        self.ahead.insert(name(change), change.clone());
    }

    pub fn note_outcome(&mut self, change: &DraftRequest, failure: Option<Problem>) {
        match failure {
            Some(problem) => self.failures.insert(name(change), problem),
            None => self.failures.remove(&name(change)),
        };
    }

    pub fn catch_up(&mut self, stored: StoredDrafts) {
        self.ahead.retain(|_, change| match change {
            DraftRequest::Learning { plan_key, origin, draft } => {
                stored.learnings.get(plan_key).and_then(|drafts| drafts.get(origin)) != draft.as_ref()
            }
            DraftRequest::Wording { origin, text } => stored.wordings.get(origin) != text.as_ref(),
        });
        self.stored = stored;
    }

    pub fn failure(&self, change: &DraftRequest) -> Option<&Problem> {
        self.failures.get(&name(change))
    }

    pub fn unreadable(&self) -> &[Problem] {
        &self.stored.problems
    }

    /// The words that would go with the app, each with why they are not on disk.
    pub fn unsaved(&self) -> impl Iterator<Item = (String, &Problem)> {
        self.failures.iter().filter_map(|(name, problem)| {
            let words = match self.ahead.get(name)? {
                DraftRequest::Learning { draft: Some(draft), .. } => {
                    text::join([&draft.section, &draft.finding, &draft.proposal], "\n\n")
                }
                DraftRequest::Wording { text: Some(text), .. } => text.clone(),
                _ => return None,
            };
            Some((words, problem))
        })
    }
}
