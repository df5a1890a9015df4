//! Sending a key to whatever is in front, and the actions that every screen has.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::dialog::Dialog;
use super::form::Focus;
use super::input::typed;
use super::keys::{Action, BINDINGS, IN_DIALOG, Key, ON_CATEGORY, ON_SCREEN, Scope};
use super::layout::{Panes, inside, is_too_small};
use super::list::{Cursor, Move};
use super::pane::Pane;
use super::{App, Effect, Screen, help};
use crate::files::place::Place;
use crate::plans::validate::Field;
use crate::rules::correction::Status;
use crate::text;
use crate::text::doc::Tone;

const SCROLL_ROWS: isize = 3;

impl App {
    pub(super) fn scopes(&self) -> &'static [Scope] {
        match &self.form {
            _ if self.dialog.is_some() => IN_DIALOG,
            Some(form) if form.focus == Focus::Field(Field::Category) => ON_CATEGORY,
            None if self.wording.is_none() => ON_SCREEN[self.screen as usize],
            _ => &[Scope::Form],
        }
    }

    /// Why `action` cannot be done now; empty where saying so would be noise.
    pub(super) fn objection(&self, action: Action) -> Option<&'static str> {
        use Action as A;
        let status = self.recover.list.selected().map(|correction| correction.status);
        let in_text = self.wording.is_some()
            || self
                .form
                .as_ref()
                .is_some_and(|form| matches!(form.focus, Focus::Field(field) if field != Field::Category));
        let (applies, why) = match action {
            A::Context | A::Confirm | A::SetAside | A::Reword | A::Pin | A::Promote | A::Learn if status.is_none() => {
                (true, "No correction is selected.")
            }
            A::Confirm => (status.is_some_and(Status::stands), "It stands already."),
            A::SetAside => (status.is_some_and(Status::is_set_aside), "It is set aside already."),
            A::Promote => (!status.is_some_and(Status::stands), "Confirm it first."),
            A::Messages => (self.snapshot.messages.is_empty(), "No conversation with an agent has been found here."),
            A::Sessions => (self.snapshot.sessions.is_empty(), "There are no sessions yet."),
            A::CopyReport | A::Resume if self.snapshot.is_empty() => (true, "There is nothing to recover yet."),
            A::CopyReport | A::Resume => (self.recover.current().is_none(), "The report is still being read."),
            A::Learn | A::Plans | A::AllEvents | A::NewLearning => {
                (self.snapshot.plans.is_empty(), "This workspace has no plan.")
            }
            A::Curate | A::Dismiss | A::Mark => (self.triage.list.selected().is_none(), "No event is selected."),
            A::GoToAnchor | A::EditEntry | A::DeleteEntry | A::CopyLearning => {
                (self.learnings.list.selected().is_none(), "No entry is selected.")
            }
            A::Open => (self.source().is_none(), "There is no source file to open."),
            A::Undo => (self.undo.is_empty(), "There is nothing to undo."),
            A::Clear => (
                self.cursor_of(self.screen).filter.is_empty()
                    && (self.screen != Screen::Triage || self.triage.marked.is_empty()),
                "",
            ),
            A::Filter => (matches!(self.dialog, Some(Dialog::Reader { .. } | Dialog::Question { .. })), ""),
            A::Editor => (!in_text, ""),
            A::EvidenceDown | A::EvidenceUp => (self.wording.is_some(), ""),
            _ => (false, ""),
        };
        applies.then_some(why)
    }

    /// A correction can be decided on from the dialog that shows its context.
    pub(super) fn acts_through_dialog(&self, action: Action) -> bool {
        matches!(action, Action::Confirm | Action::SetAside)
            && matches!(self.dialog, Some(Dialog::Reader { about: Some(_), .. }))
    }

    pub(super) fn press(&mut self, key: KeyEvent) {
        self.notice = None;
        if self.filtering {
            return self.type_in_filter(key);
        }
        if self
            .setup
            .keymap
            .action(&[Scope::Recover], Key::from(key))
            .is_some_and(|(action, _)| self.acts_through_dialog(action))
        {
            self.dialog = None;
        }
        let Some((action, which)) = self.setup.keymap.action(self.scopes(), Key::from(key)) else {
            self.type_in_wording(key);
            return self.type_in_form(key);
        };
        // Nothing is done unseen, though what is typed into a form is still taken.
        if is_too_small(self.area) && action != Action::Quit && self.form.is_none() {
            return;
        }
        match (self.objection(action), BINDINGS[action as usize].scope) {
            (Some(""), _) => {}
            (Some(why), _) => self.tell(Tone::Caution, why),
            (None, _) if matches!(action, Action::EvidenceDown | Action::EvidenceUp) => self.move_by(action),
            (None, Scope::Moving) => self.move_by(action),
            (None, Scope::Screens) => self.act_on_any_screen(action),
            (None, Scope::Recover) => self.act_on_recover(action, which),
            (None, Scope::Triage) => self.act_on_triage(action),
            (None, Scope::Learnings) => self.act_on_learnings(action),
            (None, Scope::Dialog) => self.act_on_dialog(action),
            (None, Scope::Form) if self.wording.is_some() => self.act_on_wording(action),
            (None, Scope::Form | Scope::Category) => self.act_on_form(action, which),
        }
    }

    /// A paste is text. Where there is no field, it is ignored.
    pub(super) fn paste(&mut self, pasted: &str) {
        if self.filtering {
            self.edit_filter(|filter| filter.push_str(&text::collapse(&text::clean(pasted))));
        }
        self.edit_wording(|input| input.paste(pasted));
        self.paste_in_form(pasted, false);
    }

    fn type_in_filter(&mut self, key: KeyEvent) {
        match (typed(key), key.code) {
            (Some(c), _) => self.edit_filter(|filter| filter.push(c)),
            (_, KeyCode::Backspace) => self.edit_filter(|filter| _ = filter.pop()),
            (_, KeyCode::Char('u')) => self.edit_filter(String::clear),
            (_, KeyCode::Char('w')) => {
                self.edit_filter(|filter| filter.truncate(filter.trim_end().rfind(' ').map_or(0, |at| at + 1)))
            }
            (_, KeyCode::Up) => self.move_by(Action::Up),
            (_, KeyCode::Down) => self.move_by(Action::Down),
            (_, KeyCode::Enter | KeyCode::Tab) => self.filtering = false,
            (_, KeyCode::Esc) => {
                // With nothing typed, a picker that opened on its search closes at once.
                if self.cursor().is_some_and(|cursor| cursor.filter.is_empty()) {
                    self.dialog = None;
                } else {
                    self.edit_filter(String::clear);
                }
                self.filtering = false;
            }
            _ => {}
        }
    }

    fn edit_filter(&mut self, edit: impl FnOnce(&mut String)) {
        if let Some(cursor) = self.cursor() {
            edit(&mut cursor.filter);
        }
        match (&mut self.dialog, self.screen) {
            (Some(Dialog::Picker(picker)), _) => picker.list_choices(),
            (_, Screen::Recover) => self.list_corrections(),
            (_, Screen::Triage) => self.list_friction(),
            (_, Screen::Learnings) => self.list_learnings(),
        }
    }

    pub fn cursor_of(&self, screen: Screen) -> &Cursor {
        [&self.recover.list.cursor, &self.triage.list.cursor, &self.learnings.list.cursor][screen as usize]
    }

    /// The list in front, if there is one.
    fn cursor(&mut self) -> Option<&mut Cursor> {
        match (&mut self.dialog, self.screen) {
            (Some(Dialog::Picker(picker)), _) => Some(&mut picker.list.cursor),
            (Some(_), _) => None,
            (None, Screen::Recover) => Some(&mut self.recover.list.cursor),
            (None, Screen::Triage) => Some(&mut self.triage.list.cursor),
            (None, Screen::Learnings) => Some(&mut self.learnings.list.cursor),
        }
    }

    /// The reading pane in front, where it lies, and how many rows the list in front has.
    fn pane(&mut self) -> (&mut Pane, Rect, u16) {
        let panes = Panes::of(self);
        let pane = match (&mut self.dialog, &mut self.form, self.screen) {
            (Some(Dialog::Picker(picker)), ..) => {
                let (rows, area) = panes.picker(picker.total());
                return (&mut picker.pane, area, rows.height);
            }
            (Some(dialog), ..) => return (dialog.pane(), inside(panes.dialog), 0),
            (None, Some(form), _) => &mut form.evidence,
            (None, None, Screen::Recover) => &mut self.recover.pane,
            (None, None, Screen::Triage) => &mut self.triage.pane,
            (None, None, Screen::Learnings) => &mut self.learnings.pane,
        };
        (pane, inside(panes.reading), panes.list_rows().height)
    }

    pub(super) fn scroll_into_view(&mut self) {
        let (pane, area, rows) = self.pane();
        pane.settle(area);
        if let Some(cursor) = self.cursor().filter(|_| rows > 0) {
            cursor.scroll_into_view(rows);
        }
    }

    fn move_by(&mut self, action: Action) {
        let step = [
            (Action::Up, Move::Up),
            (Action::Down, Move::Down),
            (Action::First, Move::First),
            (Action::Last, Move::Last),
        ]
        .into_iter()
        .find(|(own, _)| *own == action);
        if let Some((cursor, (_, to))) = self.cursor().zip(step) {
            return cursor.step(to);
        }
        self.filtering |= action == Action::Filter;
        let (pane, area, _) = self.pane();
        let page = (area.height as isize - 1).max(1);
        match action {
            Action::Down => pane.scroll(1, area),
            Action::Up => pane.scroll(-1, area),
            Action::ScrollDown => pane.scroll(SCROLL_ROWS, area),
            Action::ScrollUp => pane.scroll(-SCROLL_ROWS, area),
            Action::PageDown | Action::EvidenceDown => pane.scroll(page, area),
            Action::PageUp | Action::EvidenceUp => pane.scroll(-page, area),
            Action::NextSection | Action::LastSection => pane.jump(action == Action::NextSection),
            Action::First | Action::Last => pane.go_to_end(action == Action::Last),
            _ => {}
        }
    }

    fn act_on_any_screen(&mut self, action: Action) {
        match action {
            Action::NextScreen => self.screen = Screen::ALL[(self.screen as usize + 1) % 3],
            Action::LastScreen => self.screen = Screen::ALL[(self.screen as usize + 2) % 3],
            Action::Open => self.effects.extend(self.source().map(Effect::Open)),
            Action::Undo => self.start_undo(),
            Action::Warnings => {
                self.dialog = Some(Dialog::Reader { pane: Pane::new("Warnings", help::warnings(self)), about: None })
            }
            Action::Help => {
                self.dialog = Some(Dialog::Reader { pane: Pane::new("Help", help::keys(self)), about: None })
            }
            Action::Clear if self.cursor_of(self.screen).filter.is_empty() => self.triage.marked.clear(),
            Action::Clear => self.edit_filter(String::clear),
            Action::Quit => self.effects.push(Effect::Quit),
            _ => {}
        }
    }

    /// Where the selected item came from.
    fn source(&self) -> Option<Place> {
        match self.screen {
            Screen::Recover => {
                self.recover.list.selected().filter(|correction| !correction.source_gone)?.latest().place.clone()
            }
            Screen::Triage => Some(self.triage.list.selected()?.first().place.clone()),
            Screen::Learnings => self
                .learnings
                .list
                .selected()
                .map(|listed| Place::new(listed.plan.learnings_path(), listed.entry().line)),
        }
    }

    /// Whether the terminal took it cannot be known, so the notice names the `command` that prints it.
    pub(super) fn copy(&mut self, markdown: String, what: &str, command: &str) {
        self.effects.push(Effect::Copy(markdown));
        self.tell(
            Tone::Good,
            format!("The {what} was sent to the terminal to copy. `dwp-tui {command}` prints it too."),
        );
    }
}
