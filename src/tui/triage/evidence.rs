//! A row's evidence, for Triage and the learning form, and its whole log.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use crate::ops::plans::friction;
use crate::plans::evidence::{self, LogPath, LogTail};
use crate::plans::friction::Row;
use crate::plans::plan::Plan;
use crate::text::doc::{Doc, Tone};
use crate::text::problem::Result;
use crate::tui::dialogs::KEYS;
use crate::tui::fetch::Fetch;
use crate::tui::keys::{Command, Dialog, Group};
use crate::tui::screen::{Offer, Parts, Screen, Ui};
use crate::tui::widgets::paint::Focus;
use crate::tui::widgets::pane::Pane;

/// The pane that shows a row of friction with the end of its log.
pub struct Evidence {
    pub pane: Pane,
    log: Fetch<LogPath, LogTail>,
}

impl Default for Evidence {
    fn default() -> Self {
        Self { pane: Pane::default(), log: Fetch::new(|context, _, path| friction::log_tail(context, path)) }
    }
}

impl Evidence {
    pub fn show(&mut self, plan: &Plan, row: &Row, ui: &mut Ui) {
        let log = LogPath::of(plan, row).and_then(|path| {
            self.log.follow(ui, path);
            self.log.current()
        });
        self.pane.show(evidence::title(plan, row), evidence::describe(plan, row, log, &ui.clock, &ui.snapshot.root));
    }
}

/// How many lines are in view above the first error.
const LINES_BEFORE: usize = 3;

/// A whole log, filling the screen.
pub struct Log {
    path: LogPath,
    /// Its lines, and which of them is the first error.
    fetch: Fetch<LogPath, Result<(Arc<Doc>, usize)>>,
    pane: Pane,
}

impl Log {
    pub fn new(path: LogPath) -> Self {
        let fetch = Fetch::new(|context, _, path| {
            let (log, mut doc) = (friction::whole_log(context, path)?, Doc::default());
            if log.lines.is_empty() {
                doc.remark("The log is empty.");
            }
            for line in log.lines {
                doc.verbatim(line);
            }
            Ok((Arc::new(doc), log.first_error))
        });
        let mut waiting = Doc::default();
        waiting.remark("Reading the log…");
        Self { pane: Pane::new(path.title(), waiting).full_width(), path, fetch }
    }
}

impl Screen for Log {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        if command.is(Dialog::Accept) { Offer::As("") } else { Offer::Yes }
    }

    fn act(&mut self, _: Command, ui: &mut Ui) {
        ui.close();
    }

    fn refresh(&mut self, ui: &mut Ui) {
        let has_arrived = self.fetch.ask(ui, self.path.clone());
        match self.fetch.latest().filter(|_| has_arrived) {
            Some(Ok((doc, first_error))) => {
                self.pane.show(self.path.title(), doc.clone());
                self.pane.go_to(first_error.saturating_sub(LINES_BEFORE));
            }
            Some(Err(problem)) => {
                ui.tell(Tone::Caution, ui.explain(problem));
                ui.close();
            }
            None => {}
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        Parts { pane: Some(&mut self.pane), ..Parts::default() }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, _: &Ui) {
        self.pane.draw(frame, body, Focus::Here);
    }
}
