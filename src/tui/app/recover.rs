//! The Recover screen: corrections, the level, and the report.

use std::sync::Arc;

use super::dialog::{self, Dialog};
use super::keys::Action;
use super::list::{List, Move};
use super::pane::Pane;
use super::{App, Effect, Purpose, Shown, help};
use crate::model::correction::CorrectionId;
use crate::ops::request::Request as Write;
use crate::ops::{delivery, rules};
use crate::report::{CURRENT_TASK, Level, Request};
use crate::rules::context;
use crate::rules::correction::{Correction, Status};
use crate::rules::decision::Verb;
use crate::text;
use crate::text::doc::{Shape, Tone};
use crate::text::problem::Result;
use crate::text::query::Query;

pub struct Recover {
    pub list: List<Arc<Correction>>,
    pub request: Request,
    /// The last report to arrive, which may be for an earlier request.
    pub shown: Option<Arc<Shown>>,
    pub pane: Pane,
    pub shows_set_aside: bool,
    /// To select once the next snapshot lists it.
    pub(super) awaited: Option<CorrectionId>,
}

impl Recover {
    pub fn at(level: Level) -> Self {
        Self {
            list: List::default(),
            request: Request::at(level),
            shown: None,
            pane: Pane::default(),
            shows_set_aside: false,
            awaited: None,
        }
    }

    /// The report of the level that is selected, once it has arrived.
    pub fn current(&self) -> Option<&Arc<Shown>> {
        self.shown.as_ref().filter(|shown| shown.report.level == self.request.level)
    }

    pub fn is_in_report(&self, correction: &Correction) -> bool {
        self.shown.as_ref().is_none_or(|shown| shown.report.corrections.iter().any(|listed| listed.id == correction.id))
    }
}

impl App {
    pub(super) fn list_corrections(&mut self) {
        let recover = &mut self.recover;
        let query = Query::new(&recover.list.cursor.filter);
        let is_listed = |correction: &&Arc<Correction>| {
            let fields = [
                &correction.text,
                correction.claim.as_deref().unwrap_or(""),
                correction.principle.as_deref().unwrap_or(""),
                correction.status.name(),
                correction.latest().source.name(),
            ];
            (recover.shows_set_aside || !correction.status.is_set_aside()) && query.matches(&fields)
        };
        let listed = self.snapshot.corrections.iter().filter(is_listed).cloned().collect();
        recover.list.replace(listed, |a, b| a.id == b.id);
        if let Some(id) = recover.awaited.take() {
            recover.list.select_from(0, |correction| correction.id == id);
        }
    }

    pub(super) fn receive_report(&mut self, request: &Request, shown: Result<Arc<Shown>>) {
        match shown {
            _ if *request != self.recover.request => {}
            Ok(shown) => {
                if self.snapshot.is_empty() {
                    self.recover.pane.show("Nothing to recover yet".to_owned(), help::empty_workspace(self), 0);
                } else {
                    // The list stands for the corrections section.
                    let first = shown
                        .doc
                        .paras
                        .iter()
                        .position(|para| para.shape == Shape::Heading && para.text == CURRENT_TASK);
                    let session = shown.report.current.as_ref().map(|current| current.label()).unwrap_or_default();
                    self.recover.pane.show(
                        text::join([format!("{} report", shown.report.level), session], " · "),
                        shown.doc.clone(),
                        first.unwrap_or(0),
                    );
                }
                self.recover.shown = Some(shown);
            }
            Err(_) => {
                self.tell(Tone::Caution, "The session that you chose is gone; showing the current one.");
                self.request_report(self.recover.request.level, None);
            }
        }
    }

    pub(super) fn request_report(&mut self, level: Level, session: Option<String>) {
        let request = Request { session, ..Request::at(level) };
        if std::mem::replace(&mut self.recover.request, request.clone()) != request {
            self.effects.push(Effect::Report(request));
        }
    }

    pub(super) fn act_on_recover(&mut self, action: Action, which: usize) {
        let (level, session) = (self.recover.request.level.number(), self.recover.request.session.clone());
        match action {
            Action::LevelDown => self.request_report(Level::ALL[level.saturating_sub(1)], session),
            Action::LevelUp => self.request_report(Level::ALL[4.min(level + 1)], session),
            Action::Level => self.request_report(Level::ALL[which], session),
            Action::ShowAside => {
                self.recover.shows_set_aside ^= true;
                self.tell(
                    Tone::Plain,
                    if self.recover.shows_set_aside {
                        "Dismissed and retired ones are listed last."
                    } else {
                        "Dismissed and retired ones are hidden."
                    },
                );
                self.list_corrections();
            }
            Action::NewCorrection => self.open_wording(None),
            Action::Messages => self.open_picker(dialog::messages(self)),
            Action::Sessions => self.open_picker(dialog::sessions(self)),
            Action::Resume => self.open_picker(dialog::launches(self)),
            Action::CopyReport => {
                let Some(shown) = self.recover.current().cloned() else { return };
                self.copy(
                    shown.markdown.clone(),
                    &format!("{} report", shown.report.level),
                    &text::join([format!("recover {level}"), session.unwrap_or_default()], " --session "),
                );
            }
            _ => self
                .recover
                .list
                .selected()
                .cloned()
                .into_iter()
                .for_each(|correction| self.act_on_correction(action, correction)),
        }
    }

    fn act_on_correction(&mut self, action: Action, correction: Arc<Correction>) {
        match action {
            Action::Context => {
                let doc = context::describe(&correction, &[], &self.clock, &self.snapshot.root);
                self.dialog =
                    Some(Dialog::Reader { pane: Pane::new("In its context", doc), about: Some(correction.clone()) });
                self.effects.push(Effect::Around(correction));
            }
            Action::Confirm => self.decide(&correction, Verb::Confirm),
            Action::SetAside => self
                .decide(&correction, if correction.status == Status::Candidate { Verb::Dismiss } else { Verb::Retire }),
            Action::Pin => self.decide(&correction, if correction.pinned { Verb::Unpin } else { Verb::Pin }),
            Action::Reword => self.open_wording(Some(correction)),
            Action::Learn => self.open_picker(dialog::plans(self, Some(correction))),
            Action::Promote => {
                let request = delivery::Request::Promote { ids: vec![correction.id.to_string()] };
                match delivery::preview(&self.snapshot, &request) {
                    Ok(None) => self.tell(Tone::Plain, "It is promoted already, in these words."),
                    Ok(Some(diff)) => self.ask_about_rules(
                        Pane::new("Promote this correction?", diff),
                        format!("Promoted “{}”", gist(&correction)),
                        Write::Delivery(request),
                    ),
                    Err(problem) => self.refuse(&problem),
                }
            }
            _ => {}
        }
    }

    pub(super) fn decide(&mut self, correction: &Arc<Correction>, verb: Verb) {
        let done = format!("{} “{}”", verb.past_tense(), gist(correction));
        // Reviewing takes one key each, so the selection moves on to the next candidate.
        if correction.status == Status::Candidate
            && matches!(verb, Verb::Confirm | Verb::Dismiss)
            && self.recover.list.selected().is_some_and(|selected| selected.id == correction.id)
        {
            self.recover.list.cursor.step(Move::Down);
        }
        let diff = delivery::preview_withdrawal(&self.snapshot, correction)
            .filter(|_| matches!(verb, Verb::Retire | Verb::Dismiss));
        let request = Write::Rules(rules::Request::Decide { ids: vec![correction.id.to_string()], verb });
        match diff {
            Some(diff) => self.ask_about_rules(Pane::new("Retire it, and remove its line?", diff), done, request),
            None => self.apply(Purpose::Act(done), request),
        }
    }

    fn ask_about_rules(&mut self, pane: Pane, done: String, request: Write) {
        self.dialog = Some(Dialog::Question { pane, done, changes: Box::new(request) });
    }
}

fn gist(correction: &Correction) -> String {
    text::shorten(&correction.text, 44)
}
