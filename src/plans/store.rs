//! What we store about a plan, outside its folder.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::proposal::Decision;
use crate::files::state::{State, StateFile};
use crate::text::hash::fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    pub dismissed: BTreeSet<u64>,
    /// The highest id that was given out or removed, in any checkout. The stored name is older than that meaning.
    #[serde(rename = "highest_removed_id")]
    pub highest_id: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proposals {
    /// By the id of the learning.
    pub proposals: BTreeMap<String, Decision>,
}

pub fn plan_key(name: &str, first_contract_id: &str) -> String {
    fingerprint(format!("{name}\n{first_contract_id}").as_bytes())
}

pub fn marks<'a>(state: &'a State, key: &str) -> StateFile<'a, Marks> {
    state.plan_file(key, "marks.json")
}

pub fn proposals<'a>(state: &'a State, key: &str) -> StateFile<'a, Proposals> {
    state.plan_file(key, "proposals.json")
}
