//! Where Recover's parts go. One that is not shown is empty.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::tui::widgets::layout::{BORDERS, PROSE_WIDTH, WIDE, box_height};

pub const PEEK_ROWS: u16 = 2;
/// In a lower window, the report needs every row to tell where the work stands.
const TALL: u16 = 28;

#[derive(Default)]
pub struct Panes {
    pub list: Rect,
    /// Whether the list's box always has rows for more about the selected one.
    pub has_peek: bool,
    /// All about the selected row.
    pub detail: Rect,
    pub slider: Rect,
    pub report: Rect,
}

/// `rows` is how many the list has.
pub fn panes(body: Rect, rows: usize) -> Panes {
    let (mut panes, is_tall) = (Panes::default(), body.height >= TALL);
    let rest;
    if body.width >= WIDE {
        let left;
        [left, rest] = Layout::horizontal([Fill(1), Length((body.width * 11 / 20).min(PROSE_WIDTH + 12))]).areas(body);
        let height = if rows == 0 { body.height } else { box_height(rows, body.height * 3 / 5 - BORDERS) };
        [panes.list, panes.detail] = Layout::vertical([Length(height), Fill(1)]).areas(left);
    } else {
        panes.has_peek = is_tall && rows > 0;
        let peek = if panes.has_peek { PEEK_ROWS } else { 0 };
        let height = box_height(rows, (body.height + 2) / 4) + peek;
        [panes.list, rest] = Layout::vertical([Length(height), Fill(1)]).areas(body);
    }
    [panes.slider, panes.report] = Layout::vertical([Length(if is_tall { 2 } else { 1 }), Fill(1)]).areas(rest);
    panes
}
