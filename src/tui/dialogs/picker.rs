//! A dialog with a list to choose from, and more about the selected choice under it.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::page::KEYS;
use crate::text::doc::{Doc, Tone};
use crate::text::filter::Filter;
use crate::tui::keys::{Command, Dialog, Group};
use crate::tui::screen::{Offer, Parts, Screen, Ui};
use crate::tui::widgets::layout;
use crate::tui::widgets::list::{Item, List, Row};
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::pane::Pane;
use crate::tui::widgets::theme::span;

/// What a [`Picker`] offers, and what comes of choosing.
pub trait Choices {
    type Choice: Item;
    /// What choosing does, for the footer.
    const VERB: &'static str;
    /// The room for what [`describe`](Self::describe) says.
    const PANE_ROWS: u16 = 6;

    fn title(&self) -> String;

    /// It is called again after each reload.
    fn all(&self, ui: &Ui) -> Vec<Self::Choice>;

    /// The picker ticks the choice that is in force, and opens on it.
    fn is_in_force(&self, _choice: &Self::Choice) -> bool {
        false
    }

    fn row(&self, choice: &Self::Choice, ui: &Ui) -> Row;

    /// What the filter searches besides the row.
    fn hidden_words(&self, _choice: &Self::Choice) -> String {
        String::new()
    }

    fn describe(&self, choice: &Self::Choice, ui: &Ui) -> Doc;

    /// The picker has closed by now.
    fn choose(&self, choice: &Self::Choice, ui: &mut Ui);
}

pub struct Picker<C: Choices> {
    choices: C,
    list: List<C::Choice>,
    pane: Pane,
    /// How many there are with no filter, once they have been listed.
    total: Option<usize>,
}

impl<C: Choices> Picker<C> {
    pub fn new(choices: C) -> Self {
        Self { choices, list: List::default(), pane: Pane::default(), total: None }
    }

    fn list_choices(&mut self, ui: &Ui) {
        let mut all = self.choices.all(ui);
        let is_opening = self.total.replace(all.len()).is_none();
        if !self.list.cursor.filter.is_empty() {
            let filter = Filter::new(&self.list.cursor.filter);
            all.retain(|choice| {
                let row = self.choices.row(choice, ui);
                filter.matches(&[&row.text.0, &row.meta.to_string(), &self.choices.hidden_words(choice)])
            });
        }
        self.list.fill(all);
        if is_opening {
            self.list.select_from(0, |choice| self.choices.is_in_force(choice));
        }
    }
}

impl<C: Choices> Screen for Picker<C> {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match command.of() {
            Some(Dialog::Accept) if self.list.selected().is_none() => Offer::No("There is nothing to choose."),
            Some(Dialog::Accept) => Offer::As(C::VERB),
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        ui.close();
        if let Some(choice) = self.list.selected().filter(|_| command.is(Dialog::Accept)) {
            self.choices.choose(choice, ui);
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if self.list.is_stale(ui.revision) {
            self.list_choices(ui);
        }
        let doc = self.list.selected().map(|choice| self.choices.describe(choice, ui));
        self.pane.show_about(self.list.selected().map(Item::identity), "", doc.unwrap_or_default());
    }

    fn parts(&mut self) -> Parts<'_> {
        Parts { cursor: Some(&mut self.list.cursor), pane: Some(&mut self.pane), ..Parts::default() }
    }

    fn is_dialog(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let choices = self.total.unwrap_or(0).clamp(1, body.height.into()) as u16;
        let area = paint::make_room_for_dialog(frame, body, choices + 1 + C::PANE_ROWS);
        let [rows, rule, pane] =
            Layout::vertical([Fill(1), Length(1), Length(C::PANE_ROWS)]).areas(layout::rows_inside(area));
        paint::boxed(frame, area, &self.choices.title(), &self.list.position(), Focus::Here);
        if self.list.items().is_empty() {
            paint::wrapped(frame, "Nothing matches.", Tone::Plain, layout::inside(area));
        }
        self.list.draw(frame, rows, |choice| match self.choices.row(choice, ui) {
            row if self.choices.is_in_force(choice) => Row { mark: ("✓", Tone::Good), ..row },
            row => row,
        });
        let [rule, pane] = [rule, pane].map(|area| area.inner(Margin::new(1, 0)));
        frame.render_widget(span("─".repeat(rule.width.into()), Tone::Dim), rule);
        self.pane.draw_within(frame, pane, area);
    }
}
