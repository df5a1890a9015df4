//! The Recover screen: corrections, the level, and the report.

mod report;
mod rows;
mod sessions;
mod slider;

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use self::report::ReportPane;
use self::sessions::Sessions;
use super::corrections::{self, Decide, InContext};
use super::dialogs::{Launches, Picker};
use super::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use super::screen::{Destination, Event, Loading, Offer, Parts, Screen, Tab, Ui};
use super::widgets::layout;
use super::widgets::list::List;
use super::widgets::paint::{self, Focus};
use crate::model::correction::CorrectionId;
use crate::ops::recover::resume;
use crate::ops::request::Request;
use crate::ops::rules;
use crate::report::{CORRECTIONS, Level};
use crate::rules::correction::{Correction, Status};
use crate::rules::decision::Verb;
use crate::text;
use crate::text::doc::Tone;
use crate::text::query::Query;

actions! {
    enum Action "Recover" {
        LevelDown  "level-down"  "left h"    "level"   1 "less context";
        LevelUp    "level-up"    "right l"   "level"   1 "more context";
        Level      "level"       "0 1 2 3 4" ""        0 "go to that level";
        Context    "context"     "enter"     "context" 3 "show the correction in its context";
        ShowAside  "show-aside"  "v"         ""        0 "show the dismissed and retired too";
        Search     "messages"    "m"         "search"  7 "search all that was said, to keep any message as a correction";
        Sessions   "sessions"    "s"         "session" 6 "choose the session to report on";
        CopyReport "copy-report" "y"         "copy"    3 "copy the report as shown";
        Resume     "resume"      "R"         "resume"  2 "leave, and start the agent on the report or resume its conversation";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Decide::GROUP, Everywhere::GROUP, Moving::GROUP];
const PEEK_ROWS: u16 = 2;

pub struct Recover {
    list: List<Arc<Correction>>,
    report: ReportPane,
    shows_set_aside: bool,
    /// To select once the next reload lists it.
    awaited: Option<CorrectionId>,
    /// The report is to be copied as soon as it has been read.
    wants_copy: bool,
    /// Until all is read, a selection that has not left the top stays at the top.
    has_all: bool,
}

impl Recover {
    pub fn at(level: Level) -> Self {
        let (list, report) = (List::default(), ReportPane::at(level));
        Self { list, report, shows_set_aside: false, awaited: None, wants_copy: false, has_all: false }
    }

    fn list_corrections(&mut self, ui: &Ui) {
        let stays_at_top = !self.has_all && self.list.selected_index() == 0;
        let query = Query::new(&self.list.cursor.filter);
        let is_listed = |correction: &&Arc<Correction>| {
            let fields = [
                &correction.text,
                correction.claim.as_deref().unwrap_or(""),
                correction.principle.as_deref().unwrap_or(""),
                correction.status.name(),
                correction.latest().source.name(),
            ];
            (self.shows_set_aside || !correction.status.is_set_aside()) && query.matches(&fields)
        };
        self.list.fill(ui.snapshot.corrections.iter().filter(is_listed).cloned().collect());
        if let Some(id) = self.awaited.take() {
            self.list.select_from(0, |correction| correction.id == id);
        } else if stays_at_top {
            self.list.cursor.step(Moving::First);
        }
        self.has_all = ui.loading == Loading::Done;
    }

    fn copy_report(&mut self, ui: &mut Ui) {
        let Some(shown) = self.report.current() else { return };
        let command =
            [format!("recover {}", shown.report.level.number()), self.report.session.clone().unwrap_or_default()];
        ui.copy(shown.markdown.clone(), &format!("{} report", shown.report.level), &text::join(command, " --session "));
        self.wants_copy = false;
    }

    fn why_empty(&self, ui: &Ui) -> String {
        let (filter, new) = (&self.list.cursor.filter, ui.key(Decide::New));
        match ui.loading {
            Loading::Starting => "Reading the workspace…".to_owned(),
            _ if !filter.is_empty() => {
                format!("Nothing matches “{filter}”. Press {} to clear the filter.", ui.key(Everywhere::Clear))
            }
            Loading::Conversations(..) => "Reading conversations…".to_owned(),
            _ if !ui.snapshot.corrections.is_empty() => {
                format!("All are dismissed or retired. Press {} to see them.", ui.key(Action::ShowAside))
            }
            _ if ui.snapshot.messages.is_empty() => {
                format!("None yet. Press {new} to write one; every later report will begin with it.")
            }
            _ => format!(
                "None found. Press {} to search all that was said, or {new} to write one.",
                ui.key(Action::Search)
            ),
        }
    }
}

impl Screen for Recover {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, ui: &Ui) -> Offer {
        let snapshot = &ui.snapshot;
        match (command.of(), command.of()) {
            (_, Some(decision)) => corrections::offer(decision, self.list.selected(), ui),
            (Some(Action::Context), _) => Offer::unless(self.list.selected().is_none(), "No correction is selected."),
            (Some(Action::Sessions), _) => Offer::unless(snapshot.sessions.is_empty(), "There are no sessions yet."),
            (Some(Action::CopyReport | Action::Resume), _) if snapshot.is_empty() => {
                Offer::No("There is nothing to recover yet.")
            }
            (Some(Action::Resume), _) => {
                Offer::unless(self.report.current().is_none(), "The report is still being read.")
            }
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        let Some(action) = command.of() else {
            return command.of().into_iter().for_each(|decision| corrections::act(decision, self.list.selected(), ui));
        };
        let level = self.report.level.number();
        match action {
            Action::LevelDown => self.report.level = Level::ALL[level.saturating_sub(1)],
            Action::LevelUp => self.report.level = Level::ALL[4.min(level + 1)],
            Action::Level => self.report.level = Level::ALL[command.choice],
            Action::Context => self.list.selected().into_iter().for_each(|own| ui.open(InContext::new(own.clone()))),
            Action::ShowAside => {
                self.shows_set_aside ^= true;
                let fate = if self.shows_set_aside { "listed last" } else { "hidden" };
                ui.tell(Tone::Plain, format!("Dismissed and retired ones are {fate}."));
            }
            Action::Search => ui.go_to(Destination::Search),
            Action::Sessions => {
                let current = self.report.latest().and_then(|shown| shown.report.current.clone());
                ui.open(Picker::new(Sessions { current }));
            }
            Action::CopyReport => self.wants_copy = true,
            Action::Resume => {
                let Some(shown) = self.report.current() else { return };
                let launches = shown.launches.clone();
                ui.open(Picker::new(Launches(launches)));
            }
        }
    }

    fn hear(&mut self, event: &Event, _: &mut Ui) {
        match event {
            // Reviewing takes one key each, so the selection moves on to the next candidate.
            Event::Written(
                Request::Rules(rules::Request::Decide { verb: Verb::Confirm | Verb::Dismiss, .. }),
                Ok(_),
            ) if self.list.selected().is_some_and(|selected| selected.status == Status::Candidate) => {
                self.list.cursor.step(Moving::Down);
            }
            Event::Written(_, Ok(done)) => self.awaited = done.id.as_ref().and_then(|id| id.parse().ok()),
            Event::Undone(Request::Rules(rules::Request::Decide { ids, .. })) => self.awaited = ids[0].parse().ok(),
            _ => {}
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if self.list.is_stale((ui.revision, self.shows_set_aside)) {
            self.list_corrections(ui);
        }
        let has_arrived = self.report.refresh(ui);
        if self.wants_copy && (has_arrived || !self.report.is_waiting()) {
            self.copy_report(ui);
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let source = self.list.selected().filter(|own| !own.source_gone).and_then(|own| own.latest().place.clone());
        Parts { cursor: Some(&mut self.list.cursor), pane: Some(&mut self.report.pane), source, hints: &[] }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let peek_rows = if body.height >= 20 && self.list.selected().is_some() { PEEK_ROWS } else { 0 };
        let height = layout::box_height(self.list.height(), body.height / 4) + peek_rows;
        let [list, report] = if body.width >= layout::WIDE {
            Layout::horizontal([Fill(1), Length((body.width * 11 / 20).min(layout::PROSE_WIDTH + 8))]).areas(body)
        } else {
            Layout::vertical([Length(height), Fill(1)]).areas(body)
        };
        let [slider, report] = Layout::vertical([Length(slider::ROWS), Fill(1)]).areas(report);
        let [rows, peek] = Layout::vertical([Fill(1), Length(peek_rows)]).areas(layout::rows_inside(list));

        self.list.draw_box(frame, list, CORRECTIONS);
        match self.list.selected() {
            None => paint::wrapped(frame, &self.why_empty(ui), Tone::Plain, layout::inside(list)),
            Some(selected) => {
                let peek = peek.inner(Margin::new(1, 0));
                paint::rows(frame, &rows::peek(selected, peek.width, ui), peek);
            }
        }
        let reported = self.report.latest().map(|shown| &shown.report.corrections);
        self.list.draw(frame, rows, |correction| {
            let is_reported = reported.is_none_or(|all| all.iter().any(|listed| listed.id == correction.id));
            rows::row(correction, if is_reported { Tone::Plain } else { Tone::Dim }, ui)
        });
        slider::draw(frame, slider, self.report.level, self.report.current().map(|shown| shown.tokens));
        self.report.pane.draw(frame, report, Focus::Elsewhere);
    }
}

impl Tab for Recover {
    fn name(&self) -> &'static str {
        "Recover"
    }

    fn arrive(&mut self, destination: &Destination, _: &mut Ui) -> bool {
        let Destination::Report(session) = destination else { return false };
        self.report.session = Some(session.clone());
        true
    }
}
