//! Choosing the session to report on, or the project to open.

use std::sync::Arc;

use crate::model::session::{Session, Waiting};
use crate::ops::recover::projects::Project;
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::tui::dialogs::Choices;
use crate::tui::effect::Effect;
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
        let status = match ui.snapshot.conversations.of(session.source, &session.id) {
            Some(conversation) => conversation.summary.waiting.map_or("", Waiting::label).to_owned(),
            None => text::shorten(&session.status_label(), 11),
        };
        let age = ui.clock.ago(session.last_active);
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
            doc.field_if("Branch", conversation.branch());
            doc.field_if("Last typed", conversation.summary.last_typed.as_deref());
        }
        doc.field("File", session.place.label(&ui.snapshot.root));
        doc
    }

    fn choose(&self, Choice(session): &Choice, ui: &mut Ui) {
        ui.go_to(Destination::Report(session.id.to_string()));
    }
}

pub struct Projects(pub Vec<Project>);

impl Item for Project {
    fn identity(&self) -> Identity {
        Identity::of(&self.root)
    }
}

impl Choices for Projects {
    type Choice = Project;
    const VERB: &'static str = "open it";
    const PANE_ROWS: u16 = 2;

    fn title(&self) -> String {
        "This folder is no project. Open one?".to_owned()
    }

    fn all(&self, _: &Ui) -> Vec<Project> {
        self.0.clone()
    }

    fn row(&self, project: &Project, ui: &Ui) -> Row {
        let name = project.root.file_name().unwrap_or(project.root.as_os_str());
        let (size, age) = (text::count(project.conversations, "conversation"), ui.clock.ago(project.last_active));
        Row {
            text: (text::safe_line(&name.to_string_lossy()), Tone::Plain),
            meta: span(format!("{size}  {age:>8}"), Tone::Dim).into(),
            ..Row::default()
        }
    }

    fn hidden_words(&self, project: &Project) -> String {
        text::safe_line(&project.root.to_string_lossy())
    }

    fn describe(&self, project: &Project, _: &Ui) -> Doc {
        let mut doc = Doc::default();
        doc.remark(self.hidden_words(project));
        doc
    }

    fn choose(&self, project: &Project, ui: &mut Ui) {
        ui.emit(Effect::OpenProject(project.root.clone()));
    }
}
