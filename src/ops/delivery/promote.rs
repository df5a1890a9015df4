//! Promoting rules into instruction files, and taking them out again.

use std::sync::Arc;

use crate::ops::change::Change;
use crate::report::snapshot::Snapshot;
use crate::rules::correction::Correction;
use crate::rules::instructions::change::Change::Lines;
use crate::rules::instructions::{FileEdits, PromotedRule};
use crate::text;
use crate::text::doc::Doc;
use crate::text::problem::Result;

/// What to save in the instruction files, as part of a larger write.
#[derive(Default)]
pub(in crate::ops) struct Edits {
    /// One for each file.
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    /// The lines that change, as plain text.
    pub diff: String,
    /// The same with the notes, for the screen.
    pub preview: Option<Doc>,
}

impl Edits {
    fn of(edits: FileEdits, snapshot: &Snapshot) -> Self {
        Self {
            diff: text::join(edits.diff(&snapshot.root).paras.into_iter().map(|para| para.text), "\n"),
            preview: edits.preview(&snapshot.root),
            changes: edits.edits.into_iter().map(|edit| Change::Instructions(Lines(edit))).collect(),
            notes: edits.notes,
        }
    }
}

/// Each of `corrections` stands.
pub(in crate::ops) fn promotion(snapshot: &Snapshot, corrections: &[Arc<Correction>]) -> Result<Edits> {
    let rules = corrections.iter().map(|rule| PromotedRule { id: rule.id, words: &rule.text, scope: rule.scope });
    Ok(Edits::of(FileEdits::promoting(&snapshot.rule_files, &rules.collect::<Vec<_>>())?, snapshot))
}

pub(in crate::ops) fn withdrawal(snapshot: &Snapshot, corrections: &[Arc<Correction>]) -> Edits {
    let ids: Vec<_> = corrections.iter().map(|correction| correction.id).collect();
    let mut edits = Edits::of(FileEdits::withdrawing(&snapshot.rule_files, &ids), snapshot);
    if !edits.changes.is_empty() {
        edits.notes.push("Promoted lines go too; to bring one back, confirm it and promote it again.".to_owned());
    }
    edits
}

/// The lines that go if `correction` is set aside, and those that stay.
pub fn preview_withdrawal(snapshot: &Snapshot, correction: &Correction) -> Option<Doc> {
    FileEdits::withdrawing(&snapshot.rule_files, &[correction.id]).preview(&snapshot.root)
}
