//! Boxes, buttons and plain text.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear};
use unicode_width::UnicodeWidthStr;

use super::theme::{self, span};
use super::{layout, wrap};
use crate::text;
use crate::text::doc::Tone;

/// A title keeps this much room before what is beside it is dropped.
const LEAST_TITLE: usize = 38;

/// Whether a box or a button takes the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Here,
    Elsewhere,
}

impl Focus {
    pub fn when(is_here: bool) -> Self {
        if is_here { Self::Here } else { Self::Elsewhere }
    }
}

pub fn rows<'a>(frame: &mut Frame, rows: impl IntoIterator<Item = &'a Line<'a>>, area: Rect) {
    rows.into_iter().zip(area.rows()).for_each(|(row, place)| frame.render_widget(row, place));
}

pub fn wrapped(frame: &mut Frame, words: &str, tone: Tone, area: Rect) {
    clipped(frame, wrap::flow(&[(words, theme::style(tone))], area.width.min(layout::PROSE_WIDTH).into()), area);
}

/// As many rows as fit, the last marked with `…` if there are more.
pub fn clipped(frame: &mut Frame, mut lines: Vec<Line>, area: Rect) {
    if let Some(last) = usize::from(area.height).checked_sub(1).filter(|last| last + 1 < lines.len()) {
        let style = lines[last].spans.last().map(|span| span.style).unwrap_or_default();
        lines[last] = Line::styled(text::shorten(&format!("{} …", lines[last]), area.width.into()), style);
    }
    rows(frame, &lines, area);
}

/// The title is cut, and the `aside` at the top right dropped, to fit.
pub fn boxed(frame: &mut Frame, area: Rect, title: &str, aside: &str, focus: Focus) {
    let (border, heading) = if focus == Focus::Here { (Tone::Accent, Tone::Title) } else { (Tone::Dim, Tone::Strong) };
    let mut block = Block::bordered().border_type(BorderType::Rounded).border_style(theme::style(border));
    let mut room = usize::from(area.width).saturating_sub(4);
    if !aside.is_empty() && aside.width() + 3 + title.width().min(LEAST_TITLE) <= room {
        room -= aside.width() + 3;
        block = block.title(Line::from(format!(" {aside} ")).right_aligned());
    }
    if !title.is_empty() {
        let title = span(format!(" {} ", text::shorten(title, room)), heading);
        block = block.title(title.patch_style(Style::new().not_dim()));
    }
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
}

/// Dims the `body`, and gives the place in it for a dialog with that many rows.
pub fn make_room_for_dialog(frame: &mut Frame, body: Rect, rows: u16) -> Rect {
    let area = layout::dialog(body, rows);
    clear_around(frame, body, area);
    area
}

/// Dims the `body`, and clears what lies beside the dialog at `area`.
pub fn clear_around(frame: &mut Frame, body: Rect, area: Rect) {
    frame.buffer_mut().set_style(body, Style::reset().dim());
    frame.render_widget(Clear, Rect { x: body.x, width: body.width, ..area });
}

/// Sets words into the bottom border of a box, at its right.
pub fn on_bottom_border(frame: &mut Frame, line: Line, area: Rect) {
    let width = (line.width() as u16).min(area.width.saturating_sub(4));
    let (x, y) = (area.right().saturating_sub(width + 2), area.bottom().saturating_sub(1));
    let place = Rect::new(x, y, width, area.height.min(1));
    frame.render_widget(Clear, place);
    frame.render_widget(line, place);
}

/// Sets buttons into the bottom border of a box.
pub fn buttons(frame: &mut Frame, buttons: &[(&str, Focus)], area: Rect) {
    let mut line = Line::from(" ");
    for (label, focus) in buttons {
        line += match focus {
            Focus::Here => Span::styled(format!("[▸{label} ]"), theme::bar()),
            Focus::Elsewhere => span(format!("[ {label} ]"), Tone::Strong),
        };
        line += " ".into();
    }
    on_bottom_border(frame, line, area);
}
