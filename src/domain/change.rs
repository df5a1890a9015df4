//! Everything that the user can change. The screen and the commands both ask in these terms.

use std::path::PathBuf;
use std::sync::Arc;

use super::correction::{Correction, CorrectionId};
use super::decision::{Decision, Verb};
use super::learning::{Draft, Lesson};
use super::plan::Plan;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Learning(Arc<Plan>, LearningChange),
    Marks {
        plan: Arc<Plan>,
        seqs: Vec<u64>,
        dismissed: bool,
    },
    Decide(Arc<Correction>, Verb),
    /// Puts back `was`, provided that the decision is still `now`.
    Undecide {
        id: CorrectionId,
        now: Option<Decision>,
        was: Option<Decision>,
    },
    Rule(RuleChange),
    Draft {
        plan: Arc<Plan>,
        origin: String,
        draft: Option<Draft>,
    },
    Wording {
        origin: String,
        text: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum LearningChange {
    Add(Lesson),
    /// Refused unless the entry still says what the user has `seen`.
    Edit {
        id: String,
        seen: Lesson,
        lesson: Lesson,
    },
    Remove {
        id: String,
        seen: Lesson,
    },
    /// Puts back the entry's bytes as they were, provided that they are still `now`.
    Revert {
        id: String,
        position: usize,
        now: Option<String>,
        was: Option<String>,
    },
    Sync,
}

/// Sets or removes one correction's line in the marked block of an instruction file.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleChange {
    pub file: PathBuf,
    pub id: CorrectionId,
    pub old: Option<String>,
    pub new: Option<String>,
    /// Undoes the change that created the file, which goes too if nothing is left in it.
    pub takes_file: bool,
}

/// What came of a list of changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Applied {
    /// The id of the entry that was added.
    pub new_id: Option<String>,
    /// The changes that take these back, in the order to apply them.
    pub undo: Vec<Change>,
}

/// A decision, with the rules lines that go when a correction is set aside.
pub fn decide(correction: &Arc<Correction>, verb: Verb) -> Vec<Change> {
    let withdrawn =
        if matches!(verb, Verb::Retire | Verb::Dismiss) { super::rules::withdraw(correction) } else { Vec::new() };
    std::iter::once(Change::Decide(correction.clone(), verb)).chain(withdrawn.into_iter().map(Change::Rule)).collect()
}
