//! The geometry that screens share. A box's rectangle includes its border.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect, Size};

pub const SMALLEST: Size = Size::new(44, 15);
/// From this width, even panes that each want a full line of prose sit side by side.
pub const WIDE: u16 = 150;
/// From this width, a list of short rows sits beside its pane.
pub const MEDIUM: u16 = 100;
/// Longer lines of prose are hard to read.
pub const PROSE_WIDTH: u16 = 100;
pub const BORDERS: u16 = 2;

/// Within a box's border, padded by a cell.
pub fn inside(frame: Rect) -> Rect {
    frame.inner(Margin::new(2, 1))
}

/// Within a box's border. A list is not padded, so that its bar runs from border to border.
pub fn rows_inside(frame: Rect) -> Rect {
    frame.inner(Margin::new(1, 1))
}

pub fn is_too_small(area: Rect) -> bool {
    area.width < SMALLEST.width || area.height < SMALLEST.height
}

/// The height of a box for that many rows, of which it shows two at least and `most` at most.
pub fn box_height(rows: usize, most: u16) -> u16 {
    (rows.min(most.into()) as u16).max(2) + BORDERS
}

/// A list of that many rows and its pane: side by side where there is room, and else stacked.
pub fn list_and_pane(body: Rect, rows: usize) -> [Rect; 2] {
    if body.width >= MEDIUM {
        Layout::horizontal([Length((body.width / 15 * 7).min(90)), Fill(1)]).areas(body)
    } else {
        Layout::vertical([Length(box_height(rows, body.height / 3)), Fill(1)]).areas(body)
    }
}

/// As [`list_and_pane`], for a list whose rows are sentences and which is what the screen is about.
pub fn long_list_and_pane(body: Rect, rows: usize) -> [Rect; 2] {
    if body.width >= MEDIUM + 10 {
        Layout::horizontal([Length((body.width * 11 / 20).min(PROSE_WIDTH + 10)), Fill(1)]).areas(body)
    } else {
        Layout::vertical([Length(box_height(rows, body.height / 2)), Fill(1)]).areas(body)
    }
}

/// The width of the text in a dialog.
pub fn dialog_text_width(body: Rect) -> u16 {
    body.width.saturating_sub(8).min(PROSE_WIDTH - 4)
}

/// The box of a dialog that has that many rows to show.
pub fn dialog(body: Rect, rows: u16) -> Rect {
    body.centered(Length(dialog_text_width(body) + 4), Length(rows.saturating_add(BORDERS)))
}
