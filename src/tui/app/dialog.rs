//! What opens in front of a screen: something to read, a question, or a list to choose from.

use std::collections::HashSet;
use std::sync::Arc;

use super::form::DraftOrigin;
use super::keys::Action;
use super::list::List;
use super::pane::Pane;
use super::{App, Effect, Purpose};
use crate::files::place::path_label;
use crate::model::correction::CorrectionId;
use crate::model::message::Message;
use crate::model::session::{Activity, Session};
use crate::ops::recover::resume::{self as handoff, Launch};
use crate::ops::request::Request as Write;
use crate::plans::plan::Plan;
use crate::rules::correction::Correction;
use crate::rules::decision::Verb;
use crate::rules::{context, ranking};
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::query::Query;

pub enum Dialog {
    Reader { pane: Pane, about: Option<Arc<Correction>> },
    Question { pane: Pane, done: String, changes: Box<Write> },
    Picker(Picker),
}

impl Dialog {
    pub fn pane(&mut self) -> &mut Pane {
        match self {
            Self::Reader { pane, .. } | Self::Question { pane, .. } | Self::Picker(Picker { pane, .. }) => pane,
        }
    }
}

pub struct Picker {
    pub title: &'static str,
    /// What choosing does, for the footer.
    pub verb: &'static str,
    all: Vec<Arc<Choice>>,
    pub list: List<Arc<Choice>>,
    /// About the selected choice.
    pub pane: Pane,
    /// Makes it again after a reload.
    source: Option<fn(&App) -> Picker>,
}

pub struct Choice {
    /// It is the one in force, or has been chosen before.
    pub is_ticked: bool,
    pub text: String,
    pub meta: String,
    subject: Subject,
}

enum Subject {
    Session(Arc<Session>),
    /// With a correction, the plan is for a learning about it.
    Plan(Arc<Plan>, Option<Arc<Correction>>),
    Message(Arc<Message>),
    Launch(Launch),
}

impl Picker {
    fn new(title: &'static str, verb: &'static str, choices: impl Iterator<Item = Choice>) -> Self {
        Self {
            title,
            verb,
            all: choices.map(Arc::new).collect(),
            list: List::default(),
            pane: Pane::default(),
            source: None,
        }
    }

    pub fn total(&self) -> usize {
        self.all.len()
    }

    pub(super) fn list_choices(&mut self) {
        let query = Query::new(&self.list.cursor.filter);
        self.list.replace(
            self.all.iter().filter(|choice| query.matches(&[&choice.text, &choice.meta])).cloned().collect(),
            |a, b| match (&a.subject, &b.subject) {
                (Subject::Session(a), Subject::Session(b)) => a.id == b.id,
                (Subject::Message(a), Subject::Message(b)) => a.sighting == b.sighting && a.id == b.id,
                _ => Arc::ptr_eq(a, b),
            },
        );
    }
}

pub(super) fn sessions(app: &App) -> Picker {
    let current = app.recover.shown.as_ref().and_then(|shown| shown.report.current.as_ref());
    let choice = |session: &Arc<Session>| Choice {
        is_ticked: current.is_some_and(|current| current.id == session.id),
        text: session.task.clone().unwrap_or_else(|| session.label()),
        meta: format!(
            "{:<11} {:<6} {:>8}",
            text::shorten(&session.status_label(), 11),
            session.source.name(),
            app.clock.ago(session.last_active)
        ),
        subject: Subject::Session(session.clone()),
    };
    Picker {
        source: Some(sessions),
        ..Picker::new("Sessions", "report on it", app.snapshot.sessions.iter().map(choice))
    }
}

pub(super) fn plans(app: &App, for_correction: Option<Arc<Correction>>) -> Picker {
    let title = if for_correction.is_some() { "A learning for which plan?" } else { "Plans" };
    let choice = |plan: &Arc<Plan>| Choice {
        is_ticked: app.triage.plan.as_ref().is_some_and(|shown| shown.folder == plan.folder),
        text: plan.name.clone(),
        meta: if plan.writable().is_ok() { plan.progress() } else { "read-only".to_owned() },
        subject: Subject::Plan(plan.clone(), for_correction.clone()),
    };
    Picker::new(title, "choose", app.snapshot.plans.iter().rev().map(choice))
}

pub(super) fn messages(app: &App) -> Picker {
    let standing: HashSet<CorrectionId> = app
        .snapshot
        .corrections
        .iter()
        .filter(|correction| correction.status.stands())
        .map(|correction| correction.id)
        .collect();
    let choice = |message: &Arc<Message>| Choice {
        is_ticked: standing.contains(&message.id),
        text: message.text.clone(),
        meta: format!("{:<6} {:>8}", message.sighting.source.name(), app.clock.ago(message.sighting.time)),
        subject: Subject::Message(message.clone()),
    };
    Picker {
        source: Some(messages),
        ..Picker::new("All that you typed", "mark as a correction", app.snapshot.messages.iter().map(choice))
    }
}

pub(super) fn launches(app: &App) -> Picker {
    let all = app
        .recover
        .current()
        .map(|shown| handoff::launches(&app.snapshot, &shown.report, &app.setup.config, &app.setup.reports_folder));
    let choice = |launch: Launch| Choice {
        is_ticked: false,
        text: launch.title.clone(),
        meta: String::new(),
        subject: Subject::Launch(launch),
    };
    Picker::new("Leave, and start the agent", "run it", all.into_iter().flatten().map(choice))
}

impl App {
    pub(super) fn open_picker(&mut self, mut picker: Picker) {
        picker.list_choices();
        // Messages are many, so that picker opens ready for a search.
        self.filtering = picker.all.first().is_some_and(|choice| matches!(choice.subject, Subject::Message(_)));
        picker.list.select_from(0, |choice| choice.is_ticked && !self.filtering);
        self.dialog = Some(Dialog::Picker(picker));
    }

    pub(super) fn refresh_picker(&mut self) {
        let Some(Dialog::Picker(Picker { source: Some(source), .. })) = &self.dialog else { return };
        let fresh = source(self);
        if let Some(Dialog::Picker(picker)) = &mut self.dialog {
            picker.all = fresh.all;
            picker.list_choices();
        }
    }

    pub(super) fn show_choice(&mut self) {
        let Some(Dialog::Picker(picker)) = &mut self.dialog else { return };
        let (mut doc, root) = (Doc::default(), &self.snapshot.root);
        match picker.list.selected().map(|choice| &choice.subject) {
            None => {}
            Some(Subject::Session(session)) => {
                doc.field("Session", &*session.id)
                    .meta(text::join(["started", &self.clock.minute(session.started)], " "));
                for detail in &session.details {
                    doc.field(detail.label, &detail.text);
                }
                doc.field("File", session.place.label(root));
            }
            Some(Subject::Plan(plan, _)) => {
                doc.field(
                    "Now",
                    plan.current_task().map_or("finished".to_owned(), |task| {
                        format!("{} ({})", plan.task_label(&task.id), task.status.label())
                    }),
                );
                doc.field(
                    "Holds",
                    format!(
                        "{}, {}",
                        text::count(plan.events.len(), "event"),
                        text::count(plan.entries.len(), "learning")
                    ),
                );
                doc.field("Folder", path_label(&plan.folder, root));
                if let Some(problem) = plan.writable().err() {
                    doc.text(problem.cause).tone(Tone::Caution);
                }
            }
            Some(Subject::Message(message)) => {
                doc.text(&message.text).tone(Tone::Strong);
                doc.field_if("After", message.after.as_ref());
                doc.field_if("Reply", message.reply.as_ref());
            }
            Some(Subject::Launch(launch)) => {
                doc.text(format!("$ {}", launch.command_line())).tone(Tone::Accent);
                doc.remark(format!("in {}", path_label(&launch.folder, root)));
            }
        }
        picker.pane.show(picker.list.cursor.selected.to_string(), doc, 0);
    }

    pub(super) fn receive_context(&mut self, id: CorrectionId, around: &[Activity]) {
        if let Some(Dialog::Reader { pane, about: Some(correction) }) = &mut self.dialog
            && correction.id == id
        {
            pane.show(pane.title.clone(), context::describe(correction, around, &self.clock, &self.snapshot.root), 0);
        }
    }

    pub(super) fn act_on_dialog(&mut self, action: Action) {
        match self.dialog.take().filter(|_| action == Action::Accept) {
            Some(Dialog::Question { done, changes, .. }) => self.apply(Purpose::Act(done), *changes),
            Some(Dialog::Picker(picker)) => {
                picker.list.selected().into_iter().for_each(|choice| self.choose(&choice.subject))
            }
            Some(Dialog::Reader { .. }) | None => {}
        }
    }

    fn choose(&mut self, subject: &Subject) {
        match subject {
            Subject::Session(session) => self.request_report(self.recover.request.level, Some(session.id.to_string())),
            Subject::Plan(plan, correction) => {
                // The picker may have been open through a reload.
                let plan = self.snapshot.fresh(plan).unwrap_or(plan).clone();
                match correction {
                    Some(correction) => self.open_form(plan, DraftOrigin::Correction(correction.clone())),
                    None => self.choose_plan(Some(plan)),
                }
            }
            Subject::Message(message) => {
                let known = self.snapshot.corrections.iter().find(|correction| correction.id == message.id).cloned();
                self.decide(&known.unwrap_or_else(|| Arc::new(ranking::from_message(message))), Verb::Confirm);
            }
            Subject::Launch(_) if self.setup.is_demo => self
                .tell(Tone::Caution, "The demo starts no agent. In your own workspace, this runs the command shown."),
            Subject::Launch(launch) => self.effects.push(Effect::Launch(launch.clone())),
        }
    }
}
