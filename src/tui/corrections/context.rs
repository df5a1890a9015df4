//! A correction among the records around it.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::decide::{self, Decide};
use super::subject::Subject;
use crate::model::correction::Sighting;
use crate::model::id::MessageId;
use crate::model::session::Activity;
use crate::ops::library;
use crate::suggest::Correction;
use crate::text::doc::Tone;
use crate::tui::dialogs::draw_page;
use crate::tui::fetch::Fetch;
use crate::tui::keys::{Actions, Command, Dialog, Group, Moving};
use crate::tui::reader::Reader;
use crate::tui::screen::{Offer, Parts, Screen, Ui};
use crate::tui::widgets::pane::Pane;

/// Opens the reader at the message, or says why that cannot be done.
pub fn read_in_conversation(id: MessageId, seen: &Sighting, ui: &mut Ui) {
    match Reader::at(id, seen, ui) {
        Some(reader) => ui.open(reader),
        None if seen.source.is_transcript() && seen.session.is_none() => {
            ui.tell(Tone::Caution, "The agent kept only these words, and not their conversation.")
        }
        None if seen.source.is_transcript() => {
            ui.tell(Tone::Caution, "Its transcript is gone. Only these words were kept.")
        }
        None => ui.tell(Tone::Caution, "It was not typed in a conversation."),
    }
}

pub struct InContext {
    correction: Correction,
    around: Fetch<Correction, Vec<Activity>>,
    pane: Pane,
}

impl InContext {
    pub fn new(correction: Correction) -> Self {
        let around = Fetch::new(|context, loaded, correction: &Correction| {
            library::around(context, &loaded.snapshot, correction)
        });
        Self { correction, around, pane: Pane::default() }
    }

    fn subject(&self) -> Subject {
        Subject::Correction(self.correction.clone())
    }

    fn was_typed(&self) -> bool {
        self.correction.latest().source.is_transcript() && !self.correction.is_source_gone()
    }
}

impl Screen for InContext {
    fn keys(&self) -> &'static [Group] {
        &[Decide::GROUP, Dialog::GROUP, Moving::GROUP]
    }

    fn offer(&self, command: Command, ui: &Ui) -> Offer {
        match command.of() {
            Some(action @ (Decide::Confirm | Decide::SetAside | Decide::Promote)) => {
                decide::offer(action, &[&self.subject()], ui)
            }
            Some(_) => Offer::Absent,
            None if command.is(Dialog::Accept) => {
                Offer::As(if self.was_typed() { "read the conversation" } else { "" })
            }
            None => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        if command.is(Dialog::Accept) && self.was_typed() {
            return read_in_conversation(self.correction.message_id(), self.correction.latest(), ui);
        }
        ui.close();
        if let Some(action) = command.of() {
            decide::act(action, &[&self.subject()], ui);
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        self.around.ask(ui, self.correction.clone());
        let around = self.around.latest().map_or(&[][..], Vec::as_slice);
        self.pane.show("In its context", self.correction.describe(around, &ui.clock, &ui.snapshot.root));
    }

    fn parts(&mut self) -> Parts<'_> {
        Parts { pane: Some(&mut self.pane), ..Parts::default() }
    }

    fn is_dialog(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, _: &Ui) {
        draw_page(frame, body, &mut self.pane);
    }
}
