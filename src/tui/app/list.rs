//! A list whose selection follows its item through reloads and filters.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Up,
    Down,
    First,
    Last,
}

#[derive(Debug)]
pub struct List<T> {
    items: Vec<T>,
    pub cursor: Cursor,
    /// The last item selected, remembered while a filter matches nothing.
    anchor: Option<T>,
}

/// The part of a list that does not depend on what it holds.
#[derive(Debug, Default)]
pub struct Cursor {
    pub length: usize,
    pub selected: usize,
    /// The first row in view.
    pub offset: usize,
    pub filter: String,
}

impl Cursor {
    pub fn step(&mut self, to: Move) {
        let last = self.length.saturating_sub(1);
        self.selected = match to {
            Move::Up => self.selected.saturating_sub(1),
            Move::Down => last.min(self.selected + 1),
            Move::First => 0,
            Move::Last => last,
        };
    }

    pub fn scroll_into_view(&mut self, rows: u16) {
        let rows = usize::from(rows).max(1);
        self.offset = self
            .offset
            .clamp((self.selected + 1).saturating_sub(rows), self.selected)
            .min(self.length.saturating_sub(rows));
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), cursor: Cursor::default(), anchor: None }
    }
}

impl<T: Clone> List<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn selected(&self) -> Option<&T> {
        self.items.get(self.cursor.selected)
    }

    /// Keeps the selection on the `same` item, at the same height; else at the same row.
    pub fn replace(&mut self, items: Vec<T>, same: impl Fn(&T, &T) -> bool) {
        self.anchor = self.selected().cloned().or(self.anchor.take());
        let found = self.anchor.as_ref().and_then(|anchor| items.iter().position(|item| same(anchor, item)));
        let cursor = &mut self.cursor;
        let height = cursor.selected.saturating_sub(cursor.offset);
        cursor.selected = found.unwrap_or(cursor.selected).min(items.len().saturating_sub(1));
        // A list that is scrolled to its top stays there, so that what arrives is seen.
        cursor.offset = if cursor.offset == 0 { 0 } else { cursor.selected.saturating_sub(height) };
        cursor.length = items.len();
        self.items = items;
    }

    /// Selects the first item that is `wanted`, from row `start` on and then from the top.
    pub fn select_from(&mut self, start: usize, wanted: impl Fn(&T) -> bool) {
        let mut rows = (start..self.items.len()).chain(0..start.min(self.items.len()));
        self.cursor.selected = rows.find(|&row| wanted(&self.items[row])).unwrap_or(self.cursor.selected);
    }
}
