//! Choosing the session to report on.

use std::sync::Arc;

use crate::model::session::Session;
use crate::report::conversation::facts::branch_of;
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::tui::dialogs::Choices;
use crate::tui::screen::{Destination, Ui};
use crate::tui::widgets::list::{Identity, Item, Row};
use crate::tui::widgets::theme::span;

pub struct Sessions {
    pub current: Option<Arc<Session>>,
}

/// A session among the choices.
pub struct Choice(Arc<Session>);

impl Item for Choice {
    fn identity(&self) -> Identity {
        Identity::of((self.0.source.name(), &self.0.id))
    }
}

impl Choices for Sessions {
    type Choice = Choice;
    const VERB: &'static str = "report on it";

    fn title(&self) -> String {
        "Sessions".to_owned()
    }

    fn all(&self, ui: &Ui) -> Vec<Choice> {
        ui.snapshot.sessions.iter().cloned().map(Choice).collect()
    }

    fn is_in_force(&self, Choice(session): &Choice) -> bool {
        self.current.as_ref().is_some_and(|current| current.id == session.id)
    }

    fn row(&self, Choice(session): &Choice, ui: &Ui) -> Row {
        let (status, age) = (text::shorten(&session.status_label(), 11), ui.clock.ago(session.last_active));
        Row {
            text: (session.task.clone().unwrap_or_else(|| session.label()), Tone::Plain),
            meta: span(format!("{status:<11}  {:<8} {age:>8}", session.source.name()), Tone::Dim).into(),
            ..Row::default()
        }
    }

    fn hidden_words(&self, Choice(session): &Choice) -> String {
        text::join(std::iter::once(&*session.id).chain(session.details.iter().map(|detail| &*detail.text)), " ")
    }

    fn describe(&self, Choice(session): &Choice, ui: &Ui) -> Doc {
        let mut doc = Doc::default();
        doc.field("Session", &*session.id).meta(text::join(["started", &ui.clock.minute(session.started)], " "));
        for detail in &session.details {
            doc.field(detail.label, &detail.text);
        }
        if let Some(conversation) = ui.snapshot.conversations.of(session.source, &session.id) {
            doc.field_if("Branch", branch_of(conversation));
            doc.field_if("Last typed", conversation.said.last().map(|said| text::shorten(&said.message.text, 120)));
        }
        doc.field("File", session.place.label(&ui.snapshot.root));
        doc
    }

    fn choose(&self, Choice(session): &Choice, ui: &mut Ui) {
        ui.go_to(Destination::Report(session.id.to_string()));
    }
}
