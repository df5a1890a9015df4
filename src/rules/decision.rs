//! What the user has decided about a correction. These types are a stored format.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::correction::{Correction, Status};
use super::quote::{Quote, StoredSighting};
use crate::model::correction::{CorrectionId, Scope};
use crate::text;
use crate::text::problem::{Problem, Result};

/// The state is read at every start of an agent, so one pasted log must not make it huge.
const MOST_BYTES: usize = 64 << 10;
/// Of the messages that a rule rests on, the newest this many are kept.
const MOST_EVIDENCE: usize = 200;

pub type Decisions = BTreeMap<CorrectionId, Decision>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    Confirm,
    Dismiss,
    Retire,
    Pin,
    Unpin,
    Reword(String),
    Scope(Scope),
    /// Notes the time. The instruction files are changed apart from this.
    Promote,
    /// The message of this id does not say the rule.
    Reject(CorrectionId),
}

impl Verb {
    pub fn past_tense(&self) -> &'static str {
        match self {
            Self::Confirm => "Confirmed",
            Self::Dismiss => "Dismissed",
            Self::Retire => "Retired",
            Self::Pin => "Pinned",
            Self::Unpin => "Unpinned",
            Self::Reword(_) => "Reworded",
            Self::Scope(Scope::Project) => "Kept to this project:",
            Self::Scope(Scope::User) => "Extended to all projects:",
            Self::Promote => "Promoted",
            Self::Reject(_) => "Rejected a match of",
        }
    }

    /// The status that it leads to from `status`. Every change of status is decided here.
    pub fn status_after(&self, status: Status) -> Status {
        match (self, status) {
            (Self::Dismiss, _) => Status::Dismissed,
            (Self::Retire, _) => Status::Retired,
            (Self::Unpin | Self::Reject(_), _) => status,
            (Self::Confirm, _) | (_, Status::Candidate | Status::Recorded) => Status::Confirmed,
            (_, Status::Confirmed | Status::Dismissed | Status::Retired) => status,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    /// Confirmed, dismissed or retired. Without one, it has the status that its source gives it.
    pub status: Option<Status>,
    /// That of the file which holds it.
    pub scope: Scope,
    /// When it began to stand, where that is known.
    pub confirmed: Option<Timestamp>,
    pub promoted: Option<Timestamp>,
    pub retired: Option<Retirement>,
    pub pinned: bool,
    pub wording: Option<String>,
    /// What it said before each rewording. A promoted line that says one of these is out of date;
    /// one that says anything else was edited by a team-mate.
    pub replaced: BTreeSet<String>,
    /// Our own copy, which outlives the transcript.
    pub kept: Option<Kept>,
    /// The messages that it rests on, where it began as a suggestion.
    pub evidence: Vec<Quote>,
    /// Messages that look like it and do not say it.
    pub rejected: BTreeSet<CorrectionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    /// Masked.
    pub text: String,
    pub sightings: Vec<StoredSighting>,
}

/// What is needed to tell when a retired correction is said again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retirement {
    /// Whatever is dated after this is new.
    pub time: Option<Timestamp>,
    /// A record without a date can only be told from the older ones by counting.
    pub undated_records: usize,
    /// The stored status to go back to.
    pub was: Option<Status>,
}

impl Retirement {
    /// Whether `correction` has been said again since.
    pub fn is_overtaken(&self, correction: &Correction) -> bool {
        correction.undated_records > self.undated_records || self.first_repeat(correction).is_some()
    }

    pub fn first_repeat(&self, correction: &Correction) -> Option<Timestamp> {
        correction.sightings.iter().map(|seen| seen.time).find(|time| *time > self.time).flatten()
    }
}

impl Decision {
    /// `correction` is as the user saw it, which may be before another decision was saved.
    pub fn apply(&mut self, verb: &Verb, correction: &Correction, now: Timestamp) -> Result<()> {
        match verb {
            Verb::Pin => self.pinned = true,
            Verb::Unpin => self.pinned = false,
            Verb::Reword(words) => {
                self.replaced.insert(text::safe_start(&correction.text, MOST_BYTES));
                self.wording = Some(text::safe(words));
            }
            Verb::Scope(scope) => self.scope = *scope,
            Verb::Promote => self.promoted = Some(now),
            Verb::Reject(message) => _ = self.rejected.insert(*message),
            Verb::Confirm | Verb::Dismiss | Verb::Retire => {}
        }
        if matches!(verb, Verb::Unpin | Verb::Reject(_)) {
            return Ok(());
        }
        let before = self.present_status(correction);
        let after = verb.status_after(before);
        let length = self.wording.as_ref().unwrap_or(&correction.text).len();
        if after.stands() && length > MOST_BYTES {
            return Err(Problem::new(
                format!("{} has {} bytes, and a rule may have 64 KiB", correction.id, text::thousands(length)),
                "Nothing was saved. Give it in fewer words.",
            ));
        }
        self.set_status(before, after, correction, now);
        self.keep_copy(before, after, correction);
        Ok(())
    }

    fn present_status(&self, correction: &Correction) -> Status {
        let has_returned = self.retired.as_ref().is_some_and(|retired| retired.is_overtaken(correction));
        self.status.filter(|_| !has_returned).unwrap_or(correction.status)
    }

    fn set_status(&mut self, before: Status, after: Status, correction: &Correction, now: Timestamp) {
        let earlier = self.retired.take();
        match after {
            Status::Retired if before == after => self.retired = earlier,
            Status::Retired => {
                self.retired = Some(Retirement {
                    // A record may be dated ahead of this machine's clock.
                    time: correction.latest().time.max(Some(now)),
                    undated_records: correction.undated_records,
                    was: Some(before).filter(|status| *status == Status::Confirmed),
                });
            }
            Status::Confirmed if !before.stands() => self.confirmed = Some(now),
            Status::Confirmed if self.status != Some(after) => self.confirmed = correction.since,
            _ => {}
        }
        if after.is_set_aside() {
            self.promoted = None;
        }
        self.status = Some(after);
    }

    fn keep_copy(&mut self, before: Status, after: Status, correction: &Correction) {
        // Other projects do not see this one's records. A promoted line that goes may hold the only copy of its words.
        let is_only_copy = !correction.has_record() || self.scope == Scope::User;
        let is_worth_keeping =
            after.stands() || before.stands() || !correction.evidence.is_empty() || self.wording.is_some();
        if self.kept.is_some() || is_only_copy && is_worth_keeping {
            let words = correction.first_words();
            let text = words[..words.floor_char_boundary(MOST_BYTES)].to_owned();
            self.kept = Some(Kept { text, sightings: correction.sightings.iter().map(Into::into).collect() });
        }
        if self.evidence.is_empty() {
            self.evidence = correction.evidence.iter().take(MOST_EVIDENCE).cloned().collect();
        }
    }
}
