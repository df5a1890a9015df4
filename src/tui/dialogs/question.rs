//! A dialog that shows a change, and makes it if the user agrees.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::page::{KEYS, draw_page};
use crate::text::doc::Doc;
use crate::tui::effect::Write;
use crate::tui::keys::{Command, Dialog, Group};
use crate::tui::screen::{Offer, Parts, Screen, Ui};
use crate::tui::widgets::pane::Pane;

pub struct Question {
    pane: Pane,
    write: Write,
}

impl Question {
    pub fn new(question: impl Into<String>, doc: Doc, write: Write) -> Self {
        Self { pane: Pane::new(question, doc), write }
    }
}

impl Screen for Question {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match command.of() {
            Some(Dialog::Accept) => Offer::As("yes"),
            Some(Dialog::Close) => Offer::As("no"),
            None => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        if command.is(Dialog::Accept) {
            ui.write(self.write.clone());
        }
        ui.close();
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
