//! Candidates, and corrections: the rules and candidates that are listed together.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::files::place::relative_paths;
use crate::model::clock::Clock;
use crate::model::correction::{self, Scope, Sighting};
use crate::model::flag::{Confidence, Flag};
use crate::model::id::{MessageId, RuleId};
use crate::model::message::Message;
use crate::model::session::{Activity, ActivityKind, session_label};
use crate::model::source::Source;
use crate::rules::rulebook::SELF_CONTAINED_BYTES;
use crate::rules::{Rule, Rules, Status};
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};
use crate::text::rendered::without_marks;

/// Words that the user typed and has not decided on.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub id: MessageId,
    pub text: String,
    /// Oldest first, and never empty.
    pub sightings: Vec<Sighting>,
    /// `None` for a message that the user picked out.
    pub flag: Option<Flag>,
    /// What the agent had just said or done.
    pub after: Option<String>,
    pub is_abandoned: bool,
    /// It was retired, and has been typed again since.
    pub has_returned: bool,
}

impl Candidate {
    /// `times` all have the same words. They come newest first.
    pub fn of(times: &[&Message], rules: &Rules) -> Option<Self> {
        let surest = times.iter().rev().max_by_key(|message| message.flag.as_ref().map(|flag| flag.confidence))?;
        Some(Self {
            id: surest.id,
            text: surest.text.clone(),
            sightings: times.iter().rev().map(|message| message.sighting.clone()).collect(),
            flag: surest.flag.clone(),
            after: surest.after.clone(),
            is_abandoned: times.iter().all(|message| message.abandoned),
            has_returned: rules.was_retired(surest.id),
        })
    }

    /// Likely rules and repeats, then the surer ones, then the newest.
    fn rank(&self) -> impl Ord + use<> {
        let is_repeated = self.text.len() >= SELF_CONTAINED_BYTES && correction::times_said(&self.sightings) > 1;
        let is_lasting = is_repeated || self.flag.as_ref().is_some_and(|flag| flag.said_before || flag.likely_rule);
        let latest = self.sightings.last().map(|seen| (seen.time, seen.place.clone()));
        Reverse((is_lasting, self.flag.as_ref().map(|flag| flag.confidence), latest, self.id))
    }
}

/// The flagged ones among `newest_first` that the user has not decided on, the most important first.
pub fn candidates<'a>(newest_first: impl IntoIterator<Item = &'a Message>, rules: &Rules) -> Vec<Arc<Candidate>> {
    let mut by_id: HashMap<MessageId, Vec<&Message>> = HashMap::new();
    for message in newest_first {
        if !rules.has_reviewed(message.id) && (message.flag.is_some() || message.text.len() >= SELF_CONTAINED_BYTES) {
            by_id.entry(message.id).or_default().push(message);
        }
    }
    let flagged = by_id.values().filter(|times| times.iter().any(|message| message.flag.is_some()));
    let mut all: Vec<Arc<Candidate>> = flagged.filter_map(|times| Candidate::of(times, rules)).map(Arc::new).collect();
    all.sort_by_cached_key(|candidate| candidate.rank());
    all
}

#[derive(Clone, Debug, PartialEq)]
pub enum Correction {
    Rule(Arc<Rule>),
    Candidate(Arc<Candidate>),
}

impl Correction {
    pub fn rule(&self) -> Option<&Arc<Rule>> {
        if let Self::Rule(rule) = self { Some(rule) } else { None }
    }

    pub fn candidate(&self) -> Option<&Arc<Candidate>> {
        if let Self::Candidate(candidate) = self { Some(candidate) } else { None }
    }

    /// The id that it has as a rule, or would have.
    pub fn id(&self) -> RuleId {
        match self {
            Self::Rule(rule) => rule.id,
            Self::Candidate(candidate) => candidate.id.into(),
        }
    }

    pub fn message_id(&self) -> MessageId {
        match self {
            Self::Rule(rule) => rule.message_id(),
            Self::Candidate(candidate) => candidate.id,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Rule(rule) => &rule.text,
            Self::Candidate(candidate) => &candidate.text,
        }
    }

    /// Oldest first, and never empty.
    pub fn sightings(&self) -> &[Sighting] {
        match self {
            Self::Rule(rule) => &rule.sightings,
            Self::Candidate(candidate) => &candidate.sightings,
        }
    }

    pub fn latest(&self) -> &Sighting {
        self.sightings().last().expect("a correction has a sighting")
    }

    pub fn times_said(&self) -> usize {
        self.rule().map_or_else(|| correction::times_said(self.sightings()), |rule| rule.times_said())
    }

    pub fn status(&self) -> Status {
        self.rule().map_or(Status::Candidate, |rule| rule.status())
    }

    pub fn stands(&self) -> bool {
        self.status().stands()
    }

    pub fn flag(&self) -> Option<&Flag> {
        self.candidate()?.flag.as_ref()
    }

    pub fn confidence(&self) -> Option<Confidence> {
        self.flag().map(|flag| flag.confidence)
    }

    pub fn claim(&self) -> Option<&String> {
        self.rule()?.found.claim.as_ref()
    }

    pub fn principle(&self) -> Option<&String> {
        self.rule()?.found.principle.as_ref()
    }

    /// What the agent had just said or done, fit to show.
    pub fn after(&self, root: &Path) -> Option<String> {
        Some(without_marks(&relative_paths(self.candidate()?.after.as_ref()?, root)))
    }

    pub fn is_source_gone(&self) -> bool {
        self.rule().is_some_and(|rule| rule.found.is_source_gone)
    }

    /// What sets it apart, in a word or two each.
    pub fn marks(&self) -> Vec<&'static str> {
        let marks = match self {
            Self::Rule(rule) => return rule.marks(),
            Self::Candidate(candidate) => [
                (self.flag().is_some_and(|flag| flag.likely_rule), "likely rule"),
                (candidate.has_returned, "said again after retiring"),
                (candidate.is_abandoned, "abandoned branch"),
            ],
        };
        marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect()
    }

    /// `around` holds the records on either side of its latest sighting.
    pub fn describe(&self, around: &[Activity], clock: &Clock, root: &Path) -> Doc {
        let mut doc = Doc::default();
        doc.text(self.text()).tone(Tone::Strong);
        doc.subheading("About it");
        let confidence = self.confidence().map(|one| format!("{} confidence", one.name())).unwrap_or_default();
        doc.field("Status", text::join([self.status().name(), &confidence].into_iter().chain(self.marks()), " · "))
            .meta(self.id().to_string());
        if let Self::Rule(rule) = self {
            doc.field_if("Holds in", (rule.scope == Scope::User).then_some("all your projects"));
            doc.field_if("Since", Some(clock.minute(rule.since)));
            doc.field_if("First said", rule.original.as_ref());
            doc.field_if("Claimed", self.claim());
            doc.field_if("Principle", self.principle());
            if rule.is_promoted() {
                let lines = text::join(rule.found.lines.iter().map(|line| line.place.label(root)), ", ");
                doc.field("Promoted", lines).meta(clock.day(rule.promoted_at));
            }
        } else {
            doc.field_if("After", self.after(root));
            doc.field_if("Flagged", self.flag().map(|flag| flag.reasons.join("; ")));
            doc.field("Lasts", "only as long as its transcript, unless you confirm it").tone(Tone::Dim);
        }
        if !around.is_empty() {
            doc.subheading("Around it");
        }
        for record in around {
            let tone = match record.kind {
                _ if self.latest().place.as_ref() == Some(&record.place) => Tone::Accent,
                ActivityKind::Routine => Tone::Dim,
                _ => Tone::Plain,
            };
            let words = relative_paths(&main_words(record, self.latest().source), root);
            doc.push(Shape::Field(18), text::shorten(&words, 300)).lead(clock.minute(record.time)).tone(tone);
        }
        doc.subheading(format!("Seen {}", text::times(self.sightings().len())));
        for seen in self.sightings().iter().rev() {
            let session = seen.session.as_ref().map(|id| session_label(seen.source, id)).unwrap_or_default();
            let place = seen.place.as_ref().map(|place| place.label(root)).unwrap_or_default();
            doc.bullet(text::join([&clock.minute(seen.time), seen.source.name(), &session], " · ")).meta(place);
        }
        doc
    }
}

/// Without an answer's Markdown, or the further fields of a trail's record, which would bury what happened.
fn main_words(record: &Activity, source: Source) -> String {
    match (record.kind, source) {
        (ActivityKind::Markdown, _) => without_marks(&record.text),
        (_, Source::Audit) => record.text.split(" · ").next().unwrap_or_default().to_owned(),
        _ => record.text.to_string(),
    }
}
