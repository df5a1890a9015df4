//! Where everything goes. The app scrolls by these rectangles, and the view paints in them.

use ratatui::layout::{
    Constraint::{Fill, Length},
    Layout, Margin, Rect,
};

use super::dialog::Dialog;
use super::form::Focus;
use super::{App, Screen};
use crate::plans::learning::CATEGORIES;
use crate::plans::validate::Field;

pub const LEAST: (u16, u16) = (44, 15);
/// Narrower than this, side-by-side panes stack.
const SIDE_BY_SIDE: u16 = 100;
const BORDERS: u16 = 2;
const SLIDER_ROWS: u16 = 2;
const PEEK_ROWS: u16 = 2;
pub const LABEL_WIDTH: u16 = 12;

/// The boxes include their borders. One that is not shown is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Panes {
    pub header: Rect,
    pub list: Rect,
    /// Inside the list's box, below its rows: more about the selected one.
    pub peek: Rect,
    pub slider: Rect,
    pub reading: Rect,
    pub form: Rect,
    /// In front of the rest.
    pub dialog: Rect,
    pub footer: Rect,
}

/// Within a box's border, padded by a cell.
pub fn inside(frame: Rect) -> Rect {
    frame.inner(Margin::new(2, 1))
}

pub fn is_too_small(area: Rect) -> bool {
    area.width < LEAST.0 || area.height < LEAST.1
}

impl Panes {
    pub fn of(app: &App) -> Self {
        let [header, body, footer] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(app.area);
        let mut panes = Self { header, footer, dialog: dialog(app, body), ..Self::default() };
        let rows = |length: usize, most: u16| (length.min(most.into()) as u16).max(2) + BORDERS;
        let mut upper = body;
        if app.form.is_some() {
            [upper, panes.form] = Layout::vertical([Fill(1), Length((body.height / 2).clamp(15, 24))]).areas(body);
        }
        match app.screen {
            _ if app.form.is_some() && (app.screen == Screen::Recover || body.width < SIDE_BY_SIDE) => {
                panes.reading = upper
            }
            Screen::Recover => {
                let peek = if body.height >= 20 && app.recover.list.selected().is_some() { PEEK_ROWS } else { 0 };
                let list = rows(app.recover.list.cursor.length, body.height / 4) + peek;
                [panes.list, panes.slider, panes.reading] =
                    Layout::vertical([Length(list), Length(SLIDER_ROWS), Fill(1)]).areas(body);
                [_, panes.peek] = Layout::vertical([Fill(1), Length(peek)]).areas(inside(panes.list));
            }
            _ if body.width >= SIDE_BY_SIDE => {
                [panes.list, panes.reading] =
                    Layout::horizontal([Length((body.width / 7 * 3).min(72)), Fill(1)]).areas(upper)
            }
            _ => {
                [panes.list, panes.reading] =
                    Layout::vertical([Length(rows(app.cursor_of(app.screen).length, body.height / 4 + 1)), Fill(1)])
                        .areas(upper)
            }
        }
        panes
    }

    /// The selection's bar runs from border to border.
    pub fn list_rows(&self) -> Rect {
        let rows = self.list.inner(Margin::new(1, 1));
        Rect { height: rows.height.saturating_sub(self.peek.height), ..rows }
    }

    /// A picker's rows, and the pane under them that shows the selected choice.
    pub fn picker(&self, choices: usize) -> (Rect, Rect) {
        let inner = self.dialog.inner(Margin::new(1, 1));
        let rows =
            (choices.min(inner.height.into()) as u16).min(inner.height.saturating_sub(PICKER_PANE_ROWS + 1)).max(1);
        let [rows, _, pane] = Layout::vertical([Length(rows), Length(1), Fill(1)]).areas(inner);
        (rows, pane.inner(Margin::new(1, 0)))
    }
}

const PICKER_PANE_ROWS: u16 = 6;

fn dialog(app: &App, body: Rect) -> Rect {
    let width = body.width.saturating_sub(4).min(100);
    let content = match &app.dialog {
        Some(Dialog::Picker(picker)) => picker.total().min(body.height.into()) as u16 + PICKER_PANE_ROWS + 1,
        Some(Dialog::Reader { pane, .. } | Dialog::Question { pane, .. }) => {
            pane.height(width.saturating_sub(4), body.height)
        }
        None if app.wording.is_some() => 6,
        None => return Rect::default(),
    };
    body.centered(Length(width), Length(content.saturating_add(BORDERS)))
}

/// The rows of each field, and of the notices under them.
pub fn form_rows(frame: Rect, focus: Focus, notices: usize) -> ([Rect; 5], Rect) {
    let inner = inside(frame);
    // In a very small window the picker shows one category at a time, to leave room for notices.
    let picker = if focus == Focus::Field(Field::Category) && inner.height >= 13 { CATEGORIES.len() as u16 } else { 1 };
    let notices = (notices as u16).min(inner.height.saturating_sub(picker + 4)).min(4);
    let [category, seq, section, finding, proposal, notices] =
        Layout::vertical([Length(picker), Length(1), Length(1), Fill(1), Fill(1), Length(notices)]).areas(inner);
    ([category, seq, section, finding, proposal], notices)
}
