//! A correction, and each time it was seen.

use jiff::{SignedDuration, Timestamp};

use crate::files::place::Place;
use crate::model::correction::{CorrectionId, Scope, Sighting};
use crate::model::flag::{Confidence, Flag};
use crate::model::source::Source;
use crate::text;

const RESENT_WITHIN: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub flag: Option<Flag>,
    /// What the agent had just said or done.
    pub after: Option<String>,
    /// Its lines in rules blocks, and what they say.
    pub promoted: Vec<(Place, String)>,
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

    pub fn latest(&self) -> &Sighting {
        self.sightings.last().expect("a correction has a sighting")
    }

    /// A message sent again at once, as after an interruption or a rewind, was said once.
    pub fn times_said(&self) -> usize {
        let is_resent = |pair: &&[Sighting]| {
            let gap = pair[0].time.zip(pair[1].time).map(|(first, second)| second.duration_since(first));
            pair.iter().all(|seen| seen.source.is_transcript()) && gap.is_some_and(|gap| gap < RESENT_WITHIN)
        };
        self.sightings.len() - self.sightings.windows(2).filter(is_resent).count()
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
