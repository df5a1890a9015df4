//! A reading pane. Only the paragraphs in view are laid out, so a frame costs the same however
//! long the document is.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::wrap::{self, Spans};
use crate::text::doc::{Doc, Shape};

/// A paragraph, and a row within it.
type Position = (usize, usize);

#[derive(Debug, Default)]
pub struct Pane {
    pub title: String,
    doc: Arc<Doc>,
    /// Paragraphs before this one are not shown.
    first: usize,
    top: Position,
}

impl Pane {
    pub fn new(title: impl Into<String>, doc: Doc) -> Self {
        Self { title: title.into(), doc: Arc::new(doc), ..Self::default() }
    }

    /// A new title means a new subject, read from its top; otherwise the reader keeps their place.
    pub fn show(&mut self, title: String, doc: impl Into<Arc<Doc>>, first: usize) {
        let (para, row) = if title == self.title { (self.top.0 - self.first, self.top.1) } else { (0, 0) };
        *self = Self { title, doc: doc.into(), first, top: (first + para, row) };
    }

    fn rows_of(&self, at: usize, width: u16) -> Vec<Spans> {
        let previous = self.doc.paras[self.first..at].last();
        wrap::para(&self.doc.paras[at], previous, width.into())
    }

    /// Every row from the top of the view on, with its position.
    fn onward(&self, width: u16) -> impl Iterator<Item = (Position, Spans)> {
        let of_para = move |at: usize| {
            self.rows_of(at, width).into_iter().enumerate().map(move |(row, cells)| ((at, row), cells))
        };
        (self.top.0..self.doc.paras.len()).flat_map(of_para).skip_while(|(position, _)| *position < self.top)
    }

    /// The position `rows` rows before `from`, or the start.
    fn back(&self, (mut at, mut row): Position, mut rows: usize, width: u16) -> Position {
        while rows > row && at > self.first {
            rows -= row;
            at -= 1;
            row = self.rows_of(at, width).len();
        }
        (at, row.saturating_sub(rows))
    }

    /// The rows in view, and how far through the document the view ends, unless it holds all of it.
    pub fn view(&self, area: Rect) -> (Vec<Spans>, Option<usize>) {
        let mut rows: Vec<(Position, Spans)> = self.onward(area.width).take(usize::from(area.height) + 1).collect();
        let next = if rows.len() > area.height.into() { rows.pop() } else { None };
        let percent = next.map(|((at, _), _)| 100 * (at - self.first) / (self.doc.paras.len() - self.first));
        (rows.into_iter().map(|(_, row)| row).collect(), percent.or((self.top > (self.first, 0)).then_some(100)))
    }

    pub fn height(&self, width: u16, most: u16) -> u16 {
        (self.first..self.doc.paras.len()).flat_map(|at| self.rows_of(at, width)).take(most.into()).count() as u16
    }

    pub fn scroll(&mut self, rows: isize, area: Rect) {
        self.top = match usize::try_from(rows) {
            Ok(down) => self.onward(area.width).take(down + 1).last().map_or(self.top, |(position, _)| position),
            Err(_) => self.back(self.top, rows.unsigned_abs(), area.width),
        };
    }

    /// To the next heading, or with none to the end; or back to the previous one.
    pub fn jump(&mut self, forward: bool) {
        let paras = &self.doc.paras;
        let is_heading = |at: &usize| matches!(paras[*at].shape, Shape::Heading | Shape::Subheading);
        let at = if forward {
            (self.top.0 + 1..paras.len()).find(is_heading).unwrap_or(paras.len())
        } else {
            (self.first..self.top.0).rfind(is_heading).unwrap_or(self.first)
        };
        self.top = (at, 0);
    }

    pub fn go_to_end(&mut self, last: bool) {
        self.top = (if last { self.doc.paras.len() } else { self.first }, 0);
    }

    /// Leaves no empty rows below the end while there is more above.
    pub fn settle(&mut self, area: Rect) {
        if self.top > (self.first, 0) {
            self.top = self.top.min(self.back((self.doc.paras.len(), 0), area.height.into(), area.width));
        }
    }
}
