//! Laying a paragraph out in rows of terminal cells.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text;
use crate::text::doc::{Para, Shape, Tone};

/// More of one paragraph than this would cost a frame its time.
const SHOWN_BYTES: usize = 24_000;

pub type Spans = Vec<(String, Tone)>;

pub fn para(para: &Para, previous: Option<&Para>, width: usize) -> Vec<Spans> {
    let is_title = matches!(para.shape, Shape::Heading | Shape::Subheading);
    let margin = " ".repeat(2 * usize::from(para.depth));
    let (prefix, lead) = match para.shape {
        Shape::Bullet => (format!("{margin}{} ", if para.depth == 0 { '•' } else { '·' }), para.lead.as_str()),
        Shape::Key => (format!("{:<15}", para.lead.clone() + " "), ""),
        Shape::Verbatim => ("│ ".to_owned(), ""),
        Shape::Field(column) if usize::from(column) * 2 <= width && para.lead.width() < column.into() => {
            (format!("{margin}{}{}", para.lead, " ".repeat(usize::from(column) - para.lead.width())), "")
        }
        _ => (margin, para.lead.as_str()),
    };
    let tone = match para.shape {
        Shape::Heading => Tone::Title,
        Shape::Subheading => Tone::Strong,
        _ => para.tone,
    };
    let (shown, rest) = para.text.split_at(para.text.floor_char_boundary(SHOWN_BYTES));
    let cut = if rest.is_empty() {
        String::new()
    } else {
        format!("… {} more bytes are in the printed report", text::thousands(rest.len()))
    };
    let parts = [
        (lead, Tone::Dim),
        (if lead.is_empty() { "" } else { " " }, tone),
        (shown, tone),
        (&cut, Tone::Dim),
        (if para.meta.is_empty() { "" } else { "  " }, tone),
        (&para.meta, Tone::Dim),
    ];
    let hanging = if para.shape == Shape::Verbatim { prefix.clone() } else { " ".repeat(prefix.width()) };
    let mut rows = flow(&parts, width.saturating_sub(prefix.width()));
    for (at, row) in rows.iter_mut().enumerate() {
        row.insert(
            0,
            (
                if at == 0 { &prefix } else { &hanging }.clone(),
                if para.shape == Shape::Key { Tone::Accent } else { Tone::Dim },
            ),
        );
    }
    if is_title && previous.is_some_and(|previous| previous.shape != Shape::Heading) {
        rows.insert(0, Spans::new());
    }
    rows
}

/// Breaks at spaces and between wide characters where it can, and between graphemes where it must.
pub fn flow(parts: &[(&str, Tone)], width: usize) -> Vec<Spans> {
    let cells: Vec<(&str, Tone)> =
        parts.iter().flat_map(|(words, tone)| words.graphemes(true).map(move |grapheme| (grapheme, *tone))).collect();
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
        rows.push(
            row.chunk_by(|a, b| a.1 == b.1)
                .map(|run| (run.iter().map(|(grapheme, _)| *grapheme).collect(), run[0].1))
                .collect(),
        );
        let spaces = after.iter().take_while(|(grapheme, _)| *grapheme == " ").count();
        rest = &after[spaces..];
        match rest.first() {
            None => return rows,
            Some(("\n", _)) => rest = &rest[1..],
            Some(_) => {}
        }
    }
}
