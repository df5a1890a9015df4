//! Finding what an id names.

use std::cell::LazyCell;
use std::sync::Arc;

use jiff::Timestamp;

use super::review;
use crate::index::Select;
use crate::model::id::RuleId;
use crate::model::message::Message;
use crate::ops::context::Context;
use crate::report::snapshot::Snapshot;
use crate::rules::Rule;
use crate::rules::guard::Spec;
use crate::suggest::drafting::{Drafted, DraftedRule};
use crate::suggest::{Candidate, Suggestion};
use crate::text::problem::{Problem, ProblemKind, Result};

/// Something that the user can decide on.
#[derive(Clone, Debug)]
pub enum Target {
    Rule(Arc<Rule>),
    Message(Arc<Candidate>),
    Suggestion(Arc<Suggestion>),
}

impl Target {
    /// The id that it has as a rule, or would have.
    pub fn id(&self) -> RuleId {
        match self {
            Self::Rule(rule) => rule.id,
            Self::Message(message) => message.id.into(),
            Self::Suggestion(suggestion) => suggestion.id.into(),
        }
    }

    /// The rule that it is, or that confirming it at `now` would make.
    pub fn to_rule(&self, now: Timestamp) -> Rule {
        match self {
            Self::Rule(rule) => Rule::clone(rule),
            Self::Message(message) => Rule::new(self.id(), message.text.clone(), message.sightings.clone(), now),
            Self::Suggestion(suggestion) => {
                let sightings = suggestion.messages.iter().rev().map(|quote| quote.sighting.clone()).collect();
                let rule = Rule::new(self.id(), suggestion.text.clone(), sightings, now);
                Rule { evidence: suggestion.messages.clone(), ..rule }
            }
        }
    }
}

/// Finds a typed message or a suggestion by the start of its id.
pub type Offered<'a> = dyn Fn(&str) -> Result<Option<Target>> + 'a;

/// Asks the index for messages, and works out the suggestions only if an id needs them.
pub fn offered<'a>(context: &'a Context, snapshot: &'a Snapshot) -> Box<Offered<'a>> {
    let suggestions = LazyCell::new(|| review::every_suggestion(context, snapshot));
    Box::new(move |wanted| {
        let messages = context.index.messages(&snapshot.conversations, Select::IdPrefix(wanted));
        if only(wanted, messages.iter(), |message| message.id.into())?.is_some() {
            let times: Vec<&Message> = messages.iter().map(AsRef::as_ref).collect();
            return Ok(Candidate::of(&times, &snapshot.rules).map(|message| Target::Message(Arc::new(message))));
        }
        Ok(only(wanted, suggestions.iter(), |suggestion| suggestion.id.into())?.cloned().map(Target::Suggestion))
    })
}

/// A rule of any state, or else a message or a suggestion.
pub fn target(snapshot: &Snapshot, wanted: &str, offered: &Offered) -> Result<Target> {
    if let Some(rule) = only(wanted, snapshot.rules.all.iter(), |rule| rule.id)? {
        return Ok(Target::Rule(rule.clone()));
    }
    match (offered(wanted)?, hand_written(snapshot, wanted)?) {
        // A rule whose words hold a secret may have other digits than its message.
        (Some(target), _) => {
            let made = snapshot.rules.all.iter().find(|rule| RuleId::from(rule.message_id()) == target.id());
            Ok(made.cloned().map_or(target, Target::Rule))
        }
        (None, Some(rule)) => Err(Problem::new(
            format!("{} is written by hand, at {}", rule.id, rule.found.lines[0].place.label(&snapshot.root)),
            "Such rules are only watched, so change it in that file.",
        )),
        (None, None) => {
            Err(Problem::of(ProblemKind::UnknownCorrection, format!("no correction or message has the id {wanted}")))
        }
    }
}

/// A rule that stands, whatever its origin.
pub fn standing(snapshot: &Snapshot, wanted: &str) -> Result<Arc<Rule>> {
    match only(wanted, snapshot.rules.standing(), |rule| rule.id)? {
        Some(rule) => Ok(rule.clone()),
        None => hand_written(snapshot, wanted)?.ok_or_else(|| unknown_rule(wanted)),
    }
}

/// A rule that stands, a hand-written one that has gone and left a guard, a message or a suggestion.
pub fn guardable(snapshot: &Snapshot, wanted: &str, offered: &Offered) -> Result<Target> {
    let left = || only(wanted, snapshot.rules.guarded(), |(rule, _)| rule.id).ok().flatten();
    if let Some(rule) = standing(snapshot, wanted).ok().or_else(|| Some(Arc::new(left()?.0.clone()))) {
        return Ok(Target::Rule(rule));
    }
    match target(snapshot, wanted, offered)? {
        Target::Rule(rule) if !rule.stands() => {
            Err(Problem::new(format!("{} is {}", rule.id, rule.status().name()), "Confirm it first."))
        }
        target => Ok(target),
    }
}

/// The guard that the user's agent drafted with a rule, and that rule's id.
pub fn drafted_guard(context: &Context, wanted: &str) -> Result<(RuleId, Spec)> {
    let drafts = Drafted::file(&context.state()).read()?.drafted;
    let found = only(wanted, drafts.iter().map(DraftedRule::suggestion), |suggestion| suggestion.id.into())?;
    found.and_then(|suggestion| Some((suggestion.id.into(), suggestion.guard?))).ok_or_else(|| {
        Problem::new(format!("no guard was drafted for {wanted}"), "Nothing was saved. `dwp-tui guard add` makes one.")
    })
}

fn hand_written(snapshot: &Snapshot, wanted: &str) -> Result<Option<Arc<Rule>>> {
    let line = only(wanted, snapshot.rule_files.hand_written().into_iter(), |line| line.id)?;
    Ok(line.map(|line| Arc::new(snapshot.rules.hand_written(line))))
}

/// The first item whose id starts with `wanted`, provided that no other id does.
pub fn only<T>(wanted: &str, items: impl Iterator<Item = T>, id: impl Fn(&T) -> RuleId) -> Result<Option<T>> {
    let found: Vec<T> = items.filter(|item| id(item).starts_with(wanted)).collect();
    match found.iter().map(id).collect::<std::collections::HashSet<_>>().len() {
        ..2 => Ok(found.into_iter().next()),
        several => Err(Problem::new(format!("{several} ids start with {wanted}"), "Give more of the id.")),
    }
}

pub fn unknown_rule(id: &str) -> Problem {
    Problem::new(format!("no rule has the id {id}"), "The list of rules shows their ids.")
}
