//! The form for a learning: what is said about its fields as the user types, its draft, and saving it.

mod fields;
mod view;

use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use self::fields::{Direction, Fields, Stop};
use self::view::View;
use super::effect::{Effect, Write};
use super::keys::{Actions, Command, Form, Group, Moving, actions};
use super::screen::{Event, Offer, Parts, Screen, Ui};
use super::triage::evidence::Evidence;
use super::widgets::input::Input;
use super::widgets::layout;
use super::widgets::paint::Focus;
use super::widgets::pane::Pane;
use crate::ops::drafts::DraftRequest;
use crate::ops::plans::PlanRequest;
use crate::ops::plans::learnings;
use crate::ops::request::Request;
use crate::plans::entry::{Draft, Entry};
use crate::plans::plan::Plan;
use crate::plans::triage::PlanRow;
use crate::plans::validate::{self, Fault, Field, validate};
use crate::plans::{evidence, learning};
use crate::suggest::Correction;
use crate::text;
use crate::text::doc::{Doc, Tone};

actions! {
    enum Category "The category picker" {
        Pick     "category"      "1 2 3 4 5 6 7" "pick" 1 "pick that category";
        Next     "next-category" "down right"    ""     0 "next category";
        Previous "last-category" "up left"       ""     0 "previous category";
    }
}

pub const KEYS: &[Group] = &[Category::GROUP, Form::GROUP];
/// With fewer rows than this, the log would be out of sight.
const ROOMY_EVIDENCE: u16 = 14;

struct LearningForm {
    plan: Arc<Plan>,
    origin: Origin,
    fields: Fields,
    /// What the form held before anything was typed. Only a difference from it is a draft.
    blank: Draft,
    likely_category: Option<String>,
    faults: Vec<Fault>,
    /// Blank fields are not called faults until a save is tried.
    has_tried_to_save: bool,
    has_asked_about_anchor: bool,
    /// The heading that was offered in place of the section as typed. The next save keeps what was typed.
    offered_section: Option<String>,
    failure: Option<String>,
    /// The finding that `similar` was looked up for.
    compared: String,
    similar: Option<String>,
    evidence: Evidence,
    /// What a small window shows of an event, until the user scrolls for the rest.
    brief: Option<Pane>,
    has_scrolled: bool,
    /// The evidence had few rows when it was last drawn.
    is_cramped: bool,
}

pub fn open(plan: Arc<Plan>, origin: Origin, ui: &mut Ui) {
    if let Some(form) = LearningForm::new(plan, origin, ui) {
        ui.open(form);
    }
}

/// Opens the form on the words of an earlier plan's learning about the same friction. A draft is never replaced.
pub fn open_from_earlier(PlanRow { plan, row }: &PlanRow, ui: &mut Ui) {
    let seq = row.first().seq;
    let Some(mut form) = LearningForm::new(plan.clone(), Origin::Event(seq), ui) else { return };
    if let Some(earlier) = plan.earlier_learning(row).filter(|_| form.changed_draft().is_none()) {
        form.blank = earlier.draft_for(seq);
        form.fields = Fields::new(form.blank.clone());
        form.fields.focus = Stop::Field(Field::Finding);
        ui.tell(
            Tone::Plain,
            format!("These are the words of {} of {}. Change what is different now.", earlier.id, earlier.plan),
        );
    }
    ui.open(form);
}

impl LearningForm {
    /// Where the plan cannot have learnings, it says why.
    fn new(plan: Arc<Plan>, origin: Origin, ui: &mut Ui) -> Option<Self> {
        plan.writable().map_err(|problem| ui.refuse(&problem)).ok()?;
        let event = if let Origin::Event(seq) = origin { plan.event(seq) } else { None };
        let earlier = event.and_then(|event| plan.earlier_learning(&plan.row_of(event)));
        let likely_category = earlier.map(|earlier| earlier.lesson.category.name().to_owned());
        let category = likely_category.clone().unwrap_or_default();
        let blank = match &origin {
            Origin::Entry(entry) => entry.lesson.masked().to_draft(),
            Origin::Event(seq) => Draft { category, seq: seq.to_string(), ..Draft::default() },
            _ => Draft::default(),
        };
        let kept = ui.drafts.learning(&plan.state_key, &origin.key()).cloned();
        if kept.is_some() {
            ui.tell(Tone::Good, "Your draft is back.");
        }
        Some(Self {
            fields: Fields::new(kept.map_or_else(|| blank.clone(), |kept| kept.rebased(blank.clone()))),
            plan,
            origin,
            blank,
            likely_category,
            faults: Vec::new(),
            has_tried_to_save: false,
            has_asked_about_anchor: false,
            offered_section: None,
            failure: None,
            compared: String::new(),
            similar: None,
            evidence: Evidence::default(),
            brief: None,
            has_scrolled: false,
            is_cramped: false,
        })
    }

    fn draft_request(&self, draft: Option<Draft>) -> DraftRequest {
        let base = matches!(self.origin, Origin::Entry(_)).then(|| Box::new(self.blank.clone()));
        let draft = draft.map(|draft| Draft { base, ..draft });
        DraftRequest::Learning { plan_key: self.plan.state_key.clone(), origin: self.origin.key(), draft }
    }

    fn changed_draft(&self) -> Option<Draft> {
        Some(self.fields.draft()).filter(|draft| *draft != self.blank)
    }

    /// Runs `edit`, and keeps the draft if that changed it.
    fn edit(&mut self, ui: &mut Ui, edit: impl FnOnce(&mut Fields)) {
        let before = self.fields.draft();
        edit(&mut self.fields);
        if self.fields.draft() != before {
            (self.has_asked_about_anchor, self.failure) = (false, None);
            self.offered_section.take_if(|_| self.fields.draft().section != before.section);
            ui.keep_draft(self.draft_request(self.changed_draft()));
        }
    }

    fn edit_focused(&mut self, ui: &mut Ui, edit: impl FnOnce(&mut Input)) {
        self.edit(ui, |fields| {
            if let Some(input) = fields.focused() {
                edit(input);
            }
        });
    }

    fn save(&mut self, ui: &mut Ui) {
        self.has_tried_to_save = true;
        let draft = self.fields.draft();
        let lesson = match validate(&draft, Some(&self.plan), &ui.setup.private_names) {
            Ok(lesson) => lesson,
            Err(faults) => return self.fields.focus = Stop::Field(faults[0].field),
        };
        let was_unanchored = matches!(&self.origin, Origin::Entry(entry) if !entry.lesson.is_anchored());
        if !lesson.is_anchored() && !was_unanchored && !std::mem::replace(&mut self.has_asked_about_anchor, true) {
            return;
        }
        let is_as_saved = matches!(self.origin, Origin::Entry(_)) && draft.section == self.blank.section;
        if !is_as_saved
            && self.offered_section.is_none()
            && let Some(intended) = self.fields.intended_section(&self.plan, &ui.snapshot.plans)
        {
            self.offered_section = Some(intended);
            return self.fields.focus_section();
        }
        let plan = Some(self.plan.folder.display().to_string());
        let fields = learnings::Fields { is_unanchored: !lesson.is_anchored(), ..draft.clone().into() };
        let request = match &self.origin {
            Origin::Entry(entry) => {
                PlanRequest::Edit { plan, id: entry.id.clone(), seen: Some(entry.lesson.clone()), fields }
            }
            _ => PlanRequest::Add { plan, fields },
        };
        ui.write(Write { draft: Some(self.draft_request(Some(draft))), ..Write::new(Request::Plans(request)) });
    }

    fn discard(&self, ui: &mut Ui) {
        let (cleared, draft) = (self.draft_request(None), Some(self.draft_request(Some(self.fields.draft()))));
        ui.drafts.note(&cleared);
        ui.write(Write { draft, ..Write::saying(Request::Draft(cleared), "Discarded the draft") });
        ui.close();
    }

    /// Checks the fields against the plan as it now is.
    fn revalidate(&mut self, ui: &Ui) {
        if let Some(fresh) = ui.snapshot.fresh(&self.plan) {
            self.plan = fresh.clone();
        }
        if let Origin::Entry(entry) = &self.origin
            && self.plan.lacks_entry(&entry.id)
        {
            let id = text::safe_line(&entry.id);
            self.failure = Some(format!("{id} has been removed. Saving adds this as a new entry."));
            self.origin = Origin::Removed(entry.id.clone());
        }
        let draft = self.fields.draft();
        self.faults = validate(&draft, Some(&self.plan), &ui.setup.private_names).err().unwrap_or_default();
        if draft.finding != self.compared {
            let is_itself = |other: &learning::Learning| {
                other.plan.folder == self.plan.folder
                    && matches!(&self.origin, Origin::Entry(entry) if entry.id == other.entry.id)
            };
            let closest =
                learning::similar(&ui.snapshot.plans, &draft.finding).into_iter().find(|like| !is_itself(like));
            self.similar =
                closest.map(|like| format!("Like {}: {}", like.label(), text::shorten(&like.finding(), 110)));
            self.compared = draft.finding;
        }
    }

    /// The correction that the form is about, else the event that Seq names.
    fn show_evidence(&mut self, ui: &mut Ui) {
        self.brief = None;
        let opened_on = if let Origin::Event(seq) = self.origin { self.plan.event(seq) } else { None };
        match (&self.origin, self.fields.event(&self.plan).or(opened_on)) {
            (Origin::Correction(correction), _) => {
                let doc = correction.describe(&[], &ui.clock, &ui.snapshot.root);
                self.evidence.pane.show("The correction · say it in your own words in the form", doc);
            }
            (_, Some(event)) => {
                let row = self.plan.row_of(event);
                self.evidence.show(&self.plan, &row, ui);
                let brief = || Pane::new(evidence::title(&self.plan, &row), evidence::brief(&self.plan, &row));
                self.brief = (!self.has_scrolled).then(brief);
            }
            (_, None) => {
                let mut doc = Doc::default();
                doc.remark("Name an event in Seq to see it here. A learning may also have only a section, or no anchor at all.");
                self.evidence.pane.show("No event", doc);
            }
        }
    }

    fn shown_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| self.has_tried_to_save || !self.fields.is_blank(fault.field))
    }

    fn notices(&self, ui: &Ui) -> Vec<(String, Tone)> {
        // Seq and Section have their faults beside them.
        let faults = self.shown_faults().filter_map(|fault| match fault.field {
            Field::Seq | Field::Section => None,
            Field::Category => Some("Category: pick one of the seven".to_owned()),
            field => Some(format!("{}: {}", field.label(), fault.message)),
        });
        let unanchored = self.has_asked_about_anchor.then(|| {
            format!("No seq and no section. Press {} or Save again to save it unanchored.", ui.key(Form::Save))
        });
        let pressing = self.failure.clone().into_iter().chain(faults).map(|words| (format!("✗ {words}"), Tone::Bad));
        let slip = self.offered_section.as_ref().map(|heading| {
            let save = ui.key(Form::Save);
            format!("Did you mean “{heading}”? The digest groups sections by their exact text. → in Section takes it, and {save} saves yours.")
        });
        let cautions = unanchored
            .into_iter()
            .chain(slip)
            .chain(validate::cautions(&self.fields.draft(), &self.plan))
            .chain(self.similar.clone())
            .chain(self.plan.notices());
        pressing.chain(cautions.map(|words| (words, Tone::Caution))).collect()
    }

    fn title(&self) -> String {
        let what = match &self.origin {
            Origin::Entry(entry) => format!("Edit {}", text::safe_line(&entry.id)),
            _ => format!("New learning {}", self.plan.next_id().unwrap_or_default()),
        };
        format!("{} · {}", what.trim_end(), self.plan.name)
    }
}

impl Screen for LearningForm {
    fn keys(&self) -> &'static [Group] {
        if self.fields.focus == Stop::Field(Field::Category) { KEYS } else { &[Form::GROUP] }
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        let is_in_text = matches!(self.fields.focus, Stop::Field(field) if field != Field::Category);
        match command.of() {
            Some(Form::Editor) if !is_in_text => Offer::Absent,
            Some(Form::KeepDraft) if self.changed_draft().is_none() => Offer::As("close"),
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match (command.of(), command.of()) {
            (Some(Category::Pick), _) => self.edit(ui, |fields| fields.pick_category(command.choice)),
            (Some(Category::Next), _) => self.edit(ui, |fields| fields.step_category(Direction::Forward)),
            (Some(Category::Previous), _) => self.edit(ui, |fields| fields.step_category(Direction::Back)),
            (_, Some(Form::NextField)) => self.fields.move_focus(Direction::Forward),
            (_, Some(Form::PreviousField)) => self.fields.move_focus(Direction::Back),
            (_, Some(Form::Save)) => self.save(ui),
            (_, Some(Form::Editor)) => {
                if let Some(input) = self.fields.focused() {
                    ui.emit(Effect::Edit(input.text()));
                }
            }
            (_, Some(Form::EvidenceDown | Form::EvidenceUp)) if self.brief.is_some() && self.is_cramped => {
                self.has_scrolled = true
            }
            (_, Some(Form::EvidenceDown)) => self.evidence.pane.scroll(Moving::PageDown),
            (_, Some(Form::EvidenceUp)) => self.evidence.pane.scroll(Moving::PageUp),
            (_, Some(Form::KeepDraft)) => {
                ui.close();
                if self.changed_draft().is_some() {
                    ui.tell_draft_kept(&self.draft_request(None));
                }
            }
            (None, None) => {}
        }
    }

    fn hear(&mut self, event: &Event, ui: &mut Ui) {
        match (event, self.fields.focus) {
            (Event::Key(key), Stop::Save) if key.code == KeyCode::Enter => self.save(ui),
            (Event::Key(key), Stop::Discard) if key.code == KeyCode::Enter => self.discard(ui),
            (Event::Key(key), _) => {
                let (plan, snapshot) = (self.plan.clone(), ui.snapshot.clone());
                self.edit(ui, |fields| fields.key(*key, &plan, &snapshot.plans));
            }
            (Event::Paste(words), _) => self.edit_focused(ui, |input| input.paste(words)),
            (Event::Edited(words), _) => self.edit_focused(ui, |input| input.replace(words)),
            (Event::Written(_, Ok(_)), _) => {
                ui.keep_draft(self.draft_request(None));
                ui.close();
            }
            (Event::Written(_, Err(problem)), _) => {
                self.failure = Some(format!("Not saved; your text is kept. {}", ui.explain(problem)));
                ui.notice.clear();
            }
            (Event::Undone(_), _) => {}
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        self.revalidate(ui);
        self.show_evidence(ui);
    }

    fn parts(&mut self) -> Parts<'_> {
        let hints: &[(&str, &str)] = match self.fields.focus {
            Stop::Field(Field::Seq) => &[("↑↓", "event")],
            Stop::Field(Field::Section) => &[("↑↓", "choose"), ("→", "complete")],
            Stop::Save | Stop::Discard => &[("enter", "press")],
            Stop::Field(_) => &[],
        };
        Parts { hints, ..Parts::default() }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let [evidence, form] = if body.width >= layout::WIDE {
            Layout::horizontal([Fill(1), Length((body.width / 2).min(layout::PROSE_WIDTH))]).areas(body)
        } else {
            Layout::vertical([Fill(1), Length((body.height / 2).clamp(14, 24))]).areas(body)
        };
        self.is_cramped = evidence.height < ROOMY_EVIDENCE;
        let pane = self.brief.as_mut().filter(|_| self.is_cramped).unwrap_or(&mut self.evidence.pane);
        pane.draw(frame, evidence, Focus::Elsewhere);
        let view = View {
            title: self.title(),
            plan: &self.plan,
            fields: &self.fields,
            faults: self.shown_faults().collect(),
            notices: self.notices(ui),
            completions: self.fields.completions(&self.plan, &ui.snapshot.plans),
            likely_category: self.likely_category.as_deref(),
        };
        view.draw(frame, form);
    }
}

const ENTRY: &str = "entry:";

/// What the form was opened on. Each has one draft for each plan.
#[derive(Clone, Debug)]
pub enum Origin {
    Event(u64),
    Entry(Box<Entry>),
    /// The id of an entry that was removed while it had a draft. Saving makes a new entry.
    Removed(String),
    Correction(Correction),
    Nothing,
}

impl Origin {
    /// What a new learning opens on: nothing, unless a draft has lost its entry.
    pub fn loose(plan: &Plan, ui: &Ui) -> Self {
        let origins = ui.drafts.learnings().filter(|(plan_key, _)| *plan_key == plan.state_key);
        let gone = origins.filter_map(|(_, origin)| origin.strip_prefix(ENTRY)).find(|id| plan.lacks_entry(id));
        gone.map_or(Self::Nothing, |id| Self::Removed(id.to_owned()))
    }

    /// Names its draft in the state, so this is a stored format.
    pub fn key(&self) -> String {
        match self {
            Self::Event(seq) => format!("event:{seq}"),
            Self::Entry(entry) => format!("{ENTRY}{}", entry.id),
            Self::Removed(id) => format!("{ENTRY}{id}"),
            Self::Correction(correction) => format!("correction:{}", correction.id()),
            Self::Nothing => "none".to_owned(),
        }
    }

    pub fn has_draft(&self, plan: &Plan, ui: &Ui) -> bool {
        ui.drafts.learning(&plan.state_key, &self.key()).is_some()
    }
}
