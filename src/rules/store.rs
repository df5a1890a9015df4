//! The user's decisions on corrections, as they are stored.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::decision::Decisions;
use super::quote::Quote;
use crate::files::place::resolved;
use crate::files::state::{State, StateFile};
use crate::model::correction::Scope;
use crate::text::problem::{Problem, Result};

const FILE: &str = "corrections.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredDecisions {
    /// Where the workspace used to be. Conversations held there count as its own.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub former_paths: BTreeSet<PathBuf>,
    pub decisions: Decisions,
}

/// The rules that the user's agent has drafted. They are only suggestions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Drafted {
    pub drafted: Vec<DraftedRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftedRule {
    pub text: String,
    /// Newest first, and never empty.
    pub evidence: Vec<Quote>,
}

/// The project's own decisions.
pub fn decisions(state: &State) -> StateFile<'_, StoredDecisions> {
    state.workspace_file(FILE).upgraded_by(upgrade)
}

/// Each decision is in the file of its scope.
pub fn decisions_in(state: &State, scope: Scope) -> StateFile<'_, StoredDecisions> {
    match scope {
        Scope::Project => decisions(state),
        Scope::User => state.user_file(FILE),
    }
}

pub fn drafted(state: &State) -> StateFile<'_, Drafted> {
    state.workspace_file("suggestions.json")
}

/// Version 1 stored no status: a kept copy meant confirmed, and `set_aside` overruled that. Nor had it any times,
/// but a correction that the user wrote was confirmed as it was written.
fn upgrade(stored: &mut Value) {
    let decisions = stored.get_mut("decisions").and_then(Value::as_object_mut).into_iter().flatten();
    for decision in decisions.filter_map(|(_, decision)| decision.as_object_mut()) {
        let set_aside = decision.shift_remove("set_aside").unwrap_or_default();
        let kept = decision.get("kept").cloned().unwrap_or_default();
        let earlier = if kept.is_object() { json!("confirmed") } else { Value::Null };
        let written = kept["sightings"].as_array().into_iter().flatten().find(|seen| seen["source"] == "user");
        decision.insert("confirmed".to_owned(), written.map_or(Value::Null, |seen| seen["time"].clone()));
        if set_aside["as"] == "retired" {
            let retired =
                json!({"time": set_aside["last_said"], "undated_records": set_aside["records"], "was": earlier});
            decision.insert("retired".to_owned(), retired);
        }
        decision.insert("status".to_owned(), set_aside.get("as").cloned().unwrap_or(earlier));
    }
}

/// Takes over the decisions kept for a former path, and says how many were new here.
pub fn adopt(state: &State, former: &Path, root: &Path) -> Result<usize> {
    let former = std::path::absolute(former).map_err(|error| {
        Problem::new(
            format!("{} is not a path: {error}", former.display()),
            "Give the folder where the workspace used to be.",
        )
    })?;
    let former =
        former.parent().zip(former.file_name()).map_or(former.clone(), |(parent, name)| resolved(parent).join(name));
    if root.starts_with(resolved(&former)) {
        return Err(Problem::new(
            format!("{} holds this workspace", former.display()),
            "Give the folder that the workspace itself used to be.",
        ));
    }
    let mut inherited = Vec::new();
    for identity in [former.join(".git"), former.clone()] {
        inherited.push(state.other_workspace_file::<StoredDecisions>(&identity, FILE).upgraded_by(upgrade).read()?);
    }
    decisions(state).update(|state| {
        let known = state.decisions.len();
        for old in &inherited {
            state.former_paths.extend(old.former_paths.iter().cloned());
            for (id, decision) in &old.decisions {
                state.decisions.entry(*id).or_insert_with(|| decision.clone());
            }
        }
        state.former_paths.insert(former.clone());
        Ok(state.decisions.len() - known)
    })
}
