//! The user's decisions on corrections, as they are stored.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::decision::Decisions;
use crate::files::state::{State, StateFile};
use crate::files::workspace::resolved;
use crate::text::problem::{Problem, Result};

const FILE: &str = "corrections.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkspaceState {
    /// Where the workspace used to be. Conversations held there count as its own.
    pub former_paths: BTreeSet<PathBuf>,
    pub decisions: Decisions,
}

pub fn decisions(state: &State) -> StateFile<'_, WorkspaceState> {
    state.workspace_file(FILE)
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
        inherited.push(state.other_workspace_file::<WorkspaceState>(&identity, FILE).read()?);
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
