//! Which tool calls and summaries are open.

use std::collections::HashSet;

#[derive(Default)]
pub struct Folds {
    pub shows_calls: bool,
    /// The runs of calls, by their first turn, and the summaries, that the user has opened or closed one by one.
    toggled: HashSet<usize>,
    /// The turns that match the search, in order. No fold hides them.
    pub hits: Vec<usize>,
}

impl Folds {
    pub fn toggle_calls(&mut self) {
        self.shows_calls ^= true;
        self.toggled.clear();
    }

    pub fn toggle(&mut self, turn: usize) {
        if !self.toggled.remove(&turn) {
            self.toggled.insert(turn);
        }
    }

    pub fn is_hit(&self, turn: usize) -> bool {
        self.hits.binary_search(&turn).is_ok()
    }

    pub fn is_run_open(&self, first_turn: usize) -> bool {
        self.shows_calls != self.toggled.contains(&first_turn)
    }

    pub fn is_summary_open(&self, turn: usize) -> bool {
        self.is_hit(turn) != self.toggled.contains(&turn)
    }
}
