//! The Learnings screen: the curated entries of all plans, and their digest.

use std::sync::Arc;

use super::App;
use super::dialog::Dialog;
use super::form::DraftOrigin;
use super::keys::Action;
use super::list::List;
use super::pane::Pane;
use crate::ops::request::Request as Write;
use crate::plans::digest::{Digest, Learning};
use crate::plans::learning::{self, Entry};
use crate::plans::plan::Plan;
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::markdown;
use crate::text::query::Query;

#[derive(Clone, Debug)]
pub struct Listed {
    pub plan: Arc<Plan>,
    position: usize,
}

impl Listed {
    pub fn entry(&self) -> &Entry {
        &self.plan.entries[self.position]
    }

    fn learning(&self) -> Learning<'_> {
        Learning { plan: &self.plan, entry: self.entry() }
    }
}

#[derive(Default)]
pub struct Learnings {
    pub list: List<Listed>,
    pub pane: Pane,
    /// Made when it is asked for, and again on each reload.
    digest: Option<Arc<Doc>>,
}

impl App {
    pub(super) fn list_learnings(&mut self) {
        let query = Query::new(&self.learnings.list.cursor.filter);
        let all = self
            .snapshot
            .plans
            .iter()
            .rev()
            .flat_map(|plan| (0..plan.entries.len()).map(|position| Listed { plan: plan.clone(), position }));
        let listed = all.filter(|listed| {
            let lesson = &listed.entry().lesson;
            query.matches(&[
                &listed.plan.name,
                &listed.entry().id,
                &lesson.category,
                lesson.section.as_deref().unwrap_or(""),
                &lesson.finding,
                &lesson.proposal,
            ])
        });
        let same = |a: &Listed, b: &Listed| {
            a.plan.folder == b.plan.folder
                && a.entry().id == b.entry().id
                && (a.position == b.position || !learning::is_duplicated(&b.plan.entries, &b.entry().id))
        };
        self.learnings.list.replace(listed.collect(), same);
        self.learnings.digest = self.learnings.digest.as_ref().map(|_| self.digest());
    }

    fn digest(&self) -> Arc<Doc> {
        Arc::new(Digest::of(&self.snapshot.plans).describe())
    }

    fn reading(&self) -> (String, Arc<Doc>) {
        match (&self.learnings.digest, self.learnings.list.selected()) {
            (Some(digest), _) => ("Digest".to_owned(), digest.clone()),
            (None, Some(listed)) => (listed.learning().label(), Arc::new(listed.learning().describe())),
            (None, None) => ("Entry".to_owned(), Arc::default()),
        }
    }

    pub(super) fn show_learning(&mut self) {
        let (title, doc) = self.reading();
        self.learnings.pane.show(title, doc, 0);
    }

    pub(super) fn act_on_learnings(&mut self, action: Action) {
        match (action, self.learnings.list.selected().cloned()) {
            (Action::Digest, _) => self.learnings.digest = self.learnings.digest.is_none().then(|| self.digest()),
            (Action::CopyLearning, _) => {
                let (title, doc) = self.reading();
                let (what, command) =
                    if self.learnings.digest.is_some() { ("digest", "learn digest") } else { ("entry", "learn list") };
                self.copy(markdown::titled(&title, &doc), what, command);
            }
            (_, Some(listed)) => self.act_on_entry(action, &listed),
            (_, None) => {}
        }
    }

    fn act_on_entry(&mut self, action: Action, listed: &Listed) {
        let (plan, entry) = (listed.plan.clone(), listed.entry());
        match (action, learning::find(&plan.entries, &entry.id)) {
            (Action::GoToAnchor, _) => match entry.lesson.seq.filter(|&seq| plan.event(seq).is_some()) {
                Some(seq) => self.go_to_event(plan, seq),
                None => self.tell(Tone::Caution, "This entry is not anchored to an event of the journal."),
            },
            (_, Err(problem)) => self.refuse(&problem),
            (Action::EditEntry, _) => self.open_form(plan, DraftOrigin::Entry(entry.clone())),
            (Action::DeleteEntry, _) => {
                let id = text::safe_line(&entry.id);
                let plan = Some(plan.folder.display().to_string());
                let changes = Box::new(Write::Plans(crate::ops::plans::Request::Remove {
                    plan,
                    id: entry.id.clone(),
                    seen: Some(entry.lesson.clone()),
                }));
                self.dialog = Some(Dialog::Question {
                    pane: Pane::new(format!("Delete {id}?"), listed.learning().describe()),
                    done: format!("Deleted {id}"),
                    changes,
                });
            }
            _ => {}
        }
    }
}
