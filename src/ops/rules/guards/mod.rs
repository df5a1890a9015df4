//! Listing, trying and changing guards.

pub mod hook;
pub mod reach;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::agents::{self};
use crate::guard::log::{Counts, Entry};
use crate::guard::replay::{self, Past, Replay};
use crate::model::correction::Scope;
use crate::model::id::RuleId;
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::ops::library::Library;
use crate::ops::output::Reply;
use crate::ops::rules;
use crate::ops::rules::RuleRequest;
use crate::report::snapshot::Snapshot;
use crate::rules::guard::{Guard, Spec};
use crate::rules::{Origin, Rule};
use crate::text;
use crate::text::problem::{Problem, Result};

/// A guard, and how it is doing.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "guard")]
pub struct GuardStatus {
    pub id: String,
    pub rule: RuleId,
    /// The rule's words.
    pub text: String,
    pub scope: Scope,
    #[serde(flatten)]
    pub spec: Spec,
    /// For each installed agent, whether it calls the hook at all the events that this guard needs.
    pub runs: BTreeMap<&'static str, bool>,
    /// Of its firings in this project that the log still has.
    pub counts: Counts,
    /// It is mostly overridden.
    pub noisy: bool,
    /// Its rule was written by hand, and that line has changed or gone. `text` is what the line said.
    pub line_is_gone: bool,
}

impl GuardStatus {
    /// What is wrong with it, a sentence each.
    pub fn cautions(&self) -> Vec<String> {
        let idle = self.runs.iter().filter(|(_, runs)| !**runs).filter_map(|(name, _)| agents::named(name));
        let idle = text::join(idle.map(|agent| agent.title()), ", ");
        let all = [
            (self.noisy, "It is mostly overridden, so it may be too wide.".to_owned()),
            (self.line_is_gone, "The rule's line has changed or gone; the guard keeps its old words.".to_owned()),
            (!idle.is_empty(), format!("It does not run in {idle}; `dwp-tui doctor` says why.")),
        ];
        all.into_iter().filter_map(|(applies, words)| applies.then_some(words)).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum GuardRequest {
    /// Adds a guard to the rule with this id, in place of the guard `replaces` if there is one. A suggestion becomes
    /// a rule by it.
    Add {
        rule: String,
        spec: Box<Spec>,
        replaces: Option<String>,
    },
    Remove {
        id: String,
    },
}

impl Library {
    pub fn guards(&self) -> Vec<GuardStatus> {
        let (context, snapshot) = (&self.context, &self.snapshot);
        if snapshot.rules.guarded().next().is_none() {
            return Vec::new();
        }
        let (site, entries) = (context.site(), self.guard_log());
        let lines = std::cell::LazyCell::new(|| snapshot.rule_files.hand_written());
        let status = |(rule, guard): (&Rule, &Guard)| {
            let counts = Counts::of(&guard.id, &entries);
            let agents = reach::agents(&site)
                .map(|agent| (agent.name(), reach::obstacle(&site, agent, [&guard.spec]).is_none()));
            GuardStatus {
                id: guard.id.clone(),
                rule: rule.id,
                text: rule.text.clone(),
                scope: rule.scope,
                spec: guard.spec.clone(),
                runs: agents.collect(),
                counts,
                noisy: counts.is_noisy() && guard.spec.strength == Default::default(),
                line_is_gone: rule.origin == Origin::File && lines.iter().all(|line| line.id != rule.id),
            }
        };
        snapshot.rules.guarded().map(status).collect()
    }

    /// Newest first.
    pub fn guard_log(&self) -> Vec<Entry> {
        hook::log(&self.context.workspace).read().entries
    }

    /// It reads every transcript, so a front end that tries several guards keeps it.
    pub fn history_for_guards(&self) -> Vec<Past> {
        let (context, conversations) = (&self.context, &self.snapshot.conversations);
        let roots: Vec<_> =
            context.workspace.worktrees().into_iter().chain(self.snapshot.rules.former_paths.clone()).collect();
        replay::history(&conversations.all, &roots, &context.clock.zone)
    }

    pub fn try_guard(&self, spec: &Spec) -> Result<Reply<Replay>> {
        spec.check()?;
        Ok(Reply::new(&self.context, replay::replay(&self.history_for_guards(), spec)?))
    }
}

/// The guard whose id starts with `wanted`, and its rule.
fn find<'a>(snapshot: &'a Snapshot, wanted: &str) -> Result<(&'a Rule, &'a Guard)> {
    let found: Vec<_> =
        snapshot.rules.guarded().filter(|(_, guard)| wanted.len() >= 4 && guard.id.starts_with(wanted)).collect();
    match found[..] {
        [only] => Ok(only),
        [] => Err(Problem::new(format!("no guard has the id {wanted}"), "`dwp-tui guard` lists them.")),
        _ => Err(Problem::new(format!("{} ids start with {wanted}", found.len()), "Give more of the id.")),
    }
}

pub fn write(context: &Context, snapshot: &Snapshot, request: &GuardRequest) -> Result<Done> {
    match request {
        GuardRequest::Add { rule, spec, replaces } => {
            spec.check()?;
            let request = RuleRequest::Guard { rule: rule.clone(), add: Some(spec.clone()), remove: replaces.clone() };
            let mut done = rules::write(context, snapshot, &request)?;
            done.message = format!("The guard {}", spec.sentence());
            reach::update_hooks(context, spec, &mut done);
            Ok(done)
        }
        GuardRequest::Remove { id } => {
            let (rule, guard) = find(snapshot, id)?;
            let request = RuleRequest::Guard { rule: rule.id.to_string(), add: None, remove: Some(guard.id.clone()) };
            Ok(Done {
                message: format!("Removed the guard {}", guard.id),
                ..rules::write(context, snapshot, &request)?
            })
        }
    }
}

/// Does `accept`, and then keeps the guard that was drafted with each of `ids`. If one has none, nothing is saved.
pub fn accept_with_guards(
    context: &Context,
    snapshot: &Snapshot,
    ids: &[String],
    accept: &RuleRequest,
) -> Result<Done> {
    let drafted: Vec<(RuleId, Spec)> = ids.iter().map(|id| rules::drafted_guard(context, id)).collect::<Result<_>>()?;
    let mut done = rules::write(context, snapshot, accept)?;
    for (rule, spec) in drafted {
        let added =
            write(context, snapshot, &GuardRequest::Add { rule: rule.to_string(), spec: spec.into(), replaces: None })?;
        done.message += &format!("\n{}", added.message);
        done.notes.extend(added.notes);
    }
    done.notes.dedup();
    Ok(done)
}

#[cfg(test)]
pub(super) fn define(definitions: &mut crate::ops::output::Definitions) {
    definitions.add::<Vec<GuardStatus>>("guards", "guard");
    definitions.add::<Replay>("guard_try", "guard try");
    definitions.add::<Vec<Entry>>("guard_log", "guard log");
}
