//! The Rules screen: each rule with whether it held, and what else the user keeps saying.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::corrections::{Agents, Decide, DecisionList, Subject};
use super::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use super::screen::{Event, Loading, Offer, Parts, Screen, Tab, Ui};
use super::widgets::layout;
use super::widgets::list::Section;
use super::widgets::paint::{self, Focus};
use super::widgets::pane::Pane;
use crate::ops::rules::BEST;
use crate::rules::rule::{Origin, Rule};
use crate::rules::suggestion::Kind;
use crate::text::doc::Tone;
use crate::text::filter::Filter;

actions! {
    enum Action "Rules" {
        Evidence "evidence"        "enter" "evidence" 3 "list the messages that say it, to read one or reject it";
        ShowAll  "all-suggestions" "v"     ""         0 "show every suggestion, or only the best again";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Decide::GROUP, Agents::GROUP, Everywhere::GROUP, Moving::GROUP];
const SUGGESTIONS: [(Kind, &str); 3] =
    [(Kind::Drafted, "Drafted by your agent"), (Kind::Repeat, "You keep saying"), (Kind::Lasting, "Reads like a rule")];

#[derive(Default)]
pub struct Rules {
    decisions: DecisionList,
    pane: Pane,
    shows_all: bool,
    /// Until all is read, a selection that has not left the top stays at the top.
    has_all: bool,
}

impl Rules {
    /// Hand-written rules can be many, so those that held come after the suggestions.
    fn sections(&self, ui: &Ui) -> Vec<Section<Subject>> {
        let filter = Filter::new(&self.decisions.list.cursor.filter);
        let rules = |is_wanted: fn(&Rule) -> bool| -> Vec<Subject> {
            let wanted = ui.review.rules.iter().filter(|rule| is_wanted(rule)).cloned().map(Subject::Rule);
            wanted.filter(|rule| rule.matches(&filter)).collect()
        };
        let mut sections = vec![
            ("Said again: these did not hold".to_owned(), rules(|rule| rule.again > 0)),
            ("Your rules".to_owned(), rules(|rule| rule.again == 0 && rule.origin != Origin::File)),
        ];
        for (kind, title) in SUGGESTIONS {
            let of_kind = ui.review.suggestions.iter().filter(|suggestion| suggestion.kind == kind).cloned();
            let mut listed: Vec<Subject> =
                of_kind.map(Subject::Suggestion).filter(|one| one.matches(&filter)).collect();
            let mut title = title.to_owned();
            if listed.len() > BEST && !self.shows_all && kind != Kind::Drafted {
                title += &format!(" · the best {BEST} of {}; {} shows all", listed.len(), ui.key(Action::ShowAll));
                listed.truncate(BEST);
            }
            sections.push((title, listed));
        }
        sections.push(("Written by hand".to_owned(), rules(|rule| rule.again == 0 && rule.origin == Origin::File)));
        sections
    }

    fn why_empty(&self, ui: &Ui) -> String {
        let (filter, new) = (&self.decisions.list.cursor.filter, ui.key(Decide::New));
        if ui.loading != Loading::Done || ui.is_reviewing {
            "Looking for what you keep saying…".to_owned()
        } else if !filter.is_empty() {
            ui.nothing_matches(filter)
        } else if ui.snapshot.messages.is_empty() {
            format!(
                "No rules yet, and no conversation with an agent to find any in.\n\nA rule is something that you want every agent to know, such as “Run the linter before you finish”. Press {new} to write one."
            )
        } else {
            let ask = ui.key(Agents::Draft);
            format!(
                "No rules yet, and nothing that you have said in three conversations.\n\nPress {new} to write a rule, or {ask} to have your own agent look for some in what you typed."
            )
        }
    }
}

impl Screen for Rules {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, ui: &Ui) -> Offer {
        match (self.decisions.list.selected(), self.decisions.offer(command, ui)) {
            (None, _) if command.is(Action::Evidence) => Offer::No("Nothing is selected."),
            (_, Offer::Yes) if command.is(Agents::Draft) && ui.review.rules.is_empty() => Offer::Urged("ask my agent"),
            (_, offer) => offer,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match command.of() {
            Some(Action::Evidence) => self.decisions.open_selected(ui),
            Some(Action::ShowAll) => {
                self.shows_all ^= true;
                ui.tell(
                    Tone::Plain,
                    if self.shows_all { "Every suggestion is listed." } else { "The best suggestions are listed." },
                );
            }
            None => self.decisions.act(command, ui),
        }
    }

    fn hear(&mut self, event: &Event, ui: &mut Ui) {
        self.decisions.hear(event, ui);
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if self.decisions.list.is_stale((ui.changes.review, self.shows_all)) {
            let stays_at_top = !self.has_all && self.decisions.list.selected_index() == 0;
            self.decisions.list.fill_sections(self.sections(ui));
            if stays_at_top {
                self.decisions.list.cursor.step(Moving::First);
            }
        }
        self.has_all |= ui.loading == Loading::Done && !ui.is_reviewing;
        if let Some(subject) = self.decisions.list.selected() {
            let (title, mut doc) = subject.describe(ui);
            if let Some(note) = &ui.review.note {
                doc.remark(note).gap_above = true;
            }
            self.pane.show_about(subject.id(), title, doc);
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let list = &mut self.decisions.list;
        let source = list.selected().and_then(Subject::source);
        Parts { cursor: Some(&mut list.cursor), pane: Some(&mut self.pane), source, hints: &[] }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        if self.decisions.list.items().is_empty() {
            self.decisions.list.draw_box(frame, body, "Rules");
            return paint::wrapped(frame, &self.why_empty(ui), Tone::Plain, layout::inside(body));
        }
        let list = &mut self.decisions.list;
        let [area, pane] = layout::long_list_and_pane(body, list.height());
        list.draw_box(frame, area, "Rules");
        list.draw(frame, layout::rows_inside(area), |subject| subject.row(Tone::Plain, ui));
        self.pane.draw(frame, pane, Focus::Elsewhere);
    }
}

impl Tab for Rules {
    fn name(&self) -> &'static str {
        "Rules"
    }

    fn badge(&self, ui: &Ui) -> (String, Tone) {
        match ui.review.rules.iter().filter(|rule| rule.again > 0).count() {
            // Until the user has kept a rule, this is the way to the first one.
            0 if ui.review.rules.iter().all(|rule| rule.origin == Origin::File)
                && !ui.review.suggestions.is_empty() =>
            {
                (format!("+{}", ui.review.suggestions.len()), Tone::Accent)
            }
            0 => Default::default(),
            broken => (format!("{broken}!"), Tone::Bad),
        }
    }
}
