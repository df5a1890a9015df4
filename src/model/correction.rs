//! What the sources know of a correction: each time it was seen, and where it holds.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use super::id::MessageId as CorrectionId;
use super::id::{MessageId, RuleId};
use super::source::{SessionId, Source};
use crate::files::place::Place;
use crate::text;

const RESENT_WITHIN: SignedDuration = SignedDuration::from_mins(10);
/// An agent may record a correction as late as the end of a long turn.
const RECORDED_WITHIN: SignedDuration = SignedDuration::from_hours(3);

/// Where a rule holds.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "scope")]
pub enum Scope {
    /// In this project.
    #[default]
    Project,
    /// In all of the user's projects.
    User,
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Project => Self::User,
            Self::User => Self::Project,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(from = "FlatSighting", into = "FlatSighting")]
#[schemars(rename = "sighting")]
/// Where and when something was said.
pub struct Sighting {
    pub source: Source,
    pub session: Option<SessionId>,
    pub time: Option<Timestamp>,
    pub place: Option<Place>,
}

/// The form in which a sighting is stored and printed.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(inline, description = "")]
struct FlatSighting {
    source: Source,
    session: Option<String>,
    /// RFC 3339, in UTC; null where the record has none.
    #[schemars(with = "Option<String>")]
    time: Option<Timestamp>,
    /// An absolute path; null for what was written in dwp-tui.
    file: Option<String>,
    /// From 1; 0 stands for the whole file, or for none.
    line: u64,
}

impl From<Sighting> for FlatSighting {
    fn from(Sighting { source, session, time, place }: Sighting) -> Self {
        let (file, line) = place.map(|place| (place.file.to_string_lossy().into_owned(), place.line)).unzip();
        Self { source, session: session.as_deref().map(str::to_owned), time, file, line: line.unwrap_or(0) }
    }
}

impl From<FlatSighting> for Sighting {
    fn from(FlatSighting { source, session, time, file, line }: FlatSighting) -> Self {
        let place = file.map(|file| Place::new(PathBuf::from(file), line));
        Self { source, session: session.map(Into::into), time, place }
    }
}

impl Sighting {
    /// An agent or a plan wrote it down, as against the user typing it.
    pub fn is_record(&self) -> bool {
        matches!(self.source, Source::Audit | Source::Plan)
    }

    pub fn is_within(&self, span: SignedDuration, other: &Self) -> bool {
        self.time.zip(other.time).is_some_and(|(own, other)| own.duration_since(other).abs() < span)
    }

    /// Whether the same words at these two moments were said once, as after an interruption or a rewind.
    pub fn is_resend_of(&self, other: &Self) -> bool {
        self.is_within(RESENT_WITHIN, other)
    }

    /// Whether this is the agent's note of `message`, given that they say the same.
    pub fn is_record_of(&self, message: &Self) -> bool {
        self.is_record() && self.is_within(RECORDED_WITHIN, message)
    }
}

/// A message sent again at once was said once, and so was a message that the agent then recorded.
pub fn times_said(oldest_first: &[Sighting]) -> usize {
    let mut unrecorded: Vec<&Sighting> = Vec::new();
    let mut previous: Option<&Sighting> = None;
    for typed in oldest_first.iter().filter(|seen| seen.source.is_transcript()) {
        if previous.replace(typed).is_none_or(|previous| !typed.is_resend_of(previous)) {
            unrecorded.push(typed);
        }
    }
    let mut times = unrecorded.len();
    for other in oldest_first.iter().filter(|seen| !seen.source.is_transcript()) {
        match unrecorded.iter().position(|message| other.is_record_of(message)) {
            Some(at) => _ = unrecorded.remove(at),
            None => times += 1,
        }
    }
    times
}

/// A correction as one record of a trail or a journal holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    pub id: MessageId,
    /// What state versions 1 and 2 know it by, if its words hold a secret.
    pub unmasked_id: Option<RuleId>,
    pub text: String,
    pub claim: Option<String>,
    pub principle: Option<String>,
    pub is_cut_off: bool,
    /// It has no time of its own, so any in its sighting is borrowed from a neighbour.
    pub is_undated: bool,
    /// Git tracks its file, so it may be anyone's.
    pub is_tracked: bool,
    pub sighting: Sighting,
}

impl Recorded {
    pub fn new(original: &str, sighting: Sighting) -> Self {
        let text = text::safe(original);
        Self {
            id: MessageId::of(original),
            unmasked_id: text.contains(text::mask::MASK).then(|| RuleId::of_unmasked(original)),
            text,
            claim: None,
            principle: None,
            is_cut_off: false,
            is_undated: sighting.time.is_none(),
            is_tracked: false,
            sighting,
        }
    }
}
