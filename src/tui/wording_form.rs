//! The form for a rule's words. Saving it accepts, rewords and promotes in one step.

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::corrections::{self, Subject};
use super::effect::{Effect, Write};
use super::keys::{Actions, Command, Form, Group, Moving, actions};
use super::screen::{Event, Offer, Screen, Ui};
use super::widgets::input::Input;
use super::widgets::layout;
use super::widgets::paint::{self, Focus};
use super::widgets::pane::Pane;
use super::widgets::theme::span;
use crate::model::correction::Scope;
use crate::ops::drafts::DraftRequest;
use crate::ops::plans::PlanRequest;
use crate::ops::request::Request;
use crate::ops::rules::Promotion;
use crate::ops::rules::RuleRequest;
use crate::plans::learning::Learning;
use crate::rules::Verb;
use crate::suggest::tokens;
use crate::text;
use crate::text::doc::{Doc, Tone};

actions! {
    enum Choose "The form for a rule" {
        Promotion "form-promote" "ctrl-p" "" 0 "promote it on saving, or not";
        Scope     "form-scope"   "ctrl-t" "" 0 "make it hold in all your projects, or in this one";
    }
}

pub const KEYS: &[Group] = &[Choose::GROUP, Form::GROUP];
const INPUT_ROWS: (u16, u16) = (3, 8);
const PANE_ROWS: u16 = 12;

enum Target {
    New,
    /// Saving makes a rule of it.
    Accepted(Subject),
    Reworded(Subject),
    /// A learning's proposal, by its plan's folder and its id.
    Proposal {
        plan: String,
        id: String,
    },
}

pub struct WordingForm {
    target: Target,
    /// Names its draft in the state, so this is a stored format.
    origin: String,
    /// The words that it had before. Only a difference from them is a draft.
    before: String,
    input: Input,
    scope: Scope,
    promotion: Promotion,
    is_on_button: bool,
    /// The change to the instruction files, or else the messages that it rests on.
    pane: Pane,
}

impl WordingForm {
    fn new(target: Target, origin: String, before: String, ui: &Ui) -> Self {
        let input = Input::prose(ui.drafts.wording(&origin).unwrap_or(&before));
        let (scope, promotion) = (Scope::Project, Promotion::Now);
        Self { target, origin, before, input, scope, promotion, is_on_button: false, pane: Pane::default() }
    }

    pub fn for_new_rule(ui: &Ui) -> Self {
        Self::new(Target::New, "new".to_owned(), String::new(), ui)
    }

    pub fn accepting(subject: Subject, scope: Scope, promotion: Promotion, ui: &Ui) -> Self {
        let is_typed = matches!(&subject, Subject::Suggestion(suggestion) if !suggestion.is_worded());
        let before = if is_typed { tokens::without_courtesy(subject.text()) } else { subject.text().to_owned() };
        let origin = subject.id().to_string();
        Self { scope, promotion, ..Self::new(Target::Accepted(subject), origin, before, ui) }
    }

    /// A promoted rule's line follows its words, unless the user says otherwise.
    pub fn rewording(subject: Subject, ui: &Ui) -> Self {
        let is_promoted = subject.rule().is_some_and(|rule| rule.is_promoted());
        let promotion = if is_promoted { Promotion::Now } else { Promotion::Later };
        Self {
            target: Target::Reworded(subject.clone()),
            ..Self::accepting(subject.clone(), subject.scope(), promotion, ui)
        }
    }

    pub fn for_proposal(learning: &Learning, ui: &Ui) -> Self {
        let (plan, id) = (learning.plan.folder.display().to_string(), learning.entry.id.clone());
        let origin = format!("proposal:{}:{id}", learning.plan.state_key);
        Self::new(Target::Proposal { plan, id }, origin, learning.proposal(), ui)
    }

    fn keeping(&self, text: Option<String>) -> DraftRequest {
        DraftRequest::Wording { origin: self.origin.clone(), text }
    }

    fn changed_words(&self) -> Option<String> {
        Some(self.input.text()).filter(|words| *words != self.before)
    }

    fn edit(&mut self, ui: &mut Ui, edit: impl FnOnce(&mut Input)) {
        let before = self.input.text();
        edit(&mut self.input);
        if self.input.text() != before {
            ui.keep_draft(self.keeping(self.changed_words()));
        }
    }

    fn rule_request(&self) -> RuleRequest {
        let (text, promotion) = (self.input.text(), self.promotion);
        match &self.target {
            Target::New | Target::Proposal { .. } => RuleRequest::Create { text, scope: Some(self.scope), promotion },
            Target::Reworded(own) if promotion == Promotion::Later && self.scope == own.scope() => {
                RuleRequest::Decide { ids: vec![own.id().to_string()], verb: Verb::Reword(text) }
            }
            Target::Accepted(own) | Target::Reworded(own) => {
                let scope = (self.scope != own.scope()).then_some(self.scope);
                let words = Some(text).filter(|words| words != own.text());
                RuleRequest::Accept { ids: vec![own.id().to_string()], words, scope, promotion }
            }
        }
    }

    fn save(&self, ui: &mut Ui) {
        let request = match &self.target {
            Target::Proposal { plan, id } => Request::Plans(PlanRequest::Promote {
                plan: Some(plan.clone()),
                id: id.clone(),
                text: self.changed_words(),
            }),
            _ => Request::Rules(self.rule_request()),
        };
        let verb = match (&self.target, self.promotion) {
            (_, Promotion::Now) => "Promoted",
            (Target::Reworded(_), _) => "Reworded",
            _ => "Kept",
        };
        let says = format!("{verb} “{}”", text::safe_start(&self.input.text(), 44));
        let draft = self.changed_words().map(|words| self.keeping(Some(words)));
        ui.write(Write { draft, ..Write::saying(request, says) });
    }

    fn describe(&self, ui: &Ui) -> Doc {
        let mut doc = Doc::default();
        if !text::mask::secrets(&self.input.text()).is_empty() {
            doc.text("! These words seem to hold a secret, which will be masked.").tone(Tone::Caution);
        }
        match corrections::preview(&self.rule_request(), ui) {
            _ if self.input.text().trim().is_empty() => {
                doc.remark("Write it as you would tell a new colleague: “Run the linter before you finish”.");
            }
            Ok(diff) => doc.paras.extend(diff.into_iter().flat_map(|diff| diff.paras)),
            Err(problem) => _ = doc.text(format!("✗ {}", ui.explain(&problem))).tone(Tone::Bad),
        }
        let evidence = match &self.target {
            Target::Accepted(own) | Target::Reworded(own) => own.rule().map_or(own.messages(), |rule| &rule.evidence),
            Target::New | Target::Proposal { .. } => &[],
        };
        if !evidence.is_empty() {
            doc.subheading("What you typed");
            for quote in evidence.iter().take(PANE_ROWS.into()) {
                doc.bullet(text::shorten(&quote.text, 160)).tone(Tone::Dim);
            }
        }
        doc
    }

    fn options(&self, ui: &Ui) -> Vec<Line<'static>> {
        let option = |is_on: bool, words: &str, action: Choose| {
            let tick = if is_on { span("[✓] ", Tone::Good) } else { span("[ ] ", Tone::Dim) };
            Line::from(vec![span(format!("{:<8}", ui.key(action)), Tone::Title), tick, span(words, Tone::Plain)])
        };
        match self.target {
            Target::Proposal { .. } => Vec::new(),
            _ => vec![
                option(
                    self.promotion == Promotion::Now,
                    "Promote: write it into the agents' instruction files",
                    Choose::Promotion,
                ),
                option(self.scope == Scope::User, "For all my projects", Choose::Scope),
            ],
        }
    }
}

impl Screen for WordingForm {
    fn keys(&self) -> &'static [Group] {
        if matches!(self.target, Target::Proposal { .. }) { &[Form::GROUP] } else { KEYS }
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match command.of() {
            Some(Form::Save) if self.promotion == Promotion::Now => Offer::As("save and promote"),
            Some(Form::EvidenceDown) => Offer::As(""),
            Some(Form::KeepDraft) if self.changed_words().is_none() => Offer::As("close"),
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match (command.of(), command.of()) {
            (Some(Choose::Promotion), _) if self.promotion == Promotion::Now => self.promotion = Promotion::Later,
            (Some(Choose::Promotion), _) => self.promotion = Promotion::Now,
            (Some(Choose::Scope), _) => self.scope = self.scope.other(),
            (_, Some(Form::NextField | Form::PreviousField)) => self.is_on_button ^= true,
            (_, Some(Form::Editor)) => ui.emit(Effect::Edit(self.input.text())),
            (_, Some(Form::EvidenceDown)) => self.pane.scroll(Moving::PageDown),
            (_, Some(Form::EvidenceUp)) => self.pane.scroll(Moving::PageUp),
            (_, Some(Form::Save)) => self.save(ui),
            (_, Some(Form::KeepDraft)) => {
                ui.close();
                if self.changed_words().is_some() {
                    ui.tell_draft_kept(&self.keeping(None));
                }
            }
            (None, None) => {}
        }
    }

    fn hear(&mut self, event: &Event, ui: &mut Ui) {
        match event {
            Event::Key(key) if self.is_on_button && key.code == KeyCode::Enter => self.save(ui),
            Event::Key(key) if !self.is_on_button => self.edit(ui, |input| input.key(*key)),
            Event::Paste(pasted) => self.edit(ui, |input| input.paste(pasted)),
            Event::Edited(words) => self.edit(ui, |input| input.replace(words)),
            Event::Written(_, Ok(_)) => {
                if ui.drafts.wording(&self.origin).is_some() {
                    ui.keep_draft(self.keeping(None));
                }
                ui.close();
            }
            _ => {}
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        self.pane.show("", self.describe(ui));
    }

    fn is_dialog(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let (width, options) = (layout::dialog_text_width(body), self.options(ui));
        let input_rows = (self.input.height(width) + 1).clamp(INPUT_ROWS.0, INPUT_ROWS.1).min(body.height / 3);
        let upper = input_rows + options.len() as u16 + 1;
        // The box keeps its top as the pane grows and shrinks, so that the text does not jump while it is typed.
        let tallest = layout::dialog(body, upper + PANE_ROWS);
        let height = tallest.height.min(upper + self.pane.height(width, PANE_ROWS) + layout::BORDERS);
        let area = Rect { height, ..tallest };
        paint::clear_around(frame, body, area);
        let title = match &self.target {
            Target::New => "New rule".to_owned(),
            Target::Accepted(_) => "Keep this as a rule, in your own words".to_owned(),
            Target::Reworded(_) => "Reword it".to_owned(),
            Target::Proposal { id, .. } => format!("Make a rule of the proposal of {}", text::safe_line(id)),
        };
        paint::boxed(frame, area, &title, "", Focus::Here);
        let [input, option_rows, _, pane] =
            Layout::vertical([Length(input_rows), Length(options.len() as u16), Length(1), Fill(1)])
                .areas(layout::inside(area));
        if self.is_on_button {
            self.input.draw(frame, input)
        } else {
            self.input.draw_focused(frame, input)
        }
        paint::rows(frame, &options, option_rows);
        self.pane.draw_within(frame, pane, Rect { width: area.width.saturating_sub(10), ..area });
        paint::buttons(frame, &[("Save", Focus::when(self.is_on_button))], area);
    }
}
