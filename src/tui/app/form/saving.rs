//! Keeping a form's draft, saving it, and discarding it.

use super::{DraftOrigin, Focus, Form};
use crate::ops::change::{Done, Undo};
use crate::ops::drafts::Request as Change;
use crate::ops::plans::Request;
use crate::ops::plans::learnings::Fields;
use crate::ops::request::Request as Write;
use crate::plans::learning::Draft;
use crate::plans::validate::validate;
use crate::text::problem::Problem;
use crate::tui::app::{App, Purpose, Screen};

impl Form {
    pub(super) fn draft_change(&self, draft: Option<Draft>) -> Change {
        let base = matches!(self.origin, DraftOrigin::Entry(_)).then(|| Box::new(self.blank.clone()));
        let draft = draft.map(|draft| Draft { base, ..draft });
        Change::Learning { plan_key: self.plan.state_key.clone(), origin: self.origin.key(), draft }
    }

    pub fn kept_draft(&self) -> Change {
        self.draft_change(Some(self.draft()))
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
        let was_unanchored = matches!(&form.origin, DraftOrigin::Entry(entry) if !entry.lesson.is_anchored());
        if !lesson.is_anchored() && !was_unanchored && !std::mem::replace(&mut form.asked_about_anchor, true) {
            return;
        }
        let (plan, fields) = (
            Some(form.plan.folder.display().to_string()),
            Fields { is_unanchored: !lesson.is_anchored(), ..form.draft().into() },
        );
        let request = match &form.origin {
            DraftOrigin::Entry(entry) => {
                Request::Edit { plan, id: entry.id.clone(), seen: Some(entry.lesson.clone()), fields }
            }
            _ => Request::Add { plan, fields },
        };
        self.apply(Purpose::SaveForm, Write::Plans(request));
    }

    /// Closes the form, clears its draft, and says what was done. Undo brings the draft back.
    pub(in crate::tui::app) fn form_saved(&mut self, applied: &Done) -> String {
        let Some(form) = self.form.take() else { return "Saved".to_owned() };
        self.keep_draft(form.draft_change(None));

        if self.screen == Screen::Triage && matches!(form.origin, DraftOrigin::Event(_)) {
            self.select_new_row(self.triage.list.cursor.selected + 1);
        }
        applied.message.clone()
    }

    pub(in crate::tui::app) fn form_not_saved(&mut self, problem: &Problem) {
        let why = self.explain(problem);
        let Some(form) = &mut self.form else { return };
        form.failure = Some(format!("Not saved; your text is kept. {why}"));
    }

    pub(super) fn discard_form(&mut self) {
        let Some(form) = self.form.take() else { return };
        self.keep_draft(form.draft_change(None));
        self.offer_undo("Discarded the draft".to_owned(), Undo::default(), Some(form.kept_draft()));
    }
}
