//! The Triage screen: one plan's friction, and the evidence for the selected row.

mod rows;

use std::collections::BTreeSet;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::dialogs::Picker;
use super::effect::Write;
use super::evidence::Evidence;
use super::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use super::learning_form::{self, Origin};
use super::plan_picker::Plans;
use super::screen::{Destination, Event, Loading, Offer, Parts, Screen, Tab, Ui};
use super::widgets::layout;
use super::widgets::list::List;
use super::widgets::paint::{self, Focus};
use crate::ops::plans::{self, friction};
use crate::ops::request::Request;
use crate::plans::friction::{Mark, Row};
use crate::plans::plan::{self, Plan};
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::query::Query;

actions! {
    pub enum Action "Triage" {
        Curate      "curate"       "a enter" "curate"  1 "write a learning about the event";
        Dismiss     "dismiss"      "x"       "dismiss" 1 "dismiss or restore the row, or all marked rows";
        Mark        "mark"         "space"   "mark"    4 "mark the row, to dismiss several at once";
        Plans       "plans"        "p"       "plan"    3 "choose the plan";
        AllEvents   "all-events"   "v"       "all"     5 "show every event of the journal, not only friction";
        NewLearning "new-learning" "n"       "new"     6 "write a learning with no event: section-only or unanchored";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Everywhere::GROUP, Moving::GROUP];

#[derive(Default)]
pub struct Triage {
    plan: Option<Arc<Plan>>,
    list: List<Row>,
    evidence: Evidence,
    shows_all: bool,
}

impl Triage {
    /// Stays with the plan that is shown; with none, takes the latest that has new friction.
    fn follow_plan(&mut self, ui: &Ui) {
        match self.plan.as_ref().and_then(|shown| ui.snapshot.fresh(shown)) {
            Some(plan) => {
                self.plan = Some(plan.clone());
                self.list_friction();
            }
            None => {
                let latest =
                    ui.snapshot.plans.iter().max_by_key(|plan| {
                        (plan.new_rows() > 0, plan.writable().is_ok(), plan::name_parts(&plan.name).0)
                    });
                self.choose_plan(latest.cloned());
            }
        }
    }

    fn choose_plan(&mut self, plan: Option<Arc<Plan>>) {
        *self = Self { plan, shows_all: self.shows_all, ..Self::default() };
        self.list_friction();
        self.select_new_row(0, &BTreeSet::new());
    }

    fn list_friction(&mut self) {
        let Some(plan) = &self.plan else { return };
        let query = Query::new(&self.list.cursor.filter);
        let mut rows =
            if self.shows_all { plan.events.iter().map(Row::single).collect() } else { plan.friction.clone() };
        if !self.list.cursor.filter.is_empty() {
            rows.retain(|row| {
                let event = row.first();
                let task = event.task.as_deref().unwrap_or("");
                query.matches(&[
                    &format!("#{}", event.seq),
                    event.kind(),
                    event.gist(),
                    &event.reason,
                    task,
                    plan.row_mark(row).name(),
                ])
            });
        }
        self.list.fill(rows);
    }

    fn select_new_row(&mut self, start: usize, but: &BTreeSet<u64>) {
        let Some(plan) = &self.plan else { return };
        self.list.select_from(start, |row| {
            row.first().is_friction && plan.row_mark(row) == Mark::New && !but.contains(&row.first().seq)
        });
    }

    fn dismiss(&mut self, plan: &Plan, selected: &Row, ui: &mut Ui) {
        let mut rows: Vec<&Row> = self.list.items().iter().filter(|row| self.list.is_marked(row)).collect();
        rows.extend(rows.is_empty().then_some(selected));
        rows.retain(|row| row.first().is_friction && plan.row_mark(row) != Mark::Curated);
        let dismisses = rows.iter().any(|row| plan.row_mark(row) == Mark::New);
        let what = match &rows[..] {
            [] => return ui.tell(Tone::Caution, "Only friction that has no learning can be dismissed."),
            [row] => format!("#{}", row.first().seq),
            rows => text::count(rows.len(), "row"),
        };
        let seqs: BTreeSet<u64> = rows.iter().map(|row| row.first().seq).collect();
        self.list.cursor.marked.clear();
        if dismisses {
            self.select_new_row(self.list.selected_index(), &seqs);
        }
        let request = plans::Request::Triage {
            plan: Some(plan.folder.display().to_string()),
            seqs: seqs.into_iter().collect(),
            triage: if dismisses { friction::Triage::Dismiss } else { friction::Triage::Restore },
        };
        let says = format!("{} {what}", if dismisses { "Dismissed" } else { "Restored" });
        ui.write(Write::saying(Request::Plans(request), says));
    }

    fn why_empty(&self, ui: &Ui) -> String {
        let filter = &self.list.cursor.filter;
        match self.plan.as_ref().map(|plan| plan.writable()) {
            _ if ui.loading == Loading::Starting => "Reading the workspace…".to_owned(),
            _ if !filter.is_empty() => {
                format!("Nothing matches “{filter}”. Press {} to clear the filter.", ui.key(Everywhere::Clear))
            }
            None => {
                "No Deep Work Plan was found in .dwp/plans. To see this screen filled, run dwp-tui --demo.".to_owned()
            }
            Some(Err(problem)) => format!("{}. Press {} for another plan.", problem.cause, ui.key(Action::Plans)),
            Some(Ok(())) => format!(
                "No friction so far. Press {} for every event, or {} to write a learning without one.",
                ui.key(Action::AllEvents),
                ui.key(Action::NewLearning)
            ),
        }
    }
}

impl Screen for Triage {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, ui: &Ui) -> Offer {
        match (command.of(), &self.plan) {
            (None, _) => Offer::Yes,
            (Some(_), None) => Offer::No("This workspace has no plan."),
            (Some(Action::Curate | Action::Dismiss | Action::Mark), _) => {
                Offer::unless(self.list.selected().is_none(), "No event is selected.")
            }
            (Some(Action::NewLearning), Some(plan)) if Origin::loose(plan, ui).has_draft(plan, ui) => {
                Offer::Urged("✎ draft")
            }
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        let Some(plan) = self.plan.clone() else { return };
        match (command.of(), self.list.selected().cloned()) {
            (Some(Action::Plans), _) => ui.open(Picker::new(Plans::ToTriage(Some(plan.folder.clone())))),
            (Some(Action::NewLearning), _) => learning_form::open(plan.clone(), Origin::loose(&plan, ui), ui),
            (Some(Action::AllEvents), _) => {
                self.shows_all ^= true;
                self.list.cursor.marked.clear();
            }
            (Some(Action::Curate), Some(row)) => learning_form::open(plan, Origin::Event(row.first().seq), ui),
            (Some(Action::Mark), _) => self.list.toggle_mark(),
            (Some(Action::Dismiss), Some(row)) => self.dismiss(&plan, &row, ui),
            _ => {}
        }
    }

    fn hear(&mut self, event: &Event, _: &mut Ui) {
        match event {
            Event::Written(Request::Plans(plans::Request::Add { .. }), Ok(_)) => {
                self.select_new_row(self.list.selected_index() + 1, &BTreeSet::new());
            }
            Event::Undone(Request::Plans(plans::Request::Triage { seqs, .. })) => {
                self.list.select_from(0, |row| seqs.contains(&row.first().seq));
            }
            _ => {}
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if self.list.is_stale((ui.revision, self.shows_all)) {
            self.follow_plan(ui);
        }
        match self.plan.as_ref().zip(self.list.selected()) {
            Some((plan, row)) => self.evidence.show(plan, row, ui),
            None => self.evidence.pane.show("Evidence", Doc::default()),
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let source = self.list.selected().map(|row| row.first().place.clone());
        Parts { cursor: Some(&mut self.list.cursor), pane: Some(&mut self.evidence.pane), source, hints: &[] }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let [list, pane] = layout::list_and_pane(body, self.list.height());
        let name = self.plan.as_ref().map_or("", |plan| &plan.name);
        let title = text::join([if self.shows_all { "Events" } else { "Friction" }, name], " · ");
        self.list.draw_box(frame, list, &title);
        match self.plan.as_ref().filter(|_| !self.list.items().is_empty()) {
            Some(plan) => self.list.draw(frame, layout::rows_inside(list), |row| rows::row(plan, row, ui)),
            None => paint::wrapped(frame, &self.why_empty(ui), Tone::Plain, layout::inside(list)),
        }
        self.evidence.pane.draw(frame, pane, Focus::Elsewhere);
    }
}

impl Tab for Triage {
    fn name(&self) -> &'static str {
        "Triage"
    }

    fn badge(&self, ui: &Ui) -> (String, Tone) {
        let new: usize = ui.snapshot.plans.iter().map(|plan| plan.new_rows()).sum();
        (if new == 0 { String::new() } else { new.to_string() }, Tone::Dim)
    }

    fn status(&self) -> Option<String> {
        self.plan.as_ref().map(|plan| plan.progress())
    }

    fn is_shown(&self, ui: &Ui) -> bool {
        ui.setup.has_plan_folder || !ui.snapshot.plans.is_empty()
    }

    fn arrive(&mut self, destination: &Destination, _: &mut Ui) -> bool {
        match destination {
            Destination::Plan(plan) => self.choose_plan(Some(plan.clone())),
            Destination::Event(plan, seq) => {
                self.shows_all = plan.event(*seq).is_some_and(|event| !event.is_friction);
                self.choose_plan(Some(plan.clone()));
                self.list.select_from(0, |row| row.seqs().any(|own| own == *seq));
            }
            _ => return false,
        }
        true
    }
}
