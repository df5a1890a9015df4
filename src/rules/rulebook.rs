//! What the user has decided, and what the instruction files hold.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::correction::Correction;
use super::decision::{Decision, Decisions};
use super::instructions::{self, Instructions};
use super::{ranking, store};
use crate::files::cache::Files;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::model::correction::{Recorded, Scope};
use crate::model::message::Message;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rulebook {
    /// Where the workspace used to be.
    pub former_paths: BTreeSet<PathBuf>,
    /// Some decisions could not be read, so a correction that seems to stand may have been retired.
    pub is_unreadable: bool,
    pub instructions: Instructions,
    decisions: Decisions,
}

impl Rulebook {
    pub fn read(workspace: &Workspace, files: &Files) -> Self {
        let state = State::of(workspace);
        let [project, user] = [Scope::Project, Scope::User].map(|scope| store::decisions_in(&state, scope));
        let (own, shared) = (project.follow(files), user.follow(files));
        let is_ours = |file: &std::path::Path| file == project.path || file == user.path;
        Self {
            is_unreadable: files.warnings().iter().any(|warning| is_ours(&warning.place.file)),
            former_paths: own.former_paths,
            instructions: instructions::load(workspace, files),
            decisions: merged(own.decisions, shared.decisions),
        }
    }

    /// Every correction, in the order shown. Those of `previous` that have not changed are used again.
    pub fn corrections(
        &self,
        recorded: Vec<Recorded>,
        messages: &[Arc<Message>],
        previous: &[Arc<Correction>],
    ) -> Vec<Arc<Correction>> {
        ranking::gather(recorded, self.instructions.promoted(), messages, &self.decisions, previous)
    }
}

/// The decisions that count in this project.
pub fn decisions(workspace: &Workspace, files: &Files) -> Decisions {
    let state = State::of(workspace);
    let [project, user] = [Scope::Project, Scope::User].map(|scope| store::decisions_in(&state, scope).follow(files));
    merged(project.decisions, user.decisions)
}

/// A rule for all projects overrules this project's decision on the same words, for as long as it stands.
fn merged(project: Decisions, user: Decisions) -> Decisions {
    let mut all = project;
    for (id, decision) in user {
        if decision.status.is_some_and(|status| status.stands()) || !all.contains_key(&id) {
            all.insert(id, Decision { scope: Scope::User, ..decision });
        }
    }
    all
}
