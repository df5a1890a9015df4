//! The pieces that every screen is made of: boxes, reading panes and list rows.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::Theme;
use crate::text;
use crate::text::doc::Tone;
use crate::tui::app::App;
use crate::tui::app::layout::inside;
use crate::tui::app::list::Cursor;
use crate::tui::app::pane::Pane;
use crate::tui::app::wrap::{self, Spans};

/// A row's text keeps this much room before its metadata is dropped.
const LEAST_TEXT: usize = 24;
/// And a title this much, before what is beside it is dropped.
const LEAST_TITLE: usize = 38;

pub struct Painter<'a, 'f> {
    pub frame: &'a mut Frame<'f>,
    pub app: &'a App,
    pub theme: Theme,
}

pub struct ListRow {
    pub mark: (&'static str, Tone),
    pub lead: Spans,
    pub text: (String, Tone),
    pub meta: String,
}

impl Painter<'_, '_> {
    pub fn span(&self, words: impl Into<String>, tone: Tone) -> Span<'static> {
        Span::styled(words.into(), self.theme.style(tone))
    }

    pub fn rows(&mut self, rows: Vec<Spans>, area: Rect) {
        let lines: Vec<Line> =
            rows.into_iter().map(|row| row.into_iter().map(|(words, tone)| self.span(words, tone)).collect()).collect();
        self.frame.render_widget(Paragraph::new(lines), area);
    }

    pub fn wrapped(&mut self, words: &str, tone: Tone, area: Rect) {
        self.clipped(wrap::flow(&[(words, tone)], area.width.into()), area);
    }

    /// As many rows as fit, the last marked with `…` if there are more.
    pub fn clipped(&mut self, mut rows: Vec<Spans>, area: Rect) {
        if let Some(last) = usize::from(area.height).checked_sub(1).filter(|last| last + 1 < rows.len()) {
            let (shown, tone): (String, Tone) = (
                rows[last].iter().map(|(words, _)| words.as_str()).collect(),
                rows[last].last().map_or(Tone::Plain, |(_, tone)| *tone),
            );
            rows[last] = vec![(text::shorten(&format!("{shown} …"), area.width.into()), tone)];
        }
        self.rows(rows, area);
    }

    /// The title is cut, and the `aside` at the top right dropped, to fit.
    pub fn boxed(&mut self, area: Rect, title: &str, aside: &str, has_focus: bool) {
        let room = usize::from(area.width).saturating_sub(4);
        let mut block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.style(if has_focus { Tone::Accent } else { Tone::Dim }));
        let has_aside = !aside.is_empty() && aside.width() + 3 + title.width().min(LEAST_TITLE) <= room;
        let room = if has_aside { room - aside.width() - 3 } else { room };
        if !title.is_empty() {
            block = block.title(
                self.span(
                    format!(" {} ", text::shorten(title, room)),
                    if has_focus { Tone::Title } else { Tone::Strong },
                )
                .patch_style(Style::new().not_dim()),
            );
        }
        if has_aside {
            block = block.title(Line::from(format!(" {aside} ")).right_aligned());
        }
        self.frame.render_widget(Clear, area);
        self.frame.render_widget(block, area);
    }

    /// Words set into the bottom border of a box, at its right.
    pub fn on_bottom_border(&mut self, line: Line, area: Rect) {
        let width = (line.width() as u16).min(area.width.saturating_sub(4));
        let place = Rect::new(
            area.right().saturating_sub(width + 2),
            area.bottom().saturating_sub(1),
            width,
            area.height.min(1),
        );
        self.frame.render_widget(Clear, place);
        self.frame.render_widget(line, place);
    }

    pub fn boxed_pane(&mut self, pane: &Pane, area: Rect, has_focus: bool) {
        if area.height > 2 {
            self.boxed(area, &pane.title, "", has_focus);
            self.pane(pane, inside(area), area);
        }
    }

    pub fn pane(&mut self, pane: &Pane, area: Rect, frame: Rect) {
        let (rows, percent) = pane.view(area);
        self.rows(rows, area);
        if let Some(percent) = percent {
            self.on_bottom_border(
                self.span(if percent < 100 { format!(" ↓ {percent}% ") } else { " end ".to_owned() }, Tone::Dim).into(),
                frame,
            );
        }
    }

    /// Paints the rows in view; `row` is asked for those alone.
    pub fn list(&mut self, cursor: &Cursor, area: Rect, has_focus: bool, row: impl Fn(usize) -> ListRow) {
        for (at, line) in (cursor.offset..cursor.length).zip(area.rows()) {
            let (is_selected, ListRow { mark, lead, text: (words, tone), meta }) = (at == cursor.selected, row(at));
            let mut cells: Spans =
                [(if is_selected { "▸" } else { " " }.to_owned(), Tone::Title), (format!("{} ", mark.0), mark.1)]
                    .into_iter()
                    .chain(lead)
                    .collect();
            let room =
                usize::from(line.width).saturating_sub(cells.iter().map(|(words, _)| words.width()).sum::<usize>() + 1);
            let meta = if !meta.is_empty() && room >= meta.width() + 2 + LEAST_TEXT {
                format!("  {meta}")
            } else {
                String::new()
            };
            let words = text::shorten(&words, room - meta.width());
            let padding = " ".repeat(room.saturating_sub(words.width() + meta.width()));
            cells.extend([(words + &padding, tone), (meta + " ", Tone::Dim)]);
            if is_selected && has_focus {
                self.frame.render_widget(
                    Span::styled(cells.into_iter().map(|(words, _)| words).collect::<String>(), self.theme.bar()),
                    line,
                );
            } else {
                self.rows(vec![cells], line);
            }
        }
    }
}

/// `3 of 12`, with the filter that narrows it.
pub fn position(cursor: &Cursor) -> String {
    let filter =
        if cursor.filter.is_empty() { String::new() } else { format!("/{}", text::shorten(&cursor.filter, 16)) };
    let place =
        if cursor.length == 0 { String::new() } else { format!("{} of {}", cursor.selected + 1, cursor.length) };
    text::join([filter, place], " · ")
}
