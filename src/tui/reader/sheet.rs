//! A window's turns as one long sheet of rows, of which only those asked for are laid out.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::folds::Folds;
use super::highlight;
use super::parts::{Part, Setting};
use super::window::Window;
use crate::index::Query;
use crate::model::clock::Clock;
use crate::model::id::MessageId;
use crate::model::turn::TurnKind;

/// A row. It is named by its turn, so it stays the same whatever happens above or below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub turn: usize,
    pub part: usize,
    pub row: usize,
}

impl Spot {
    pub fn start_of(turn: usize) -> Self {
        Self { turn, part: 0, row: 0 }
    }

    /// Past the turn's last row.
    pub fn end_of(turn: usize) -> Self {
        Self { turn, part: usize::MAX, row: usize::MAX }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Up,
    Down,
}

pub struct Sheet {
    window: Arc<Window>,
    folds: Folds,
    kept: HashSet<MessageId>,
    clock: Clock,
    width: usize,
    /// By turn.
    made: HashMap<usize, Rc<[Part]>>,
}

impl Sheet {
    pub fn new(window: Window, width: usize, clock: Clock) -> Self {
        Self {
            window: Arc::new(window),
            folds: Folds::default(),
            kept: HashSet::new(),
            clock,
            width,
            made: HashMap::new(),
        }
    }

    pub fn window(&self) -> &Window {
        &self.window
    }

    pub fn folds(&self) -> &Folds {
        &self.folds
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Keeps the parts of the turns that are as they were. A run of calls may have grown, so those are made again.
    pub fn set_window(&mut self, new: Arc<Window>) {
        let old = &self.window;
        self.made.retain(|&at, _| {
            new.run_of(at).is_none() && new.get(at) == old.get(at) && new.before(at) == old.before(at)
        });
        self.window = new;
    }

    pub fn set_width(&mut self, width: usize) {
        if std::mem::replace(&mut self.width, width) != width {
            self.made.clear();
        }
    }

    pub fn set_kept(&mut self, kept: HashSet<MessageId>) {
        if self.kept != kept {
            self.kept = kept;
            self.made.clear();
        }
    }

    pub fn refold(&mut self, change: impl FnOnce(&mut Folds)) {
        change(&mut self.folds);
        let can_fold = |at: usize| {
            self.window
                .get(at)
                .is_some_and(|turn| turn.by_subagent || matches!(turn.kind, TurnKind::Call(_) | TurnKind::Compaction))
        };
        self.made.retain(|&at, _| !can_fold(at));
    }

    /// The turn whose rows stand for this one: itself, or the first of the folded run that hides it.
    pub fn shown_for(&self, turn: usize) -> usize {
        let run = self.window.run_of(turn).filter(|run| !self.folds.is_run_open(run.start) && !self.folds.is_hit(turn));
        run.map_or(turn, |run| run.start)
    }

    /// The next turn that way that has rows.
    pub fn neighbour(&self, turn: usize, way: Way) -> Option<usize> {
        let (numbers, is_shown) = (self.window.numbers(), |at: &usize| self.shown_for(*at) == *at);
        match way {
            Way::Up => (numbers.start..turn.min(numbers.end)).rfind(is_shown),
            Way::Down => (numbers.start.max(turn + 1)..numbers.end).find(is_shown),
        }
    }

    /// The turn must be in the window, as must that of any spot given below.
    pub fn parts(&mut self, turn: usize) -> Rc<[Part]> {
        let Self { window, folds, kept, clock, width, made } = self;
        made.entry(turn)
            .or_insert_with(|| Setting { window, folds, kept, clock, width: *width }.parts(turn).into())
            .clone()
    }

    /// The row that `spot` has become since turns were folded or the width changed.
    pub fn nearest(&mut self, spot: Spot) -> Spot {
        let turn = self.shown_for(spot.turn);
        let spot = if turn == spot.turn { spot } else { Spot::start_of(turn) };
        let parts = self.parts(turn);
        let part = spot.part.min(parts.len() - 1);
        Spot { turn, part, row: spot.row.min(parts[part].rows(self.width).len() - 1) }
    }

    /// A turn's first row that is not empty.
    pub fn head(&mut self, turn: usize) -> Spot {
        Spot { turn, part: usize::from(matches!(self.parts(turn)[0], Part::Gap)), row: 0 }
    }

    fn step(&mut self, spot: Spot, way: Way) -> Option<Spot> {
        let (Spot { turn, part, row }, parts) = (spot, self.parts(spot.turn));
        match way {
            Way::Up if row > 0 => Some(Spot { row: row - 1, ..spot }),
            Way::Up if part > 0 => Some(self.nearest(Spot { turn, part: part - 1, row: usize::MAX })),
            Way::Up => self.neighbour(turn, way).map(|turn| self.nearest(Spot::end_of(turn))),
            Way::Down if row + 1 < parts[part].rows(self.width).len() => Some(Spot { row: row + 1, ..spot }),
            Way::Down if part + 1 < parts.len() => Some(Spot { turn, part: part + 1, row: 0 }),
            Way::Down => self.neighbour(turn, way).map(Spot::start_of),
        }
    }

    /// `from`, and the rows after it that way.
    pub fn walk(&mut self, from: Spot, way: Way) -> impl Iterator<Item = Spot> {
        std::iter::successors(Some(from), move |spot| self.step(*spot, way))
    }

    /// The row that many rows from `from`, or the last that there is.
    pub fn moved(&mut self, from: Spot, way: Way, rows: usize) -> Spot {
        self.walk(from, way).take(rows + 1).last().unwrap_or(from)
    }

    /// The nearest row of `from`'s turn that holds a match, from `from` on.
    pub fn hit_row(&mut self, from: Spot, way: Way, query: &Query) -> Option<Spot> {
        let (turn, parts) = (from.turn, self.parts(from.turn));
        let rows_of = |part: usize| {
            let found = if parts[part].holds(query) {
                highlight::in_rows(parts[part].rows(self.width), query)
            } else {
                Vec::new()
            };
            found.into_iter().enumerate().filter(|(_, bytes)| !bytes.is_empty()).map(move |(row, _)| Spot {
                turn,
                part,
                row,
            })
        };
        match way {
            Way::Up => (0..=from.part.min(parts.len() - 1)).flat_map(rows_of).rfind(|spot| *spot <= from),
            Way::Down => (from.part..parts.len()).flat_map(rows_of).find(|spot| *spot >= from),
        }
    }
}
