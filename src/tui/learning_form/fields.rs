//! The form's fields, and moving and typing among them.

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent};

use crate::plans::entry::{CATEGORIES, Draft, category_index};
use crate::plans::event::Event;
use crate::plans::plan::Plan;
use crate::plans::validate::{self, Field};
use crate::tui::widgets::input::Input;

/// What takes the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Field(Field),
    Save,
    Discard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

impl Direction {
    /// The neighbour of `at` in a ring of `length`; from nowhere, its first or its last.
    fn step(self, at: Option<usize>, length: usize) -> usize {
        match self {
            Self::Forward => at.map_or(0, |at| (at + 1) % length),
            Self::Back => (at.unwrap_or(0) + length - 1) % length,
        }
    }
}

pub struct Fields {
    pub focus: Stop,
    pub category: String,
    seq: Input,
    section: Input,
    finding: Input,
    proposal: Input,
    /// What had been typed in Section when the user began to step through its completions.
    stem: Option<String>,
}

impl Fields {
    pub fn new(draft: Draft) -> Self {
        Self {
            focus: Stop::Field(Field::Category),
            seq: Input::line(&draft.seq),
            section: Input::line(&draft.section),
            finding: Input::prose(&draft.finding),
            proposal: Input::prose(&draft.proposal),
            category: draft.category,
            stem: None,
        }
    }

    pub fn draft(&self) -> Draft {
        let [seq, section, finding, proposal] =
            [&self.seq, &self.section, &self.finding, &self.proposal].map(Input::text);
        Draft { base: None, category: self.category.clone(), seq, section, finding, proposal }
    }

    pub fn input(&self, field: Field) -> Option<&Input> {
        match field {
            Field::Category => None,
            Field::Seq => Some(&self.seq),
            Field::Section => Some(&self.section),
            Field::Finding => Some(&self.finding),
            Field::Proposal => Some(&self.proposal),
        }
    }

    pub fn focused(&mut self) -> Option<&mut Input> {
        match self.focus {
            Stop::Field(Field::Category) | Stop::Save | Stop::Discard => None,
            Stop::Field(Field::Seq) => Some(&mut self.seq),
            Stop::Field(Field::Section) => Some(&mut self.section),
            Stop::Field(Field::Finding) => Some(&mut self.finding),
            Stop::Field(Field::Proposal) => Some(&mut self.proposal),
        }
    }

    pub fn is_blank(&self, field: Field) -> bool {
        self.input(field).map_or(self.category.is_empty(), |input| input.text().trim().is_empty())
    }

    /// The event that Seq names.
    pub fn event<'a>(&self, plan: &'a Plan) -> Option<&'a Arc<Event>> {
        plan.event(validate::seq_number(&self.seq.text())?)
    }

    pub fn move_focus(&mut self, direction: Direction) {
        let order: Vec<Stop> = Field::ALL.map(Stop::Field).into_iter().chain([Stop::Save, Stop::Discard]).collect();
        self.focus = order[direction.step(order.iter().position(|stop| *stop == self.focus), order.len())];
        self.stem = None;
    }

    pub fn pick_category(&mut self, index: usize) {
        self.category = CATEGORIES[index].name().to_owned();
    }

    pub fn step_category(&mut self, direction: Direction) {
        self.pick_category(direction.step(category_index(&self.category), CATEGORIES.len()));
    }

    fn step_seq(&mut self, direction: Direction, plan: &Plan) {
        let typed = validate::seq_number(&self.seq.text());
        let next = match direction {
            Direction::Forward => plan.events.iter().find(|event| Some(event.seq) > typed),
            Direction::Back => plan.events.iter().rfind(|event| typed.is_none_or(|seq| event.seq < seq)),
        };
        if let Some(event) = next {
            self.seq.replace(&event.seq.to_string());
        }
    }

    /// The known section that the one typed is probably a slip for.
    pub fn intended_section(&self, plan: &Plan, plans: &[Arc<Plan>]) -> Option<String> {
        validate::intended_section(&self.section.text(), plan, plans)
    }

    /// Moves the focus to the end of Section, where one key takes a completion.
    pub fn focus_section(&mut self) {
        self.section.replace(&self.section.text());
        (self.focus, self.stem) = (Stop::Field(Field::Section), None);
    }

    /// While Section has the keys: the known section that is nearly what is typed, then those that start like it.
    pub fn completions(&self, plan: &Plan, plans: &[Arc<Plan>]) -> Vec<String> {
        if self.focus != Stop::Field(Field::Section) {
            return Vec::new();
        }
        let typed = self.stem.clone().unwrap_or_else(|| self.section.text());
        let start = typed.trim_start().to_lowercase();
        let mut known: Vec<String> = validate::known_sections(plan, plans).into_iter().collect();
        known.retain(|section| section.to_lowercase().starts_with(&start));
        if let Some(intended) = validate::intended_section(&typed, plan, plans) {
            known.retain(|section| *section != intended);
            known.insert(0, intended);
        }
        known
    }

    /// Takes a key that no action has.
    pub fn key(&mut self, key: KeyEvent, plan: &Plan, plans: &[Arc<Plan>]) {
        let direction = if key.code == KeyCode::Up { Direction::Back } else { Direction::Forward };
        let is_step = matches!(key.code, KeyCode::Up | KeyCode::Down);
        let completes = is_step || key.code == KeyCode::Right && self.section.is_at_end() && self.stem.is_none();
        let completions = if completes { self.completions(plan, plans) } else { Vec::new() };
        match (self.focus, key.code) {
            (Stop::Field(Field::Category | Field::Seq | Field::Section), KeyCode::Enter) => self.move_focus(direction),
            (Stop::Field(Field::Seq), _) if is_step => self.step_seq(direction, plan),
            _ if !completions.is_empty() => {
                let typed = self.section.text();
                let at = completions.iter().position(|section| *section == typed).filter(|_| is_step);
                self.section.replace(&completions[direction.step(at, completions.len())]);
                self.stem.get_or_insert(typed);
            }
            _ => {
                self.stem = None;
                if let Some(input) = self.focused() {
                    input.key(key);
                }
            }
        }
    }
}
