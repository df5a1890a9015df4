//! Marking what a search has found in rows that are already laid out.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::index::Query;
use crate::text::doc::Tone;
use crate::tui::widgets::theme;

/// The underline tells it apart where there is no colour.
pub fn hit() -> Style {
    theme::style(Tone::Caution).not_dim().bold().underlined()
}

/// A hit in the selected message.
pub fn selected_hit() -> Style {
    theme::style(Tone::Caution).not_dim().bold().reversed()
}

/// For each of a paragraph's rows, the bytes that match. A phrase may run from one row into the next.
pub fn in_rows(rows: &[Line], query: &Query) -> Vec<Vec<Range<usize>>> {
    let rows: Vec<String> = rows.iter().map(Line::to_string).collect();
    let found = query.highlights(&rows.join("\n"));
    let mut next = 0;
    let within = |row: &String| {
        let (start, end) = (next, next + row.len());
        next = end + 1;
        // A phrase that goes on does not take in the margin of the next row.
        let words = start + row.find(char::is_alphanumeric).unwrap_or(row.len());
        let clipped = found.iter().map(|bytes| bytes.start.max(words)..bytes.end.min(end));
        clipped.filter(|bytes| !bytes.is_empty()).map(|bytes| bytes.start - start..bytes.end - start).collect()
    };
    rows.iter().map(within).collect()
}

/// `row` with `style` laid over those of its bytes, which are in order and apart.
pub fn highlighted(row: &Line, found: &[Range<usize>], style: Style) -> Vec<Span<'static>> {
    let (mut spans, mut start) = (Vec::new(), 0);
    for span in &row.spans {
        let (end, mut done) = (start + span.content.len(), start);
        let mut cut = |to: usize, style: Style| {
            if to > done {
                spans.push(Span::styled(span.content[done - start..to - start].to_owned(), style));
                done = to;
            }
        };
        for bytes in found.iter().filter(|bytes| bytes.start < end) {
            cut(bytes.start, span.style);
            cut(bytes.end.min(end), span.style.patch(style));
        }
        cut(end, span.style);
        start = end;
    }
    spans
}
