//! What we store about a plan, outside its folder.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::learning::Draft;
use crate::files::state::{Drafts, State, StateFile};
use crate::text::hash::fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanState {
    pub dismissed: BTreeSet<u64>,
    pub highest_removed_id: u16,
}

pub fn plan_key(name: &str, first_contract_id: &str) -> String {
    fingerprint(format!("{name}\n{first_contract_id}").as_bytes())
}

pub fn marks<'a>(state: &'a State, key: &str) -> StateFile<'a, PlanState> {
    state.plan_file(key, "marks.json")
}

pub fn drafts<'a>(state: &'a State, key: &str) -> StateFile<'a, Drafts<Draft>> {
    state.plan_file(key, "drafts.json")
}
