//! Taking actions back.

use super::keys::Action;
use super::{App, Purpose};
use crate::domain::change::Change;
use crate::domain::doc::Tone;
use crate::domain::problem::Result;

pub struct Undoable {
    /// What the action was called.
    what: String,
    inverse: Vec<Change>,
    was_refused: bool,
}

impl App {
    pub(super) fn offer_undo(&mut self, what: String, inverse: Vec<Change>) {
        self.tell(Tone::Good, format!("{what} · {} undoes it", self.setup.keymap.label(Action::Undo)));
        self.undo.push(Undoable { what, inverse, was_refused: false });
    }

    pub(super) fn start_undo(&mut self) {
        let mut inverse = self.undo.last().map(|last| last.inverse.clone()).unwrap_or_default();
        // An old draft does not come back over a newer one.
        inverse.retain(
            |change| !matches!(change, Change::Draft { plan, origin, .. } if self.draft_named(plan, origin).is_some()),
        );
        self.apply(Purpose::Undo, inverse);
    }

    /// One that is refused can be tried once more, its cause mended; after that it gives way.
    pub(super) fn finish_undo(&mut self, outcome: Result<()>) {
        let Some(last) = self.undo.pop() else { return };
        match outcome {
            Ok(()) => {
                self.select_subject(&last.inverse);
                self.tell(Tone::Good, format!("Undone: {}", last.what));
            }
            Err(problem) if last.was_refused => {
                self.tell(Tone::Bad, format!("{} Undo now goes on with the action before.", self.explain(&problem)))
            }
            Err(problem) => {
                self.refuse(&problem);
                self.undo.push(Undoable { was_refused: true, ..last });
            }
        }
    }

    fn select_subject(&mut self, changes: &[Change]) {
        for change in changes {
            match change {
                Change::Undecide { id, .. } => self.recover.awaited = Some(*id),
                Change::Marks { plan, seqs, .. }
                    if self.triage.plan.as_ref().is_some_and(|shown| shown.folder == plan.folder) =>
                {
                    self.triage.list.select_from(0, |row| seqs.contains(&row.first().seq));
                }
                _ => {}
            }
        }
    }
}
