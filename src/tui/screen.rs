//! What a screen is, and what it can see and ask for. Tabs, dialogs and forms are all screens.

use std::sync::Arc;

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;

use super::drafting_run::DraftingRun;
use super::drafts::Drafts;
use super::effect::{Effect, Write};
use super::keys::Everywhere;
use super::keys::{Command, Group, Keymap};
use super::widgets::list::Cursor;
use super::widgets::pane::Pane;
use crate::delivery::hooks::HookStatus;
use crate::files::place::relative_paths;
use crate::files::place::{Place, Warning};
use crate::model::clock::Clock;
use crate::ops::change::Done;
use crate::ops::config::Config;
use crate::ops::drafts::DraftRequest;
use crate::ops::library::Library;
use crate::ops::request::Request;
use crate::ops::rules::Review;
use crate::ops::rules::guards::GuardStatus;
use crate::plans::plan::Plan;
use crate::report::snapshot::Snapshot;
use crate::suggest::Candidate;
use crate::text;
use crate::text::doc::Tone;
use crate::text::problem::{Problem, Result};

/// No method reads a clock, a file or the environment: what needs doing is asked of the [`Ui`].
pub trait Screen {
    /// The keys in force now. Where two groups share a key, the earlier has it.
    fn keys(&self) -> &'static [Group];

    /// Whether `command` works now. Dispatch and the footer both go by this.
    fn offer(&self, _command: Command, _ui: &Ui) -> Offer {
        Offer::Yes
    }

    /// Carries out a command that was offered, unless the app did so with the screen's [`Parts`].
    fn act(&mut self, command: Command, ui: &mut Ui);

    fn hear(&mut self, _event: &Event, _ui: &mut Ui) {}

    /// Brings it up to date. It is called after every key, reload and reply, for each screen that can be seen.
    fn refresh(&mut self, _ui: &mut Ui) {}

    fn parts(&mut self) -> Parts<'_> {
        Parts::default()
    }

    /// Whether the screen behind it is drawn too.
    fn is_dialog(&self) -> bool {
        false
    }

    /// Draws it in `body`, which lies between the header and the footer.
    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui);
}

/// A screen that the header names, and that `Tab` reaches.
pub trait Tab: Screen {
    fn name(&self) -> &'static str;

    /// What follows its name in the header.
    fn badge(&self, _ui: &Ui) -> (String, Tone) {
        Default::default()
    }

    /// What the header says at its right while this tab is in front, in place of "live": ever shorter spellings.
    fn status(&self) -> Vec<String> {
        Vec::new()
    }

    fn is_shown(&self, _ui: &Ui) -> bool {
        true
    }

    /// Goes to `destination` and says so, if that lies on this tab.
    fn arrive(&mut self, _destination: &Destination, _ui: &mut Ui) -> bool {
        false
    }
}

/// What the app works on behalf of a screen, so that the shared keys behave alike everywhere.
#[derive(Default)]
pub struct Parts<'a> {
    /// It is moved, filtered and cleared.
    pub cursor: Option<&'a mut Cursor>,
    /// It is scrolled.
    pub pane: Option<&'a mut Pane>,
    /// Where the selected item came from.
    pub source: Option<Place>,
    /// For the footer: keys that the screen takes as [`Event::Key`], each with its word.
    pub hints: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    Yes,
    /// The footer has this word for it, or leaves it out if the word is empty.
    As(&'static str),
    /// As that, and the footer keeps it when short of room.
    Urged(&'static str),
    /// Its key says why it cannot be done.
    No(&'static str),
    /// It means nothing here, so its key is free.
    Absent,
}

impl Offer {
    pub fn unless(is_refused: bool, why: &'static str) -> Self {
        if is_refused { Self::No(why) } else { Self::Yes }
    }
}

pub enum Event<'a> {
    /// A key that no action has. This and the next two go to the screen in front.
    Key(KeyEvent),
    Paste(&'a str),
    /// What the user's editor made of [`Effect::Edit`].
    Edited(&'a str),
    /// A write has ended, and the reload that shows it is yet to come. This and the next go to the tab and to
    /// every screen over it.
    Written(&'a Request, &'a Result<Done>),
    Undone(&'a Request),
}

/// A place on one of the tabs.
#[derive(Clone, Debug)]
pub enum Destination {
    /// The report on the session with this id.
    Report(String),
    /// The conversations, ready for a query.
    Search,
    Plan(Arc<Plan>),
    Event(Arc<Plan>, u64),
}

pub enum Move {
    Open(Box<dyn Screen>),
    Close,
    GoTo(Destination),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    Starting,
    /// Conversations read, and of how many.
    Conversations(usize, usize),
    Done,
}

/// What is settled before the first frame.
pub struct Setup {
    pub config: Config,
    pub keymap: Keymap,
    pub private_names: Vec<String>,
    pub has_plan_folder: bool,
    pub is_demo: bool,
}

/// How often each of these has changed, so that a list is only filled again when what it shows has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Changes {
    pub plans: u64,
    /// Counts the messages and the instruction files too.
    pub corrections: u64,
    pub review: u64,
    /// Writes and reloads by hand, which can change what no snapshot holds.
    pub by_user: u64,
}

/// What all screens share.
pub struct Ui {
    pub setup: Setup,
    pub clock: Clock,
    pub snapshot: Arc<Snapshot>,
    pub loaded: Option<Arc<Library>>,
    /// It grows with each reload.
    pub revision: u64,
    pub changes: Changes,
    pub loading: Loading,
    /// How many rows of all plans wait to be triaged.
    pub new_friction: usize,
    /// Of every conversation. Like the review, they lag a little behind a decision.
    pub candidates: Arc<[Arc<Candidate>]>,
    pub review: Arc<Review>,
    pub is_reviewing: bool,
    pub hooks: Vec<HookStatus>,
    pub guards: Vec<GuardStatus>,
    pub drafting: Option<Arc<DraftingRun>>,
    pub drafting_failure: Option<Problem>,
    pub drafts: Drafts,
    /// Those that the report met, which reads deeper than the snapshot.
    pub report_warnings: Arc<[Warning]>,
    /// The result of the last action, shown until the next key.
    pub notice: Vec<(String, Tone)>,
    pub(super) effects: Vec<Effect>,
    pub(super) moves: Vec<Move>,
}

impl Ui {
    pub fn new(setup: Setup, clock: Clock) -> Self {
        Self {
            setup,
            clock,
            snapshot: Arc::default(),
            loaded: None,
            revision: 0,
            changes: Changes::default(),
            loading: Loading::Starting,
            new_friction: 0,
            candidates: Arc::default(),
            review: Arc::default(),
            is_reviewing: true,
            hooks: Vec::new(),
            guards: Vec::new(),
            drafting: None,
            drafting_failure: None,
            drafts: Drafts::default(),
            report_warnings: Arc::default(),
            notice: Vec::new(),
            effects: Vec::new(),
            moves: Vec::new(),
        }
    }

    pub(super) fn take_in(&mut self, loaded: Arc<Library>) {
        fn same<T>(old: &[Arc<T>], new: &[Arc<T>]) -> bool {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| Arc::ptr_eq(old, new))
        }
        let (old, new) = (&self.snapshot, &loaded.snapshot);
        if !same(&old.plans, &new.plans) {
            self.changes.plans += 1;
            self.new_friction = new.plans.iter().map(|plan| plan.new_rows()).sum();
        }
        let has_same_messages = old.conversations.fingerprint == new.conversations.fingerprint
            && old.conversations.searched.is_empty() == new.conversations.searched.is_empty();
        if !(has_same_messages && old.rules == new.rules && old.rule_files == new.rule_files) {
            self.changes.corrections += 1;
        }
        self.loading = match self.loading {
            _ if loaded.has_transcripts => Loading::Done,
            Loading::Starting => Loading::Conversations(0, 0),
            loading => loading,
        };
        (self.snapshot, self.revision) = (new.clone(), self.revision + 1);
        self.loaded = Some(loaded);
    }

    /// Puts `screen` in front.
    pub fn open(&mut self, screen: impl Screen + 'static) {
        self.moves.push(Move::Open(Box::new(screen)));
    }

    /// Closes the screen in front.
    pub fn close(&mut self) {
        self.moves.push(Move::Close);
    }

    /// Closes all that is open, and goes to a tab.
    pub fn go_to(&mut self, destination: Destination) {
        self.moves.push(Move::GoTo(destination));
    }

    pub fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// Keys wait until its result is on screen. The app says what came of it, and offers to undo it.
    pub fn write(&mut self, write: Write) {
        self.emit(Effect::Write(Box::new(write)));
    }

    pub fn keep_draft(&mut self, change: DraftRequest) {
        self.drafts.note(&change);
        self.write(Write::new(Request::Draft(change)));
    }

    /// For a form that has closed on the draft that `change` keeps.
    pub fn tell_draft_kept(&mut self, change: &DraftRequest) {
        match self.drafts.failure(change).map(|problem| self.explain(problem)) {
            Some(why) => self.tell(Tone::Bad, format!("The draft is not on disk, and is printed when you quit: {why}")),
            None => self.tell(Tone::Good, "Draft kept. It comes back when you open the form here again."),
        }
    }

    /// Whether the terminal took it cannot be known, so the notice names the `command` that prints it.
    pub fn copy(&mut self, markdown: String, what: &str, command: &str) {
        self.emit(Effect::Copy(markdown));
        self.tell(Tone::Good, format!("The {what} was sent to the clipboard. `dwp-tui {command}` prints it too."));
    }

    pub fn tell(&mut self, tone: Tone, words: impl Into<String>) {
        self.notice = vec![(words.into(), tone)];
    }

    /// A write with a caveat is never shown as a plain success.
    pub fn tell_done(&mut self, words: String, done: &Done) {
        self.tell(if done.notes.is_empty() { Tone::Good } else { Tone::Strong }, words);
        let notes: Vec<String> = done.notes.iter().map(|note| self.explain(note)).collect();
        self.notice.extend(notes.into_iter().map(|note| (format!("! {note}"), Tone::Caution)));
    }

    pub fn refuse(&mut self, problem: &Problem) {
        self.tell(Tone::Bad, self.explain(problem));
    }

    /// A problem or a note in one line, with the workspace's paths made relative.
    pub fn explain(&self, words: &impl ToString) -> String {
        text::safe_line(&relative_paths(&words.to_string(), &self.snapshot.root))
    }

    /// The key to name when telling the user what to press.
    pub fn key(&self, action: impl Into<Command>) -> String {
        self.setup.keymap.label(&[], action.into())
    }

    pub fn nothing_matches(&self, filter: &str) -> String {
        format!("Nothing matches “{filter}”. Press {} to clear the filter.", self.key(Everywhere::Clear))
    }

    /// Whether to show the tabs for plans.
    pub fn has_plans(&self) -> bool {
        self.setup.has_plan_folder || !self.snapshot.plans.is_empty()
    }

    /// What went wrong apart from any file that was read.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.drafting_failure.iter().chain(self.drafts.unreadable())
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        let (deep, shallow) = (&*self.report_warnings, &self.snapshot.warnings[..]);
        (if deep.len() > shallow.len() { deep } else { shallow }).iter()
    }
}
