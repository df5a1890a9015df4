//! The Triage screen: the friction of one plan or of all, and the evidence for the selected row.

pub mod evidence;
mod link;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use self::evidence::{Evidence, Log};
use self::link::EarlierLearnings;
use super::dialogs::Picker;
use super::effect::Write;
use super::fetch::Fetch;
use super::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use super::learning_form::{self, Origin};
use super::plan_picker::Plans;
use super::screen::{Destination, Event, Loading, Offer, Parts, Screen, Tab, Ui};
use super::widgets::layout;
use super::widgets::list::{Identity, Item, List, Row};
use super::widgets::paint::{self, Focus};
use super::widgets::theme::span;
use crate::ops::plans::PlanRequest;
use crate::ops::plans::{self, Linking};
use crate::ops::request::Request;
use crate::plans::evidence::LogPath;
use crate::plans::friction::{self, TriageStatus};
use crate::plans::plan::Plan;
use crate::plans::triage::{self, Listing, PlanRow, RowId};
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::filter::Filter;

actions! {
    pub enum Action "Triage" {
        Curate      "curate"       "a enter" "curate"    1 "write a learning about the event";
        FromEarlier "from-earlier" "C"       "reuse"     1 "start from the learning that an earlier plan has on the same friction";
        Link        "link"         "="       "link"      2 "link the row to an earlier plan's learning, or unlink a wrong match";
        Dismiss     "dismiss"      "x"       "dismiss"   1 "dismiss or restore the row, or all marked rows";
        Mark        "mark"         "space"   "mark"      4 "mark the row, to dismiss several at once";
        MarkAll     "mark-all"     "M"       "mark all"  6 "mark every new row that is listed";
        Log         "whole-log"    "L"       "log"       3 "read the whole log";
        NextPlan    "next-plan"    "N"       ""          0 "go to the next plan that has new friction";
        Plans       "plans"        "p"       "plan"      3 "choose the plan";
        AllPlans    "all-plans"    "A"       "all plans" 5 "list the rows of all plans, the oldest first, or of one again";
        AllEvents   "all-events"   "v"       "events"    6 "show every event of the journal, not only friction";
        NewLearning "new-learning" "n"       "new"       6 "write a learning with no event: section-only or unanchored";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Everywhere::GROUP, Moving::GROUP];
const KIND_WIDTH: usize = 8;

/// Which rows are listed, before the filter.
#[derive(Clone, Debug, Default, PartialEq)]
struct View {
    /// The folder of the one plan, or `None` for all.
    only: Option<PathBuf>,
    listing: Listing,
}

impl View {
    fn rows(&self, plans: &[Arc<Plan>]) -> Vec<PlanRow> {
        let is_shown = |plan: &&Arc<Plan>| self.only.as_ref().is_none_or(|folder| *folder == plan.folder);
        triage::rows(&plans.iter().filter(is_shown).cloned().collect::<Vec<_>>(), self.listing)
    }
}

pub struct Triage {
    /// The plan that is shown, or that was before all were.
    plan: Option<Arc<Plan>>,
    view: View,
    list: List<PlanRow>,
    evidence: Evidence,
    /// The rows whose logs hold the filter's words, for that revision of the plans.
    in_logs: Fetch<(View, String, u64), HashSet<RowId>>,
}

impl Default for Triage {
    fn default() -> Self {
        let in_logs = Fetch::slow(|context, loaded, (view, typed, _): &(View, String, u64)| {
            plans::friction::search_logs(context, &view.rows(&loaded.snapshot.plans), typed)
        });
        Self { plan: None, view: View::default(), list: List::default(), evidence: Evidence::default(), in_logs }
    }
}

impl Triage {
    /// Stays with the plan that is shown; with none, takes the latest that has new friction.
    fn follow_plan(&mut self, ui: &mut Ui) {
        let Some(fresh) = self.plan.as_ref().and_then(|shown| ui.snapshot.fresh(shown)).cloned() else {
            return self.choose_plan(triage::latest_plan(&ui.snapshot.plans).cloned(), Listing::Friction, ui);
        };
        let had_new_rows = self.plan.replace(fresh.clone()).is_some_and(|before| before.new_rows() > 0);
        self.view.only = self.view.only.as_ref().map(|_| fresh.folder.clone());
        self.list_rows(ui);
        if had_new_rows && fresh.new_rows() == 0 && self.view.only.is_some() {
            let next = self.next_plan(ui).map_or("No plan has new friction left.".to_owned(), |next| {
                let rows = text::count(next.new_rows(), "new row");
                format!("{} goes on to {}, which has {rows}.", ui.key(Action::NextPlan), next.name)
            });
            ui.notice.push((format!("This plan is triaged. {next}"), Tone::Accent));
        }
    }

    fn next_plan<'a>(&self, ui: &'a Ui) -> Option<&'a Arc<Plan>> {
        triage::next_plan(&ui.snapshot.plans, self.plan.as_deref()?)
    }

    fn choose_plan(&mut self, plan: Option<Arc<Plan>>, listing: Listing, ui: &Ui) {
        self.view = View { only: plan.as_ref().map(|plan| plan.folder.clone()), listing };
        (self.plan, self.list) = (plan, List::default());
        self.list_rows(ui);
        self.list.select_from(0, is_new);
    }

    fn list_rows(&mut self, ui: &Ui) {
        let mut rows = self.view.rows(&ui.snapshot.plans);
        if !self.list.cursor.filter.is_empty() {
            let (filter, in_logs) = (Filter::new(&self.list.cursor.filter), self.in_logs.latest());
            rows.retain(|row| row.matches(&filter) || in_logs.is_some_and(|ids| ids.contains(&row.id())));
        }
        if self.view.only.is_some() {
            return self.list.fill(rows);
        }
        let of_plans = rows.chunk_by(|a, b| Arc::ptr_eq(&a.plan, &b.plan));
        self.list.fill_sections(
            of_plans.map(|rows| (format!("{} · {}", rows[0].plan.name, rows[0].plan.progress()), rows.to_vec())),
        );
    }

    fn dismiss(&mut self, selected: PlanRow, ui: &mut Ui) {
        // A row that was marked under an earlier filter counts too.
        let mut rows = self.view.rows(&ui.snapshot.plans);
        rows.retain(|row| self.list.is_marked(row));
        rows.extend(rows.is_empty().then_some(selected));
        let restores = rows.iter().all(|row| row.status() == TriageStatus::Dismissed);
        let triage = if restores { friction::Triage::Restore } else { friction::Triage::Dismiss };
        let rows = rows.iter().map(PlanRow::id).collect();
        ui.write(Write::new(Request::Plans(PlanRequest::TriageRows { rows, triage })));
    }

    fn why_empty(&self, ui: &Ui) -> String {
        let filter = &self.list.cursor.filter;
        match self.plan.as_ref().map(|plan| plan.writable()) {
            _ if ui.loading == Loading::Starting => "Reading the workspace…".to_owned(),
            _ if !filter.is_empty() && self.in_logs.is_waiting() => "Searching the logs…".to_owned(),
            _ if !filter.is_empty() => {
                format!("No row or log holds “{filter}”. Press {} to clear the filter.", ui.key(Everywhere::Clear))
            }
            None => "The plan folder holds no Deep Work Plan yet. What goes wrong while an agent runs one will be listed here. To see this screen filled, run dwp-tui --demo.".to_owned(),
            Some(Err(problem)) if self.view.only.is_some() => {
                format!("{}. Press {} for another plan.", problem.cause, ui.key(Action::Plans))
            }
            Some(_) => format!(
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
        let Some(action) = command.of() else { return Offer::Yes };
        let Some(plan) = &self.plan else { return Offer::No("This workspace has no plan.") };
        match (action, self.list.selected()) {
            (Action::NewLearning, _) if Origin::loose(plan, ui).has_draft(plan, ui) => Offer::Urged("✎ draft"),
            (Action::NextPlan, _) if self.next_plan(ui).is_none() => Offer::No("No other plan has new friction."),
            (Action::NextPlan, _) if plan.new_rows() == 0 => Offer::Urged("next plan"),
            (Action::AllPlans, _) if self.view.only.is_none() => Offer::As("one plan"),
            (Action::AllEvents, _) if self.view.listing == Listing::AllEvents => Offer::As("friction"),
            (
                Action::Curate
                | Action::FromEarlier
                | Action::Link
                | Action::Dismiss
                | Action::Mark
                | Action::MarkAll
                | Action::Log,
                None,
            ) => Offer::No("No event is selected."),
            (Action::Dismiss, Some(row))
                if row.status() == TriageStatus::Dismissed && self.list.cursor.marked.is_empty() =>
            {
                Offer::As("restore")
            }
            (Action::FromEarlier, Some(PlanRow { plan, row })) => {
                Offer::unless(plan.earlier_learning(row).is_none(), "No earlier plan has a learning on this friction.")
            }
            (Action::Link, Some(PlanRow { row, .. })) if !row.first().is_friction => {
                Offer::No("Only friction can be linked to a learning.")
            }
            (Action::Link, Some(PlanRow { plan, row })) if plan.has_match(row) => Offer::As("unlink"),
            (Action::Link, Some(PlanRow { plan, row })) => {
                let has_learnings = |other: &Arc<Plan>| other.order < plan.order && !other.entries.is_empty();
                let has_choice = plan.link(row).is_some() || ui.snapshot.plans.iter().any(has_learnings);
                Offer::unless(!has_choice, "No earlier plan has a learning to link to.")
            }
            (Action::Log, Some(PlanRow { plan, row })) => {
                Offer::unless(LogPath::of(plan, row).is_none(), "The journal names no log for this event.")
            }
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        let selected = self.list.selected().cloned();
        let plan = selected.as_ref().map(|row| &row.plan).or(self.plan.as_ref()).cloned();
        let Some((action, plan)) = command.of().zip(plan) else { return };
        match (action, selected) {
            (Action::Plans, _) => ui.open(Picker::new(Plans::ToTriage(Some(plan.folder.clone())))),
            (Action::NextPlan, _) => self.choose_plan(self.next_plan(ui).cloned(), Listing::Friction, ui),
            (Action::NewLearning, _) => learning_form::open(plan.clone(), Origin::loose(&plan, ui), ui),
            (Action::AllPlans, _) => {
                self.view.only = self.view.only.is_none().then(|| plan.folder.clone());
                self.plan = Some(plan);
                self.list.cursor.marked.clear();
                self.list_rows(ui);
                // A lesson is written where it was first met, so that later plans' rows can show it.
                if self.view.only.is_none() {
                    self.list.select_from(0, is_new);
                }
            }
            (Action::AllEvents, selected) => {
                let is_all = self.view.listing == Listing::AllEvents;
                self.view.listing = if is_all { Listing::Friction } else { Listing::AllEvents };
                self.list.cursor.marked.clear();
                self.list_rows(ui);
                if let Some(was) = selected {
                    select_event(&mut self.list, &was.id());
                }
            }
            (Action::Mark, _) => self.list.toggle_mark(),
            (Action::MarkAll, _) => {
                let new: Vec<_> = self.list.items().iter().filter(|row| is_new(row)).map(Item::identity).collect();
                if new.is_empty() {
                    ui.tell(Tone::Caution, "No row in the list is new.");
                }
                self.list.cursor.marked.extend(new);
            }
            (Action::Curate, Some(listed)) => learning_form::open(plan, Origin::Event(listed.id().seq), ui),
            (Action::FromEarlier, Some(listed)) => learning_form::open_from_earlier(&listed, ui),
            (Action::Link, Some(listed)) if plan.has_match(&listed.row) => link::save(&listed, Linking::Unrelated, ui),
            (Action::Link, Some(listed)) => ui.open(Picker::new(EarlierLearnings(listed))),
            (Action::Dismiss, Some(listed)) => self.dismiss(listed, ui),
            (Action::Log, Some(listed)) => {
                if let Some(path) = LogPath::of(&plan, &listed.row) {
                    ui.open(Log::new(path));
                }
            }
            (_, None) => {}
        }
    }

    fn hear(&mut self, event: &Event, _: &mut Ui) {
        match event {
            Event::Written(Request::Plans(PlanRequest::TriageRows { rows, triage }), Ok(_)) => {
                self.list.cursor.marked.clear();
                if *triage == friction::Triage::Dismiss {
                    let dismissed: HashSet<&RowId> = rows.iter().collect();
                    self.list
                        .select_from(self.list.selected_index(), |row| is_new(row) && !dismissed.contains(&row.id()));
                }
            }
            Event::Written(Request::Plans(PlanRequest::Add { .. }), Ok(_)) => {
                self.list.select_from(self.list.selected_index() + 1, is_new);
            }
            Event::Undone(Request::Plans(PlanRequest::TriageRows { rows, .. })) => {
                select_event(&mut self.list, &rows[0])
            }
            _ => {}
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        let typed = self.list.cursor.filter.clone();
        let has_logs = !typed.is_empty() && self.in_logs.ask(ui, (self.view.clone(), typed, ui.changes.plans));
        if self.list.is_stale(ui.changes.plans) || has_logs {
            self.follow_plan(ui);
        }
        match self.list.selected() {
            Some(PlanRow { plan, row }) => self.evidence.show(plan, row, ui),
            None => self.evidence.pane.show("Evidence", Doc::default()),
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let source = self.list.selected().map(|listed| listed.row.first().place.clone());
        Parts { cursor: Some(&mut self.list.cursor), pane: Some(&mut self.evidence.pane), source, hints: &[] }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let name =
            self.plan.as_ref().map_or("", |plan| if self.view.only.is_some() { &plan.name } else { "all plans" });
        let title =
            text::join([if self.view.listing == Listing::AllEvents { "Events" } else { "Friction" }, name], " · ");
        if self.list.items().is_empty() {
            self.list.draw_box(frame, body, &title);
            return paint::wrapped(frame, &self.why_empty(ui), Tone::Plain, layout::inside(body));
        }
        let [list, pane] = layout::list_and_pane(body, self.list.height());
        self.list.draw_box(frame, list, &title);
        self.list.draw(frame, layout::rows_inside(list), |listed| list_row(listed, list.width, ui));
        self.evidence.pane.draw(frame, pane, Focus::Elsewhere);
    }
}

fn select_event(list: &mut List<PlanRow>, id: &RowId) {
    list.select_from(0, |listed| listed.plan.folder == id.plan && listed.row.seqs().any(|seq| seq == id.seq));
}

impl Tab for Triage {
    fn name(&self) -> &'static str {
        "Triage"
    }

    fn badge(&self, ui: &Ui) -> (String, Tone) {
        (if ui.new_friction == 0 { String::new() } else { ui.new_friction.to_string() }, Tone::Dim)
    }

    fn status(&self) -> Vec<String> {
        let progress = self.plan.iter().filter(|_| self.view.only.is_some()).map(|plan| plan.progress());
        progress.flat_map(|words| [words.clone(), words.replace(" of ", "/")]).collect()
    }

    fn is_shown(&self, ui: &Ui) -> bool {
        ui.has_plans()
    }

    fn arrive(&mut self, destination: &Destination, ui: &mut Ui) -> bool {
        match destination {
            Destination::Plan(plan) => self.choose_plan(Some(plan.clone()), self.view.listing, ui),
            Destination::Event(plan, seq) => {
                let is_friction = plan.event(*seq).is_none_or(|event| event.is_friction);
                self.choose_plan(
                    Some(plan.clone()),
                    if is_friction { Listing::Friction } else { Listing::AllEvents },
                    ui,
                );
                select_event(&mut self.list, &RowId { plan: plan.folder.clone(), seq: *seq });
            }
            _ => return false,
        }
        true
    }
}

impl Item for PlanRow {
    fn identity(&self) -> Identity {
        Identity::of((&self.plan.folder, self.row.first().seq))
    }
}

/// It is friction that nothing has been decided about.
fn is_new(listed: &PlanRow) -> bool {
    listed.row.first().is_friction && listed.status() == TriageStatus::New
}

fn list_row(listed: &PlanRow, width: u16, ui: &Ui) -> Row {
    let (PlanRow { plan, row }, event, status) = (listed, listed.row.first(), listed.status());
    let mark = match status {
        _ if Origin::Event(event.seq).has_draft(plan, ui) => ("✎", Tone::Caution),
        TriageStatus::Curated => ("✓", Tone::Good),
        TriageStatus::Dismissed => ("–", Tone::Dim),
        TriageStatus::New if row.seen_before.count > 0 => ("↻", Tone::Bad),
        TriageStatus::New => ("", Tone::Plain),
    };
    let times = if row.events.len() > 1 { format!(" ×{}", row.events.len()) } else { String::new() };
    let kind = text::shorten(event.kind(), KIND_WIDTH.saturating_sub(times.chars().count())) + &times;
    let tone = match event.kind() {
        _ if !is_new(listed) => Tone::Dim,
        _ if event.check().is_some() => Tone::Bad,
        "adapt" => Tone::Accent,
        _ => Tone::Caution,
    };
    let digits = plan.events.last().map_or(1, |last| last.seq.to_string().len()) + 1;
    // The borders, the cursor, the mark and the spaces between the columns take eight cells.
    let room = usize::from(width).saturating_sub(digits + KIND_WIDTH + 8);
    let lead = vec![
        span(format!("{:>digits$} ", format!("#{}", event.seq)), Tone::Dim),
        span(format!("{kind:<KIND_WIDTH$} "), tone),
    ];
    let tone = if status == TriageStatus::New { Tone::Plain } else { Tone::Dim };
    Row { mark, lead, text: (text::shorten(&row.last().headline(room), 400), tone), ..Row::default() }
}
