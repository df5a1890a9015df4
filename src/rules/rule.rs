//! A rule, and what the user can do to one. What these types serialize is a stored format.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::guard::Guard;
use super::instructions::WrittenRule;
use crate::model::correction::{self, Scope, Sighting};
use crate::model::id::{MessageId, RuleId};
use crate::model::message::Message;
use crate::model::source::Source;
use crate::text;
use crate::text::mask::MASK;

/// The rules are read at every start of an agent, so one pasted log must not make their file huge.
pub const MOST_BYTES: usize = 64 << 10;
/// Of a rule's messages and sightings, the newest this many are stored.
pub const MOST_QUOTES: usize = 200;
const MOST_QUOTE_BYTES: usize = 1000;
/// Marks a rule that came with the project, wherever it is listed.
pub const THE_REPOSITORYS: &str = "the repository's";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It holds, and is handed to agents.
    #[default]
    Standing,
    /// It held once.
    Retired,
    /// The user never wanted it.
    Dismissed,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(rename = "origin")]
pub enum Origin {
    /// The user confirmed or wrote it.
    Confirmed,
    /// A trail, a journal or the promoted block holds it.
    #[default]
    Recorded,
    /// Someone wrote it in an instruction file.
    File,
}

/// The word by which a listing of corrections tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Recorded,
    Confirmed,
    Candidate,
    Dismissed,
    Retired,
}

impl Status {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn stands(self) -> bool {
        matches!(self, Self::Recorded | Self::Confirmed)
    }

    pub fn is_set_aside(self) -> bool {
        matches!(self, Self::Dismissed | Self::Retired)
    }
}

/// A message, as evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(rename = "quote")]
pub struct Quote {
    pub id: MessageId,
    pub text: String,
    #[serde(flatten)]
    pub sighting: Sighting,
}

impl From<&Message> for Quote {
    fn from(message: &Message) -> Self {
        Self { id: message.id, text: message.text.clone(), sighting: message.sighting.clone() }
    }
}

impl Quote {
    /// Puts the newest first, and keeps one quote of each moment.
    pub fn tidy(quotes: &mut Vec<Self>) {
        let mut seen = HashSet::new();
        // A fork's copy has the time of its original, in another session.
        quotes.retain(|Self { id, sighting, .. }| {
            seen.insert((*id, sighting.time, sighting.session.clone().filter(|_| sighting.time.is_none())))
        });
        quotes.sort_by(|a, b| (b.sighting.time, &b.sighting.place).cmp(&(a.sighting.time, &a.sighting.place)));
    }

    /// As many of `newest_first` as are stored, each cut to the length that is.
    pub fn to_store(newest_first: &[Self]) -> Vec<Self> {
        let cut = |quote: &Self| match quote.text.len() {
            ..=MOST_QUOTE_BYTES => quote.clone(),
            _ => Self { text: text::safe_start(&quote.text, MOST_QUOTE_BYTES / 4), ..quote.clone() },
        };
        newest_first.iter().take(MOST_QUOTES).map(cut).collect()
    }
}

/// What is needed to tell when a retired rule is said again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retirement {
    /// Whatever is dated after this is new.
    pub time: Option<Timestamp>,
    /// A record without a date can only be told from the older ones by counting.
    pub undated_records: usize,
    /// It stood on the user's word, and so stands again if they repeat it.
    pub was_confirmed: bool,
}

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
    /// This message does not say the rule.
    Reject(MessageId),
    /// Adds this guard, in place of any with its id.
    Guard(Box<Guard>),
    /// Ends the guard with this id.
    Unguard(String),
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
            Self::Guard(_) => "Guarded",
            Self::Unguard(_) => "Removed a guard of",
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: RuleId,
    /// Masked. It is stored empty where the words are a record's, or those of a message that the user turned down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    pub state: State,
    pub origin: Origin,
    /// That of the file which stores it.
    #[serde(skip)]
    pub scope: Scope,
    /// When it began to stand, where it stands and that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub since: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub promoted_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
    /// The words as first said, where it has been reworded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub original: Option<String>,
    /// What it said before each rewording. A promoted line that says one of these is out of date;
    /// one that says anything else was edited by a team-mate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replaced: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub retirement: Option<Retirement>,
    /// Each time that these very words were said. Oldest first, and never empty once it is loaded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sightings: Vec<Sighting>,
    /// The messages that it rests on, where it began as a suggestion.
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: Vec<Quote>,
    /// Messages that look like it and do not say it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rejected: BTreeSet<MessageId>,
    /// They hold while it stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub guards: Vec<Guard>,
    #[serde(skip)]
    pub found: Found,
}

/// What other files say of a rule now. None of it is stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// What the agent had claimed.
    pub claim: Option<String>,
    pub principle: Option<String>,
    /// Its lines in instruction files.
    pub lines: Vec<WrittenRule>,
    /// The user's own words, where `text` is a team-mate's edit of its line.
    pub own_words: Option<String>,
    /// A trail or a journal holds it.
    pub is_recorded: bool,
    /// Only files that git tracks hold it, and the user has not made it their own.
    pub is_the_repositorys: bool,
    /// How many of its records have no time of their own.
    pub undated_records: usize,
    /// Its record ends before its words do.
    pub is_cut_off: bool,
    /// It was retired, and has been said again since.
    pub has_returned: bool,
    /// Its transcripts are gone, so it is known only from our own copy.
    pub is_source_gone: bool,
    /// How many messages said it in any words, at the last review.
    pub times_matched: usize,
}

impl Rule {
    /// A rule that the user makes at `now`, of words that were said at `sightings`.
    pub fn new(id: RuleId, text: String, sightings: Vec<Sighting>, now: Timestamp) -> Self {
        let mut rule = Self { id, text, sightings, origin: Origin::Confirmed, ..Self::default() };
        rule.since = rule.after_all_sightings(now);
        rule
    }

    /// A rule that the user writes at `now`.
    pub fn written(words: &str, now: Timestamp) -> Self {
        let sighting = Sighting { source: Source::User, session: None, time: Some(now), place: None };
        Self::new(RuleId::of(words), text::safe(words), vec![sighting], now)
    }

    pub fn stands(&self) -> bool {
        self.state == State::Standing
    }

    /// A rule that a record holds is listed as that, even once the user has confirmed it.
    pub fn listed_origin(&self) -> Origin {
        if self.found.is_recorded { Origin::Recorded } else { self.origin }
    }

    pub fn status(&self) -> Status {
        match self.state {
            State::Standing if self.listed_origin() == Origin::Confirmed => Status::Confirmed,
            State::Standing => Status::Recorded,
            State::Retired => Status::Retired,
            State::Dismissed => Status::Dismissed,
        }
    }

    pub fn latest(&self) -> &Sighting {
        self.sightings.last().expect("a rule that is loaded has a sighting")
    }

    pub fn first_words(&self) -> &str {
        self.original.as_ref().unwrap_or(&self.text)
    }

    /// The id under which its first words are typed or recorded.
    pub fn message_id(&self) -> MessageId {
        if self.first_words().contains(MASK) { MessageId::of(self.first_words()) } else { self.id.message() }
    }

    pub fn times_said(&self) -> usize {
        correction::times_said(&self.sightings).max(self.found.times_matched)
    }

    /// Whether it has a line in a block of ours.
    pub fn is_promoted(&self) -> bool {
        self.origin != Origin::File && !self.found.lines.is_empty()
    }

    /// What sets it apart, in a word or two each.
    pub fn marks(&self) -> Vec<&'static str> {
        let marks = [
            (self.pinned, "pinned"),
            (self.found.is_the_repositorys, THE_REPOSITORYS),
            (self.found.has_returned, "said again after retiring"),
            (self.found.is_source_gone, "source gone"),
            (self.found.is_cut_off && self.original.is_none(), "cut off"),
        ];
        marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect()
    }

    /// A transcript may be dated ahead of this machine's clock, and its message must not pass for a later one.
    fn after_all_sightings(&self, now: Timestamp) -> Option<Timestamp> {
        self.sightings.iter().filter_map(|seen| seen.time).chain([now]).max()
    }

    /// Every change that the user makes to a rule is decided here.
    pub fn apply(&mut self, verb: &Verb, now: Timestamp) {
        match verb {
            Verb::Unpin => {
                self.pinned = false;
                return;
            }
            Verb::Reject(message) => return self.rejected.extend([*message]),
            Verb::Unguard(id) => return self.guards.retain(|guard| guard.id != *id),
            Verb::Guard(guard) => {
                match self.guards.iter_mut().find(|old| old.id == guard.id) {
                    Some(old) => old.clone_from(guard),
                    None => self.guards.push(Guard::clone(guard)),
                }
                // A hand-written line stays its file's.
                if self.origin == Origin::File {
                    return;
                }
            }
            Verb::Dismiss => return self.set_aside(State::Dismissed, None),
            Verb::Retire if self.state == State::Retired => return,
            Verb::Retire => {
                let retirement = Retirement {
                    time: self.after_all_sightings(now),
                    undated_records: self.found.undated_records,
                    was_confirmed: self.stands() && self.origin == Origin::Confirmed,
                };
                return self.set_aside(State::Retired, Some(retirement));
            }
            Verb::Confirm if self.stands() => {}
            Verb::Confirm => {
                (self.state, self.retirement) = (State::Standing, None);
                self.since = self.after_all_sightings(now);
            }
            Verb::Pin => self.pinned = true,
            Verb::Reword(words) => self.reword(text::safe(words)),
            Verb::Scope(scope) => self.scope = *scope,
            Verb::Promote => self.promoted_at = Some(now),
        }
        self.origin = Origin::Confirmed;
    }

    fn set_aside(&mut self, state: State, retirement: Option<Retirement>) {
        (self.state, self.retirement, self.since, self.promoted_at) = (state, retirement, None, None);
    }

    fn reword(&mut self, words: String) {
        let first = self.first_words().to_owned();
        let earlier = [std::mem::replace(&mut self.text, words)].into_iter().chain(self.found.own_words.take());
        self.replaced.extend(earlier.map(|words| text::safe_start(&words, MOST_BYTES)));
        self.original = Some(first).filter(|first| *first != self.text);
    }

    /// The part of it that is stored, within the limits on that.
    pub fn to_store(&self) -> Self {
        let cut = |words: &String| words[..words.floor_char_boundary(MOST_BYTES)].to_owned();
        let text = self.found.own_words.as_ref().unwrap_or(&self.text);
        Self {
            text: cut(text),
            original: self.original.as_ref().filter(|first| *first != text).map(cut),
            sightings: self.sightings[self.sightings.len().saturating_sub(MOST_QUOTES)..].to_vec(),
            evidence: Quote::to_store(&self.evidence),
            scope: Scope::default(),
            found: Found::default(),
            ..self.clone()
        }
    }
}
