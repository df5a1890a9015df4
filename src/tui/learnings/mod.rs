//! The Learnings screen: the curated entries of all plans, and their digest.

mod proposal;

use std::collections::HashSet;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use self::proposal::ProposalForm;
use super::dialogs::Question;
use super::effect::Write;
use super::fetch::Fetch;
use super::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use super::learning_form::{self, Origin};
use super::screen::{Destination, Loading, Offer, Parts, Screen, Tab, Ui};
use super::triage;
use super::widgets::layout;
use super::widgets::list::{Identity, Item, List, Row};
use super::widgets::paint::{self, Focus};
use super::widgets::pane::Pane;
use super::widgets::theme::span;
use super::wording_form::WordingForm;
use crate::files::place::Place;
use crate::ops::plans::PlanRequest;
use crate::ops::request::Request;
use crate::plans::digest::Digest;
use crate::plans::entry::{self, Entry};
use crate::plans::learning::{Learning, Urgency};
use crate::plans::plan::{self, LearningsFile, Plan};
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::filter::Filter;
use crate::text::markdown;

actions! {
    enum Action "Learnings" {
        GoToAnchor "go-to-anchor"     "enter" "anchor"  3 "go to the event that the entry is anchored to";
        Edit       "edit-entry"       "e"     "edit"    1 "edit the entry";
        Mark       "mark-proposal"    "m"     "mark"    2 "mark its proposal as open, done or rejected, with a note";
        Promote    "promote-proposal" "P"     "promote" 3 "make its proposal a rule, and write that into the agents' instruction files";
        Delete     "delete-entry"     "D"     "delete"  4 "delete the entry, after asking";
        Digest     "digest"           "d"     "digest"  1 "show the digest of all plans, or the entry again";
        Copy       "copy-learning"    "y"     "copy"    4 "copy the entry, fit to paste into an issue, or the digest";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Everywhere::GROUP, Moving::GROUP];

pub struct Learnings {
    list: List<Listed>,
    pane: Pane,
    shows_digest: bool,
    digest: Fetch<u64, Arc<Doc>>,
}

impl Default for Learnings {
    fn default() -> Self {
        let digest = Fetch::new(|_, loaded, _| Arc::new(Digest::of(&loaded.snapshot.plans).describe()));
        Self { list: List::default(), pane: Pane::default(), shows_digest: false, digest }
    }
}

impl Learnings {
    fn list_entries(&mut self, ui: &Ui) {
        let filter = Filter::new(&self.list.cursor.filter);
        let all = ui.snapshot.plans.iter().rev().flat_map(Listed::all_of);
        self.list.fill(all.filter(|listed| listed.matches(&filter)).collect());
    }

    fn shown(&self) -> (String, Arc<Doc>) {
        match self.list.selected() {
            _ if self.shows_digest => ("Digest".to_owned(), self.digest.latest().cloned().unwrap_or_default()),
            Some(listed) => (listed.learning().label(), Arc::new(listed.learning().describe())),
            None => ("Entry".to_owned(), Arc::default()),
        }
    }

    fn why_empty(&self, ui: &Ui) -> String {
        let filter = &self.list.cursor.filter;
        if ui.loading == Loading::Starting {
            "Reading the workspace…".to_owned()
        } else if !filter.is_empty() {
            ui.nothing_matches(filter)
        } else if ui.snapshot.plans.iter().any(|plan| matches!(plan.learnings_file, LearningsFile::Broken(_))) {
            format!("A learnings file cannot be read. Press {} to see why.", ui.key(Everywhere::Warnings))
        } else {
            format!("None yet. Press {} on an event in Triage to make one.", ui.key(triage::Action::Curate))
        }
    }
}

fn act_on_entry(action: Action, listed: &Listed, ui: &mut Ui) {
    let (plan, entry) = (listed.plan.clone(), listed.entry());
    match (action, entry::find(&plan.entries, &entry.id)) {
        (Action::GoToAnchor, _) => match entry.lesson.seq.filter(|&seq| plan.event(seq).is_some()) {
            Some(seq) => ui.go_to(Destination::Event(plan, seq)),
            None => ui.tell(Tone::Caution, "This entry is not anchored to an event of the journal."),
        },
        (_, Err(problem)) => ui.refuse(&problem),
        (Action::Edit, _) => learning_form::open(plan, Origin::Entry(entry.clone().into()), ui),
        (Action::Mark, _) => ui.open(ProposalForm::new(listed.clone(), ui)),
        (Action::Promote, _) => ui.open(WordingForm::for_proposal(&listed.learning(), ui)),
        (Action::Delete, _) => {
            let (plan, seen) = (listed.folder(), Some(entry.lesson.clone()));
            let request = Request::Plans(PlanRequest::Remove { plan, id: entry.id.clone(), seen });
            let id = text::safe_line(&entry.id);
            let write = Write::saying(request, format!("Deleted {id}"));
            ui.open(Question::new(format!("Delete {id}?"), listed.learning().describe(), write));
        }
        _ => {}
    }
}

impl Screen for Learnings {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match command.of() {
            Some(Action::Digest) if self.shows_digest => Offer::As("entry"),
            Some(Action::Copy) if self.shows_digest => Offer::Yes,
            Some(Action::Digest) | None => Offer::Yes,
            Some(_) => Offer::unless(self.list.selected().is_none(), "No entry is selected."),
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match (command.of(), self.list.selected()) {
            (Some(Action::Digest), _) => self.shows_digest ^= true,
            (Some(Action::Copy), _) if self.shows_digest => {
                let (title, doc) = self.shown();
                ui.copy(markdown::titled(&title, &doc), "digest", "learn digest");
            }
            (Some(Action::Copy), Some(listed)) => {
                let (title, doc) = listed.learning().for_issue(&ui.snapshot.root, &ui.setup.private_names);
                ui.copy(
                    markdown::titled(&title, &doc),
                    "entry",
                    &format!("learn show {}", text::safe_line(&listed.entry().id)),
                );
            }
            (Some(action), Some(listed)) => act_on_entry(action, listed, ui),
            _ => {}
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if self.list.is_stale(ui.changes.plans) {
            self.list_entries(ui);
        }
        if self.shows_digest {
            self.digest.ask(ui, ui.changes.plans);
        }
        let (title, doc) = self.shown();
        self.pane.show(title, doc);
    }

    fn parts(&mut self) -> Parts<'_> {
        let source = self.list.selected().map(|listed| Place::new(listed.plan.learnings_path(), listed.entry().line));
        Parts { cursor: Some(&mut self.list.cursor), pane: Some(&mut self.pane), source, hints: &[] }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        if self.list.items().is_empty() && !self.shows_digest {
            self.list.draw_box(frame, body, "Learnings");
            return paint::wrapped(frame, &self.why_empty(ui), Tone::Plain, layout::inside(body));
        }
        // The digest is long, so the list gives way to it.
        let [list, pane] = layout::list_and_pane(body, if self.shows_digest { 0 } else { self.list.height() });
        self.list.draw_box(frame, list, "Learnings");
        self.list.draw(frame, layout::rows_inside(list), |listed| listed.row(list.width, ui));
        self.pane.draw(frame, pane, Focus::Elsewhere);
    }
}

impl Tab for Learnings {
    fn name(&self) -> &'static str {
        "Learnings"
    }

    fn badge(&self, ui: &Ui) -> (String, Tone) {
        let entries: usize = ui.snapshot.plans.iter().map(|plan| plan.entries.len()).sum();
        (if entries == 0 { String::new() } else { entries.to_string() }, Tone::Dim)
    }

    fn is_shown(&self, ui: &Ui) -> bool {
        ui.has_plans()
    }
}

/// From this width a row has room for its category.
const WITH_CATEGORY: u16 = 76;

/// A learning in the list.
#[derive(Clone)]
struct Listed {
    pub plan: Arc<Plan>,
    position: usize,
    /// Its id is another entry's too.
    is_duplicated: bool,
}

impl Item for Listed {
    fn identity(&self) -> Identity {
        Identity::of((&self.plan.folder, &self.entry().id, self.is_duplicated.then_some(self.position)))
    }
}

impl Listed {
    pub fn all_of(plan: &Arc<Plan>) -> impl Iterator<Item = Self> {
        let duplicated: HashSet<&str> = entry::duplicates(&plan.entries).map(|entry| &*entry.id).collect();
        plan.entries.iter().enumerate().map(move |(position, entry)| Self {
            plan: plan.clone(),
            position,
            is_duplicated: duplicated.contains(&*entry.id),
        })
    }

    pub fn entry(&self) -> &Entry {
        &self.plan.entries[self.position]
    }

    pub fn learning(&self) -> Learning<'_> {
        Learning { plan: &self.plan, entry: self.entry() }
    }

    /// Names its plan in a request.
    pub fn folder(&self) -> Option<String> {
        Some(self.plan.folder.display().to_string())
    }

    pub fn matches(&self, filter: &Filter) -> bool {
        let entry @ Entry { id, lesson, .. } = self.entry();
        let section = lesson.section.as_deref().unwrap_or("");
        let fate = [entry.status().name(), if entry.came_back.count > 0 { "came back" } else { "" }];
        filter.matches(&[
            &self.plan.name,
            id,
            lesson.category.name(),
            section,
            &lesson.finding,
            &lesson.proposal,
            fate[0],
            fate[1],
        ])
    }

    pub fn row(&self, width: u16, ui: &Ui) -> Row {
        let (entry, urgency) = (self.entry(), self.learning().urgency());
        let mark = match urgency {
            _ if self.is_duplicated => ("✗", Tone::Bad),
            _ if Origin::Entry(entry.clone().into()).has_draft(&self.plan, ui) => ("✎", Tone::Caution),
            Urgency::CameBackAfterDone | Urgency::CameBack => ("↻", Tone::Bad),
            Urgency::Open => ("", Tone::Plain),
            Urgency::Done => ("✓", Tone::Good),
            Urgency::Rejected => ("–", Tone::Dim),
        };
        let (number, slug) = plan::name_parts(&self.plan.name);
        let plan = number.map_or_else(|| text::shorten(slug, 10), |number| format!("{number:03}"));
        let category = format!("{:<19}", text::safe_start(entry.lesson.category.name(), 19));
        let tone = if urgency > Urgency::Open { Tone::Dim } else { Tone::Plain };
        Row {
            mark,
            lead: vec![
                span(if ui.snapshot.plans.len() > 1 { plan + " " } else { String::new() }, Tone::Dim),
                span(format!("{} ", text::safe_start(&entry.id, 7)), Tone::Accent),
            ],
            text: (text::safe_start(&entry.lesson.finding, 200), tone),
            meta: span(if width >= WITH_CATEGORY { category } else { String::new() }, Tone::Dim).into(),
        }
    }
}
