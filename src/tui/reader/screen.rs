//! The reader's keys, and the box around its view.

use std::collections::VecDeque;
use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::folds::Folds;
use super::outline;
use super::resume::Resume;
use super::sheet::{Spot, Way};
use super::view::{Aim, View};
use super::window::Version;
use crate::files::place::Place;
use crate::index::{Conversation, Query, Said};
use crate::model::correction::{CorrectionId, Sighting};
use crate::model::turn::TurnKind;
use crate::ops::request::Request;
use crate::ops::rules::RuleRequest;
use crate::rules::Verb;
use crate::text::doc::Tone;
use crate::text::{self, count};
use crate::tui::effect::Write;
use crate::tui::fetch::Fetch;
use crate::tui::keys::{Actions, Command, Everywhere, Group, actions};
use crate::tui::screen::{Event, Offer, Parts, Screen, Ui};
use crate::tui::widgets::input::Input;
use crate::tui::widgets::layout;
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::theme::span;

actions! {
    enum Action "Reading a conversation" {
        Back            "back"           "esc"        "back"    0 "go back to where you came from";
        NextHit         "next-hit"       "n"          "hit"     1 "next hit of the search";
        PreviousHit     "last-hit"       "N"          "hit"     1 "previous hit";
        Search          "search-within"  "/"          "search"  3 "search this conversation";
        NextMessage     "next-message"   "J"          "message" 2 "select the next message";
        PreviousMessage "last-message"   "K"          "message" 2 "select the previous message";
        NextTyped       "next-typed"     "]"          "yours"   7 "go to the next message that you typed";
        PreviousTyped   "last-typed"     "["          "yours"   7 "go to the previous message that you typed";
        Calls           "tool-calls"     "t"          "tools"   3 "unfold all tool calls, or fold them";
        Unfold          "unfold"         "enter"      "unfold"  1 "unfold the selected tool calls, subagent or summary, or fold them";
        Keep            "keep-message"   "c"          "keep"    1 "keep the selected message as a correction";
        Copy            "copy-message"   "y"          "copy"    4 "copy the selected message";
        Resume          "resume"         "R"          "resume"  2 "leave, and resume this conversation";
        Down            "down"           "j down"     ""        0 "a row down";
        Up              "up"             "k up"       ""        0 "a row up";
        HalfDown        "half-page-down" "ctrl-d"     ""        0 "half a page down";
        HalfUp          "half-page-up"   "ctrl-u"     ""        0 "half a page up";
        PageDown        "page-down"      "pgdn space" ""        0 "a page down";
        PageUp          "page-up"        "pgup b"     ""        0 "a page up";
        First           "first"          "g home"     ""        0 "go to the start";
        Last            "last"           "G end"      ""        0 "go to the end";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Everywhere::GROUP];
const TYPING_HINTS: &[(&str, &str)] = &[("enter", "done"), ("esc", "cancel")];
const WIDEST_OUTLINE: u16 = 70;

/// A query that is being typed, and what to go back to if it is cancelled.
struct Typing {
    input: Input,
    query: Query,
    top: Spot,
    selected: usize,
}

pub struct Reader {
    view: View,
    said: Fetch<Version, Vec<Said>>,
    /// The message to open at, once the conversation's messages have been read.
    seeks_message: Option<(CorrectionId, Sighting)>,
    typing: Option<Typing>,
    /// Once the hits have been read, the first from this turn on is to be shown.
    seeks_from: Option<usize>,
    /// Keys that came before the turns that they act on.
    early: VecDeque<Action>,
    /// How many turns it had when it was opened, or when its end was last in view.
    known_turns: usize,
    was_in_project: bool,
}

pub fn task_of(conversation: &Conversation) -> &str {
    conversation.session.task.as_deref().unwrap_or("No task")
}

/// `fix/tides · claude 5e551009`.
pub fn name_of(conversation: &Conversation) -> String {
    let (session, branch) = (&conversation.session, text::shorten(conversation.branch().unwrap_or_default(), 32));
    text::join([branch, format!("{} {}", session.source.name(), session.label())], " · ")
}

impl Reader {
    /// Opens at a turn, with the matches of `query` marked.
    pub fn new(conversation: Arc<Conversation>, query: Query, turn: usize, ui: &Ui) -> Self {
        let known_turns = conversation.turn_count();
        let view = View::new(conversation, query, turn, Aim::InContext, ui);
        let said = Fetch::new(|_, library, version: &Version| library.said(&version.0));
        Self {
            view,
            said,
            seeks_message: None,
            typing: None,
            seeks_from: None,
            early: VecDeque::new(),
            known_turns,
            was_in_project: false,
        }
    }

    /// Opens where a message was typed, if that was in a conversation whose transcript is still here.
    pub fn at(id: CorrectionId, seen: &Sighting, ui: &Ui) -> Option<Self> {
        let conversation = ui.snapshot.conversations.of(seen.source, seen.session.as_ref()?)?;
        Some(Self {
            seeks_message: Some((id, seen.clone())),
            ..Self::new(conversation.clone(), Query::default(), 0, ui)
        })
    }

    fn said(&self) -> &[Said] {
        self.said.latest().map_or(&[], Vec::as_slice)
    }

    /// The conversation as it is now, if it is one of this project's.
    fn in_project<'a>(&self, ui: &'a Ui) -> Option<&'a Arc<Conversation>> {
        let session = &self.view.conversation().session;
        ui.snapshot.conversations.of(session.source, &session.id)
    }

    /// The fold that the selected turn belongs to, by its first turn, and whether it is open.
    fn fold(&self) -> Option<(usize, bool)> {
        let (turn, selected, folds) = (self.view.selected_turn()?, self.view.selected(), self.view.folds());
        if turn.kind == TurnKind::Compaction && !turn.text.is_empty() && !turn.by_subagent {
            return Some((selected, folds.is_summary_open(selected)));
        }
        self.view.window().run_of(selected).map(|run| (run.start, folds.is_run_open(run.start)))
    }

    fn offer_keeping(&self, ui: &Ui) -> Offer {
        let Some(TurnKind::Typed { id, .. }) = self.view.selected_turn().map(|turn| &turn.kind) else {
            return Offer::No("Only a message that you typed can be kept as a correction. Select one first.");
        };
        if self.in_project(ui).is_none() {
            return Offer::No("It was typed in another project. Open dwp-tui there to keep it.");
        }
        let stands = ui.snapshot.rules.standing().any(|rule| rule.message_id() == *id);
        Offer::unless(stands, "It stands as a correction already.")
    }

    fn offer_action(&self, action: Action, ui: &Ui) -> Offer {
        match action {
            Action::NextHit | Action::PreviousHit if self.view.query().is_empty() => {
                Offer::No("Search for something first.")
            }
            Action::NextHit | Action::PreviousHit => {
                Offer::unless(self.view.folds().hits.is_empty(), "Nothing here matches.")
            }
            Action::Unfold => {
                self.fold().map_or(Offer::Absent, |(_, is_open)| Offer::As(if is_open { "fold" } else { "unfold" }))
            }
            Action::Keep => self.offer_keeping(ui),
            _ => Offer::Yes,
        }
    }

    /// The view must be ready.
    fn carry_out(&mut self, action: Action, ui: &mut Ui) {
        let (page, last) = (self.view.page(), self.view.conversation().turn_count() - 1);
        match action {
            Action::Down => self.scroll(Way::Down, 1),
            Action::Up => self.scroll(Way::Up, 1),
            Action::HalfDown => self.scroll(Way::Down, page.div_ceil(2)),
            Action::HalfUp => self.scroll(Way::Up, page.div_ceil(2)),
            Action::PageDown => self.scroll(Way::Down, page),
            Action::PageUp => self.scroll(Way::Up, page),
            Action::First => self.view.go_to(0, Aim::Top),
            Action::Last => self.view.go_to(last, Aim::Bottom),
            Action::NextMessage => self.view.select_neighbour(Way::Down),
            Action::PreviousMessage => self.view.select_neighbour(Way::Up),
            Action::NextTyped => self.go_to_typed(Way::Down, ui),
            Action::PreviousTyped => self.go_to_typed(Way::Up, ui),
            Action::NextHit => self.go_to_hit(Way::Down, ui),
            Action::PreviousHit => self.go_to_hit(Way::Up, ui),
            Action::Calls => {
                self.view.refold(Folds::toggle_calls);
                ui.tell(
                    Tone::Plain,
                    if self.view.folds().shows_calls { "Tool calls are unfolded." } else { "Tool calls are folded." },
                );
            }
            Action::Unfold => {
                if let Some((first, _)) = self.fold() {
                    self.view.refold(|folds| folds.toggle(first));
                }
            }
            Action::Keep => self.keep(ui),
            Action::Copy => self.copy(ui),
            Action::Back | Action::Search | Action::Resume => {}
        }
    }

    /// Where the view can go no further, the selection goes on, so that these keys reach every message.
    fn scroll(&mut self, way: Way, rows: usize) {
        if !self.view.scroll(way, rows) {
            self.view.select_neighbour(way);
        }
    }

    fn go_to_typed(&mut self, way: Way, ui: &mut Ui) {
        let typed: Vec<usize> = self.said().iter().map(|said| said.turn).collect();
        match beyond(&typed, self.view.selected(), way) {
            Some(turn) => self.view.go_to(turn, Aim::Top),
            None => ui.tell(
                Tone::Plain,
                format!("You typed nothing {} this.", if way == Way::Up { "before" } else { "after" }),
            ),
        }
    }

    fn go_to_hit(&mut self, way: Way, ui: &mut Ui) {
        if self.view.scroll_to_hit(way) {
            return;
        }
        let hits = &self.view.folds().hits;
        let turn = beyond(hits, self.view.selected(), way).unwrap_or_else(|| {
            let (words, turn) = match way {
                _ if hits.len() == 1 => ("This is the only hit.", hits[0]),
                Way::Up => ("Round to the last hit.", hits[hits.len() - 1]),
                Way::Down => ("Round to the first hit.", hits[0]),
            };
            ui.tell(Tone::Plain, words);
            turn
        });
        self.view.go_to(turn, Aim::NextHit);
    }

    fn keep(&self, ui: &mut Ui) {
        let Some(turn) = self.view.selected_turn() else { return };
        if let TurnKind::Typed { id, .. } = turn.kind {
            let request = Request::Rules(RuleRequest::Decide { ids: vec![id.to_string()], verb: Verb::Confirm });
            ui.write(Write::saying(request, format!("Kept “{}”", text::shorten(&turn.text, 44))));
        }
    }

    /// A folded run is copied whole.
    fn copy(&self, ui: &mut Ui) {
        let (window, selected) = (self.view.window(), self.view.selected());
        let (numbers, what) = match window.run_of(selected) {
            Some(run) if self.view.folds().is_run_open(run.start) || self.view.folds().is_hit(selected) => {
                (selected..selected + 1, "tool call")
            }
            Some(run) if window.slice(run.clone())[0].by_subagent => (run, "subagent's work"),
            Some(run) => (run, "list of tool calls"),
            None => (selected..selected + 1, "message"),
        };
        match text::join(window.slice(numbers).iter().map(|turn| &turn.text), "\n") {
            words if words.is_empty() => ui.tell(Tone::Caution, "There are no words here to copy."),
            words => ui.copy(words, what, &format!("show {}", self.view.conversation().session.label())),
        }
    }

    fn type_in(&mut self, event: &Event) {
        let Some(typing) = &mut self.typing else { return };
        match event {
            Event::Key(key) if key.code == KeyCode::Enter => return self.typing = None,
            Event::Key(key) if key.code == KeyCode::Esc => {
                self.view.search(typing.query.clone());
                self.view.go_to(typing.selected, Aim::Row(typing.top));
                return (self.typing, self.seeks_from) = (None, None);
            }
            Event::Key(key) => typing.input.key(*key),
            Event::Paste(pasted) => typing.input.paste(pasted),
            _ => return,
        }
        self.view.go_to(typing.selected, Aim::Row(typing.top));
        self.view.search(Query::new(&typing.input.text()));
        self.seeks_from = Some(typing.selected);
    }

    /// `hit 3 of 12`.
    fn search_position(&self) -> (String, Tone) {
        let hits = &self.view.folds().hits;
        match hits.binary_search(&self.view.selected()) {
            _ if self.view.query().is_empty() => Default::default(),
            _ if hits.is_empty() => ("no match".to_owned(), Tone::Bad),
            Ok(at) => (format!("hit {} of {}", at + 1, text::thousands(hits.len())), Tone::Plain),
            Err(_) => (count(hits.len(), "hit"), Tone::Plain),
        }
    }

    /// The search goes into the bottom border, so that starting one moves nothing.
    fn draw_bottom_border(&mut self, frame: &mut Frame, area: Rect) {
        let (turns, progress) = (self.view.conversation().turn_count(), self.view.progress());
        if progress == Some(100) {
            self.known_turns = self.view.window().numbers().end;
        }
        let notes = [
            self.search_position(),
            (if turns > self.known_turns { "↓ new".to_owned() } else { String::new() }, Tone::Good),
            (
                progress
                    .map(|done| if done == 100 { "end".to_owned() } else { format!("{done}%") })
                    .unwrap_or_default(),
                Tone::Dim,
            ),
        ];
        let mut line = Line::default();
        for (words, tone) in notes.into_iter().filter(|(words, _)| !words.is_empty()) {
            line.extend([span(if line.spans.is_empty() { " " } else { "· " }, Tone::Dim), span(words + " ", tone)]);
        }
        let room = area.width.saturating_sub(line.width() as u16 + 8);
        paint::on_bottom_border(frame, line, area);

        let typed = self.typing.as_ref().map_or(self.view.query().typed().to_owned(), |typing| typing.input.text());
        if self.typing.is_none() && typed.is_empty() {
            return;
        }
        let field = Rect::new(area.x + 4, area.bottom() - 1, room.min(typed.width().min(room.into()) as u16 + 1), 1);
        let whole = Rect { x: field.x - 2, width: field.width + 2, ..field };
        frame.render_widget(Clear, whole);
        frame.render_widget(span(" /", Tone::Title), whole);
        match &self.typing {
            Some(typing) => typing.input.draw_focused(frame, field),
            None => frame.render_widget(span(text::shorten(&typed, room.into()), Tone::Strong), field),
        }
    }
}

/// The nearest of `turns`, which are in order, that lies that way from `from`.
fn beyond(turns: &[usize], from: usize, way: Way) -> Option<usize> {
    match way {
        Way::Up => turns.iter().copied().rfind(|turn| *turn < from),
        Way::Down => turns.iter().copied().find(|turn| *turn > from),
    }
}

impl Screen for Reader {
    fn keys(&self) -> &'static [Group] {
        if self.typing.is_some() { &[] } else { KEYS }
    }

    fn offer(&self, command: Command, ui: &Ui) -> Offer {
        match command.of() {
            None if command.is(Everywhere::NextScreen) || command.is(Everywhere::Quit) => Offer::As(""),
            None | Some(Action::Back) => Offer::Yes,
            Some(_) if self.view.is_gone() => Offer::Absent,
            // Whether it works is not known yet, so it is taken and the footer says nothing.
            Some(Action::Keep | Action::Unfold) if self.view.selected_turn().is_none() || !self.early.is_empty() => {
                Offer::As("")
            }
            Some(Action::NextHit | Action::PreviousHit) if !self.view.is_ready() && !self.view.query().is_empty() => {
                Offer::Yes
            }
            Some(action) => self.offer_action(action, ui),
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match command.of() {
            Some(Action::Back) => ui.close(),
            Some(Action::Resume) => ui.open(Resume::new(self.view.conversation().clone())),
            Some(Action::Search) => {
                let (query, top, selected) = (self.view.query().clone(), self.view.top(), self.view.selected());
                self.typing = Some(Typing { input: Input::line(""), query, top, selected });
                self.view.search(Query::default());
            }
            action => self.early.extend(action),
        }
    }

    fn hear(&mut self, event: &Event, _: &mut Ui) {
        self.type_in(event);
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if let Some(now) = self.in_project(ui) {
            self.view.follow(now);
            self.was_in_project = true;
        }
        self.said.ask(ui, Version(self.view.conversation().clone()));
        if self.said.latest().is_none() {
            return;
        }
        if let Some((id, seen)) = self.seeks_message.take() {
            match Said::turn_of(self.said(), id, &seen) {
                Some(turn) => self.view.go_to(turn, Aim::InContext),
                None => ui.tell(Tone::Caution, "Its transcript no longer holds that message."),
            }
        }
        self.view.refresh(ui);
        while self.view.is_ready() {
            if let Some(from) = self.seeks_from.take() {
                let hits = &self.view.folds().hits;
                let first = hits.iter().find(|turn| **turn >= from).or(hits.first()).copied();
                if let Some(turn) = first {
                    self.view.go_to(turn, Aim::NextHit);
                }
            } else if let Some(action) = self.early.pop_front() {
                match self.offer_action(action, ui) {
                    Offer::No(why) => ui.tell(Tone::Caution, why),
                    _ => self.carry_out(action, ui),
                }
            } else {
                break;
            }
            self.view.refresh(ui);
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let file = self.view.conversation().file_of(self.view.selected());
        let source = self.view.selected_turn().map(|turn| Place::new(file.clone(), turn.line));
        Parts { source, hints: if self.typing.is_some() { TYPING_HINTS } else { &[] }, ..Parts::default() }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let conversation = self.view.conversation().clone();
        let has_outline =
            body.width >= layout::WIDE && self.said.latest().map_or(conversation.summary.messages, Vec::len) > 1;
        let beside = if has_outline { (body.width - layout::PROSE_WIDTH - 6).min(WIDEST_OUTLINE) } else { 0 };
        let [contents, area] = Layout::horizontal([Length(beside), Fill(1)]).areas(body);
        paint::boxed(frame, area, task_of(&conversation), &name_of(&conversation), Focus::Here);
        let (inside, back) = (layout::inside(area), ui.key(Action::Back));
        if self.view.is_gone() || self.was_in_project && self.in_project(ui).is_none() {
            let words = format!("Its transcript has been deleted, or can no longer be read. Press {back} to go back.");
            return paint::wrapped(frame, &words, Tone::Caution, inside);
        }
        self.view.draw(frame, inside);
        if self.view.window().numbers().is_empty() {
            paint::wrapped(frame, &format!("Reading the conversation… Press {back} to go back."), Tone::Dim, inside);
        }
        self.draw_bottom_border(frame, area);
        if has_outline {
            let keys = format!("{} and {} jump", ui.key(Action::PreviousTyped), ui.key(Action::NextTyped));
            outline::draw(frame, contents, self.said(), self.view.selected(), &keys);
        }
    }
}
