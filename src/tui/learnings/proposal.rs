//! Saying what has become of a proposal, with a note.

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Listed;
use crate::ops::drafts::DraftRequest;
use crate::ops::plans::PlanRequest;
use crate::ops::request::Request;
use crate::plans::store::ProposalStatus;
use crate::text::doc::Tone;
use crate::tui::effect::Write;
use crate::tui::keys::{Actions, Command, Form, Group};
use crate::tui::screen::{Event, Offer, Parts, Screen, Ui};
use crate::tui::widgets::input::Input;
use crate::tui::widgets::layout;
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::theme::{self, span};

const LABEL_WIDTH: u16 = 10;

pub struct ProposalForm {
    listed: Listed,
    /// An index into [`ProposalStatus::ALL`].
    status: usize,
    note: Input,
}

/// Names a draft in the state, so this is a stored format.
fn origin(listed: &Listed) -> String {
    format!("note:{}:{}", listed.plan.state_key, listed.entry().id)
}

impl ProposalForm {
    /// It opens on the status that is most likely meant.
    pub(super) fn new(listed: Listed, ui: &Ui) -> Self {
        let is_done = listed.entry().status() == ProposalStatus::Done && !listed.entry().came_back_after_done();
        let likely = if is_done { ProposalStatus::Open } else { ProposalStatus::Done };
        let status = ProposalStatus::ALL.iter().position(|status| *status == likely).unwrap_or(0);
        Self { note: Input::line(ui.drafts.wording(&origin(&listed)).map_or("", String::as_str)), listed, status }
    }

    fn typed_note(&self) -> Option<String> {
        Some(self.note.text()).filter(|note| !note.trim().is_empty())
    }

    fn draft_request(&self, text: Option<String>) -> DraftRequest {
        DraftRequest::Wording { origin: origin(&self.listed), text }
    }

    fn edit(&mut self, ui: &mut Ui, edit: impl FnOnce(&mut Input)) {
        let before = self.typed_note();
        edit(&mut self.note);
        if self.typed_note() != before {
            ui.keep_draft(self.draft_request(self.typed_note()));
        }
    }

    fn save(&self, ui: &mut Ui) {
        let (plan, id, note) = (self.listed.folder(), self.listed.entry().id.clone(), self.typed_note());
        let request = PlanRequest::Mark { plan, id, status: ProposalStatus::ALL[self.status], note };
        ui.write(Write::new(Request::Plans(request)));
    }
}

impl Screen for ProposalForm {
    fn keys(&self) -> &'static [Group] {
        &[Form::GROUP]
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match command.of() {
            Some(Form::NextField) => Offer::As("status"),
            Some(Form::Save | Form::PreviousField) => Offer::As(""),
            Some(Form::KeepDraft) => Offer::As("close"),
            _ => Offer::Absent,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        let statuses = ProposalStatus::ALL.len();
        match command.of() {
            Some(Form::NextField) => self.status = (self.status + 1) % statuses,
            Some(Form::PreviousField) => self.status = (self.status + statuses - 1) % statuses,
            Some(Form::Save) => self.save(ui),
            _ => {
                ui.close();
                if self.typed_note().is_some() {
                    ui.tell_draft_kept(&self.draft_request(None));
                }
            }
        }
    }

    fn hear(&mut self, event: &Event, ui: &mut Ui) {
        match event {
            Event::Key(key) if key.code == KeyCode::Enter => self.save(ui),
            Event::Key(key) => self.edit(ui, |note| note.key(*key)),
            Event::Paste(pasted) => self.edit(ui, |note| note.paste(pasted)),
            Event::Written(_, Ok(_)) => {
                self.edit(ui, |note| note.replace(""));
                ui.close();
            }
            _ => {}
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        Parts { hints: &[("enter", "save")], ..Parts::default() }
    }

    fn is_dialog(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, _: &Ui) {
        let (area, learning) = (paint::make_room_for_dialog(frame, body, 6), self.listed.learning());
        paint::boxed(frame, area, &format!("What became of {}?", learning.label()), "", Focus::Here);
        let [labels, fields] = Layout::horizontal([Length(LABEL_WIDTH), Fill(1)]).areas(layout::inside(area));
        let names = ["Proposal", "", "", "Status", "", "Note"].map(|name| Line::from(span(name, Tone::Dim)));
        paint::rows(frame, &names, labels);
        let [proposal, _, status, _, note] = Layout::vertical([2, 1, 1, 1, 1].map(Length)).areas(fields);
        paint::wrapped(frame, &learning.proposal(), Tone::Plain, proposal);
        let choice = |(at, status): (usize, ProposalStatus)| match at == self.status {
            true => Span::styled(format!(" ● {} ", status.name()), theme::bar()),
            false => format!(" ○ {} ", status.name()).into(),
        };
        frame.render_widget(ProposalStatus::ALL.iter().copied().enumerate().map(choice).collect::<Line>(), status);
        self.note.draw_focused(frame, note);
        if self.note.is_empty() {
            paint::wrapped(frame, "optional: what was done, or why not", Tone::Dim, note);
        }
        frame.buffer_mut().set_style(note, Style::new().underlined());
    }
}
