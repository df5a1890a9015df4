//! The messages that a rule or a suggestion rests on.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::context::read_in_conversation;
use super::subject::Subject;
use crate::files::place::relative_paths;
use crate::index::Select;
use crate::model::id::MessageId;
use crate::model::message::Message;
use crate::ops::request::Request;
use crate::ops::rules::RuleRequest;
use crate::rules::Quote;
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::filter::Filter;
use crate::text::rendered::without_marks;
use crate::tui::effect::Write;
use crate::tui::fetch::Fetch;
use crate::tui::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use crate::tui::screen::{Offer, Parts, Screen, Ui};
use crate::tui::widgets::layout;
use crate::tui::widgets::list::{Identity, Item, List, Row};
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::pane::Pane;
use crate::tui::widgets::theme::span;

actions! {
    enum Action "The evidence for a rule" {
        Read   "read-evidence"  "enter" "read"     1 "read the message in its conversation";
        Reject "reject-match"   "x"     "not this" 1 "say that the message does not say the rule";
        Back   "close-evidence" "esc q" "back"     0 "go back";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Everywhere::GROUP, Moving::GROUP];

impl Item for Quote {
    fn identity(&self) -> Identity {
        Identity::of((self.id, self.sighting.time))
    }
}

pub struct Messages {
    subject: Subject,
    list: List<Quote>,
    /// Every time that the selected words were typed.
    typed: Fetch<MessageId, Vec<Arc<Message>>>,
    pane: Pane,
}

impl Messages {
    pub fn of(subject: Subject) -> Self {
        let typed = Fetch::new(|_, library, id| library.messages(Select::Ids(&[*id])));
        Self { subject, typed, list: List::default(), pane: Pane::default() }
    }

    fn list_messages(&mut self, ui: &Ui) {
        if let Some(fresh) = ui.review.rules.iter().find(|one| one.rule.id == self.subject.id()) {
            self.subject = Subject::Rule(fresh.clone());
        }
        let again = if let Subject::Rule(rule) = &self.subject { rule.again } else { 0 };
        let (again, before) = self.subject.messages().split_at(again);
        let filter = Filter::new(&self.list.cursor.filter);
        let listed = |quotes: &[Quote]| quotes.iter().filter(|quote| filter.matches(&[&quote.text])).cloned().collect();
        let earlier = if again.is_empty() { "" } else { "Before" };
        self.list.fill_sections([
            ("Said again while it stood".to_owned(), listed(again)),
            (earlier.to_owned(), listed(before)),
        ]);
    }
}

impl Screen for Messages {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match command.of() {
            Some(Action::Back) if !self.list.cursor.filter.is_empty() => Offer::Absent,
            Some(Action::Reject) if !matches!(self.subject, Subject::Rule(_)) => {
                Offer::No("Accept the suggestion first; then its wrong matches can be rejected.")
            }
            Some(Action::Read | Action::Reject) => {
                Offer::unless(self.list.selected().is_none(), "No message is selected.")
            }
            None if command.is(Everywhere::Quit) => Offer::Absent,
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match (command.of(), self.list.selected()) {
            (Some(Action::Read), Some(quote)) => read_in_conversation(quote.id, &quote.sighting, ui),
            (Some(Action::Reject), Some(quote)) => {
                let request =
                    RuleRequest::Reject { rule: self.subject.id().to_string(), message: quote.id.to_string() };
                let says = format!("“{}” no longer counts", text::shorten(&quote.text, 40));
                ui.write(Write::saying(Request::Rules(request), says));
            }
            _ => ui.close(),
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if self.list.is_stale(ui.changes.review) {
            self.list_messages(ui);
        }
        let mut doc = Doc::default();
        let Some(Quote { id, text, sighting }) = self.list.selected() else { return self.pane.show("", doc) };
        doc.text(text).tone(Tone::Strong);
        let session = ui.snapshot.sessions.iter().find(|session| Some(&session.id) == sighting.session.as_ref());
        if let Some(task) = session.and_then(|session| session.task.as_ref()) {
            doc.remark(format!("In “{}”", text::shorten(task, 120)));
        }
        // A few words seldom show by themselves whether they say the rule.
        self.typed.ask(ui, *id);
        let typed = self
            .typed
            .latest()
            .into_iter()
            .flatten()
            .find(|typed| typed.id == *id && typed.sighting.time == sighting.time);
        for (title, words) in
            typed.iter().flat_map(|typed| [("Just before", &typed.after), ("The reply", &typed.reply)])
        {
            if let Some(words) = words {
                doc.subheading(title);
                doc.text(without_marks(&relative_paths(words, &ui.snapshot.root)));
            }
        }
        self.pane.show(text::join([&ui.clock.minute(sighting.time), sighting.source.name()], " · "), doc);
    }

    fn parts(&mut self) -> Parts<'_> {
        let source = self.list.selected().and_then(|quote| quote.sighting.place.clone());
        Parts { cursor: Some(&mut self.list.cursor), pane: Some(&mut self.pane), source, hints: &[] }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let [list, pane] = layout::long_list_and_pane(body, self.list.height());
        self.list.draw_box(frame, list, &format!("Evidence · {}", text::shorten(self.subject.text(), 200)));
        if self.list.items().is_empty() {
            let why = format!("No message is left. Press {} to go back.", ui.key(Action::Back));
            paint::wrapped(frame, &why, Tone::Plain, layout::inside(list));
        }
        self.list.draw(frame, layout::rows_inside(list), |quote| Row {
            lead: vec![span(format!("{:<9}", ui.clock.ago(quote.sighting.time)), Tone::Dim)],
            text: (text::shorten(&quote.text, 400), Tone::Plain),
            ..Row::default()
        });
        self.pane.draw(frame, pane, Focus::Elsewhere);
    }
}
