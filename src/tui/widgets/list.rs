//! A list whose selection and marks follow their items through reloads and filters.

use std::collections::HashSet;
use std::hash::Hash;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::paint::{self, Focus};
use super::theme::{self, span};
use crate::text;
use crate::text::doc::Tone;
use crate::text::hash;
use crate::tui::keys::{Moving, typed};

/// A row's text keeps this much room before its metadata is dropped.
const LEAST_TEXT: usize = 24;

/// What stays the same about an item when it is read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity(u64);

impl Identity {
    pub fn of(key: impl Hash) -> Self {
        Self(hash::quick(key))
    }
}

pub trait Item {
    fn identity(&self) -> Identity;
}

/// Items under a dim subheading, which is left out if it is empty or they are.
pub type Section<T> = (String, Vec<T>);

/// How an item looks.
#[derive(Debug, Default)]
pub struct Row {
    /// One cell wide, or empty.
    pub mark: (&'static str, Tone),
    pub lead: Vec<Span<'static>>,
    /// It is cut to fit.
    pub text: (String, Tone),
    /// Set against the right edge, and dropped where there is no room.
    pub meta: Line<'static>,
}

/// The part of a list that does not depend on what it holds. The app moves it and types into its filter.
#[derive(Debug, Default)]
pub struct Cursor {
    length: usize,
    selected: usize,
    /// Each with the index of the item that follows it.
    subheadings: Vec<(usize, String)>,
    /// To select as soon as it is listed, unless the user moves first.
    awaited: Option<Identity>,
    pub filter: String,
    /// Keys go to the filter.
    pub is_filtering: bool,
    pub marked: HashSet<Identity>,
}

impl Cursor {
    /// Says whether `how` is a move that the list makes. One with no rows leaves every move to its pane.
    pub fn step(&mut self, how: Moving) -> bool {
        let Some(last) = self.length.checked_sub(1) else { return false };
        let mut starts = self.subheadings.iter().map(|(start, _)| *start);
        self.selected = match how {
            Moving::NextGroup => starts.find(|start| *start > self.selected).unwrap_or(last),
            Moving::PreviousGroup => starts.rfind(|start| *start < self.selected).unwrap_or(0),
            Moving::Up => self.selected.saturating_sub(1),
            Moving::Down => last.min(self.selected + 1),
            Moving::First => 0,
            Moving::Last => last,
            _ => return false,
        };
        self.awaited = None;
        true
    }

    pub fn type_in_filter(&mut self, key: KeyEvent) {
        match (typed(key), key.code) {
            (Some(c), _) => self.filter.push(c),
            (_, KeyCode::Backspace) => _ = self.filter.pop(),
            (_, KeyCode::Char('u')) => self.filter.clear(),
            (_, KeyCode::Char('w')) => self.filter.truncate(self.filter.trim_end().rfind(' ').map_or(0, |at| at + 1)),
            (_, KeyCode::Up) => _ = self.step(Moving::Up),
            (_, KeyCode::Down) => _ = self.step(Moving::Down),
            (_, KeyCode::Enter | KeyCode::Tab) => self.is_filtering = false,
            (_, KeyCode::Esc) => (self.filter, self.is_filtering) = (String::new(), false),
            _ => {}
        }
    }
}

#[derive(Debug)]
pub struct List<T> {
    pub cursor: Cursor,
    /// Something else takes the keys, so the selection has no bar.
    pub is_unfocused: bool,
    items: Vec<T>,
    /// The first row in view. Subheadings count as rows.
    offset: usize,
    /// The last item selected, remembered while a filter matches nothing.
    anchor: Option<Identity>,
    /// The sources and the filter that it was last filled from.
    filled_from: Option<Identity>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self {
            cursor: Cursor::default(),
            is_unfocused: false,
            items: Vec::new(),
            offset: 0,
            anchor: None,
            filled_from: None,
        }
    }
}

impl<T: Item> List<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn selected(&self) -> Option<&T> {
        self.items.get(self.cursor.selected)
    }

    pub fn selected_index(&self) -> usize {
        self.cursor.selected
    }

    /// How many rows it has, with its subheadings.
    pub fn height(&self) -> usize {
        self.items.len() + self.cursor.subheadings.len()
    }

    /// Whether `sources` or the filter have changed since this was last asked, so that the list must be filled again.
    pub fn is_stale(&mut self, sources: impl Hash) -> bool {
        let now = Some(Identity::of((sources, &self.cursor.filter)));
        std::mem::replace(&mut self.filled_from, now) != now
    }

    pub fn fill(&mut self, items: Vec<T>) {
        self.fill_sections([(String::new(), items)]);
    }

    /// Keeps the selection on the same item, at the same height; else at the same row.
    pub fn fill_sections(&mut self, sections: impl IntoIterator<Item = Section<T>>) {
        self.anchor = self.selected().map(Item::identity).or(self.anchor);
        let height = self.row_of(self.cursor.selected).saturating_sub(self.offset);
        (self.items, self.cursor.subheadings) = (Vec::new(), Vec::new());
        for (subheading, items) in sections {
            if !subheading.is_empty() && !items.is_empty() {
                self.cursor.subheadings.push((self.items.len(), subheading));
            }
            self.items.extend(items);
        }
        let position = |wanted: Identity| self.items.iter().position(|item| item.identity() == wanted);
        let awaited = self.cursor.awaited.and_then(position);
        let found = awaited.or_else(|| self.anchor.and_then(position));
        self.cursor.awaited = self.cursor.awaited.filter(|_| awaited.is_none());
        self.cursor.length = self.items.len();
        self.cursor.selected = found.unwrap_or(self.cursor.selected).min(self.items.len().saturating_sub(1));
        // A list that is scrolled to its top stays there, so that what arrives is seen.
        if self.offset > 0 {
            self.offset = self.row_of(self.cursor.selected).saturating_sub(height);
        }
    }

    /// Selects the first item that is `wanted`, from index `start` on and then from the top. Says whether there is one.
    pub fn select_from(&mut self, start: usize, wanted: impl Fn(&T) -> bool) -> bool {
        let mut indices = (start..self.items.len()).chain(0..start.min(self.items.len()));
        let found = indices.find(|&at| wanted(&self.items[at]));
        self.cursor.selected = found.unwrap_or(self.cursor.selected);
        found.is_some()
    }

    /// Selects the next item that is `wanted`, or with none the one before.
    pub fn select_nearest(&mut self, wanted: impl Fn(&T) -> bool) {
        let mut indices = (self.cursor.selected..self.items.len()).chain((0..self.cursor.selected).rev());
        self.cursor.selected = indices.find(|&at| wanted(&self.items[at])).unwrap_or(self.cursor.selected);
    }

    pub fn select_once_listed(&mut self, identity: Identity) {
        self.cursor.awaited = Some(identity);
    }

    /// The marked items that the filter lets through.
    pub fn marked(&self) -> Vec<&T> {
        if self.cursor.marked.is_empty() {
            Vec::new()
        } else {
            self.items.iter().filter(|item| self.is_marked(item)).collect()
        }
    }

    /// Marks or unmarks the selected item, and moves on.
    pub fn toggle_mark(&mut self) {
        let Some(identity) = self.selected().map(Item::identity) else { return };
        if !self.cursor.marked.remove(&identity) {
            self.cursor.marked.insert(identity);
        }
        self.cursor.step(Moving::Down);
    }

    pub fn is_marked(&self, item: &T) -> bool {
        !self.cursor.marked.is_empty() && self.cursor.marked.contains(&item.identity())
    }

    /// `3 of 12`, with the filter that narrows it and the number of marks.
    pub fn position(&self) -> String {
        let Cursor { length, selected, filter, marked, .. } = &self.cursor;
        let parts = [
            (!marked.is_empty()).then(|| format!("{} marked", marked.len())),
            (!filter.is_empty()).then(|| format!("/{}", text::shorten(filter, 16))),
            (*length > 0).then(|| format!("{} of {}", selected + 1, text::thousands(*length))),
        ];
        text::join(parts.into_iter().flatten(), " · ")
    }

    /// Draws its box, with its position on the bottom border.
    pub fn draw_box(&self, frame: &mut Frame, area: Rect, title: &str) {
        paint::boxed(frame, area, title, "", Focus::Here);
        let position = self.position();
        if !position.is_empty() {
            paint::on_bottom_border(frame, span(format!(" {position} "), Tone::Accent).into(), area);
        }
    }

    fn row_of(&self, index: usize) -> usize {
        index + self.cursor.subheadings.partition_point(|(next, _)| *next <= index)
    }

    /// Draws the rows in view, and asks `row` for those alone.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, row: impl Fn(&T) -> Row) {
        self.draw_with_details(frame, area, &[], row);
    }

    /// As [`draw`](Self::draw), with `details` of the selected item on the rows under it.
    pub fn draw_with_details(&mut self, frame: &mut Frame, area: Rect, details: &[Line], row: impl Fn(&T) -> Row) {
        let rows = usize::from(area.height).saturating_sub(details.len()).max(1);
        self.scroll_to_selected(rows);
        let (subheadings, end) = (&self.cursor.subheadings, self.height().min(self.offset + rows));
        let mut above = subheadings.iter().enumerate().take_while(|(n, (next, _))| next + n < self.offset).count();
        let mut lines = Vec::new();
        for at in self.offset..end {
            if let Some((_, subheading)) = subheadings.get(above).filter(|(next, _)| next + above == at) {
                above += 1;
                // On the last row it would seem to head nothing, so it says that more follows.
                let more = if at + 1 == end { " ↓" } else { "" };
                lines.push(span(text::shorten(&format!(" {subheading}{more}"), area.width.into()), Tone::Dim).into());
                continue;
            }
            lines.push(self.line(at - above, row(&self.items[at - above]), area.width.into()));
            if at - above == self.cursor.selected {
                lines.extend_from_slice(details);
            }
        }
        paint::rows(frame, &lines, area);
    }

    /// Scrolls no further than it takes to see the selected row and its subheading.
    fn scroll_to_selected(&mut self, rows: usize) {
        let selected = self.row_of(self.cursor.selected);
        let has_subheading = self.cursor.subheadings.iter().any(|(next, _)| *next == self.cursor.selected);
        let highest = selected - usize::from(has_subheading);
        self.offset = self.offset.min(highest).max((selected + 1).saturating_sub(rows));
        self.offset = self.offset.min(self.height().saturating_sub(rows));
    }

    fn line(&self, index: usize, row: Row, width: usize) -> Line<'static> {
        let is_selected = index == self.cursor.selected && !self.is_unfocused;
        let (mark, tone) = if self.is_marked(&self.items[index]) { ("●", Tone::Accent) } else { row.mark };
        let mut line = Line::from(vec![(if is_selected { "▸" } else { " " }).into(), span(format!("{mark:1} "), tone)]);
        line.extend(row.lead);
        let room = width.saturating_sub(line.width() + 1);
        let has_meta = row.meta.width() > 0 && room >= row.meta.width() + 2 + LEAST_TEXT;
        let meta = if has_meta { row.meta } else { Line::default() };
        let words = text::shorten(&row.text.0, room - if has_meta { meta.width() + 2 } else { 0 });
        let padding = " ".repeat(room.saturating_sub(words.width() + meta.width()));
        line += span(words + &padding, row.text.1);
        line.extend(meta.spans.into_iter().chain([" ".into()]));
        for part in line.spans.iter_mut().filter(|_| is_selected) {
            // A hit of a search stays underlined on the bar.
            part.style = theme::bar().add_modifier(part.style.add_modifier & Modifier::UNDERLINED);
        }
        line
    }
}
