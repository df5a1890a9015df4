//! A correction, and each time it was seen.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::quote::Quote;
use crate::files::place::Place;
use crate::model::correction::{CorrectionId, Scope, Sighting};
use crate::model::flag::{Confidence, Flag};
use crate::model::message::Message;
use crate::model::source::Source;
use crate::text;

const RESENT_WITHIN: SignedDuration = SignedDuration::from_mins(10);
/// An agent may record a correction as late as the end of a long turn.
const RECORDED_WITHIN: SignedDuration = SignedDuration::from_hours(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Recorded,
    Confirmed,
    Candidate,
    Dismissed,
    Retired,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Recorded => "recorded",
            Self::Confirmed => "confirmed",
            Self::Candidate => "candidate",
            Self::Dismissed => "dismissed",
            Self::Retired => "retired",
        }
    }

    /// It holds, and is handed to agents.
    pub fn stands(self) -> bool {
        matches!(self, Self::Recorded | Self::Confirmed)
    }

    pub fn is_set_aside(self) -> bool {
        matches!(self, Self::Dismissed | Self::Retired)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Correction {
    pub id: CorrectionId,
    pub text: String,
    /// The words as first said, where the user has reworded them.
    pub original: Option<String>,
    pub claim: Option<String>,
    pub principle: Option<String>,
    pub status: Status,
    pub scope: Scope,
    /// When it began to stand, where it stands and that is known.
    pub since: Option<Timestamp>,
    /// Oldest first, and never empty.
    pub sightings: Vec<Sighting>,
    /// How many of its records have no time of their own.
    pub undated_records: usize,
    /// The messages that it rests on, where it began as a suggestion.
    pub evidence: Vec<Quote>,
    pub flag: Option<Flag>,
    /// What the agent had just said or done.
    pub after: Option<String>,
    /// Its lines in rules blocks, and what they say.
    pub promoted: Vec<(Place, String)>,
    /// When the user last promoted it.
    pub promoted_at: Option<Timestamp>,
    pub pinned: bool,
    /// Retired once, and said again since.
    pub returned: bool,
    /// Known only from our own copy.
    pub source_gone: bool,
    pub abandoned: bool,
    /// Its record ends before its words do.
    pub is_cut_off: bool,
}

impl Correction {
    pub fn new(id: CorrectionId, text: String, status: Status, sightings: Vec<Sighting>) -> Self {
        Self {
            id,
            text,
            status,
            sightings,
            scope: Scope::Project,
            since: None,
            undated_records: 0,
            evidence: Vec::new(),
            promoted_at: None,
            original: None,
            claim: None,
            principle: None,
            flag: None,
            after: None,
            promoted: Vec::new(),
            pinned: false,
            returned: false,
            source_gone: false,
            abandoned: false,
            is_cut_off: false,
        }
    }

    /// A correction that the user writes at `now`.
    pub fn written(words: &str, now: Timestamp) -> Self {
        let sighting = Sighting { source: Source::User, session: None, time: Some(now), place: None };
        Self::new(CorrectionId::of(words), text::safe(words), Status::Candidate, vec![sighting])
    }

    /// A message as the correction that it would be.
    pub fn typed(message: &Message) -> Self {
        Self {
            flag: message.flag.clone(),
            after: message.after.clone(),
            abandoned: message.abandoned,
            ..Self::new(message.id, message.text.clone(), Status::Candidate, vec![message.sighting.clone()])
        }
    }

    pub fn latest(&self) -> &Sighting {
        self.sightings.last().expect("a correction has a sighting")
    }

    pub fn first_words(&self) -> &str {
        self.original.as_ref().unwrap_or(&self.text)
    }

    /// Whether a trail or a journal holds it.
    pub fn has_record(&self) -> bool {
        self.sightings.iter().any(Sighting::is_record)
    }

    /// A message sent again at once was said once, and so was a message that the agent then recorded.
    pub fn times_said(&self) -> usize {
        if self.sightings.len() == 1 {
            return 1;
        }
        let typed: Vec<&Sighting> = self.sightings.iter().filter(|seen| seen.source.is_transcript()).collect();
        let is_resent = |at: &usize| *at > 0 && is_resent(typed[at - 1], typed[*at]);
        let mut unrecorded: Vec<&Sighting> = (0..typed.len()).filter(|at| !is_resent(at)).map(|at| typed[at]).collect();
        let mut times = unrecorded.len();
        for other in self.sightings.iter().filter(|seen| !seen.source.is_transcript()) {
            match unrecorded.iter().position(|message| is_record_of(other, message)) {
                Some(at) => _ = unrecorded.remove(at),
                None => times += 1,
            }
        }
        times
    }

    pub fn confidence(&self) -> Option<Confidence> {
        self.flag.as_ref().filter(|_| self.status == Status::Candidate).map(|flag| flag.confidence)
    }

    pub fn is_likely_rule(&self) -> bool {
        self.status == Status::Candidate && self.flag.as_ref().is_some_and(|flag| flag.likely_rule)
    }

    /// What sets it apart, in a word or two each.
    pub fn marks(&self) -> Vec<&'static str> {
        let marks = [
            (self.pinned, "pinned"),
            (self.is_likely_rule(), "likely rule"),
            (self.returned, "said again after retiring"),
            (self.abandoned, "abandoned branch"),
            (self.source_gone, "source gone"),
            (self.is_cut_off && self.original.is_none(), "cut off"),
        ];
        marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect()
    }
}

fn are_within(first: &Sighting, second: &Sighting, span: SignedDuration) -> bool {
    first.time.zip(second.time).is_some_and(|(first, second)| second.duration_since(first).abs() < span)
}

/// Whether the same words at these two moments were said once, as after an interruption or a rewind.
pub fn is_resent(first: &Sighting, second: &Sighting) -> bool {
    are_within(first, second, RESENT_WITHIN)
}

/// Whether `record` is the agent's note of `message`, given that they say the same.
pub fn is_record_of(record: &Sighting, message: &Sighting) -> bool {
    record.is_record() && are_within(record, message, RECORDED_WITHIN)
}
