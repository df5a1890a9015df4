//! What is in view of a conversation, and which message is selected.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::folds::Folds;
use super::highlight;
use super::parts::Part;
use super::sheet::{Sheet, Spot, Way};
use super::window::{Version, Window};
use crate::index::{Conversation, Query};
use crate::model::turn::{Turn, TurnKind};
use crate::text::doc::Tone;
use crate::tui::fetch::Fetch;
use crate::tui::screen::Ui;
use crate::tui::widgets::layout::PROSE_WIDTH;
use crate::tui::widgets::theme::span;

/// For the bar that marks a message.
const GUTTER: u16 = 2;

/// Where to bring a turn, once it has been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Top,
    /// Its last row goes to the bottom.
    Bottom,
    /// No further than it takes to see it.
    IntoView,
    /// Its first match, or else its start, goes a little way down, so that what led to it is seen.
    InContext,
    /// As that, but nothing moves if the match is in view already.
    NextHit,
    /// Back to this row.
    Row(Spot),
}

pub struct View {
    conversation: Arc<Conversation>,
    query: Query,
    windows: Fetch<(Version, usize), Arc<Window>>,
    hits: Fetch<(Version, Query), Vec<usize>>,
    sheet: Sheet,
    top: Spot,
    selected: usize,
    /// It holds until it has been drawn, since only then is the size known.
    aim: Option<Aim>,
    height: usize,
    /// The reload that the sheet's corrections are from.
    revision: Option<u64>,
}

impl View {
    pub fn new(conversation: Arc<Conversation>, query: Query, turn: usize, aim: Aim, ui: &Ui) -> Self {
        Self {
            sheet: Sheet::new(Window::empty(conversation.clone()), PROSE_WIDTH.into(), ui.clock.clone()),
            conversation,
            query,
            windows: Fetch::new(|_, library, (version, around)| Arc::new(Window::read(library, &version.0, *around))),
            hits: Fetch::new(|_, library, (version, query)| library.matching_turns(&version.0, query)),
            top: Spot::default(),
            selected: turn,
            aim: Some(aim),
            height: 20,
            revision: None,
        }
    }

    pub fn conversation(&self) -> &Arc<Conversation> {
        &self.conversation
    }

    pub fn window(&self) -> &Window {
        self.sheet.window()
    }

    pub fn folds(&self) -> &Folds {
        self.sheet.folds()
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    pub fn top(&self) -> Spot {
        self.top
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn selected_turn(&self) -> Option<&Turn> {
        self.window().get(self.selected)
    }

    pub fn page(&self) -> usize {
        self.height.saturating_sub(2).max(1)
    }

    /// Takes the conversation as it is now. Nothing in view moves.
    pub fn follow(&mut self, conversation: &Arc<Conversation>) {
        let last = conversation.turn_count().saturating_sub(1);
        (self.conversation, self.selected, self.top) =
            (conversation.clone(), self.selected.min(last), self.top.min(Spot::end_of(last)));
    }

    pub fn search(&mut self, query: Query) {
        self.query = query;
    }

    pub fn refresh(&mut self, ui: &mut Ui) {
        let version = Version(self.conversation.clone());
        if self.hits.ask(ui, (version.clone(), self.query.clone())) {
            let hits = self.hits.latest().cloned().unwrap_or_default();
            self.sheet.refold(|folds| folds.hits = hits);
        }
        if self.windows.ask(ui, (version, if self.aim.is_some() { self.selected } else { self.top.turn }))
            && let Some(window) = self.windows.latest()
        {
            self.sheet.set_window(window.clone());
        }
        if self.revision.replace(ui.revision) != Some(ui.revision) {
            self.sheet.set_kept(ui.snapshot.rules.standing().map(|rule| rule.message_id()).collect());
        }
    }

    /// Whether the selected turn and the hits of the query have been read.
    pub fn is_ready(&self) -> bool {
        let awaits_window = self.aim.is_some() && self.windows.current().is_none() && !self.has_read_all();
        self.selected_turn().is_some() && self.hits.current().is_some() && !awaits_window
    }

    fn has_read_all(&self) -> bool {
        self.window().numbers() == (0..self.conversation.turn_count())
    }

    /// The index no longer has its turns.
    pub fn is_gone(&self) -> bool {
        self.windows.current().is_some_and(|window| window.numbers().is_empty())
    }

    pub fn go_to(&mut self, turn: usize, aim: Aim) {
        self.take_aim();
        (self.selected, self.aim) = (turn, Some(aim));
    }

    fn take_aim(&mut self) {
        if let Some(aim) = self.aim.filter(|_| self.is_ready()) {
            self.selected = self.sheet.shown_for(self.selected);
            let top = self.top_for(aim);
            self.aim = None;
            self.scroll_to(top);
        }
    }

    fn top_for(&mut self, aim: Aim) -> Spot {
        let (head, foot) = (self.sheet.head(self.selected), self.sheet.nearest(Spot::end_of(self.selected)));
        let (shown, rows) = (self.shown(), self.height);
        match aim {
            Aim::Top => head,
            Aim::Row(spot) if self.window().get(spot.turn).is_some() => self.sheet.nearest(spot),
            Aim::Row(_) => head,
            Aim::Bottom => self.sheet.moved(foot, Way::Up, rows - 1),
            Aim::IntoView if shown.contains(&head) && shown.contains(&foot) => self.top,
            Aim::IntoView if head <= self.top => head,
            Aim::IntoView => head.min(self.sheet.moved(foot, Way::Up, rows - 1)),
            Aim::InContext | Aim::NextHit => {
                let hit = self.sheet.hit_row(head, Way::Down, &self.query).unwrap_or(head);
                if aim == Aim::NextHit && shown.contains(&hit) {
                    return self.top;
                }
                let top = self.sheet.moved(hit, Way::Up, rows / 3);
                // Who speaks, and all that they say, matter more than what came before.
                let whole = head.min(self.sheet.moved(foot, Way::Up, rows - 1));
                let has_room_for_head = self.sheet.moved(hit, Way::Up, rows * 2 / 3) <= head;
                if has_room_for_head { top.max(whole).min(head) } else { top }
            }
        }
    }

    /// Leaves no empty rows below the end while there is more above.
    fn scroll_to(&mut self, top: Spot) {
        let bottom = self.sheet.moved(top, Way::Down, self.height - 1);
        self.top = self.sheet.moved(bottom, Way::Up, self.height - 1);
    }

    /// The rows in view.
    fn shown(&mut self) -> Vec<Spot> {
        if self.window().get(self.top.turn).is_none() {
            return Vec::new();
        }
        self.top = self.sheet.nearest(self.top);
        self.sheet.walk(self.top, Way::Down).take(self.height).collect()
    }

    /// The selection stays while any of it is in view. Says whether anything moved.
    pub fn scroll(&mut self, way: Way, rows: usize) -> bool {
        self.take_aim();
        let Some(&from) = self.shown().first() else { return false };
        let to = self.sheet.moved(from, way, rows);
        self.scroll_to(to);
        let mut shown = self.shown();
        shown.retain(|spot| *spot >= self.sheet.head(spot.turn));
        if let (Some(first), Some(last)) = (shown.first(), shown.last()) {
            self.selected = self.selected.clamp(first.turn, last.turn);
        }
        self.top != from
    }

    pub fn select_neighbour(&mut self, way: Way) {
        self.take_aim();
        if let Some(turn) = self.sheet.neighbour(self.selected, way) {
            self.go_to(turn, Aim::IntoView);
        }
    }

    /// Scrolls to a match of the selected turn that lies out of view that way. Says whether there is one.
    pub fn scroll_to_hit(&mut self, way: Way) -> bool {
        self.take_aim();
        let shown = self.shown();
        let Some(&edge) = (if way == Way::Up { shown.first() } else { shown.last() }) else { return false };
        let beyond = self.sheet.walk(edge, way).nth(1);
        let beyond = beyond.filter(|spot| spot.turn == self.selected && self.folds().is_hit(spot.turn));
        let Some(hit) = beyond.and_then(|beyond| self.sheet.hit_row(beyond, way, &self.query)) else { return false };
        let top = self.sheet.moved(hit, Way::Up, self.height / 3);
        self.scroll_to(top);
        true
    }

    /// Opens or closes folds. The selected turn stays on the row where it is.
    pub fn refold(&mut self, change: impl FnOnce(&mut Folds)) {
        self.take_aim();
        let head = self.sheet.head(self.selected);
        let row = self.shown().iter().position(|spot| *spot == head);
        self.sheet.refold(change);
        self.selected = self.sheet.shown_for(self.selected);
        let head = self.sheet.head(self.selected);
        let top = row.map(|row| self.sheet.moved(head, Way::Up, row)).unwrap_or_else(|| self.sheet.nearest(self.top));
        self.scroll_to(top);
    }

    /// How far down the last row in view is, in percent. It is 100 only at the very end.
    pub fn progress(&mut self) -> Option<usize> {
        let (last, turns) = (*self.shown().last()?, self.window().conversation.turn_count());
        let within = 100 * last.part / self.sheet.parts(last.turn).len();
        let is_end = self.sheet.walk(last, Way::Down).nth(1).is_none() && self.window().numbers().end == turns;
        Some(if is_end { 100 } else { (100 * last.turn + within) / turns.max(1) })
    }

    /// Draws it in the middle of `area`, no wider than is easy to read.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let width = area.width.min(PROSE_WIDTH + GUTTER);
        let area = Rect { x: area.x + (area.width - width) / 2, width, ..area };
        self.sheet.set_width(width.saturating_sub(GUTTER).into());
        self.height = usize::from(area.height).max(1);
        self.take_aim();
        let (shown, mut places) = (self.shown(), area.rows());
        for spots in shown.chunk_by(|a, b| (a.turn, a.part) == (b.turn, b.part)) {
            let rows = self.rows(spots[0].turn, spots[0].part).into_iter().skip(spots[0].row).take(spots.len());
            rows.zip(&mut places).for_each(|(row, place)| frame.render_widget(row, place));
        }
    }

    /// The rows of one part, with their bar and their matches.
    fn rows(&mut self, number: usize, part: usize) -> Vec<Line<'static>> {
        let (parts, is_selected) = (self.sheet.parts(number), number == self.selected);
        let (part, turn) = (&parts[part], &self.window().slice(number..number + 1)[0]);
        let bar = match (part, &turn.kind) {
            (Part::Gap, _) => span("", Tone::Plain),
            _ if is_selected => span("▌ ", Tone::Accent),
            (_, TurnKind::Typed { .. }) => span("┃ ", Tone::Good),
            _ => span("  ", Tone::Plain),
        };
        let is_searched = !matches!(part, Part::Label(_)) && self.folds().is_hit(number);
        let rows = part.rows(self.sheet.width());
        let found = if is_searched { highlight::in_rows(rows, &self.query) } else { vec![Vec::new(); rows.len()] };
        let style = if is_selected { highlight::selected_hit() } else { highlight::hit() };
        let faded = if turn.abandoned && !matches!(part, Part::Label(_)) { Style::new().dim() } else { Style::new() };
        let row = |(row, found): (&Line, &Vec<_>)| {
            let words = highlight::highlighted(row, found, style).into_iter();
            std::iter::once(bar.clone())
                .chain(words.map(|words| words.clone().style(faded.patch(words.style))))
                .collect()
        };
        rows.iter().zip(&found).map(row).collect()
    }
}
