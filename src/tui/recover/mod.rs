//! The Recover screen: corrections, the level, and the report.

mod layout;
mod pickers;
mod report;
mod sections;

use ratatui::Frame;
use ratatui::layout::Rect;

use self::layout::PEEK_ROWS;
use self::pickers::{Projects, Sessions};
use self::report::ReportPane;
use super::corrections::{Agents, Decide, DecisionList, Subject};
use super::dialogs::{Launches, Picker};
use super::fetch::Fetch;
use super::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use super::screen::{Destination, Event, Loading, Offer, Parts, Screen, Tab, Ui};
use super::widgets::layout::{inside, rows_inside};
use super::widgets::paint::{self, Focus};
use super::widgets::pane::Pane;
use crate::ops::recover::projects::{self, Project};
use crate::report::{CORRECTIONS, Level};
use crate::text;
use crate::text::doc::Tone;
use crate::text::filter::Filter;

actions! {
    enum Action "Recover" {
        LevelDown  "level-down"  "left h"    "level"   1 "less context";
        LevelUp    "level-up"    "right l"   "level"   1 "more context";
        Level      "level"       "0 1 2 3 4" ""        0 "go to that level";
        Context    "context"     "enter"     "context" 3 "show a correction in its context, or a suggestion's messages";
        ShowAside  "show-aside"  "v"         ""        0 "show the weaker candidates too, with the dismissed and retired";
        Search     "messages"    "T"         "search"  7 "search all that was said, to keep any message as a correction";
        Sessions   "sessions"    "s"         "session" 6 "choose the session to report on";
        CopyReport "copy-report" "y"         "copy"    3 "copy the report as shown";
        Resume     "resume"      "R"         "resume"  2 "leave, and start the agent on the report or resume its conversation";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Decide::GROUP, Agents::GROUP, Everywhere::GROUP, Moving::GROUP];

pub struct Recover {
    decisions: DecisionList,
    report: ReportPane,
    /// About the selected row, in a wide window.
    detail: Pane,
    /// Those to offer, where the app was started outside any.
    projects: Fetch<(), Vec<Project>>,
    shows_set_aside: bool,
    /// The report is to be copied as soon as it has been read.
    wants_copy: bool,
    /// Until all is read, a selection that has not left the top stays at the top.
    has_all: bool,
}

impl Recover {
    pub fn at(level: Level) -> Self {
        let (decisions, report, detail) = (DecisionList::default(), ReportPane::at(level), Pane::default());
        let projects = Fetch::slow(|context, loaded, ()| projects::to_offer(context, &loaded.snapshot));
        Self { decisions, report, detail, projects, shows_set_aside: false, wants_copy: false, has_all: false }
    }

    fn list_corrections(&mut self, ui: &Ui) {
        let list = &mut self.decisions.list;
        let report = self.report.latest().map(|shown| &shown.report);
        let about = report.map(|report| (report.current.as_ref().map(|own| &own.id), &report.sure_candidates));
        let sources = (ui.changes.corrections, ui.changes.review, ui.changes.plans, about, self.shows_set_aside);
        if list.is_stale(sources) {
            let stays_at_top = !self.has_all && list.selected_index() == 0;
            let sections = sections::sections(report, &Filter::new(&list.cursor.filter), ui);
            let shown = if self.shows_set_aside { sections.len() } else { 2 };
            list.fill_sections(sections.into_iter().take(shown));
            if stays_at_top {
                list.cursor.step(Moving::First);
            }
        }
        self.has_all |= ui.loading == Loading::Done && !self.report.is_waiting();
    }

    fn offered_projects(&self) -> &[Project] {
        self.projects.latest().map_or(&[], Vec::as_slice)
    }

    fn offer_projects(&self, ui: &mut Ui) {
        if !self.offered_projects().is_empty() {
            ui.open(Picker::new(Projects(self.offered_projects().to_vec())));
        }
    }

    fn copy_report(&mut self, ui: &mut Ui) {
        let Some(shown) = self.report.current() else { return };
        let command =
            [format!("recover {}", shown.report.level.number()), self.report.session.clone().unwrap_or_default()];
        ui.copy(shown.markdown.clone(), &format!("{} report", shown.report.level), &text::join(command, " --session "));
        self.wants_copy = false;
    }

    fn why_empty(&self, ui: &Ui) -> String {
        let (filter, new) = (&self.decisions.list.cursor.filter, ui.key(Decide::New));
        match ui.loading {
            Loading::Starting => "Reading the workspace…".to_owned(),
            _ if !filter.is_empty() => ui.nothing_matches(filter),
            Loading::Conversations(..) => "Reading conversations…".to_owned(),
            _ => {
                let suggested = ui.review.suggestions.len();
                let aside = match ui.candidates.len() {
                    0 => "what you set aside".to_owned(),
                    guesses => text::count(guesses, "candidate"),
                };
                let parts = [
                    Some("None yet.".to_owned()),
                    (suggested > 0).then(|| format!("Rules has {}.", text::count(suggested, "suggestion"))),
                    Some(match ui.snapshot.rules.all.is_empty() && ui.candidates.is_empty() || self.shows_set_aside {
                        true => format!("Press {new} to write one."),
                        false => format!("{new} writes one, and {} shows {aside}.", ui.key(Action::ShowAside)),
                    }),
                ];
                text::join(parts.into_iter().flatten(), " ")
            }
        }
    }
}

impl Screen for Recover {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, ui: &Ui) -> Offer {
        let snapshot = &ui.snapshot;
        match command.of() {
            Some(Action::Context) => Offer::unless(self.decisions.list.selected().is_none(), "Nothing is selected."),
            Some(Action::Sessions) if snapshot.sessions.is_empty() && !self.offered_projects().is_empty() => {
                Offer::As("project")
            }
            Some(Action::Sessions) => Offer::unless(snapshot.sessions.is_empty(), "There are no sessions yet."),
            Some(Action::CopyReport | Action::Resume) if snapshot.is_empty() => {
                Offer::No("There is nothing to recover yet.")
            }
            Some(Action::Resume) => Offer::unless(self.report.current().is_none(), "The report is still being read."),
            _ => self.decisions.offer(command, ui),
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        let Some(action) = command.of() else { return self.decisions.act(command, ui) };
        let level = self.report.level.number();
        match action {
            Action::LevelDown => self.report.level = Level::ALL[level.saturating_sub(1)],
            Action::LevelUp => self.report.level = Level::ALL[4.min(level + 1)],
            Action::Level => self.report.level = Level::ALL[command.choice],
            Action::Context => self.decisions.open_selected(ui),
            Action::ShowAside => {
                self.shows_set_aside ^= true;
                let fate = if self.shows_set_aside { "listed last" } else { "hidden" };
                ui.tell(Tone::Plain, format!("Weaker candidates, and the dismissed and retired, are {fate}."));
            }
            Action::Search => ui.go_to(Destination::Search),
            Action::Sessions if ui.snapshot.sessions.is_empty() => self.offer_projects(ui),
            Action::Sessions => {
                let current = self.report.latest().and_then(|shown| shown.report.current.clone());
                ui.open(Picker::new(Sessions { current }));
            }
            Action::CopyReport => self.wants_copy = true,
            Action::Resume => {
                let Some(shown) = self.report.current() else { return };
                ui.open(Picker::new(Launches(shown.launches.clone())));
            }
        }
    }

    fn hear(&mut self, event: &Event, ui: &mut Ui) {
        self.decisions.hear(event, ui);
    }

    fn refresh(&mut self, ui: &mut Ui) {
        let has_arrived = self.report.refresh(ui);
        if self.wants_copy && (has_arrived || !self.report.is_waiting()) {
            self.copy_report(ui);
        }
        self.list_corrections(ui);
        if self.projects.ask(ui, ()) {
            self.offer_projects(ui);
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let list = &mut self.decisions.list;
        let source = list.selected().and_then(Subject::source);
        Parts { cursor: Some(&mut list.cursor), pane: Some(&mut self.report.pane), source, hints: &[] }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let panes = layout::panes(body, self.decisions.list.height());
        let (rows, mut peek) = (rows_inside(panes.list), Vec::new());
        self.decisions.list.draw_box(frame, panes.list, CORRECTIONS);
        match self.decisions.list.selected() {
            None => paint::wrapped(frame, &self.why_empty(ui), Tone::Plain, inside(panes.list)),
            Some(selected) if !panes.detail.is_empty() => {
                let (title, doc) = selected.describe(ui);
                self.detail.show(title, doc);
                self.detail.draw(frame, panes.detail, Focus::Elsewhere);
            }
            // What an agent claimed is half of a recorded correction, so it gets rows even where they are few.
            Some(selected) if panes.has_peek || rows.height > 2 * PEEK_ROWS && selected.has_claim() => {
                peek = sections::peek(selected, rows.width, ui);
            }
            Some(_) => {}
        }
        let reported = self.report.latest().map(|shown| &shown.report.corrections);
        self.decisions.list.draw_with_details(frame, rows, &peek, |subject| {
            let is_left_out = reported.is_some_and(|all| all.iter().all(|listed| listed.id() != subject.id()));
            subject.row(if is_left_out && !subject.is_undecided() { Tone::Dim } else { Tone::Plain }, ui)
        });
        layout::draw_slider(frame, panes.slider, self.report.level, self.report.current().map(|shown| shown.tokens));
        self.report.pane.draw(frame, panes.report, Focus::Elsewhere);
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
