//! Keeping what is being typed into a form.

use std::collections::BTreeMap;

use super::change::Done;
use super::context::Context;
use crate::files::state::{Drafts, State, StateFile};
use crate::plans::entry::Draft;
use crate::report::snapshot::Snapshot;
use crate::text::mask::mask;
use crate::text::problem::{Problem, Result};

const FILE: &str = "drafts.json";

/// Sets or clears the draft of the form that was opened on `origin`.
#[derive(Clone, Debug, PartialEq)]
pub enum DraftRequest {
    Learning { plan_key: String, origin: String, draft: Option<Draft> },
    Wording { origin: String, text: Option<String> },
}

/// The drafts on disk, each by its origin.
#[derive(Debug, Default)]
pub struct StoredDrafts {
    /// By the plan's key.
    pub learnings: BTreeMap<String, BTreeMap<String, Draft>>,
    pub wordings: BTreeMap<String, String>,
    /// Why a file of drafts could not be read. It is left as it is.
    pub problems: Vec<Problem>,
}

fn wordings(state: &State) -> StateFile<'_, Drafts<String>> {
    state.workspace_file(FILE)
}

fn learnings<'a>(state: &'a State, plan_key: &str) -> StateFile<'a, Drafts<Draft>> {
    state.plan_file(plan_key, FILE)
}

pub fn read(context: &Context, snapshot: &Snapshot) -> StoredDrafts {
    let (state, mut stored) = (context.state(), StoredDrafts::default());
    match wordings(&state).read() {
        Ok(file) => stored.wordings = file.drafts,
        Err(problem) => stored.problems.push(problem),
    }
    for plan in &snapshot.plans {
        match learnings(&state, &plan.state_key).read() {
            Ok(file) if file.drafts.is_empty() => {}
            Ok(file) => _ = stored.learnings.insert(plan.state_key.clone(), file.drafts),
            Err(problem) => stored.problems.push(problem),
        }
    }
    stored
}

pub fn write(context: &Context, request: &DraftRequest) -> Result<Done> {
    let state = context.state();
    match request {
        DraftRequest::Learning { plan_key, origin, draft } => {
            let mut masked = draft.clone();
            masked.iter_mut().flat_map(Draft::fields).for_each(|field| *field = mask(field).into_owned());
            learnings(&state, plan_key).set(origin, masked)?;
        }
        DraftRequest::Wording { origin, text } => {
            wordings(&state).set(origin, text.as_deref().map(|text| mask(text).into_owned()))?;
        }
    }
    Ok(Done::default())
}
