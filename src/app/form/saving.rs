//! Keeping a form's draft, saving it, and discarding it.

use super::{DraftOrigin, Focus, Form};
use crate::app::{App, Purpose, Screen};
use crate::domain::change::{Applied, Change, LearningChange};
use crate::domain::learning::Draft;
use crate::domain::problem::Problem;
use crate::domain::text;
use crate::domain::validate::validate;

impl Form {
    pub(super) fn draft_change(&self, draft: Option<Draft>) -> Change {
        let base = matches!(self.origin, DraftOrigin::Entry(_)).then(|| Box::new(self.blank.clone()));
        let draft = draft.map(|draft| Draft { base, ..draft });
        Change::Draft { plan: self.plan.clone(), origin: self.origin.key(), draft }
    }
}

impl App {
    pub(super) fn save_form(&mut self) {
        let Some(form) = &mut self.form else { return };
        form.tried_to_save = true;
        let lesson = match validate(&form.draft(), Some(&form.plan), &self.setup.private_names) {
            Ok(lesson) => lesson,
            Err(faults) => return form.focus = Focus::Field(faults[0].field),
        };
        // Another instance may have saved this same draft.
        let twin = form.plan.entries.iter().find(|entry| entry.lesson == lesson);
        if let Some(twin) = twin.filter(|_| !matches!(form.origin, DraftOrigin::Entry(_))) {
            return form.failure = Some(format!("This is saved already, as {}.", text::safe_line(&twin.id)));
        }
        let was_unanchored = matches!(&form.origin, DraftOrigin::Entry(entry) if !entry.lesson.is_anchored());
        if !lesson.is_anchored() && !was_unanchored && !std::mem::replace(&mut form.asked_about_anchor, true) {
            return;
        }
        let change = match &form.origin {
            DraftOrigin::Entry(entry) => LearningChange::Edit {
                id: entry.id.clone(),
                seen: entry.lesson.clone(),
                lesson: lesson.spelled_like(&entry.lesson),
            },
            _ => LearningChange::Add(lesson),
        };
        let changes = vec![Change::Learning(form.plan.clone(), change)];
        self.apply(Purpose::SaveForm, changes);
    }

    /// Closes the form, clears its draft, and says what was done. Undo brings the draft back.
    pub(in crate::app) fn form_saved(&mut self, applied: &mut Applied) -> String {
        let Some(form) = self.form.take() else { return "Saved".to_owned() };
        self.keep_draft(form.draft_change(None));
        applied.undo.push(form.draft_change(Some(form.draft())));
        if self.screen == Screen::Triage && matches!(form.origin, DraftOrigin::Event(_)) {
            self.select_new_row(self.triage.list.cursor.selected + 1);
        }
        let id = if let DraftOrigin::Entry(entry) = &form.origin { Some(&entry.id) } else { applied.new_id.as_ref() };
        format!("Saved {} in {}", text::safe_line(id.map_or("it", String::as_str)), form.plan.name)
    }

    pub(in crate::app) fn form_not_saved(&mut self, problem: &Problem) {
        let why = self.explain(problem);
        let Some(form) = &mut self.form else { return };
        form.failure = Some(format!("Not saved; your text is kept. {why}"));
    }

    pub(super) fn discard_form(&mut self) {
        let Some(form) = self.form.take() else { return };
        self.apply(Purpose::Act("Discarded the draft".to_owned()), vec![form.draft_change(None)]);
    }
}
