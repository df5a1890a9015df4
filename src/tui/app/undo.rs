//! Taking actions back.

use super::keys::Action;
use super::{App, Purpose};
use crate::ops::change::Undo;
use crate::ops::drafts;
use crate::ops::request::Request as Write;
use crate::text::doc::Tone;
use crate::text::problem::Result;

pub struct Undoable {
    /// What the action was called.
    what: String,
    inverse: Undo,
    /// The draft that the action cleared.
    draft: Option<drafts::Request>,
    was_refused: bool,
    request: Option<Write>,
}

impl App {
    pub(super) fn offer_undo(&mut self, what: String, inverse: Undo, draft: Option<drafts::Request>) {
        self.tell(Tone::Good, format!("{what} · {} undoes it", self.setup.keymap.label(Action::Undo)));
        self.undo.push(Undoable { what, inverse, draft, was_refused: false, request: self.writing.take() });
    }

    pub(super) fn start_undo(&mut self) {
        let inverse = Write::Undo(self.undo.last().map(|last| last.inverse.clone()).unwrap_or_default());
        self.apply(Purpose::Undo, inverse);
    }

    /// One that is refused can be tried once more, its cause mended; after that it gives way.
    pub(super) fn finish_undo(&mut self, outcome: Result<()>) {
        let Some(last) = self.undo.pop() else { return };
        match outcome {
            Ok(()) => {
                match &last.request {
                    Some(Write::Rules(crate::ops::rules::Request::Decide { ids, .. })) => {
                        self.recover.awaited = ids[0].parse().ok()
                    }
                    Some(Write::Plans(crate::ops::plans::Request::Triage { seqs, .. })) => {
                        self.triage.list.select_from(0, |row| seqs.contains(&row.first().seq))
                    }
                    _ => {}
                }
                last.draft.into_iter().for_each(|draft| self.bring_back(draft));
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
}
