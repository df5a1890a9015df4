//! A dialog that is only read.

use ratatui::Frame;
use ratatui::layout::Rect;

use crate::text::doc::Doc;
use crate::tui::keys::{Actions, Command, Dialog, Group, Moving};
use crate::tui::screen::{Offer, Parts, Screen, Ui};
use crate::tui::widgets::layout;
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::pane::Pane;

pub const KEYS: &[Group] = &[Dialog::GROUP, Moving::GROUP];

pub struct Page(pub Pane);

impl Page {
    pub fn new(title: impl Into<String>, doc: Doc) -> Self {
        Self(Pane::new(title, doc))
    }
}

/// Draws `pane` as a dialog that is no taller than its text, and gives its box.
pub fn draw_page(frame: &mut Frame, body: Rect, pane: &mut Pane) -> Rect {
    let rows = pane.height(layout::dialog_text_width(body), body.height);
    let area = paint::make_room_for_dialog(frame, body, rows);
    pane.draw(frame, area, Focus::Here);
    area
}

impl Screen for Page {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        if command.is(Dialog::Accept) { Offer::As("") } else { Offer::Yes }
    }

    fn act(&mut self, _: Command, ui: &mut Ui) {
        ui.close();
    }

    fn parts(&mut self) -> Parts<'_> {
        Parts { pane: Some(&mut self.0), ..Parts::default() }
    }

    fn is_dialog(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, _: &Ui) {
        draw_page(frame, body, &mut self.0);
    }
}
