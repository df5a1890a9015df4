//! The screens' state, and how it changes. [`update`] does no I/O: it returns the work to be done.

pub mod dialog;
mod dispatch;
mod drafts;
mod effect;
pub mod form;
mod help;
pub mod input;
pub mod keys;
pub mod layout;
pub mod learnings;
pub mod list;
pub mod pane;
pub mod recover;
pub mod triage;
mod undo;
mod update;
pub mod wording;
pub mod wrap;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use ratatui::layout::Rect;

use self::dialog::Dialog;
use self::drafts::Drafts;
pub use self::effect::{Effect, Msg, Purpose, Shown};
use self::form::Form;
use self::keys::Keymap;
use self::learnings::Learnings;
use self::recover::Recover;
use self::triage::Triage;
use self::undo::Undoable;
pub use self::update::update;
use self::wording::Wording;
use crate::files::place::Warning;
use crate::model::clock::Clock;
use crate::ops::config::Config;
use crate::ops::request::Request as Write;
use crate::plans::evidence::{LogPath, LogTail};
use crate::report::snapshot::Snapshot;
use crate::text;
use crate::text::doc::Tone;
use crate::text::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Recover,
    Triage,
    Learnings,
}

impl Screen {
    pub const ALL: [Self; 3] = [Self::Recover, Self::Triage, Self::Learnings];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    Starting,
    /// Transcripts read, and of how many.
    Scanning(usize, usize),
    Done,
}

/// What is settled before the first frame.
pub struct Setup {
    pub config: Config,
    pub keymap: Keymap,
    pub private_names: Vec<String>,
    pub reports_folder: PathBuf,
    pub is_demo: bool,
}

/// The result of the last action, shown until the next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub tone: Tone,
    pub text: String,
}

pub struct App {
    pub setup: Setup,
    pub clock: Clock,
    pub area: Rect,
    pub snapshot: Arc<Snapshot>,
    pub loading: Loading,
    pub screen: Screen,
    pub recover: Recover,
    pub triage: Triage,
    pub learnings: Learnings,
    pub form: Option<Form>,
    pub wording: Option<Wording>,
    pub dialog: Option<Dialog>,
    /// Keys go to the filter of the list in front.
    pub filtering: bool,
    pub notice: Option<Notice>,
    undo: Vec<Undoable>,
    /// The write that is being made.
    writing: Option<Write>,
    /// Keys typed while a change is being saved. They wait, so that each acts on its result.
    waiting: Option<VecDeque<Msg>>,
    /// How many changes have been asked for, drafts apart.
    changes_asked: u64,
    pub drafts: Drafts,
    /// The log last asked for, and its end once that has been read.
    log: Option<(LogPath, Option<LogTail>)>,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(setup: Setup, clock: Clock, area: Rect) -> Self {
        Self {
            recover: Recover::at(setup.config.level),
            setup,
            clock,
            area,
            snapshot: Arc::default(),
            loading: Loading::Starting,
            screen: Screen::Recover,
            triage: Triage::default(),
            learnings: Learnings::default(),
            form: None,
            wording: None,
            dialog: None,
            filtering: false,
            notice: None,
            undo: Vec::new(),
            writing: None,
            waiting: None,
            changes_asked: 0,
            drafts: Drafts::default(),
            log: None,
            effects: Vec::new(),
        }
    }

    /// The snapshot's, and any more that the report's deeper reading met.
    pub fn warnings(&self) -> &[Warning] {
        let of_report = self.recover.shown.as_ref().map(|shown| &*shown.report.warnings);
        of_report.filter(|more| more.len() > self.snapshot.warnings.len()).unwrap_or(&self.snapshot.warnings)
    }

    fn tell(&mut self, tone: Tone, text: impl Into<String>) {
        self.notice = Some(Notice { tone, text: text.into() });
    }

    /// A problem in one line, with the workspace's paths made relative.
    fn explain(&self, problem: &Problem) -> String {
        let root = format!("{}{}", self.snapshot.root.display(), std::path::MAIN_SEPARATOR);
        let words = if root.len() > 1 { problem.to_string().replace(&root, "") } else { problem.to_string() };
        text::safe_line(&words)
    }

    fn refuse(&mut self, problem: &Problem) {
        self.tell(Tone::Bad, self.explain(problem));
    }

    fn apply(&mut self, purpose: Purpose, request: Write) {
        if !purpose.is_draft() {
            self.waiting.get_or_insert_default();
            self.changes_asked += 1;
            self.writing = Some(request.clone());
        }
        if let Write::Draft(draft) = &request {
            self.drafts.note(draft);
        }
        self.effects.push(Effect::Apply(purpose, request));
    }
}
