//! The small form for writing a correction, or rewording one.

use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;

use super::effect::{Effect, Write};
use super::keys::{Actions, Command, Form, Group};
use super::screen::{Event, Offer, Screen, Ui};
use super::widgets::input::Input;
use super::widgets::layout;
use super::widgets::paint::{self, Focus};
use crate::ops::request::Request;
use crate::ops::{drafts, rules};
use crate::rules::correction::Correction;
use crate::rules::decision::Verb;
use crate::text::doc::Tone;

pub const KEYS: &[Group] = &[Form::GROUP];

pub struct WordingForm {
    /// `None` for a new one.
    correction: Option<Arc<Correction>>,
    input: Input,
    is_on_button: bool,
}

/// Names a draft in the state, so this is a stored format.
fn origin(correction: Option<&Arc<Correction>>) -> String {
    correction.map_or("new".to_owned(), |correction| correction.id.to_string())
}

impl WordingForm {
    pub fn new(correction: Option<Arc<Correction>>, ui: &Ui) -> Self {
        let words = ui.drafts.wording(&origin(correction.as_ref())).or(correction.as_ref().map(|own| &own.text));
        Self { input: Input::prose(words.map_or("", String::as_str)), correction, is_on_button: false }
    }

    fn draft(&self, text: Option<String>) -> drafts::Request {
        drafts::Request::Wording { origin: origin(self.correction.as_ref()), text }
    }

    fn changed_words(&self) -> Option<String> {
        Some(self.input.text()).filter(|words| words != self.correction.as_ref().map_or("", |own| &own.text))
    }

    fn edit(&mut self, ui: &mut Ui, edit: impl FnOnce(&mut Input)) {
        let before = self.input.text();
        edit(&mut self.input);
        if self.input.text() != before {
            ui.keep_draft(self.draft(self.changed_words()));
        }
    }

    fn save(&self, ui: &mut Ui) {
        let text = self.input.text();
        let (request, says) = match &self.correction {
            Some(own) => {
                (rules::Request::Decide { ids: vec![own.id.to_string()], verb: Verb::Reword(text) }, "Reworded")
            }
            None => (rules::Request::Add { text }, "Added the correction"),
        };
        ui.write(Write::saying(Request::Rules(request), says));
    }
}

impl Screen for WordingForm {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        if matches!(command.of(), Some(Form::EvidenceDown | Form::EvidenceUp)) { Offer::Absent } else { Offer::Yes }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match command.of() {
            Some(Form::NextField | Form::LastField) => self.is_on_button ^= true,
            Some(Form::Editor) => ui.emit(Effect::Edit(self.input.text())),
            Some(Form::Save) => self.save(ui),
            Some(Form::KeepDraft) => {
                ui.close();
                if self.changed_words().is_some() {
                    ui.tell_draft_kept(&self.draft(None));
                }
            }
            _ => {}
        }
    }

    fn hear(&mut self, event: &Event, ui: &mut Ui) {
        match event {
            Event::Key(key) if self.is_on_button && key.code == KeyCode::Enter => self.save(ui),
            Event::Key(key) if !self.is_on_button => self.edit(ui, |input| input.key(*key)),
            Event::Paste(pasted) => self.edit(ui, |input| input.paste(pasted)),
            Event::Edited(words) => self.edit(ui, |input| input.replace(words)),
            Event::Written(_, Ok(_)) => {
                ui.keep_draft(self.draft(None));
                ui.close();
            }
            _ => {}
        }
    }

    fn is_dialog(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, _: &Ui) {
        let area = paint::make_room_for_dialog(frame, body, 6);
        let title = if self.correction.is_some() { "Reword the correction" } else { "New correction" };
        paint::boxed(frame, area, title, "", Focus::Here);
        if self.is_on_button {
            paint::wrapped(frame, &self.input.text(), Tone::Plain, layout::inside(area));
        } else {
            self.input.draw_focused(frame, layout::inside(area));
        }
        paint::buttons(frame, &[("Save", Focus::when(self.is_on_button))], area);
    }
}
