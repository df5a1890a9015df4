//! The small form for writing a correction, or rewording one.

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent};

use super::input::Input;
use super::keys::Action;
use super::{App, Effect, Purpose};
use crate::model::correction::CorrectionId;
use crate::ops::drafts::Request as Change;
use crate::ops::request::Request as Write;
use crate::ops::rules::Request;
use crate::rules::correction::Correction;
use crate::rules::decision::Verb;
use crate::text::doc::Tone;

pub struct Wording {
    /// `None` for a new one.
    pub correction: Option<Arc<Correction>>,
    pub input: Input,
    pub on_save_button: bool,
}

/// Names a draft in the state, so this is a stored format.
fn origin(correction: Option<&Arc<Correction>>) -> String {
    correction.map_or("new".to_owned(), |correction| correction.id.to_string())
}

impl Wording {
    fn draft_change(&self, text: Option<String>) -> Change {
        Change::Wording { origin: origin(self.correction.as_ref()), text }
    }

    fn is_untouched(&self) -> bool {
        self.input.text() == self.correction.as_ref().map_or("", |correction| &correction.text)
    }
}

impl App {
    pub fn wording_draft(&self, correction: Option<&Arc<Correction>>) -> Option<String> {
        self.wording_named(&origin(correction))
    }

    pub(super) fn open_wording(&mut self, correction: Option<Arc<Correction>>) {
        let words =
            self.wording_draft(correction.as_ref()).or(correction.as_ref().map(|correction| correction.text.clone()));
        self.wording =
            Some(Wording { input: Input::prose(&words.unwrap_or_default()), correction, on_save_button: false });
    }

    pub(super) fn edit_wording(&mut self, edit: impl FnOnce(&mut Input)) {
        let Some(wording) = &mut self.wording else { return };
        let before = wording.input.text();
        edit(&mut wording.input);
        if wording.input.text() != before {
            let change = wording.draft_change((!wording.is_untouched()).then(|| wording.input.text()));
            self.keep_draft(change);
        }
    }

    pub(super) fn type_in_wording(&mut self, key: KeyEvent) {
        match &self.wording {
            Some(wording) if wording.on_save_button && key.code == KeyCode::Enter => self.act_on_wording(Action::Save),
            Some(wording) if wording.on_save_button => {}
            _ => self.edit_wording(|input| input.key(key)),
        }
    }

    pub(super) fn act_on_wording(&mut self, action: Action) {
        let Some(wording) = &mut self.wording else { return };
        let words = wording.input.text();
        match action {
            Action::NextField | Action::LastField => wording.on_save_button ^= true,
            Action::Editor => self.effects.push(Effect::Edit(words)),
            Action::Save if words.trim().is_empty() => self.tell(Tone::Bad, "A correction needs some words."),
            Action::Save => {
                let change = match wording.correction.clone() {
                    Some(correction) => {
                        Request::Decide { ids: vec![correction.id.to_string()], verb: Verb::Reword(words) }
                    }
                    None => Request::Add { text: words },
                };
                self.apply(Purpose::SaveWording, Write::Rules(change));
            }
            Action::KeepDraft => {
                if let Some(wording) = self.wording.take().filter(|wording| !wording.is_untouched()) {
                    self.tell_draft_kept(&wording.draft_change(Some(words)));
                }
            }
            _ => {}
        }
    }

    /// Closes the form, clears its draft, and says what was done.
    pub(super) fn wording_saved(&mut self) -> String {
        let Some(wording) = self.wording.take() else { return "Saved".to_owned() };
        self.keep_draft(wording.draft_change(None));
        self.recover.awaited = Some(
            wording
                .correction
                .as_ref()
                .map_or_else(|| CorrectionId::of(&wording.input.text()), |correction| correction.id),
        );
        match wording.correction {
            Some(correction) if !correction.promoted.is_empty() => {
                format!("Reworded ({} brings its promoted line up to date)", self.setup.keymap.label(Action::Promote))
            }
            Some(_) => "Reworded".to_owned(),
            None => "Added the correction".to_owned(),
        }
    }
}
