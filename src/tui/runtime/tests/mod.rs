//! The app on a virtual terminal: real keys, the real store on a copy of the demo, and no threads.

mod curating;
mod pictures;
mod recovering;
mod terminal;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::reader::{Job, Reader};
use crate::ops::config::Config;
use crate::ops::context::{Context, Lifetime, Location};
use crate::ops::request::write;
use crate::tui::app::keys::Key;
use crate::tui::app::{App, Effect, Msg, Setup, update};
use crate::tui::view::{self, Theme};
use std::sync::Arc;

const PLAN: &str = ".dwp/plans/PLAN_012_offline_timetable";

fn demo(config: Config) -> Arc<Context> {
    let mut context = Context::open(&Location::Demo, &[], Lifetime::App).unwrap();
    context.config = config;
    Arc::new(context)
}

struct Ui {
    demo: Arc<Context>,
    app: App,
    reader: Reader,
    /// The effects that would have left the program.
    outward: Vec<Effect>,
}

impl Ui {
    fn demo(width: u16, height: u16) -> Self {
        Self::open(demo(Config::default()), Rect::new(0, 0, width, height))
    }

    fn open(demo: Arc<Context>, area: Rect) -> Self {
        let setup = Setup { reports_folder: "/state/reports".into(), is_demo: false, ..super::setup(&demo).unwrap() };
        let app = App::new(setup, demo.clock.clone(), area);
        let reader = Reader::new(demo.clone(), app.recover.request.clone());
        let mut ui = Self { demo, app, reader, outward: Vec::new() };
        let replies = Mutex::new(Vec::new());
        ui.reader.begin(&|msg| replies.lock().unwrap().push(msg));
        replies.into_inner().unwrap().into_iter().for_each(|msg| ui.send(msg));
        ui
    }

    fn restart(self) -> Self {
        Self::open(self.demo, self.app.area)
    }

    fn read(&mut self, job: Job) -> Vec<Msg> {
        let replies = Mutex::new(Vec::new());
        self.reader.work(vec![job], &|msg| replies.lock().unwrap().push(msg));
        replies.into_inner().unwrap()
    }

    fn send(&mut self, first: Msg) {
        let mut inbox = VecDeque::from([first]);
        while let Some(msg) = inbox.pop_front() {
            for effect in update(&mut self.app, msg) {
                match effect {
                    Effect::Report(request) => inbox.extend(self.read(Job::Report(request))),
                    Effect::Around(correction) => inbox.extend(self.read(Job::Around(correction))),
                    Effect::Log(wanted) => inbox.extend(self.read(Job::Log(wanted))),
                    Effect::Apply(purpose, changes) => {
                        let reloads = !purpose.is_draft();
                        inbox.push_back(Msg::Applied(purpose, write(&self.demo, &self.app.snapshot, &changes)));
                        if reloads {
                            inbox.extend(self.read(Job::FollowChange));
                        }
                    }
                    outward => self.outward.push(outward),
                }
            }
        }
    }

    /// What the watcher would bring about.
    fn reload(&mut self) -> &mut Self {
        self.read(Job::Reload).into_iter().for_each(|msg| self.send(msg));
        self
    }

    fn keys(&mut self, names: &str) -> &mut Self {
        for name in names.split(' ') {
            let Key(code, modifiers) = name.parse().unwrap();
            self.send(Msg::Key(KeyEvent::new(code, modifiers)));
        }
        self
    }

    fn write(&mut self, words: &str) -> &mut Self {
        words.chars().for_each(|c| self.send(Msg::Key(KeyCode::Char(c).into())));
        self
    }

    fn terminal(&self) -> Terminal<TestBackend> {
        let mut terminal = Terminal::new(TestBackend::new(self.app.area.width, self.app.area.height)).unwrap();
        terminal.draw(|frame| view::draw(frame, &self.app, Theme { has_colour: true })).unwrap();
        terminal
    }

    fn buffer(&self) -> Buffer {
        self.terminal().backend().buffer().clone()
    }

    fn screen(&self) -> String {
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
    fn shows(&mut self, words: &str) -> &mut Self {
        assert!(self.screen().contains(words), "“{words}” is not on:\n{}", self.screen());
        self
    }

    #[track_caller]
    fn lacks(&mut self, words: &str) -> &mut Self {
        assert!(!self.screen().contains(words), "“{words}” is on:\n{}", self.screen());
        self
    }

    #[track_caller]
    fn selects(&mut self, words: &str) -> &mut Self {
        assert!(
            self.screen().lines().any(|line| line.contains("│▸") && line.contains(words)),
            "“{words}” is not selected on:\n{}",
            self.screen()
        );
        self
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.demo.workspace.root.join(relative)
    }

    fn file(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    fn change_file(&mut self, relative: &str, change: impl FnOnce(String) -> String) -> &mut Self {
        std::fs::write(self.path(relative), change(self.file(relative))).unwrap();
        self
    }
}
