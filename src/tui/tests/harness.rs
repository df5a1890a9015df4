//! Scripting the app with keys, and looking at its screen.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::ops::context::{Context, Lifetime, Location};
use crate::ops::library::{Coverage, Reload};
use crate::ops::request;
use crate::tui::app::App;
use crate::tui::effect::{Effect, Msg};
use crate::tui::keys::Key;
use crate::tui::runtime;
use crate::tui::runtime::loader::{Job, Loader};
use crate::tui::screen::Setup;

pub const PLAN: &str = ".dwp/plans/PLAN_012_offline_timetable";

pub fn demo() -> Context {
    Context::open(&Location::Demo, &[], Lifetime::App).unwrap()
}

pub struct Script {
    pub context: Arc<Context>,
    pub app: App,
    loader: Loader,
    /// The effects that would have left the program.
    pub outward: Vec<Effect>,
}

impl Script {
    pub fn demo(width: u16, height: u16) -> Self {
        Self::open(demo(), width, height)
    }

    pub fn open(context: impl Into<Arc<Context>>, width: u16, height: u16) -> Self {
        let context: Arc<Context> = context.into();
        let setup = Setup { is_demo: false, ..runtime::setup(&context).unwrap() };
        let app = App::new(setup, context.clock.clone(), Rect::new(0, 0, width, height));
        let loader = Loader::new(context.clone(), &Coverage::All { named: Vec::new() });
        let mut script = Self { context, app, loader, outward: Vec::new() };
        script.send(script.loader.message());
        script
    }

    pub fn restart(self) -> Self {
        Self::open(self.context, self.app.area.width, self.app.area.height)
    }

    /// Carries out all that follows from `first`.
    pub fn send(&mut self, first: Msg) {
        let effects = self.app.update(first);
        self.carry_out(effects);
    }

    pub fn carry_out(&mut self, effects: Vec<Effect>) {
        let mut effects = VecDeque::from(effects);
        while let Some(effect) = effects.pop_front() {
            let mut replies = Vec::new();
            match effect {
                Effect::Read(read) => {
                    (read.run)(&self.context);
                    replies.push(Msg::Replied);
                }
                Effect::Write(write) => {
                    let outcome = request::write(&self.context, &self.app.ui.snapshot, &write.request);
                    let reload = write.as_draft().is_none().then(|| Job::after(&write.request));
                    replies.push(Msg::Written(write, outcome));
                    self.loader.work(reload, |msg| replies.push(msg));
                }
                Effect::Reload => self.loader.work([Job::Reload(Reload::Everything)], |msg| replies.push(msg)),
                outward => self.outward.push(outward),
            }
            effects.extend(replies.into_iter().flat_map(|msg| self.app.update(msg)));
        }
    }

    /// What the watcher would bring about.
    pub fn reload(&mut self) -> &mut Self {
        self.carry_out(vec![Effect::Reload]);
        self
    }

    pub fn keys(&mut self, names: &str) -> &mut Self {
        for name in names.split(' ') {
            let Key(code, modifiers) = name.parse().unwrap();
            self.send(Msg::Key(KeyEvent::new(code, modifiers)));
            // A pane scrolls by the size that it was last drawn at.
            self.terminal();
        }
        self
    }

    pub fn write(&mut self, words: &str) -> &mut Self {
        words.chars().for_each(|c| self.send(Msg::Key(KeyCode::Char(c).into())));
        self
    }

    pub fn terminal(&mut self) -> Terminal<TestBackend> {
        let mut terminal = Terminal::new(TestBackend::new(self.app.area.width, self.app.area.height)).unwrap();
        terminal.draw(|frame| self.app.draw(frame)).unwrap();
        terminal
    }

    pub fn buffer(&mut self) -> Buffer {
        self.terminal().backend().buffer().clone()
    }

    pub fn screen(&mut self) -> String {
        let buffer = self.buffer();
        let row = |y: u16| {
            let mut line = String::new();
            while line.width() < buffer.area.width.into() {
                line.push_str(buffer[(line.width() as u16, y)].symbol());
            }
            line.trim_end().to_owned()
        };
        (0..buffer.area.height).map(row).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Self {
        assert!(self.screen().contains(words), "“{words}” is not on:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, words: &str) -> &mut Self {
        assert!(!self.screen().contains(words), "“{words}” is on:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn selects(&mut self, words: &str) -> &mut Self {
        assert!(
            self.screen().lines().any(|line| line.contains("│▸") && line.contains(words)),
            "“{words}” is not selected on:\n{}",
            self.screen()
        );
        self
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.context.workspace.root.join(relative)
    }

    pub fn file(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn change_file(&mut self, relative: &str, change: impl FnOnce(String) -> String) -> &mut Self {
        std::fs::write(self.path(relative), change(self.file(relative))).unwrap();
        self
    }
}
