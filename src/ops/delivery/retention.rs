//! Agents that delete old conversations, and their own settings that stop it.

use schemars::JsonSchema;
use serde::Serialize;

use super::install::read;
use crate::agents::setup::{Retention, settings};
use crate::agents::{self, Agent};
use crate::delivery::hook_settings::input;
use crate::files::save;
use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::output::path;
use crate::rules::instructions::change::FileChange;
use crate::text::count;
use crate::text::problem::Result;

/// An installed agent that deletes its old conversations.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Expiry {
    pub agent: &'static str,
    pub title: &'static str,
    /// How long it keeps a conversation.
    pub days: u64,
    /// The settings that `doctor --keep-conversations` changes.
    pub file: String,
}

impl Expiry {
    pub fn sentence(&self) -> String {
        format!("{} deletes a conversation after {}.", self.title, count(self.days as usize, "day"))
    }
}

fn retentions(context: &Context) -> Vec<(&'static dyn Agent, Retention)> {
    let site = context.site();
    let installed = agents::ALL.iter().filter(|agent| agent.is_installed(site.homes()));
    installed.filter_map(|&agent| Some((agent, agent.retention(&site)?))).collect()
}

pub fn expiring(context: &Context) -> Vec<Expiry> {
    let describe = |(agent, Retention { days, file, .. }): (&dyn Agent, _)| Expiry {
        agent: agent.name(),
        title: agent.title(),
        days,
        file: path(&file),
    };
    retentions(context).into_iter().map(describe).collect()
}

/// One agent's unreadable settings do not keep another's from being changed.
pub fn keep_conversations(context: &Context) -> Result<Done> {
    let (mut changes, mut lines, mut refusals) = (Vec::new(), Vec::new(), Vec::new());
    for (agent, retention) in retentions(context) {
        match keeping(context, agent, &retention) {
            Ok(change) => {
                changes.push(Change::Instructions(change));
                let Retention { file, keys, keeping, .. } = retention;
                let setting = format!("`{}` is {keeping} in {}", keys.join("."), file.display());
                lines.push(format!("{} now keeps its conversations: {setting}.", agent.title()));
            }
            Err(problem) => refusals.push(problem),
        }
    }
    match (&refusals[..], &lines[..]) {
        ([problem, ..], []) => return Err(problem.clone()),
        ([], []) => lines.push("No agent on this machine deletes its conversations.".to_owned()),
        _ => {}
    }
    let done = Done::new(lines.join("\n"), change::apply(context, changes)?);
    Ok(Done { is_partial: !refusals.is_empty(), notes: refusals.iter().map(ToString::to_string).collect(), ..done })
}

fn keeping(
    context: &Context,
    agent: &dyn Agent,
    Retention { file, keys, keeping, .. }: &Retention,
) -> Result<FileChange> {
    let old = read(context, file)?;
    if let Some(old) = old.as_deref().filter(|_| !agent.hook().reads_comments()) {
        settings::check_no_comments(file, old)?;
    }
    let tree = settings::tree(file, settings::or_empty_object(old.as_deref().unwrap_or_default()))?;
    let set = || {
        let (last, outer) = keys.split_last()?;
        let object = outer.iter().try_fold(tree.object_value()?, |object, key| object.object_value_or_create(key))?;
        match object.get(last) {
            Some(setting) => setting.set_value(input(keeping)),
            None => _ = object.append(last, input(keeping)),
        }
        Some(())
    };
    set().ok_or_else(|| save::unreadable(file, 1, &format!("it needs an object to hold `{}`", keys.join("."))))?;
    Ok(FileChange::Replace { file: file.clone(), old, new: Some(tree.to_string()), otherwise: None })
}
