//! Keys and pastes in the form.

use std::collections::BTreeSet;

use crossterm::event::{KeyCode, KeyEvent};

use super::{Focus, Form};
use crate::plans::digest;
use crate::plans::learning::{CATEGORIES, category_index};
use crate::plans::validate::{self, Field};
use crate::text;
use crate::tui::app::keys::Action;
use crate::tui::app::{App, Effect};

/// The neighbour of `at` in a ring of `length`; from nowhere, its first or its last.
fn step(at: Option<usize>, forward: bool, length: usize) -> usize {
    let at = at.unwrap_or(if forward { length - 1 } else { 0 });
    (at + if forward { 1 } else { length - 1 }) % length
}

impl Form {
    fn move_focus(&mut self, forward: bool) {
        let order: Vec<Focus> = Field::ALL.map(Focus::Field).into_iter().chain([Focus::Save, Focus::Discard]).collect();
        self.focus = order[step(order.iter().position(|focus| *focus == self.focus), forward, order.len())];
    }

    fn step_seq(&mut self, forward: bool) {
        let events = &self.plan.events;
        let typed = validate::seq_number(&self.seq.text());
        let next = if forward {
            events.iter().find(|event| Some(event.seq) > typed)
        } else {
            events.iter().rfind(|event| typed.is_none_or(|seq| event.seq < seq))
        };
        next.into_iter().for_each(|event| self.seq.replace(&event.seq.to_string()));
    }
}

impl App {
    /// Headings of the plan's task files and sections used before, that start like what is typed.
    pub fn section_completions(&self, form: &Form) -> Vec<String> {
        let typed = form.stem.clone().unwrap_or_else(|| form.section.text()).to_lowercase();
        let used = digest::learnings(&self.snapshot.plans)
            .filter_map(|learning| learning.entry.lesson.section.as_deref().map(text::safe_line));
        let known: BTreeSet<String> = used.chain(form.plan.headings.iter().cloned()).collect();
        known.into_iter().filter(|section| section.to_lowercase().starts_with(typed.trim_start())).collect()
    }

    /// Runs `edit`, and if that changed the content, judges it again and keeps the draft.
    pub(in crate::tui::app) fn edit_form(&mut self, edit: impl FnOnce(&mut Form)) {
        let Some(form) = &mut self.form else { return };
        let before = form.draft();
        edit(form);
        if form.draft() != before {
            (form.asked_about_anchor, form.failure) = (false, None);
            let change = form.draft_change(Some(form.draft()).filter(|draft| *draft != form.blank));
            self.keep_draft(change);
            self.judge_form();
        }
    }

    pub(in crate::tui::app) fn paste_in_form(&mut self, pasted: &str, replaces: bool) {
        self.edit_form(|form| {
            form.focused()
                .into_iter()
                .for_each(|input| if replaces { input.replace(pasted) } else { input.paste(pasted) })
        });
    }

    pub(in crate::tui::app) fn act_on_form(&mut self, action: Action, which: usize) {
        let Some(form) = &mut self.form else { return };
        form.stem = None;
        match action {
            Action::NextField | Action::LastField => form.move_focus(action == Action::NextField),
            Action::Category => self.edit_form(|form| form.category = CATEGORIES[which].name.to_owned()),
            Action::NextCategory | Action::LastCategory => {
                self.edit_form(|form| {
                    form.category = CATEGORIES
                        [step(category_index(&form.category), action == Action::NextCategory, CATEGORIES.len())]
                    .name
                    .to_owned()
                });
            }
            Action::Editor => self.effects.extend(form.focused().map(|input| Effect::Edit(input.text()))),
            Action::Save => self.save_form(),
            Action::KeepDraft => {
                if let Some(form) = self.form.take().filter(|form| form.draft() != form.blank) {
                    self.tell_draft_kept(&form.draft_change(Some(form.draft())));
                }
            }
            _ => {}
        }
    }

    /// A key that the table does not bind: it belongs to the field.
    pub(in crate::tui::app) fn type_in_form(&mut self, key: KeyEvent) {
        let Some(form) = &self.form else { return };
        let is_step = matches!(key.code, KeyCode::Up | KeyCode::Down);
        let completions =
            if form.focus == Focus::Field(Field::Section) { self.section_completions(form) } else { Vec::new() };
        match (form.focus, key.code) {
            (Focus::Save, KeyCode::Enter) => self.save_form(),
            (Focus::Discard, KeyCode::Enter) => self.discard_form(),
            (Focus::Field(Field::Category | Field::Seq | Field::Section), KeyCode::Enter) => {
                self.act_on_form(Action::NextField, 0)
            }
            (Focus::Field(Field::Seq), _) if is_step => self.edit_form(|form| form.step_seq(key.code == KeyCode::Down)),
            (_, code)
                if !completions.is_empty()
                    && (is_step || code == KeyCode::Right && form.section.is_at_end() && form.stem.is_none()) =>
            {
                self.edit_form(|form| {
                    let typed = form.section.text();
                    let at = completions.iter().position(|section| *section == typed).filter(|_| is_step);
                    form.section.replace(&completions[step(at, code != KeyCode::Up, completions.len())]);
                    form.stem.get_or_insert(typed);
                })
            }
            _ => self.edit_form(|form| {
                form.stem = None;
                form.focused().into_iter().for_each(|input| input.key(key));
            }),
        }
    }
}
