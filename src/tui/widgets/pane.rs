//! A reading pane. Only the paragraphs in view are laid out, and each only once, so a frame costs the same
//! however long the document is.

use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Rect, Size};
use ratatui::text::Line;

use super::list::Identity;
use super::paint::{self, Focus};
use super::theme::span;
use super::{layout, wrap};
use crate::text::doc::{Doc, Shape, Tone};
use crate::tui::keys::Moving;

const SCROLL_ROWS: usize = 3;
/// How many paragraphs' rows are remembered.
const REMEMBERED: usize = 1000;

/// A paragraph, and a row within it.
type Position = (usize, usize);

#[derive(Debug)]
pub struct Pane {
    pub title: String,
    subject: Option<Identity>,
    doc: Arc<Doc>,
    /// Paragraphs before this one are not shown.
    first: usize,
    top: Position,
    /// As it was last drawn.
    size: Size,
    widest: u16,
    laid_out: HashMap<usize, Rc<[Line<'static>]>>,
}

impl Default for Pane {
    fn default() -> Self {
        Self::new("", Doc::default())
    }
}

impl Pane {
    pub fn new(title: impl Into<String>, doc: Doc) -> Self {
        let (size, laid_out) = (Size::new(76, 20), HashMap::new());
        Self {
            title: title.into(),
            subject: None,
            doc: Arc::new(doc),
            first: 0,
            top: (0, 0),
            size,
            widest: layout::PROSE_WIDTH + 8,
            laid_out,
        }
    }

    /// For lines that are not prose, and are better not wrapped.
    pub fn full_width(self) -> Self {
        Self { widest: u16::MAX, ..self }
    }

    pub fn go_to(&mut self, para: usize) {
        self.top = (para.max(self.first), 0);
    }

    /// A new title means a new subject, read from its top; otherwise the reader keeps their place.
    pub fn show(&mut self, title: impl Into<String>, doc: impl Into<Arc<Doc>>) {
        self.show_from(0, title, doc);
    }

    /// As [`show`](Self::show), where different subjects have the same title.
    pub fn show_about(&mut self, subject: impl Hash, title: &str, doc: Doc) {
        let subject = Identity::of(subject);
        if self.subject.replace(subject) != Some(subject) {
            self.top = (self.first, 0);
        }
        self.show(title, doc);
    }

    /// As [`show`](Self::show), without the paragraphs before `first`.
    pub fn show_from(&mut self, first: usize, title: impl Into<String>, doc: impl Into<Arc<Doc>>) {
        let (title, doc) = (title.into(), doc.into());
        let (para, row) = if title == self.title { (self.top.0 - self.first, self.top.1) } else { (0, 0) };
        if first != self.first || !Arc::ptr_eq(&doc, &self.doc) {
            self.laid_out.clear();
        }
        (self.title, self.doc, self.first, self.top) = (title, doc, first, (first + para, row));
    }

    fn resize(&mut self, size: Size) {
        let size = Size { width: size.width.min(self.widest), ..size };
        if size.width != self.size.width || self.laid_out.len() > REMEMBERED {
            self.laid_out.clear();
        }
        self.size = size;
    }

    fn rows_of(&mut self, at: usize) -> Rc<[Line<'static>]> {
        let (paras, width) = (&self.doc.paras, self.size.width.into());
        let lay_out = || wrap::para(&paras[at], paras[self.first..at].last(), width).into();
        self.laid_out.entry(at).or_insert_with(lay_out).clone()
    }

    /// Up to `most` rows, each with its position.
    fn onward(&mut self, from: Position, most: usize) -> Vec<(Position, Line<'static>)> {
        let mut rows = Vec::new();
        for at in from.0..self.doc.paras.len() {
            let (lines, skipped) = (self.rows_of(at), if at == from.0 { from.1 } else { 0 });
            let wanted = lines.iter().enumerate().skip(skipped).take(most - rows.len());
            rows.extend(wanted.map(|(row, line)| ((at, row), line.clone())));
            if rows.len() == most {
                break;
            }
        }
        rows
    }

    /// The position `rows` rows before `from`, or the start.
    fn back(&mut self, (mut at, mut row): Position, mut rows: usize) -> Position {
        while rows > row && at > self.first {
            rows -= row;
            at -= 1;
            row = self.rows_of(at).len();
        }
        (at, row.saturating_sub(rows))
    }

    /// How many rows it needs at that width, up to `most`.
    pub fn height(&mut self, width: u16, most: u16) -> u16 {
        self.resize(Size { width, ..self.size });
        self.onward((self.first, 0), most.into()).len() as u16
    }

    /// Whether all of it was in view when it was last drawn.
    pub fn fits(&mut self) -> bool {
        self.height(self.size.width, self.size.height.saturating_add(1)) <= self.size.height
    }

    pub fn scroll(&mut self, how: Moving) {
        let (page, end) = (usize::from(self.size.height).saturating_sub(1).max(1), self.doc.paras.len());
        let rows = match how {
            Moving::PageDown | Moving::PageUp => page,
            Moving::ScrollDown | Moving::ScrollUp => SCROLL_ROWS,
            _ => 1,
        };
        self.settle();
        let is_heading = |at: &usize| matches!(self.doc.paras[*at].shape, Shape::Heading | Shape::Subheading);
        self.top = match how {
            Moving::NextSection => ((self.top.0 + 1..end).find(is_heading).unwrap_or(end), 0),
            Moving::PreviousSection => ((self.first..self.top.0).rfind(is_heading).unwrap_or(self.first), 0),
            Moving::Down | Moving::ScrollDown | Moving::PageDown => {
                self.onward(self.top, rows + 1).last().map_or(self.top, |(position, _)| *position)
            }
            Moving::Up | Moving::ScrollUp | Moving::PageUp => self.back(self.top, rows),
            Moving::First => (self.first, 0),
            Moving::Last => (end, 0),
            Moving::Filter | Moving::NextGroup | Moving::PreviousGroup => self.top,
        };
    }

    /// Leaves no empty rows below the end while there is more above.
    fn settle(&mut self) {
        if self.top > (self.first, 0) {
            self.top = self.top.min(self.back((self.doc.paras.len(), 0), self.size.height.into()));
        }
    }

    /// Draws it in a box of its own, under its title.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, focus: Focus) {
        if area.height > layout::BORDERS {
            paint::boxed(frame, area, &self.title, "", focus);
            self.draw_within(frame, layout::inside(area), area);
        }
    }

    /// Draws the text in `area`, and how far it has been read on the border of the box `around` it.
    pub fn draw_within(&mut self, frame: &mut Frame, area: Rect, around: Rect) {
        self.resize(area.as_size());
        self.settle();
        let rows = self.onward(self.top, usize::from(area.height) + 1);
        paint::rows(frame, rows.iter().map(|(_, line)| line), area);
        let progress = match rows.get(usize::from(area.height)) {
            Some(((at, _), _)) => format!(" ↓ {}% ", 100 * (at - self.first) / (self.doc.paras.len() - self.first)),
            None if self.top > (self.first, 0) => " end ".to_owned(),
            None => return,
        };
        paint::on_bottom_border(frame, span(progress, Tone::Dim).into(), around);
    }
}
