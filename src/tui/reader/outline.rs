//! What the user typed in a conversation, as a table of contents beside it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::parts::first_words;
use crate::index::Said;
use crate::text::doc::Tone;
use crate::tui::widgets::layout;
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::theme::span;

/// Marks the message that `turn` follows, and keeps it in the middle.
pub fn draw(frame: &mut Frame, area: Rect, said: &[Said], turn: usize, keys: &str) {
    let inside = layout::rows_inside(area);
    let (current, rows) = (said.partition_point(|said| said.turn <= turn).checked_sub(1), usize::from(inside.height));
    let first = current.unwrap_or(0).saturating_sub(rows / 2).min(said.len().saturating_sub(rows));
    let digits = said.len().to_string().len();
    paint::boxed(frame, area, "Your messages", keys, Focus::Elsewhere);
    for ((at, said), place) in said.iter().enumerate().skip(first).zip(inside.rows()) {
        let (mark, tone) = match said.message.abandoned {
            _ if current == Some(at) => ("▸", Tone::Title),
            true => (" ", Tone::Dim),
            false => (" ", Tone::Plain),
        };
        let words = first_words(&said.message.text, usize::from(inside.width).saturating_sub(digits + 5));
        let number = span(format!(" {:digits$}  ", at + 1), Tone::Dim);
        frame.render_widget(Line::from(vec![span(mark, tone), number, span(words, tone)]), place);
    }
}
