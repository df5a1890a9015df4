//! Learnings across plans: showing one, and handing proposals on to the next plan's agent.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{self, Entry, EntryRef};
use super::friction::Row;
use super::gist::Gist;
use super::plan::Plan;
use super::store::ProposalStatus;
use super::validate;
use crate::files::place::Place;
use crate::model::session::{Note, Weight};
use crate::model::source::Source;
use crate::text;
use crate::text::doc::{Doc, Tone};

/// How many later plans are named where a proposal is shown by itself.
const PLANS_NAMED: usize = 5;

/// An entry, with the plan it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Learning<'a> {
    pub plan: &'a Plan,
    pub entry: &'a Entry,
}

/// How much a proposal needs attention, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    CameBackAfterDone,
    CameBack,
    Open,
    Done,
    Rejected,
}

impl<'a> Learning<'a> {
    pub fn label(&self) -> String {
        format!("{} of {}", text::safe_line(&self.entry.id), self.plan.name)
    }

    pub fn finding(&self) -> String {
        text::safe(&self.entry.lesson.finding)
    }

    pub fn proposal(&self) -> String {
        text::safe_line(&self.entry.lesson.proposal)
    }

    /// The folder that holds the plan's `.dwp`.
    pub fn workspace(&self) -> PathBuf {
        self.plan.folder.ancestors().nth(3).unwrap_or(&self.plan.folder).to_owned()
    }

    pub fn urgency(&self) -> Urgency {
        match self.entry.status() {
            ProposalStatus::Rejected => Urgency::Rejected,
            _ if self.entry.came_back_after_done() => Urgency::CameBackAfterDone,
            _ if self.entry.came_back.count > 0 => Urgency::CameBack,
            ProposalStatus::Open => Urgency::Open,
            ProposalStatus::Done => Urgency::Done,
        }
    }

    /// `done, 2026-06-04: the guide is checked nightly`. The date is in UTC.
    pub fn status_label(&self) -> String {
        let Some(decision) = &self.entry.decision else { return self.entry.status().name().to_owned() };
        let note = decision.note.as_deref().map(text::safe_line).unwrap_or_default();
        text::join([format!("{}, {}", decision.status.name(), decision.time.strftime("%Y-%m-%d")), note], ": ")
    }

    /// `after it was done, in PLAN_003_canal_tolls #3`, where it came back.
    pub fn came_back_label(&self, most: usize) -> Option<String> {
        let when = if self.entry.came_back_after_done() { "after it was done, " } else { "" };
        (self.entry.came_back.count > 0).then(|| format!("{when}in {}", self.entry.came_back.label(most)))
    }

    /// The other entries that make its proposal, oldest first.
    pub fn twins(&self) -> impl Iterator<Item = &'a EntryRef> {
        let Self { plan, entry } = *self;
        entry.proposed_in.iter().filter(move |other| other.plan_key != plan.state_key || other.id != entry.id)
    }

    /// `LRN-001 of PLAN_001_berth_list and 2 more`, where other entries make its proposal.
    pub fn twins_label(&self, most: usize) -> Option<String> {
        let named = text::join(self.twins().take(most).map(EntryRef::label), ", ");
        match self.entry.proposed_in.len().saturating_sub(most + 1) {
            0 => Some(named).filter(|named| !named.is_empty()),
            more => Some(format!("{named} and {more} more")),
        }
    }

    pub fn describe(&self) -> Doc {
        let (mut doc, lesson) = (Doc::default(), self.entry.lesson.masked());
        if entry::is_duplicated(&self.plan.entries, &self.entry.id) {
            doc.text("Another entry has this id too. Give one of them a new id by hand.").tone(Tone::Bad);
        }
        doc.field("Category", lesson.category.name()).tone(Tone::Accent).meta(lesson.category.meaning());
        doc.field("Status", self.status_label());
        if let Some(again) = self.came_back_label(PLANS_NAMED) {
            doc.field("Came back", again).tone(Tone::Bad);
        }
        if let Some(twins) = self.twins_label(PLANS_NAMED) {
            doc.field("Also in", twins).meta("one proposal, with one status");
        }
        doc.field("Plan", &self.plan.name);
        match lesson.seq.map(|seq| (seq, self.plan.event(seq))) {
            Some((seq, Some(event))) => _ = doc.field("Anchor", format!("#{seq} {}", event.summary_with_error())),
            Some((seq, None)) => _ = doc.field("Anchor", format!("#{seq} is not in the journal")).tone(Tone::Bad),
            None if lesson.section.is_none() => _ = doc.field("Anchor", "none"),
            None => {}
        }
        doc.field_if("Section", lesson.section);
        doc.subheading("Finding");
        doc.text(lesson.finding);
        doc.subheading("Proposal");
        doc.text(lesson.proposal);
        doc
    }

    /// A title and a text for a reader who has neither the plan nor this machine: it says what failed, and names no
    /// folder. `private_names` hold the path of this user's home.
    pub fn for_issue(&self, root: &Path, private_names: &[String]) -> (String, Doc) {
        let mut doc = self.describe();
        let mut failures = self.rows().filter(|row| row.error().is_some()).peekable();
        if failures.peek().is_some() {
            doc.subheading("What failed");
        }
        for event in failures.map(Row::last) {
            doc.verbatim(format!("$ {}", event.short_text()));
            let logged = event.failure.get().map(|failure| failure.lines.clone()).unwrap_or_default();
            let timeout = event.gate().is_some_and(|gate| gate.timed_out()).then(|| "(timed out)".to_owned());
            for line in logged.into_iter().chain(timeout) {
                doc.verbatim(line);
            }
        }
        let public = |words: &str| validate::without_local_paths(words, &root.to_string_lossy(), private_names);
        for para in &mut doc.paras {
            para.text = public(&para.text);
        }
        (text::shorten(&public(&self.proposal()), 100), doc)
    }

    /// The friction that it is about: the row of its anchor, and the failure which that answers.
    fn rows(&self) -> impl Iterator<Item = &'a Row> {
        let friction = &self.plan.friction;
        let own = self.entry.lesson.seq.and_then(|seq| friction.row_holding(seq));
        own.into_iter().chain(own.and_then(|row| friction.row_holding(row.answers?)))
    }

    fn note(&self) -> Note {
        let lead = match self.urgency() {
            Urgency::CameBackAfterDone => "Proposal whose friction came back after it was done",
            Urgency::CameBack => "Proposal whose friction came back",
            _ => "Proposal for the next plan",
        };
        let again = self.entry.came_back.listed.last().map(|again| format!("again in {}", again.label()));
        let origin = text::join([text::safe_line(&self.entry.id), again.unwrap_or_default()], ", ");
        Note {
            text: format!("{lead}: {} ({origin})", self.proposal()),
            source: Source::Plan,
            session: Some(self.plan.name.as_str().into()),
            time: self.entry.lesson.seq.and_then(|seq| self.plan.event(seq)?.time).or(self.plan.started),
            place: Place::new(self.plan.learnings_path(), self.entry.line),
            weight: Weight::Normal,
        }
    }
}

pub fn learnings(plans: &[Arc<Plan>]) -> impl Iterator<Item = Learning<'_>> {
    plans.iter().flat_map(|plan| plan.entries.iter().map(move |entry| Learning { plan, entry }))
}

/// One entry for each proposal of these plans: the most urgent first, then those that came back most often, then the
/// latest plan's.
pub fn proposals(plans: &[Arc<Plan>]) -> Vec<Learning<'_>> {
    let mut all: Vec<Learning> = learnings(plans).collect();
    // The entry that stands for a proposal may be in a plan that was not asked for.
    all.sort_by_key(|learning| learning.entry.is_repeat);
    let mut listed = HashSet::new();
    all.retain(|learning| learning.twins().next().is_none() || listed.insert(learning.entry.proposed_in.as_ptr()));
    all.sort_by_key(|learning| (learning.urgency(), Reverse((learning.entry.came_back.count, learning.plan.order))));
    all
}

/// The entries whose finding is like `finding`, the closest first.
pub fn similar<'a>(plans: &'a [Arc<Plan>], finding: &str) -> Vec<Learning<'a>> {
    let gist = Gist::of(finding);
    let mut found: Vec<(f32, Learning)> = learnings(plans)
        .filter_map(|learning| Some((gist.likeness(&Gist::of(&learning.entry.lesson.finding))?, learning)))
        .collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, learning)| learning).collect()
}

/// How many words a learning, with the event that it is about, has in common with `row`.
pub fn closeness_to(row: &Row) -> impl Fn(&Learning) -> usize + use<> {
    let own = Gist::of(&row.last().headline(usize::MAX));
    move |Learning { plan, entry }| {
        let event = entry.lesson.seq.and_then(|seq| plan.event(seq)).map(|event| event.headline(usize::MAX));
        own.shared(&Gist::of(&text::join(
            [&entry.lesson.finding, &entry.lesson.proposal, &event.unwrap_or_default()],
            " ",
        )))
    }
}

/// The proposals for whoever writes the next plan: those that came back, unless rejected, and then the open ones.
/// A plan is frozen once it is approved, so they are given whether or not one is under way.
pub fn notes(plans: &[Arc<Plan>]) -> Vec<Note> {
    let is_wanted = |learning: &&Learning| learning.urgency() <= Urgency::Open && !learning.proposal().is_empty();
    proposals(plans).iter().filter(is_wanted).map(Learning::note).collect()
}
