//! Listing corrections, rules and suggestions.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::lookup::{self, Target};
use super::review::Reviewer;
use super::watched::Watched;
use crate::index::Select;
use crate::model::correction::{Scope, Sighting};
use crate::model::id::{MessageId, RuleId};
use crate::ops::library::{self, Library};
use crate::ops::output::{PlaceOutput, RecordOutput, Reply, Time};
use crate::rules::{Origin, Quote, Rule};
use crate::suggest::{self, Candidate, Correction, Suggestion};
use crate::text;
use crate::text::doc::Doc;
use crate::text::problem::Result;

/// How many suggestions are shown unless all are asked for.
pub const BEST: usize = 20;

/// A correction or a candidate.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "correction")]
pub struct CorrectionOutput {
    id: RuleId,
    text: String,
    /// What the agent had claimed.
    claim: Option<String>,
    principle: Option<String>,
    /// recorded, confirmed, candidate, dismissed or retired.
    status: &'static str,
    /// For a candidate: high or low.
    confidence: Option<&'static str>,
    /// Why a candidate was taken for a correction.
    reasons: Vec<&'static str>,
    /// For a candidate: what the agent had just said or done.
    after: Option<String>,
    scope: Scope,
    /// When it began to stand, where it stands and that is known.
    since: Time,
    pinned: bool,
    promoted: bool,
    marks: Vec<&'static str>,
    /// Oldest first.
    sightings: Vec<Sighting>,
    #[serde(skip)]
    pub correction: Correction,
}

impl From<&Correction> for CorrectionOutput {
    fn from(correction: &Correction) -> Self {
        let rule = correction.rule();
        Self {
            id: correction.id(),
            text: correction.text().to_owned(),
            claim: correction.claim().cloned(),
            principle: correction.principle().cloned(),
            status: correction.status().name(),
            confidence: correction.confidence().map(|confidence| confidence.name()),
            reasons: correction.flag().map(|flag| flag.reasons.clone()).unwrap_or_default(),
            after: correction.candidate().and_then(|candidate| candidate.after.clone()),
            scope: rule.map(|rule| rule.scope).unwrap_or_default(),
            since: Time(rule.and_then(|rule| rule.since)),
            pinned: rule.is_some_and(|rule| rule.pinned),
            promoted: rule.is_some_and(|rule| rule.is_promoted()),
            marks: correction.marks(),
            sightings: correction.sightings().to_vec(),
            correction: correction.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// Those that stand, and the candidates.
    Open,
    All,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct InContext {
    correction: CorrectionOutput,
    /// The records on either side of its latest sighting.
    around: Vec<RecordOutput>,
    #[serde(skip)]
    pub doc: Doc,
}

/// A standing correction, or an instruction that someone wrote in an instruction file. Its place is its line in such a file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "rule")]
pub struct RuleOutput {
    id: RuleId,
    text: String,
    scope: Scope,
    origin: Origin,
    /// When it began to stand, where that is known.
    since: Time,
    /// When you last promoted it.
    promoted: Time,
    /// The messages that say it, newest first.
    said: Vec<Quote>,
    /// How many of them were typed while it stood.
    again: usize,
    /// Whether each installed agent gets it from an instruction file.
    arrives: BTreeMap<&'static str, bool>,
    /// Why not, for each agent that does not.
    obstacles: BTreeMap<&'static str, String>,
    #[serde(flatten)]
    place: PlaceOutput,
    #[serde(skip)]
    pub watched: Arc<Watched>,
}

impl From<&Arc<Watched>> for RuleOutput {
    fn from(watched: &Arc<Watched>) -> Self {
        let Watched { rule, reaches, .. } = &**watched;
        Self {
            id: rule.id,
            text: rule.text.clone(),
            scope: rule.scope,
            origin: rule.listed_origin(),
            since: Time(watched.since),
            promoted: Time(rule.promoted_at),
            said: watched.said.clone(),
            again: watched.again,
            arrives: reaches.iter().map(|reach| (reach.agent.name(), reach.arrives())).collect(),
            obstacles: reaches.iter().filter_map(|one| Some((one.agent.name(), one.obstacle.clone()?))).collect(),
            place: PlaceOutput::of(watched.place()),
            watched: watched.clone(),
        }
    }
}

impl Library {
    /// Of every conversation, the most important first.
    pub fn candidates(&self) -> Vec<Arc<Candidate>> {
        let flagged: Vec<MessageId> =
            self.context.index.flagged_ids(&self.snapshot.conversations).into_iter().collect();
        suggest::candidates(self.messages(Select::Ids(&flagged)).iter().map(AsRef::as_ref), &self.snapshot.rules)
    }

    /// Those that stand, then the candidates, then those that were set aside.
    pub fn corrections(&self, listing: Listing) -> Reply<Vec<CorrectionOutput>> {
        let rules = &self.snapshot.rules;
        let set_aside = rules.all.iter().filter(|rule| !rule.stands() && listing == Listing::All);
        let all = (rules.standing().cloned().map(Correction::Rule))
            .chain(self.candidates().into_iter().map(Correction::Candidate))
            .chain(set_aside.cloned().map(Correction::Rule));
        Reply::new(&self.context, all.map(|correction| (&correction).into()).collect())
    }

    pub fn correction(&self, id: &str) -> Result<Reply<InContext>> {
        let (context, snapshot) = (&self.context, &*self.snapshot);
        let correction = match lookup::target(snapshot, id, &lookup::offered(context, snapshot))? {
            Target::Rule(rule) => Correction::Rule(rule),
            Target::Message(message) => Correction::Candidate(message),
            Target::Suggestion(suggestion) => Correction::Candidate(Arc::new(suggestion.as_candidate())),
        };
        let around = library::around(context, snapshot, &correction);
        let doc = correction.describe(&around, &context.clock, context.root());
        let around = around.iter().map(Into::into).collect();
        Ok(Reply::new(context, InContext { correction: (&correction).into(), around, doc }))
    }

    pub fn rules(&self) -> Reply<Vec<RuleOutput>> {
        let review = Reviewer::default().rules(&self.context, &self.snapshot);
        let leftover = |rule: &Arc<Rule>| {
            let (id, line, status) = (rule.id, &rule.found.lines[0], rule.status().name());
            let (place, words) = (line.place.label(self.context.root()), text::shorten(&line.words, 80));
            format!(
                "{id} is {status}, but agents still load its line at {place}: “{words}”. `dwp-tui corrections retire {id}` removes it."
            )
        };
        Reply {
            notes: review.leftovers.iter().map(leftover).chain(review.note).collect(),
            ..Reply::new(&self.context, review.rules.iter().map(Into::into).collect())
        }
    }

    /// The rule whose id starts with `id`.
    pub fn rule(&self, id: &str) -> Result<Reply<RuleOutput>> {
        let Reply { value, warnings, notes } = self.rules();
        let value = lookup::only(id, value.into_iter(), |output| output.id)?.ok_or_else(|| lookup::unknown_rule(id))?;
        Ok(Reply { value, warnings, notes })
    }

    /// The best suggestions, up to `most` of them. All that an agent has drafted are listed in any case.
    pub fn suggestions(&self, most: usize) -> Reply<Vec<Suggestion>> {
        let review = Reviewer::default().review(&self.context, &self.snapshot);
        let (all, drafted) = (
            review.suggestions.len(),
            review.suggestions.iter().filter(|one| one.kind == suggest::Kind::Drafted).count(),
        );
        let most = most.max(drafted);
        let shortened = (all > most).then(|| format!("These are the best {most} of {all} suggestions."));
        let offer = review.drafters.first().filter(|_| !review.has_drafted && review.unsent > 0).map(|agent| {
            let (title, name) = (agent.title(), agent.name());
            format!("{title} finds more rules than these, and words them for you: `dwp-tui suggest --agent {name}` asks first.")
        });
        let listed = review.suggestions.iter().take(most).map(|one| Suggestion::clone(one)).collect();
        Reply {
            notes: review.note.into_iter().chain(shortened).chain(offer).collect(),
            ..Reply::new(&self.context, listed)
        }
    }
}
