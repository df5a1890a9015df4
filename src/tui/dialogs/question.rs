//! A dialog that shows a change, and makes it if the user agrees.

use ratatui::Frame;
use ratatui::layout::Margin;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Clear;

use super::page::{KEYS, draw_page};
use crate::text::doc::Doc;
use crate::text::doc::Tone;
use crate::tui::effect::Write;
use crate::tui::keys::{Command, Dialog, Group};
use crate::tui::screen::{Offer, Parts, Screen, Ui};
use crate::tui::widgets::pane::Pane;
use crate::tui::widgets::theme::span;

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

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        draw_question(frame, body, &mut self.pane, ui);
    }
}

/// Draws `pane` as a page, with the keys for yes and no on its border, since the footer can be far from it.
pub fn draw_question(frame: &mut Frame, body: Rect, pane: &mut Pane, ui: &Ui) {
    let area = draw_page(frame, body, pane).inner(Margin::new(1, 0));
    let mut answers = Line::default();
    for (action, word) in [(Dialog::Accept, "yes"), (Dialog::Close, "no")] {
        answers.extend([span(format!(" {}", ui.key(action)), Tone::Title), span(format!(" {word} "), Tone::Strong)]);
    }
    let place = Rect::new(area.x, area.bottom() - 1, area.width.min(answers.width() as u16), 1);
    frame.render_widget(Clear, place);
    frame.render_widget(answers, place);
}
