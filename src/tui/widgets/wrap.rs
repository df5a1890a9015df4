//! Laying a paragraph out in rows of terminal cells.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::theme::{self, span};
use crate::text::doc::{Para, Shape, Tone};
use crate::text::{self, rendered};

/// More of one paragraph than this would cost a frame its time.
const SHOWN_BYTES: usize = 24_000;
const KEY_COLUMN: usize = 15;

/// The rows of `para`, with its Markdown rendered. There is one at least.
pub fn para(para: &Para, previous: Option<&Para>, width: usize) -> Vec<Line<'static>> {
    let is_title = matches!(para.shape, Shape::Heading | Shape::Subheading);
    let mut rows = Vec::new();
    if previous.is_some_and(|previous| para.gap_above || is_title && previous.shape != Shape::Heading) {
        rows.push(Line::default());
    }
    for (at, block) in rendered::para(para, width).iter().enumerate() {
        rows.extend((at > 0 && block.gap_above).then(Line::default));
        rows.extend(rendered_para(block, width));
    }
    rows.extend(rows.is_empty().then(Line::default));
    rows
}

fn rendered_para(para: &Para, width: usize) -> Vec<Line<'static>> {
    // However deep the nesting, half of the row is left for the text.
    let quotes = usize::from(para.quotes).min(width / 8);
    let margin = "▎ ".repeat(quotes) + &"  ".repeat(usize::from(para.depth).min(width / 8));
    let padded =
        |column: usize| format!("{}{}", para.lead, " ".repeat(column.saturating_sub(para.lead.width()).max(1)));
    let (marker, lead) = match para.shape {
        Shape::Bullet => (if para.depth == 0 { "• " } else { "· " }.to_owned(), &*para.lead),
        Shape::Numbered(number) => (format!("{number}. "), &*para.lead),
        Shape::Key => (padded(KEY_COLUMN), ""),
        Shape::Verbatim => ("│ ".to_owned(), ""),
        Shape::Field(column) if usize::from(column) * 2 <= width && para.lead.width() < column.into() => {
            (padded(column.into()), "")
        }
        _ => (String::new(), &*para.lead),
    };
    let tone = match para.shape {
        Shape::Heading => Tone::Title,
        Shape::Subheading => Tone::Strong,
        _ => para.tone,
    };
    let (dim, plain) = (theme::style(Tone::Dim), Style::new());
    let mut parts = vec![(lead, dim), (if lead.is_empty() { "" } else { " " }, plain)];
    let mut room = SHOWN_BYTES;
    for (words, marks) in para.runs() {
        parts.push((&words[..words.floor_char_boundary(room)], theme::with_marks(tone, marks)));
        room = room.saturating_sub(words.len());
    }
    let left_out = para.text.len().saturating_sub(SHOWN_BYTES);
    let cut = format!("… {} more bytes are in the printed form", text::thousands(left_out));
    parts.extend((left_out > 0).then_some((&*cut, dim)));
    parts.extend([(if para.meta.is_empty() { "" } else { "  " }, plain), (&para.meta, dim)]);

    let hanging = if para.shape == Shape::Verbatim { marker.clone() } else { " ".repeat(marker.width()) };
    let marker_tone = if para.shape == Shape::Key { Tone::Accent } else { Tone::Dim };
    let mut rows = flow(&parts, width.saturating_sub(margin.width() + marker.width()));
    for (at, row) in rows.iter_mut().enumerate() {
        row.spans.insert(0, span(format!("{margin}{}", if at == 0 { &marker } else { &hanging }), marker_tone));
    }
    rows
}

/// Breaks at spaces and between wide characters where it can, and between graphemes where it must.
pub fn flow(parts: &[(&str, Style)], width: usize) -> Vec<Line<'static>> {
    let cells: Vec<(&str, Style)> =
        parts.iter().flat_map(|(words, style)| words.graphemes(true).map(move |grapheme| (grapheme, *style))).collect();
    let mut rows = Vec::new();
    let mut rest = &cells[..];
    loop {
        let (mut used, mut last_break) = (0, None);
        let end = rest.iter().enumerate().find_map(|(at, (grapheme, _))| {
            let cell_width = grapheme.width();
            if at > 0 && (*grapheme == " " || cell_width > 1) {
                last_break = Some(at);
            }
            used += cell_width;
            if *grapheme == "\n" { Some(at) } else { (used > width).then(|| last_break.unwrap_or(at.max(1))) }
        });
        let (row, after) = rest.split_at(end.unwrap_or(rest.len()));
        let joined = |run: &[(&str, Style)]| {
            Span::styled(run.iter().map(|(grapheme, _)| *grapheme).collect::<String>(), run[0].1)
        };
        rows.push(row.chunk_by(|a, b| a.1 == b.1).map(joined).collect());
        let spaces = after.iter().take_while(|(grapheme, _)| *grapheme == " ").count();
        rest = &after[spaces..];
        match rest.first() {
            None => return rows,
            Some(("\n", _)) => rest = &rest[1..],
            Some(_) => {}
        }
    }
}
