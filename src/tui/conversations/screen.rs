//! The screen's keys, its search box and its layout.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::entry::Entry;
use super::preview::Preview;
use super::results::Results;
use super::rows;
use crate::index::{Projects, Query};
use crate::text::doc::Tone;
use crate::text::{self, thousands};
use crate::tui::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use crate::tui::reader::{Reader, Resume, Way};
use crate::tui::screen::{Destination, Event, Loading, Offer, Parts, Screen, Tab, Ui};
use crate::tui::widgets::input::Input;
use crate::tui::widgets::layout;
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::theme::span;

actions! {
    enum Action "Conversations" {
        Search      "search"       "/"     "search"       1 "search messages, answers, commands, errors, commits, ids and branches";
        Read        "read"         "enter" "read"         1 "read the conversation, at the hit";
        Resume      "resume"       "R"     "resume"       2 "leave, and resume the conversation";
        Recover     "recover-from" "r"     "recover"      3 "show the report on it";
        AllProjects "all-projects" "A"     "all projects" 3 "list and search every project's conversations, or this one's";
        Clear       "clear-search" "esc"   "clear"        2 "clear the search";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Everywhere::GROUP, Moving::GROUP];
const TYPING_HINTS: &[(&str, &str)] = &[("enter", "read"), ("↑↓", "choose"), ("esc", "stop typing")];
/// In fewer rows than this, the list has them all.
const ROWS_FOR_PREVIEW: u16 = 18;

pub struct Conversations {
    input: Input,
    is_typing: bool,
    results: Results,
    /// Enter came before the hits did.
    wants_to_read: bool,
    preview: Preview,
    /// How many rows of the list were last in view.
    page: usize,
    /// What is wrong with a filter that was typed.
    mistake: Option<String>,
}

impl Default for Conversations {
    fn default() -> Self {
        Self {
            input: Input::line(""),
            is_typing: false,
            results: Results::default(),
            wants_to_read: false,
            preview: Preview::default(),
            page: 10,
            mistake: None,
        }
    }
}

impl Conversations {
    fn selected(&self) -> Option<&Entry> {
        self.results.list.selected()
    }

    fn type_in(&mut self, key: KeyEvent) {
        self.wants_to_read = key.code == KeyCode::Enter;
        match (key.code, key.modifiers) {
            (KeyCode::Enter | KeyCode::Esc | KeyCode::Tab, _) => self.is_typing = false,
            (KeyCode::Up, _) | (KeyCode::Char('p'), KeyModifiers::CONTROL) => self.step(Moving::Up, 1),
            (KeyCode::Down, _) | (KeyCode::Char('n'), KeyModifiers::CONTROL) => self.step(Moving::Down, 1),
            (KeyCode::PageUp, _) => self.step(Moving::Up, self.page),
            (KeyCode::PageDown, _) => self.step(Moving::Down, self.page),
            _ => self.input.key(key),
        }
    }

    fn step(&mut self, how: Moving, rows: usize) {
        (0..rows).for_each(|_| _ = self.results.list.cursor.step(how));
    }

    fn go_to_conversation(&mut self, how: Moving) {
        let (entries, at) = (self.results.list.items(), self.results.list.selected_index());
        let rows = match how {
            Moving::Up => entries[..at].iter().rev().position(Entry::is_conversation),
            _ => entries.iter().skip(at + 1).position(Entry::is_conversation),
        };
        self.step(how, rows.map_or(0, |between| between + 1));
    }

    fn read(&self, ui: &mut Ui) {
        let Some(entry) = self.selected() else { return };
        let (query, turn) = entry.hit().map(|hit| (self.results.query.clone(), hit.turn)).unwrap_or_default();
        ui.open(Reader::new(entry.conversation().clone(), query, turn, ui));
    }

    /// Why the list is empty, and what to press.
    fn why_empty(&self, ui: &Ui) -> (String, Tone) {
        let is_everywhere = self.results.projects == Projects::All;
        let first = if self.is_typing { "esc and then " } else { "" };
        let press = |action: Command| format!("Press {first}{}", ui.key(action));
        let (all, reload) = (press(Action::AllProjects.into()), Everywhere::Reload);
        let Some(among) = &self.results.among else {
            let words = match ui.loading {
                Loading::Done => format!(
                    "Reading the conversations of all projects, which is slow only the first time…\n{all} to go back to this one's."
                ),
                Loading::Conversations(done, total @ 1..) => {
                    format!(
                        "Reading conversation {} of {}…\n{} to start on your search meanwhile.",
                        thousands(done),
                        thousands(total),
                        press(Action::Search.into())
                    )
                }
                _ => format!(
                    "Looking for conversations…\n{} to start on your search meanwhile.",
                    press(Action::Search.into())
                ),
            };
            return (words, Tone::Dim);
        };
        let place = if is_everywhere { "any project" } else { "this project" };
        let words = match (among.all.len(), among.warnings.first()) {
            (0, Some(warning)) => {
                let cause = format!("{}: {}", warning.place.label(&ui.snapshot.root), warning.message);
                let next = format!(
                    "{} to list what failed, or {} to try again.",
                    press(Everywhere::Warnings.into()),
                    ui.key(reload)
                );
                return (format!("No conversation could be read.\n{cause}\n{next}"), Tone::Bad);
            }
            (0, None) if is_everywhere => format!(
                "No agent has left a conversation on this machine yet. The command dwp-tui doctor says where they are looked for.\n{} to look again.",
                press(reload.into())
            ),
            (0, None) => format!(
                "No conversation in this project yet. One appears here as soon as you talk to an agent in its folder.\n{all} to see those of other projects."
            ),
            _ => {
                let typed = text::shorten(self.input.text().trim(), 40);
                let next = match is_everywhere {
                    true => format!("{} to clear the search.", press(Action::Clear.into())),
                    false => format!("{all} to search all projects."),
                };
                format!("Nothing in {place} matches “{typed}”.\n{next}")
            }
        };
        (words, Tone::Plain)
    }

    /// The line under the search box.
    fn notice(&self) -> Option<(String, Tone)> {
        let substitution = || self.results.hits()?.substitution(&self.results.asked);
        self.mistake.clone().or_else(substitution).map(|words| (words, Tone::Caution))
    }

    /// `3 of 12`, or `40 hits in 5 conversations`.
    fn tally(&self) -> String {
        let counted =
            |number: usize, noun: &str| text::count(number, noun).replacen(&number.to_string(), &thousands(number), 1);
        match self.results.hits() {
            _ if self.selected().is_none() => String::new(),
            Some(found) => {
                format!("{} in {}", counted(found.total, "hit"), counted(found.conversations, "conversation"))
            }
            None => self.results.list.position(),
        }
    }

    fn draw_search_box(&self, frame: &mut Frame, area: Rect, ui: &Ui) {
        let [prompt, field] = Layout::horizontal([Length(2), Fill(1)]).areas(area.inner(Margin::new(1, 0)));
        frame.render_widget(span("/", if self.is_typing { Tone::Title } else { Tone::Dim }), prompt);
        let (words, tone) = match self.input.text() {
            _ if self.is_typing && !self.input.is_empty() => Default::default(),
            _ if self.is_typing => {
                ("words, a \"phrase\", a hash; from:you agent: branch: since:3d".to_owned(), Tone::Dim)
            }
            typed if typed.is_empty() => (format!("Press {} to search", ui.key(Action::Search)), Tone::Dim),
            typed => (typed, Tone::Strong),
        };
        if self.is_typing {
            self.input.draw_focused(frame, field);
        }
        frame.render_widget(span(text::shorten(&words, field.width.into()), tone), field);
    }

    /// The list's box, and the preview's. While a query is typed they keep their size, whatever is found.
    fn panes(&self, body: Rect) -> [Rect; 2] {
        let is_searching = self.is_typing || !self.input.is_empty();
        let (rows, most) = (self.results.list.height() + 1, body.height / 2 - 1);
        if self.selected().is_none() || body.height < ROWS_FOR_PREVIEW && body.width < layout::WIDE {
            [body, Rect::default()]
        } else if body.width >= layout::WIDE {
            Layout::horizontal([Fill(1), Length((body.width * 9 / 20).min(layout::PROSE_WIDTH + 6))]).areas(body)
        } else {
            Layout::vertical([Length(layout::box_height(if is_searching { usize::MAX } else { rows }, most)), Fill(1)])
                .areas(body)
        }
    }
}

impl Tab for Conversations {
    fn name(&self) -> &'static str {
        "Conversations"
    }

    fn arrive(&mut self, destination: &Destination, _: &mut Ui) -> bool {
        let is_here = matches!(destination, Destination::Search);
        if is_here {
            (self.input, self.is_typing) = (Input::line(""), true);
        }
        is_here
    }
}

impl Screen for Conversations {
    fn keys(&self) -> &'static [Group] {
        if self.is_typing { &[] } else { KEYS }
    }

    fn offer(&self, command: Command, ui: &Ui) -> Offer {
        let session = self.selected().map(|entry| &entry.conversation().session);
        match (command.of(), session) {
            (Some(Action::Read | Action::Resume | Action::Recover), None) => Offer::No("No conversation is selected."),
            (Some(Action::Recover), Some(session)) => Offer::unless(
                ui.snapshot.conversations.of(session.source, &session.id).is_none(),
                "It belongs to another project. Open dwp-tui there for its report.",
            ),
            (Some(Action::AllProjects), _) if self.results.projects == Projects::All => Offer::As("this project"),
            (Some(Action::Clear), _) if self.input.is_empty() => Offer::Absent,
            _ if command.is(Moving::Filter) => Offer::Absent,
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        self.wants_to_read = command.is(Action::Read);
        let conversation = self.selected().map(Entry::conversation).cloned();
        match (command.of(), command.of(), conversation) {
            (Some(Action::Search), ..) => self.is_typing = true,
            (Some(Action::Clear), ..) => self.input = Input::line(""),
            (Some(Action::AllProjects), ..) => {
                self.results.projects =
                    if self.results.projects == Projects::All { Projects::This } else { Projects::All };
            }
            (Some(Action::Resume), _, Some(conversation)) => ui.open(Resume::new(conversation)),
            (Some(Action::Recover), _, Some(conversation)) => {
                ui.go_to(Destination::Report(conversation.session.id.to_string()))
            }
            (_, Some(Moving::ScrollDown), _) => self.preview.scroll(Way::Down),
            (_, Some(Moving::ScrollUp), _) => self.preview.scroll(Way::Up),
            (_, Some(Moving::PageDown), _) => self.step(Moving::Down, self.page),
            (_, Some(Moving::PageUp), _) => self.step(Moving::Up, self.page),
            (_, Some(Moving::NextSection), _) => self.go_to_conversation(Moving::Down),
            (_, Some(Moving::PreviousSection), _) => self.go_to_conversation(Moving::Up),
            _ => {}
        }
    }

    fn hear(&mut self, event: &Event, _: &mut Ui) {
        match event {
            Event::Key(key) if self.is_typing => self.type_in(*key),
            Event::Paste(pasted) if self.is_typing => self.input.paste(pasted),
            _ => {}
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        let query;
        (query, self.mistake) = Query::with_filters(&self.input.text(), &ui.clock);
        let is_current = self.results.refresh(&query, self.page, ui);
        if is_current && std::mem::take(&mut self.wants_to_read) {
            self.read(ui);
        }
        self.preview.refresh(self.results.list.selected(), &self.results.query, ui);
    }

    fn parts(&mut self) -> Parts<'_> {
        let source = self.selected().map(|entry| entry.conversation().session.place.clone());
        let hints = if self.is_typing { TYPING_HINTS } else { &[] };
        Parts { cursor: Some(&mut self.results.list.cursor), pane: None, source, hints }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let [list, preview] = self.panes(body);
        let title = if self.results.projects == Projects::All { "All projects" } else { "This project" };
        paint::boxed(frame, list, title, &self.tally(), Focus::Here);
        let (notice, inside) = (self.notice(), layout::rows_inside(list));
        let [search, below, rows] =
            Layout::vertical([Length(1), Length(notice.is_some().into()), Fill(1)]).areas(inside);
        self.draw_search_box(frame, search, ui);
        if let Some((words, tone)) = notice {
            let below = below.inner(Margin::new(3, 0));
            frame.render_widget(span(text::shorten(&words, below.width.into()), tone), below);
        }
        if self.selected().is_none() {
            let (words, tone) = self.why_empty(ui);
            return paint::wrapped(frame, &words, tone, rows.inner(Margin::new(3, 1)));
        }
        self.page = rows.height.into();
        let Results { list, query, widths, .. } = &mut self.results;
        list.draw(frame, rows, |entry| rows::row(entry, query, widths, rows.width.into(), &ui.clock));
        if !preview.is_empty() {
            self.preview.draw(frame, preview);
        }
    }
}
