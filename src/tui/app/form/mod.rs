//! The form for a learning: its fields, and what is said about them as the user types.

mod editing;
mod saving;

use std::sync::Arc;

use super::App;
use super::input::Input;
use super::keys::Action;
use super::pane::Pane;
use crate::plans::digest;
use crate::plans::learning::{self, Draft, Entry};
use crate::plans::plan::Plan;
use crate::plans::validate::{self, Fault, Field, validate};
use crate::rules::context;
use crate::rules::correction::Correction;
use crate::text;
use crate::text::doc::{Doc, Tone};

const ENTRY: &str = "entry:";

/// What a form was opened on. Each has one draft for each plan.
#[derive(Clone, Debug)]
pub enum DraftOrigin {
    Event(u64),
    Entry(Entry),
    /// The id of an entry that was removed while it had a draft. Saving makes a new entry.
    Removed(String),
    Correction(Arc<Correction>),
    Nothing,
}

impl DraftOrigin {
    /// Names its draft in the state, so this is a stored format.
    pub fn key(&self) -> String {
        match self {
            Self::Event(seq) => format!("event:{seq}"),
            Self::Entry(Entry { id, .. }) | Self::Removed(id) => format!("{ENTRY}{id}"),
            Self::Correction(correction) => format!("correction:{}", correction.id),
            Self::Nothing => "none".to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Field(Field),
    Save,
    Discard,
}

pub struct Form {
    pub plan: Arc<Plan>,
    origin: DraftOrigin,
    pub focus: Focus,
    pub category: String,
    pub suggested: Option<&'static str>,
    seq: Input,
    section: Input,
    finding: Input,
    proposal: Input,
    /// What the form held before anything was typed. Only a difference from it is a draft.
    blank: Draft,
    /// What had been typed in Section when the user began to step through its completions.
    stem: Option<String>,
    pub faults: Vec<Fault>,
    /// Blank fields are not called faults until a save is tried.
    tried_to_save: bool,
    asked_about_anchor: bool,
    failure: Option<String>,
    similar: Option<String>,
    pub evidence: Pane,
}

impl Form {
    pub fn title(&self) -> String {
        let what = match &self.origin {
            DraftOrigin::Entry(entry) => format!("Edit {}", text::safe_line(&entry.id)),
            _ => format!(
                "New learning {}",
                learning::next_id(&self.plan.entries, self.plan.highest_removed_id).unwrap_or_default()
            ),
        };
        format!("{} · {}", what.trim_end(), self.plan.name)
    }

    pub fn input(&self, field: Field) -> Option<&Input> {
        match field {
            Field::Category => None,
            Field::Seq => Some(&self.seq),
            Field::Section => Some(&self.section),
            Field::Finding => Some(&self.finding),
            Field::Proposal => Some(&self.proposal),
        }
    }

    fn focused(&mut self) -> Option<&mut Input> {
        match self.focus {
            Focus::Field(Field::Category) | Focus::Save | Focus::Discard => None,
            Focus::Field(Field::Seq) => Some(&mut self.seq),
            Focus::Field(Field::Section) => Some(&mut self.section),
            Focus::Field(Field::Finding) => Some(&mut self.finding),
            Focus::Field(Field::Proposal) => Some(&mut self.proposal),
        }
    }

    fn draft(&self) -> Draft {
        let [seq, section, finding, proposal] =
            [&self.seq, &self.section, &self.finding, &self.proposal].map(Input::text);
        Draft { base: None, category: self.category.clone(), seq, section, finding, proposal }
    }

    pub fn fault(&self, field: Field) -> Option<&str> {
        let is_untouched = self.input(field).map_or(self.category.is_empty(), |input| input.text().trim().is_empty());
        self.faults
            .iter()
            .find(|fault| fault.field == field && (self.tried_to_save || !is_untouched))
            .map(|fault| fault.message.as_str())
    }

    /// The event that Seq names, in a line.
    pub fn anchored_event(&self) -> Option<String> {
        let event = self.plan.event(validate::seq_number(&self.seq.text())?)?;
        Some(text::join([event.task.as_deref().unwrap_or(""), &event.summary()], " · "))
    }
}

impl App {
    pub fn draft(&self, plan: &Plan, origin: &DraftOrigin) -> Option<Draft> {
        self.draft_named(plan, &origin.key())
    }

    /// What a new learning opens on: no origin, unless a draft has lost its own.
    pub(super) fn loose_origin(&self, plan: &Plan) -> DraftOrigin {
        let keys = plan.drafts.keys().chain(self.drafts.origins());
        let gone = keys.filter_map(|key| key.strip_prefix(ENTRY)).filter(|id| plan.lacks_entry(id));
        gone.map(|id| DraftOrigin::Removed(id.to_owned()))
            .find(|origin| self.draft(plan, origin).is_some())
            .unwrap_or(DraftOrigin::Nothing)
    }

    pub(super) fn open_form(&mut self, plan: Arc<Plan>, origin: DraftOrigin) {
        if let Err(problem) = plan.writable() {
            return self.refuse(&problem);
        }
        let suggested = match &origin {
            DraftOrigin::Event(seq) => plan.event(*seq).map(|event| learning::suggested_category(event)),
            DraftOrigin::Correction(_) => Some("instruction-gap"),
            DraftOrigin::Entry(_) | DraftOrigin::Removed(_) | DraftOrigin::Nothing => None,
        };
        let blank = match &origin {
            DraftOrigin::Entry(Entry { lesson, .. }) => lesson.masked().to_draft(),
            _ => Draft {
                category: suggested.unwrap_or("").to_owned(),
                seq: if let DraftOrigin::Event(seq) = origin { seq.to_string() } else { String::new() },
                ..Draft::default()
            },
        };
        let kept = self.draft(&plan, &origin);
        if kept.is_some() {
            self.tell(Tone::Good, "Your draft is back.");
        }
        let draft = kept.map_or_else(|| blank.clone(), |kept| kept.rebased(blank.clone()));
        self.form = Some(Form {
            seq: Input::line(&draft.seq),
            section: Input::line(&draft.section),
            finding: Input::prose(&draft.finding),
            proposal: Input::prose(&draft.proposal),
            category: draft.category,
            focus: Focus::Field(Field::Category),
            plan,
            origin,
            suggested,
            blank,
            stem: None,
            faults: Vec::new(),
            tried_to_save: false,
            asked_about_anchor: false,
            failure: None,
            similar: None,
            evidence: Pane::default(),
        });
        self.judge_form();
    }

    /// Checks the fields against the plan as it now is.
    pub(super) fn judge_form(&mut self) {
        let Some(form) = &mut self.form else { return };
        if let Some(fresh) = self.snapshot.fresh(&form.plan) {
            form.plan = fresh.clone();
        }
        if let DraftOrigin::Entry(entry) = &form.origin
            && form.plan.lacks_entry(&entry.id)
        {
            form.failure =
                Some(format!("{} has been removed. Saving adds this as a new entry.", text::safe_line(&entry.id)));
            form.origin = DraftOrigin::Removed(entry.id.clone());
        }
        let draft = form.draft();
        form.faults = validate(&draft, Some(&form.plan), &self.setup.private_names).err().unwrap_or_default();
        let is_itself = |learning: &digest::Learning| {
            learning.plan.folder == form.plan.folder
                && matches!(&form.origin, DraftOrigin::Entry(entry) if entry.id == learning.entry.id)
        };
        let closest =
            digest::similar(&self.snapshot.plans, &draft.finding).into_iter().find(|learning| !is_itself(learning));
        form.similar =
            closest.map(|learning| format!("Like {}: {}", learning.label(), text::shorten(&learning.finding(), 110)));
    }

    /// The correction that the form is about, else the event that Seq names.
    pub(super) fn show_form_evidence(&mut self) {
        let Some(form) = &self.form else { return };
        let plan = form.plan.clone();
        let event = validate::seq_number(&form.seq.text())
            .or(if let DraftOrigin::Event(seq) = form.origin { Some(seq) } else { None })
            .and_then(|seq| plan.event(seq));
        let (title, doc) = match (&form.origin, event) {
            (DraftOrigin::Correction(correction), _) => (
                "The correction · say it in your own words below".to_owned(),
                context::describe(correction, &[], &self.clock, &self.snapshot.root),
            ),
            (_, Some(event)) => self.evidence(&plan, &plan.row_of(event)),
            (_, None) => {
                let mut doc = Doc::default();
                doc.remark("Name an event in Seq to see it here. A learning may also have only a section, or no anchor at all.");
                ("No event".to_owned(), doc)
            }
        };
        if let Some(form) = &mut self.form {
            form.evidence.show(title, doc, 0);
        }
    }

    /// The lines under the form's fields, the most pressing first.
    pub fn form_notices(&self, form: &Form) -> Vec<(String, Tone)> {
        let faults = [Field::Category, Field::Finding, Field::Proposal].into_iter().filter_map(|field| {
            let message = if field == Field::Category {
                form.fault(field).and(Some("pick one of the seven"))?
            } else {
                form.fault(field)?
            };
            Some(format!("{}: {message}", field.label()))
        });
        let unanchored = form.asked_about_anchor.then(|| {
            format!(
                "No seq and no section. Press {} or Save again to save it unanchored.",
                self.setup.keymap.label(Action::Save)
            )
        });
        let pressing = form.failure.clone().into_iter().chain(faults).map(|words| (format!("✗ {words}"), Tone::Bad));
        let cautions = unanchored.into_iter().chain(form.similar.clone()).chain(form.plan.notices());
        pressing.chain(cautions.map(|words| (words, Tone::Caution))).collect()
    }
}
