//! Taking in messages: what has been read, and what came of a change.

use std::sync::Arc;

use crossterm::event::KeyEventKind;
use ratatui::layout::Rect;

use super::keys::Key;
use super::{App, Effect, Loading, Msg, Purpose, Screen};
use crate::ops::change::Done;
use crate::report::snapshot::Snapshot;
use crate::text::problem::Result;

pub fn update(app: &mut App, msg: Msg) -> Vec<Effect> {
    let changes_only_labels = matches!(msg, Msg::Now(_) | Msg::Progress(..));
    app.receive(msg);
    if !changes_only_labels {
        app.settle();
    }
    std::mem::take(&mut app.effects)
}

impl App {
    fn receive(&mut self, msg: Msg) {
        match msg {
            Msg::Key(key) if key.kind == KeyEventKind::Release => {}
            Msg::Key(key) if Key::from(key) == Key::INTERRUPT => self.effects.push(Effect::Quit),
            Msg::Key(key) if Key::from(key) == Key::SUSPEND => self.effects.push(Effect::Suspend),
            Msg::Key(_) | Msg::Paste(_) if self.waiting.is_some() => {
                self.waiting.get_or_insert_default().push_back(msg)
            }
            Msg::Key(key) => self.press(key),
            Msg::Paste(pasted) => self.paste(&pasted),
            Msg::Resize(width, height) => self.area = Rect::new(0, 0, width, height),
            Msg::Now(now) => self.clock.now = now,
            Msg::Progress(done, total) if self.loading != Loading::Done => {
                self.loading = Loading::Scanning(done, total)
            }
            Msg::Progress(..) => {}
            Msg::Loaded { snapshot, complete, changes_seen } => {
                self.receive_snapshot(snapshot, complete);
                if changes_seen == self.changes_asked {
                    self.release_keys();
                }
            }
            Msg::Reported(request, shown) => self.receive_report(&request, shown),
            Msg::Around(id, around) => self.receive_context(id, &around),
            Msg::Log(asked, tail) => {
                self.log = self
                    .log
                    .take()
                    .map(|(wanted, old)| if wanted == asked { (wanted, Some(tail)) } else { (wanted, old) })
            }
            Msg::Applied(purpose, outcome) => self.receive_outcome(purpose, outcome),
            Msg::Edited(words) => {
                self.paste_in_form(words.trim_end(), true);
                self.edit_wording(|input| input.replace(words.trim_end()));
            }
            Msg::Failed(problem) => self.refuse(&problem),
        }
    }

    fn receive_snapshot(&mut self, snapshot: Arc<Snapshot>, complete: bool) {
        // Until all is read, a selection that has not left the top stays at the top.
        let stays_at_top = self.loading != Loading::Done && self.recover.list.cursor.selected == 0;
        self.drafts.catch_up(&snapshot);
        self.snapshot = snapshot;
        self.loading = if complete { Loading::Done } else { Loading::Scanning(0, 0) };
        self.list_corrections();
        if stays_at_top {
            self.recover.list.cursor.selected = 0;
        }
        self.follow_plan();
        self.list_learnings();
        self.judge_form();
        self.refresh_picker();
    }

    fn receive_outcome(&mut self, purpose: Purpose, outcome: Result<Done>) {
        // A reload follows every change, and frees the keys. During the first scan it would come late.
        let frees_keys = !purpose.is_draft() && self.loading != Loading::Done;
        match (purpose, outcome) {
            (Purpose::KeepDraft(name), outcome) => self.draft_written(name, outcome.map(drop)),
            (Purpose::SaveForm, Err(problem)) => self.form_not_saved(&problem),
            (Purpose::Undo, outcome) => self.finish_undo(outcome.map(drop)),
            (_, Err(problem)) => self.refuse(&problem),
            (purpose, Ok(applied)) => {
                let draft = self.form.as_ref().map(|form| form.kept_draft());
                let done = match purpose {
                    Purpose::Act(done) => done,
                    Purpose::SaveForm => self.form_saved(&applied),
                    _ => self.wording_saved(),
                };
                self.offer_undo(done, applied.undo, draft);
            }
        }
        if frees_keys {
            self.release_keys();
        }
    }

    fn release_keys(&mut self) {
        self.waiting.take().into_iter().flatten().for_each(|msg| self.receive(msg));
    }

    /// Brings the panes in step with the selections, and both into view.
    fn settle(&mut self) {
        match self.screen {
            _ if self.form.is_some() => self.show_form_evidence(),
            Screen::Recover => {}
            Screen::Triage => self.show_evidence(),
            Screen::Learnings => self.show_learning(),
        }
        self.show_choice();
        self.scroll_into_view();
    }
}
