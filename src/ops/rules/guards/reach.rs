//! Whether guards run in each agent, and keeping an installed hook up to date for them.

use schemars::JsonSchema;
use serde::Serialize;

use super::hook;
use crate::agents::event::EventKind;
use crate::agents::setup::{Obstacle, Site};
use crate::agents::{self, Agent};
use crate::delivery::hooks;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::ops::delivery;
use crate::ops::output::Time;
use crate::rules::guard::{Spec, Strength};
use crate::rules::store;
use crate::text;

/// `doctor` lists this many of the calls that could not be judged.
const TROUBLES_LISTED: usize = 10;

/// Whether guards run here.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct GuardDiagnosis {
    pub count: usize,
    /// For each installed agent, once there is a guard.
    pub agents: Vec<AgentGuards>,
    /// The latest calls that went through because they could not be judged.
    pub let_through: Vec<LetThrough>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct AgentGuards {
    pub agent: &'static str,
    pub runs: bool,
    /// For people; its wording may change.
    pub summary: String,
    pub remedy: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct LetThrough {
    pub time: Time,
    pub why: String,
}

/// The events that these guards need, in order.
fn events<'a>(specs: impl IntoIterator<Item = &'a Spec>) -> Vec<EventKind> {
    let of = |spec: &Spec| {
        let needs = [
            (EventKind::Message, spec.strength == Strength::Hold),
            (EventKind::Call, !spec.stop || spec.needs_edits()),
            (EventKind::Stop, spec.stop),
        ];
        needs.into_iter().filter_map(|(kind, is_needed)| is_needed.then_some(kind))
    };
    specs.into_iter().flat_map(of).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn specs(workspace: &Workspace) -> Vec<Spec> {
    let rules = store::read_in_force(&State::of(workspace)).unwrap_or_default();
    store::guarded(&rules).map(|(_, guard)| guard.spec.clone()).collect()
}

/// The events that the workspace's guards need.
pub fn needed_events(workspace: &Workspace) -> Vec<EventKind> {
    events(&specs(workspace))
}

/// Those that are installed, or that have our hook all the same.
pub(super) fn agents<'a>(site: &'a Site) -> impl Iterator<Item = &'static dyn Agent> + 'a {
    agents::ALL
        .iter()
        .copied()
        .filter(|agent| agent.is_installed(site.homes()) || !hooks::entries(site, *agent).is_empty())
}

/// The first thing that keeps any of these guards from running in `agent`.
pub(super) fn obstacle<'a>(
    site: &Site,
    agent: &dyn Agent,
    specs: impl IntoIterator<Item = &'a Spec>,
) -> Option<Obstacle> {
    events(specs).into_iter().find_map(|kind| {
        let Obstacle { cause, remedy } = hooks::obstacles_to(site, agent, kind).into_iter().next()?;
        let name = agent.hook().format().name_of(kind).unwrap_or(kind.name());
        Some(Obstacle { cause: format!("they take the {name} hook, and {cause}"), remedy })
    })
}

fn describe(site: &Site, agent: &dyn Agent, specs: &[Spec]) -> AgentGuards {
    let obstacle = obstacle(site, agent, specs);
    let verdict = match &obstacle {
        None => format!("{}: guards run here.", agent.title()),
        Some(obstacle) => format!("{}: guards do not run, since {}.", agent.title(), obstacle.cause),
    };
    let limit = agent.hook().limit_on_stops().filter(|_| specs.iter().any(|spec| spec.stop));
    AgentGuards {
        agent: agent.name(),
        runs: obstacle.is_none(),
        summary: text::join([&verdict, limit.unwrap_or_default()], " "),
        remedy: obstacle.map(|obstacle| obstacle.remedy),
    }
}

pub fn diagnose(site: &Site) -> GuardDiagnosis {
    let (specs, troubles) = (specs(site.workspace), hook::log(site.workspace).read().troubles);
    let troubles = troubles.into_iter().take(TROUBLES_LISTED);
    GuardDiagnosis {
        count: specs.len(),
        agents: agents(site).filter(|_| !specs.is_empty()).map(|agent| describe(site, agent, &specs)).collect(),
        let_through: troubles.map(|trouble| LetThrough { time: Time(Some(trouble.time)), why: trouble.why }).collect(),
    }
}

/// A sentence with its remedy, if the workspace's guards do not run in `agent`.
pub fn shortfall(site: &Site, agent: &dyn Agent) -> Option<String> {
    let found = describe(site, agent, &specs(site.workspace));
    found.remedy.map(|remedy| format!("{} {remedy}", found.summary))
}

/// Adds the events that `spec` needs to each hook that is installed, and notes in `done` where it will still not run.
pub(super) fn update_hooks(context: &Context, spec: &Spec, done: &mut Done) {
    let site = || context.site();
    let mut is_installed = false;
    for &agent in agents::ALL {
        let entries = hooks::entries(&site(), agent);
        let Some(first) = entries.first() else { continue };
        is_installed = true;
        if events([spec]).iter().any(|kind| entries.iter().all(|entry| entry.kind != *kind)) {
            match delivery::install(context, Some(agent), first.scope) {
                Ok(installed) => done.undo.0.splice(..0, installed.undo.0).for_each(drop),
                Err(problem) => done.notes.push(format!("{}: its hook could not be updated: {problem}", agent.title())),
            }
        }
        done.notes.extend(shortfall(&site(), agent));
    }
    if !is_installed {
        done.notes.push(
            "No hook is installed here, so the guard does not run yet. `dwp-tui hook install` adds it.".to_owned(),
        );
    }
}
