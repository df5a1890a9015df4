//! Listing rules and suggestions.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::lookup;
use super::review::Reviewer;
use crate::model::correction::Scope;
use crate::ops::context::Context;
use crate::ops::output::{PlaceOutput, Reply, SightingOutput, Time};
use crate::report::snapshot::Snapshot;
use crate::rules::quote::Quote;
use crate::rules::rule::{Origin, Rule};
use crate::rules::suggestion::{Kind, Suggestion};
use crate::text::problem::Result;

/// How many suggestions are shown unless all are asked for.
pub const BEST: usize = 20;

/// A message, as evidence.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "quote")]
pub struct QuoteOutput {
    id: String,
    text: String,
    #[serde(flatten)]
    sighting: SightingOutput,
}

impl From<&Quote> for QuoteOutput {
    fn from(quote: &Quote) -> Self {
        Self { id: quote.id.to_string(), text: quote.text.clone(), sighting: (&quote.sighting).into() }
    }
}

/// A standing correction, or a list item of an instruction file. Its place is its line in such a file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "rule")]
pub struct RuleOutput {
    id: String,
    text: String,
    scope: Scope,
    origin: Origin,
    /// When it began to stand, where that is known.
    since: Time,
    /// When you last promoted it.
    promoted: Time,
    /// The messages that say it, newest first.
    said: Vec<QuoteOutput>,
    /// How many of them were typed while it stood.
    again: usize,
    /// Whether each installed agent gets it from an instruction file.
    arrives: BTreeMap<&'static str, bool>,
    /// Why not, for each agent that does not.
    obstacles: BTreeMap<&'static str, String>,
    #[serde(flatten)]
    place: PlaceOutput,
    #[serde(skip)]
    pub rule: Arc<Rule>,
}

impl From<&Arc<Rule>> for RuleOutput {
    fn from(rule: &Arc<Rule>) -> Self {
        Self {
            id: rule.id.to_string(),
            text: rule.text.clone(),
            scope: rule.scope,
            origin: rule.origin,
            since: Time(rule.since),
            promoted: Time(rule.correction.as_ref().and_then(|correction| correction.promoted_at)),
            said: rule.said.iter().map(Into::into).collect(),
            again: rule.again,
            arrives: rule.reaches.iter().map(|reach| (reach.agent.name(), reach.arrives())).collect(),
            obstacles: rule.reaches.iter().filter_map(|one| Some((one.agent.name(), one.obstacle.clone()?))).collect(),
            place: PlaceOutput::of(rule.place.as_ref()),
            rule: rule.clone(),
        }
    }
}

/// Something that you might want as a rule.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "suggestion")]
pub struct SuggestionOutput {
    pub id: String,
    pub kind: Kind,
    pub text: String,
    pub conversations: usize,
    /// Newest first.
    messages: Vec<QuoteOutput>,
}

impl From<&Arc<Suggestion>> for SuggestionOutput {
    fn from(suggestion: &Arc<Suggestion>) -> Self {
        Self {
            id: suggestion.id.to_string(),
            kind: suggestion.kind,
            text: suggestion.text.clone(),
            conversations: suggestion.conversations,
            messages: suggestion.messages.iter().map(Into::into).collect(),
        }
    }
}

pub fn rules(context: &Context, snapshot: &Snapshot) -> Reply<Vec<RuleOutput>> {
    let review = Reviewer::default().rules(context, snapshot);
    Reply {
        notes: review.note.into_iter().collect(),
        ..Reply::new(context, review.rules.iter().map(Into::into).collect())
    }
}

/// The rule whose id starts with `id`.
pub fn rule(context: &Context, snapshot: &Snapshot, id: &str) -> Result<Reply<RuleOutput>> {
    let Reply { value, warnings, notes } = rules(context, snapshot);
    let value = lookup::only(id, value.into_iter().map(|output| (output.rule.id, output)))?
        .ok_or_else(|| lookup::unknown_rule(id))?;
    Ok(Reply { value, warnings, notes })
}

/// The best suggestions, up to `most` of them.
pub fn suggestions(context: &Context, snapshot: &Snapshot, most: usize) -> Reply<Vec<SuggestionOutput>> {
    let review = Reviewer::default().review(context, snapshot);
    let all = review.suggestions.len();
    let shortened = (all > most).then(|| format!("These are the best {most} of {all} suggestions."));
    let listed = review.suggestions.iter().take(most).map(Into::into).collect();
    Reply { notes: review.note.into_iter().chain(shortened).collect(), ..Reply::new(context, listed) }
}
