//! The pane that shows a row of friction with the end of its log, for Triage and the learning form.

use super::fetch::Fetch;
use super::screen::Ui;
use super::widgets::pane::Pane;
use crate::ops::plans::friction;
use crate::plans::evidence::{self, LogPath, LogTail};
use crate::plans::friction::Row;
use crate::plans::plan::Plan;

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
