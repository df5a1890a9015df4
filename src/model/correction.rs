//! What the sources know of a correction: its id, and each time it was seen.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::source::SessionId;
use super::source::Source;
use crate::files::place::Place;
use crate::text;
use crate::text::hash::hash;

/// Twelve hex digits of the hash of the original text, with white space collapsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CorrectionId(u64);

impl CorrectionId {
    const DIGITS: usize = 12;

    pub fn of(original: &str) -> Self {
        Self(hash(text::collapse(original).as_bytes()) >> (64 - 4 * Self::DIGITS))
    }

    /// Whether the user means this id by `digits`, of which four will do.
    pub fn starts_with(self, digits: &str) -> bool {
        (4..=Self::DIGITS).contains(&digits.len())
            && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
            && u64::from_str_radix(digits, 16) == Ok(self.0 >> (4 * (Self::DIGITS - digits.len())))
    }
}

impl fmt::Display for CorrectionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}", self.0)
    }
}

impl FromStr for CorrectionId {
    type Err = &'static str;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(digits, 16)
            .ok()
            .filter(|_| digits.len() == Self::DIGITS)
            .map(Self)
            .ok_or("an id is twelve hex digits")
    }
}

impl TryFrom<String> for CorrectionId {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        digits.parse()
    }
}

impl From<CorrectionId> for String {
    fn from(id: CorrectionId) -> Self {
        id.to_string()
    }
}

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

#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub source: Source,
    pub session: Option<SessionId>,
    pub time: Option<Timestamp>,
    pub place: Option<Place>,
}

impl Sighting {
    /// An agent or a plan wrote it down, as against the user typing it.
    pub fn is_record(&self) -> bool {
        matches!(self.source, Source::Audit | Source::Plan)
    }
}

/// A correction as one record of a trail, a journal or a rules block holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    pub id: CorrectionId,
    pub text: String,
    pub claim: Option<String>,
    pub principle: Option<String>,
    pub is_cut_off: bool,
    /// It has no time of its own, so any in its sighting is borrowed from a neighbour.
    pub is_undated: bool,
    pub sighting: Sighting,
}

impl Recorded {
    pub fn new(original: &str, sighting: Sighting) -> Self {
        Self {
            id: CorrectionId::of(original),
            text: text::safe(original),
            claim: None,
            principle: None,
            is_cut_off: false,
            is_undated: sighting.time.is_none(),
            sighting,
        }
    }
}
