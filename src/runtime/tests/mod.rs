//! The app on a virtual terminal: real keys, the real store on a copy of the demo, and no threads.

mod curating;
mod pictures;
mod recovering;
mod terminal;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::reader::{Job, Reader};
use crate::app::keys::{Key, Keymap};
use crate::app::{App, Effect, Msg, Setup, update};
use crate::domain::config::Config;
use crate::store::apply::apply;
use crate::store::demo::Demo;
use crate::store::files::Files;
use crate::store::library::{Coverage, Library};
use crate::view::{self, Theme};

const PLAN: &str = ".dwp/plans/PLAN_012_offline_timetable";

/// Compares a generated file of `docs/` with `expected`, or rewrites it if `UPDATE_DOCS` is set.
pub fn assert_doc_is_current(name: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
    assert!(written == expected, "docs/{name} is out of date; run UPDATE_DOCS=1 cargo test");
}

struct Ui {
    demo: Demo,
    app: App,
    reader: Reader,
    /// The effects that would have left the program.
    outward: Vec<Effect>,
}

impl Ui {
    fn demo(width: u16, height: u16) -> Self {
        Self::open(Demo::unpack().unwrap(), Rect::new(0, 0, width, height), Config::default())
    }

    fn open(demo: Demo, area: Rect, config: Config) -> Self {
        let library = Library {
            workspace: demo.workspace.clone(),
            sources: config.sources.clone(),
            files: Files::new(demo.clock.zone.clone(), true),
        };
        let setup = Setup {
            keymap: Keymap::with(&config.keys).unwrap(),
            config,
            private_names: Vec::new(),
            reports_folder: "/state/reports".into(),
            is_demo: false,
        };
        let app = App::new(setup, demo.clock.clone(), area);
        let reader =
            Reader::new(library, Coverage::All { named: Vec::new() }, app.recover.request.clone(), demo.clock.clone());
        let mut ui = Self { demo, app, reader, outward: Vec::new() };
        let replies = Mutex::new(Vec::new());
        ui.reader.begin(&|msg| replies.lock().unwrap().push(msg));
        replies.into_inner().unwrap().into_iter().for_each(|msg| ui.send(msg));
        ui
    }

    fn restart(self) -> Self {
        Self::open(self.demo, self.app.area, self.app.setup.config)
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
                        inbox.push_back(Msg::Applied(purpose, apply(&self.demo.workspace, &changes)));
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
