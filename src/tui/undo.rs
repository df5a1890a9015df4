//! Saying what came of a write, and taking it back.

use super::effect::Write;
use super::keys::Everywhere;
use super::screen::Ui;
use crate::ops::change::{Done, Undo};
use crate::ops::request::Request;
use crate::text::doc::Tone;
use crate::text::problem::Result;

struct Entry {
    write: Write,
    /// What the user was told of it.
    said: String,
    inverse: Undo,
    was_refused: bool,
}

/// The writes that can be taken back, the latest last.
#[derive(Default)]
pub struct History(Vec<Entry>);

impl History {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn record(&mut self, write: &Write, done: &Done, ui: &mut Ui) {
        let said = write.says.clone().unwrap_or_else(|| ui.explain(&done.message));
        if done.undo == Undo::default() && write.draft.is_none() {
            return ui.tell_done(said, done);
        }
        ui.tell_done(format!("{} · {} undoes it", said.trim_end_matches('.'), ui.key(Everywhere::Undo)), done);
        self.0.push(Entry { write: write.clone(), said, inverse: done.undo.clone(), was_refused: false });
    }

    pub fn start_undo(&self, ui: &mut Ui) {
        if let Some(last) = self.0.last() {
            ui.write(Write::new(Request::Undo(last.inverse.clone())));
        }
    }

    /// Gives the request that was taken back. An undo that is refused can be tried once more, its cause mended;
    /// after that it gives way to the one before.
    pub fn finish_undo(&mut self, outcome: &Result<Done>, ui: &mut Ui) -> Option<Request> {
        let last = self.0.pop()?;
        match outcome {
            Ok(_) => {
                // An old draft does not come back over a newer one.
                if let Some(draft) = last.write.draft.filter(|draft| !ui.drafts.has_one_for(draft)) {
                    ui.keep_draft(draft);
                }
                ui.tell(Tone::Good, format!("Undone: {}", last.said));
                return Some(last.write.request);
            }
            Err(problem) if last.was_refused => {
                ui.tell(Tone::Bad, format!("{} Undo now goes on with the action before.", ui.explain(problem)));
            }
            Err(problem) => {
                ui.refuse(problem);
                self.0.push(Entry { was_refused: true, ..last });
            }
        }
        None
    }
}
