//! The Triage screen: one plan's friction, and the evidence for the selected row.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::form::DraftOrigin;
use super::keys::Action;
use super::list::{List, Move};
use super::pane::Pane;
use super::{App, Effect, Purpose, Screen, dialog};
use crate::ops::plans::{Request, friction};
use crate::ops::request::Request as Write;
use crate::plans::evidence;
use crate::plans::friction::{Mark, Row};
use crate::plans::plan::{self, Plan};
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::query::Query;

#[derive(Default)]
pub struct Triage {
    pub plan: Option<Arc<Plan>>,
    pub list: List<Row>,
    pub pane: Pane,
    pub shows_all: bool,
    /// The first seqs of the rows marked to be dismissed together.
    pub marked: BTreeSet<u64>,
}

impl App {
    /// Stays with the plan that is shown; with none, takes the latest that has new friction.
    pub(super) fn follow_plan(&mut self) {
        let plans = &self.snapshot.plans;
        let same = self.triage.plan.as_ref().and_then(|shown| self.snapshot.fresh(shown));
        let latest = || {
            plans.iter().max_by_key(|plan| {
                (
                    plan.new_rows() > 0,
                    plan.writable().is_ok(),
                    plan::name_parts(&plan.name).0,
                    plan.events.last().map(|event| event.time),
                )
            })
        };
        match same.cloned() {
            Some(plan) => {
                self.triage.plan = Some(plan);
                self.list_friction();
            }
            None => self.choose_plan(latest().cloned()),
        }
    }

    pub(super) fn choose_plan(&mut self, plan: Option<Arc<Plan>>) {
        self.triage = Triage { plan, shows_all: self.triage.shows_all, ..Triage::default() };
        self.list_friction();
        self.select_new_row(0);
    }

    pub(super) fn list_friction(&mut self) {
        let triage = &mut self.triage;
        let Some(plan) = &triage.plan else { return };
        let query = Query::new(&triage.list.cursor.filter);
        let mut rows =
            if triage.shows_all { plan.events.iter().map(Row::single).collect() } else { plan.friction.clone() };
        if !triage.list.cursor.filter.is_empty() {
            rows.retain(|row| {
                let event = row.first();
                query.matches(&[
                    &format!("#{}", event.seq),
                    event.kind(),
                    &event.event_type,
                    event.gist(),
                    &event.reason,
                    event.task.as_deref().unwrap_or(""),
                    plan.row_mark(row).name(),
                ])
            });
        }
        triage.list.replace(rows, |selected, row| row.seqs().any(|seq| seq == selected.first().seq));
    }

    pub(super) fn select_new_row(&mut self, start: usize) {
        let Some(plan) = &self.triage.plan else { return };
        self.triage.list.select_from(start, |row| row.first().is_friction && plan.row_mark(row) == Mark::New);
    }

    pub(super) fn go_to_event(&mut self, plan: Arc<Plan>, seq: u64) {
        self.triage.shows_all = plan.event(seq).is_some_and(|event| !event.is_friction);
        self.choose_plan(Some(plan));
        self.triage.list.select_from(0, |row| row.seqs().any(|own| own == seq));
        self.screen = Screen::Triage;
    }

    pub(super) fn show_evidence(&mut self) {
        let (title, doc) = match (self.triage.plan.clone(), self.triage.list.selected().cloned()) {
            (Some(plan), Some(row)) => self.evidence(&plan, &row),
            _ => ("Evidence".to_owned(), Doc::default()),
        };
        self.triage.pane.show(title, doc, 0);
    }

    /// Asks for the row's log if that is not the one at hand.
    pub(super) fn evidence(&mut self, plan: &Plan, row: &Row) -> (String, Doc) {
        let wanted = evidence::LogPath::of(plan, row);
        if wanted.as_ref() != self.log.as_ref().map(|(asked, _)| asked) {
            self.effects.extend(wanted.clone().map(Effect::Log));
            self.log = wanted.map(|asked| (asked, None));
        }
        let log = self.log.as_ref().and_then(|(_, tail)| tail.as_ref());
        (evidence::title(plan, row), evidence::describe(plan, row, log, &self.clock, &self.snapshot.root))
    }

    pub(super) fn act_on_triage(&mut self, action: Action) {
        let Some(plan) = self.triage.plan.clone() else { return };
        match (action, self.triage.list.selected().cloned()) {
            (Action::Plans, _) => self.open_picker(dialog::plans(self, None)),
            (Action::NewLearning, _) => self.open_form(plan.clone(), self.loose_origin(&plan)),
            (Action::AllEvents, _) => {
                self.triage.shows_all ^= true;
                self.triage.marked.clear();
                self.list_friction();
            }
            (Action::Curate, Some(row)) => self.open_form(plan, DraftOrigin::Event(row.first().seq)),
            (Action::Mark, Some(row)) => {
                if !self.triage.marked.remove(&row.first().seq) {
                    self.triage.marked.insert(row.first().seq);
                }
                self.triage.list.cursor.step(Move::Down);
            }
            (Action::Dismiss, Some(row)) => self.dismiss(plan, row),
            _ => {}
        }
    }

    fn dismiss(&mut self, plan: Arc<Plan>, selected: Row) {
        let marked = std::mem::take(&mut self.triage.marked);
        let row_of = |seq: &u64| {
            plan.event(*seq).map(|event| if self.triage.shows_all { Row::single(event) } else { plan.row_of(event) })
        };
        let mut rows: Vec<Row> =
            if marked.is_empty() { vec![selected] } else { marked.iter().filter_map(row_of).collect() };
        rows.retain(|row| row.first().is_friction && plan.row_mark(row) != Mark::Curated);
        let dismissed = rows.iter().any(|row| plan.row_mark(row) == Mark::New);
        let what = match &rows[..] {
            [] => return self.tell(Tone::Caution, "Only friction that has no learning can be dismissed."),
            [row] => format!("#{}", row.first().seq),
            rows => text::count(rows.len(), "row"),
        };
        let seqs: BTreeSet<u64> = rows.iter().flat_map(Row::seqs).collect();
        if dismissed {
            let is_left = |row: &Row| {
                row.first().is_friction && plan.row_mark(row) == Mark::New && !seqs.contains(&row.first().seq)
            };
            self.triage.list.select_from(self.triage.list.cursor.selected, is_left);
        }
        let done = format!("{} {what}", if dismissed { "Dismissed" } else { "Restored" });
        self.apply(
            Purpose::Act(done),
            Write::Plans(Request::Triage {
                plan: Some(plan.folder.display().to_string()),
                seqs: rows.iter().map(|row| row.first().seq).collect(),
                triage: if dismissed { friction::Triage::Dismiss } else { friction::Triage::Restore },
            }),
        );
    }
}
