//! The app: it hands messages to the screens, and has the actions that they all share.

use std::collections::VecDeque;

use crossterm::event::{KeyEvent, KeyEventKind};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::widgets::{Paragraph, Wrap};

use super::background::Background;
use super::bars::{self, Footer};
use super::dialogs::Page;
use super::effect::{Effect, Msg, Write};
use super::keys::{Command, Everywhere, Key, Moving};
use super::screen::{Event, Loading, Offer, Setup, Ui};
use super::stack::Stack;
use super::undo::History;
use super::widgets::layout::{self, SMALLEST};
use super::{help, tabs};
use crate::model::clock::Clock;
use crate::ops::change::Done;
use crate::ops::request::Request;
use crate::text;
use crate::text::doc::Tone;
use crate::text::problem::Result;

pub struct App {
    pub ui: Ui,
    pub area: Rect,
    stack: Stack,
    background: Background,
    history: History,
    /// Keys typed while a write is being made. They wait, so that each acts on its result.
    waiting: Option<VecDeque<Msg>>,
    /// How many writes have been asked for, drafts apart.
    writes_asked: u64,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(setup: Setup, clock: Clock, area: Rect) -> Self {
        Self {
            stack: Stack::new(tabs::all(&setup)),
            ui: Ui::new(setup, clock),
            area,
            background: Background::default(),
            history: History::default(),
            waiting: None,
            writes_asked: 0,
            effects: Vec::new(),
        }
    }

    /// It does no I/O, and returns the work to be done.
    pub fn update(&mut self, msg: Msg) -> Vec<Effect> {
        self.receive(msg);
        std::mem::take(&mut self.effects)
    }

    fn receive(&mut self, msg: Msg) {
        let mut frees_keys = false;
        match msg {
            Msg::Now(now) => return self.ui.clock.now = now,
            Msg::Progress(..) if self.ui.loading == Loading::Done => return,
            Msg::Progress(done, total) => return self.ui.loading = Loading::Conversations(done, total),
            Msg::Key(key) if key.kind == KeyEventKind::Release => return,
            Msg::Key(key) if Key::from(key) == Key::INTERRUPT => self.ui.emit(Effect::Quit),
            Msg::Key(key) if Key::from(key) == Key::SUSPEND => self.ui.emit(Effect::Suspend),
            Msg::Key(_) | Msg::Paste(_) if self.waiting.is_some() => {
                return self.waiting.get_or_insert_default().push_back(msg);
            }
            Msg::Key(key) => self.press(key),
            Msg::Paste(pasted) => self.paste(&pasted),
            Msg::Resize(width, height) => self.area = Rect::new(0, 0, width, height),
            Msg::Loaded { loaded, drafts, writes_seen } => {
                self.ui.take_in(loaded);
                drafts.into_iter().for_each(|stored| self.ui.drafts.catch_up(stored));
                frees_keys = writes_seen == self.writes_asked;
                self.ui.changes.by_user += u64::from(frees_keys && self.waiting.is_some());
            }
            Msg::Replied => {}
            Msg::Written(write, outcome) => self.finish(&write, &outcome),
            Msg::Edited(words) => self.stack.front().hear(&Event::Edited(words.trim_end()), &mut self.ui),
            Msg::Failed(problem) => self.ui.refuse(&problem),
        }
        let freed = if frees_keys { self.waiting.take() } else { None };
        self.background.refresh(&mut self.ui);
        self.stack.settle(&mut self.ui);
        for effect in std::mem::take(&mut self.ui.effects) {
            if matches!(&effect, Effect::Write(write) if write.as_draft().is_none()) {
                self.waiting.get_or_insert_default();
                self.writes_asked += 1;
            }
            self.effects.push(effect);
        }
        freed.into_iter().flatten().for_each(|msg| self.receive(msg));
    }

    fn finish(&mut self, write: &Write, outcome: &Result<Done>) {
        let ui = &mut self.ui;
        match (&write.request, outcome) {
            (Request::Draft(change), _) => {
                ui.drafts.note_outcome(change, outcome.as_ref().err().cloned());
                match outcome {
                    Err(problem) => ui.tell(Tone::Bad, format!("The draft is not on disk: {}", ui.explain(problem))),
                    Ok(done) if write.draft.is_some() => self.history.record(write, done, ui),
                    Ok(_) => {}
                }
            }
            (Request::Undo(_), _) => {
                if let Some(undone) = self.history.finish_undo(outcome, ui) {
                    self.stack.tell_all(&Event::Undone(&undone), ui);
                }
            }
            (request, _) => {
                match outcome {
                    Ok(done) => self.history.record(write, done, ui),
                    Err(problem) => ui.refuse(problem),
                }
                self.stack.tell_all(&Event::Written(request, outcome), ui);
            }
        }
    }

    /// A paste is text. Where there is no field, it is ignored.
    fn paste(&mut self, pasted: &str) {
        let front = self.stack.front();
        match front.parts().cursor.filter(|cursor| cursor.is_filtering) {
            Some(cursor) => cursor.filter.push_str(&text::collapse(&text::clean(pasted))),
            None => front.hear(&Event::Paste(pasted), &mut self.ui),
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.ui.notice.clear();
        if let Some(cursor) = self.stack.front().parts().cursor.filter(|cursor| cursor.is_filtering) {
            return cursor.type_in_filter(key);
        }
        let meanings = self.ui.setup.keymap.meanings(self.stack.front().keys(), Key::from(key));
        let mut offers = meanings.into_iter().map(|command| (command, self.offer(command)));
        match offers.find(|(_, offer)| *offer != Offer::Absent) {
            None => self.stack.front().hear(&Event::Key(key), &mut self.ui),
            // Nothing is done unseen, though what is typed into a form is still taken.
            Some((command, _)) if layout::is_too_small(self.area) && !command.is(Everywhere::Quit) => {}
            Some((_, Offer::No(why))) => self.ui.tell(Tone::Caution, why),
            Some((command, _)) => self.act(command),
        }
    }

    fn offer(&mut self, command: Command) -> Offer {
        let front = self.stack.front();
        let own = front.offer(command, &self.ui);
        match (command.of(), command.of()) {
            _ if own != Offer::Yes => own,
            (Some(Everywhere::Undo), _) => Offer::unless(self.history.is_empty(), "There is nothing to undo."),
            (Some(Everywhere::Open), _) => {
                Offer::unless(front.parts().source.is_none(), "There is no source file to open.")
            }
            (Some(Everywhere::Clear), _) => match front.parts().cursor {
                Some(cursor) if !cursor.filter.is_empty() || !cursor.marked.is_empty() => Offer::Yes,
                _ => Offer::Absent,
            },
            (_, Some(Moving::Filter)) if front.parts().cursor.is_none() => Offer::Absent,
            (_, Some(Moving::ScrollDown | Moving::ScrollUp)) if front.parts().pane.is_some_and(|pane| pane.fits()) => {
                Offer::As("")
            }
            _ => own,
        }
    }

    fn act(&mut self, command: Command) {
        let (ui, front) = (&mut self.ui, self.stack.front());
        let (keys, parts) = (front.keys(), front.parts());
        match (command.of(), command.of(), parts.cursor, parts.pane) {
            (Some(Everywhere::NextScreen), ..) => self.stack.turn(1, ui),
            (Some(Everywhere::PreviousScreen), ..) => self.stack.turn(-1, ui),
            (Some(Everywhere::Open), ..) => {
                if let Some(place) = parts.source {
                    ui.emit(Effect::Open(place));
                }
            }
            (Some(Everywhere::Undo), ..) => self.history.start_undo(ui),
            (Some(Everywhere::Warnings), ..) => ui.open(Page::new("Warnings", help::warnings(ui))),
            (Some(Everywhere::Help), ..) => ui.open(help::Help::new(keys, ui)),
            (Some(Everywhere::Quit), ..) => ui.emit(Effect::Quit),
            (Some(Everywhere::Reload), ..) => {
                ui.emit(Effect::Reload);
                ui.changes.by_user += 1;
                ui.tell(Tone::Plain, "Reading everything again.");
            }
            (Some(Everywhere::Clear), _, Some(cursor), _) if cursor.filter.is_empty() => cursor.marked.clear(),
            (Some(Everywhere::Clear), _, Some(cursor), _) => cursor.filter.clear(),
            (_, Some(Moving::Filter), Some(cursor), _) => cursor.is_filtering = true,
            (_, Some(how), cursor, pane) => match (cursor.is_some_and(|cursor| cursor.step(how)), pane) {
                (true, _) => {}
                (false, Some(pane)) => pane.scroll(how),
                (false, None) => front.act(command, ui),
            },
            _ => front.act(command, ui),
        }
    }

    /// What works now, by the same test that dispatch uses.
    fn footer(&mut self) -> Footer {
        let (keys, parts) = (self.stack.front().keys(), self.stack.front().parts());
        if let Some(cursor) = parts.cursor.filter(|cursor| cursor.is_filtering) {
            return Footer::filter(&cursor.filter);
        }
        let mut footer = Footer::with(parts.hints);
        for command in keys.iter().flat_map(|group| group.commands()) {
            let (word, rank) = match self.offer(command) {
                Offer::Yes => (command.binding().hint, command.binding().rank),
                Offer::As(word) => (word, command.binding().rank),
                Offer::Urged(word) => (word, 1),
                Offer::No(_) | Offer::Absent => continue,
            };
            footer.add(self.ui.setup.keymap.label(keys, command), word, rank);
        }
        footer
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        if layout::is_too_small(frame.area()) {
            let notice = format!("Too small: needs {}x{}", SMALLEST.width, SMALLEST.height);
            return frame.render_widget(Paragraph::new(notice).wrap(Wrap { trim: true }), frame.area());
        }
        let [header, body, footer] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(frame.area());
        bars::header(frame, header, &self.stack, &self.ui);
        self.stack.draw(frame, body, &self.ui);
        if self.ui.notice.is_empty() {
            self.footer().draw(frame, footer);
        } else {
            bars::notice(frame, footer, &self.ui.notice);
        }
    }
}
