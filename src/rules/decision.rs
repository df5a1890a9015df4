//! What the user has decided about a correction. These types are a stored format.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::correction::{Correction, Status};
use crate::files::place::Place;
use crate::model::correction::{CorrectionId, Sighting};
use crate::model::source::Source;
use crate::text;
use crate::text::problem::{Problem, Result};

pub type Decisions = BTreeMap<CorrectionId, Decision>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    /// Confirms words that the user has just written.
    Add,
    Confirm,
    Dismiss,
    Retire,
    Pin,
    Unpin,
    Reword(String),
}

impl Verb {
    pub fn past_tense(&self) -> &'static str {
        match self {
            Self::Add => "Added",
            Self::Confirm => "Confirmed",
            Self::Dismiss => "Dismissed",
            Self::Retire => "Retired",
            Self::Pin => "Pinned",
            Self::Unpin => "Unpinned",
            Self::Reword(_) => "Reworded",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    pub pinned: bool,
    pub wording: Option<String>,
    /// What it said before each rewording. A promoted line that says one of these is out of date;
    /// one that says anything else was edited by a team-mate.
    pub replaced: BTreeSet<String>,
    /// Our own copy, which outlives the transcript. Having one is what "confirmed" means.
    pub kept: Option<Kept>,
    pub set_aside: Option<SetAside>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    /// Masked.
    pub text: String,
    pub sightings: Vec<KeptSighting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptSighting {
    source: Source,
    session: Option<String>,
    time: Option<Timestamp>,
    file: Option<String>,
    line: u64,
}

impl From<&Sighting> for KeptSighting {
    fn from(seen: &Sighting) -> Self {
        Self {
            source: seen.source,
            session: seen.session.as_deref().map(str::to_owned),
            time: seen.time,
            file: seen.place.as_ref().map(|place| place.file.to_string_lossy().into_owned()),
            line: seen.place.as_ref().map_or(0, |place| place.line),
        }
    }
}

impl From<&KeptSighting> for Sighting {
    fn from(kept: &KeptSighting) -> Self {
        let place = kept.file.as_ref().map(|file| Place::new(PathBuf::from(file), kept.line));
        Self { source: kept.source, session: kept.session.as_deref().map(Into::into), time: kept.time, place }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", tag = "as")]
pub enum SetAside {
    Dismissed,
    /// With what had been seen of it by then, to tell when it is said again.
    Retired {
        records: usize,
        last_said: Option<Timestamp>,
    },
}

fn records(sightings: &[Sighting]) -> usize {
    sightings.iter().filter(|seen| matches!(seen.source, Source::Audit | Source::Plan)).count()
}

impl SetAside {
    /// The status it gives, unless the correction has been said again since it was retired.
    pub fn status(&self, sightings: &[Sighting]) -> Option<Status> {
        let Self::Retired { records: known, last_said } = self else { return Some(Status::Dismissed) };
        // Trails only grow, but an undated record's time shifts when it leaves the pending file.
        // Transcripts are deleted, but their times are firm. So one is counted and the other timed.
        let recorded_again = records(sightings) > *known;
        let typed_again = sightings.iter().any(|seen| seen.source.is_transcript() && seen.time > *last_said);
        (!recorded_again && !typed_again).then_some(Status::Retired)
    }
}

impl Decision {
    pub fn apply(&mut self, verb: &Verb, correction: &Correction) -> Result<()> {
        let sightings = &correction.sightings;
        match verb {
            Verb::Add if let Some(wording) = self.wording.as_ref().filter(|&wording| *wording != correction.text) => {
                let now = text::safe_start(wording, 60);
                return Err(Problem::new(
                    format!("these are the first words of {}, which now says “{now}”", correction.id),
                    "Reword that one to bring them back.",
                ));
            }
            Verb::Add | Verb::Confirm => self.set_aside = None,
            Verb::Dismiss => self.set_aside = Some(SetAside::Dismissed),
            Verb::Retire => {
                self.set_aside = Some(SetAside::Retired {
                    records: records(sightings),
                    last_said: sightings.iter().filter_map(|seen| seen.time).max(),
                })
            }
            Verb::Pin => self.pinned = true,
            Verb::Unpin => self.pinned = false,
            Verb::Reword(words) => {
                self.replaced.insert(text::safe_line(&correction.text));
                self.wording = Some(text::safe(words));
            }
        }
        // Retiring removes a rules line, which may be the only place that holds the words.
        let keeps = match verb {
            Verb::Unpin => false,
            Verb::Dismiss => !correction.promoted.is_empty(),
            _ => true,
        };
        if keeps && (self.kept.is_some() || records(sightings) == 0) {
            let text = correction.original.as_ref().unwrap_or(&correction.text).clone();
            self.kept = Some(Kept { text, sightings: sightings.iter().map(Into::into).collect() });
        }
        Ok(())
    }
}
