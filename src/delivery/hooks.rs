//! Whether the hook will run here, and what to do if not.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::hook_command;
use super::hook_settings::HookFile;
use crate::agents::event::EventKind;
use crate::agents::setup::{HookEntry, HookFormat, HookScope, Obstacle, Repeats, Site, settings};
use crate::agents::{self, Agent};
use crate::files::place::resolved;
use crate::files::whole;
use crate::text;

/// `runs`; `runs_twice`; `blocked` (installed, and will not run); `missing` (not installed);
/// `no_agent` (the agent is not installed).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum HookState {
    Runs,
    RunsTwice,
    Blocked,
    Missing,
    NoAgent,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HookStatus {
    pub agent: &'static str,
    pub title: &'static str,
    pub state: HookState,
    /// Whole sentences.
    pub summary: String,
    pub remedies: Vec<String>,
}

/// For every agent that we know.
pub fn statuses(site: &Site) -> Vec<HookStatus> {
    agents::ALL.iter().map(|&agent| status(site, agent)).collect()
}

/// The events that bring an agent the rules. One that loses them at a compaction gets them again with a message.
pub fn rule_events(agent: &dyn Agent) -> Vec<EventKind> {
    let hook = agent.hook();
    let mut kinds = vec![EventKind::Start, EventKind::SubagentStart];
    kinds.extend(hook.forgetting().compaction_mark.map(|_| EventKind::Message));
    kinds.retain(|kind| hook.format().name_of(*kind).is_some());
    kinds
}

/// Each settings file that the agent reads hooks from at `site`, once.
pub fn files(site: &Site, agent: &dyn Agent) -> Vec<(PathBuf, HookScope)> {
    let hook = agent.hook();
    let [project, user] = [HookScope::Project, HookScope::User].map(|scope| hook.file(site.workspace, scope));
    let user_folders = [user.parent().map(resolved), Some(resolved(&agent.home(site.homes())))];
    let mut files: Vec<(PathBuf, HookScope)> = Vec::new();
    let others = hook.other_files(site).into_iter().filter(|file| file.is_file());
    for file in [project.clone(), user.clone()].into_iter().chain(others) {
        let is_users = resolved(&file) == resolved(&user)
            || file != project && user_folders.contains(&file.parent().map(resolved));
        if files.iter().all(|(known, _)| resolved(known) != resolved(&file)) {
            files.push((file, if is_users { HookScope::User } else { HookScope::Project }));
        }
    }
    files
}

/// For every kind of event.
pub fn entries(site: &Site, agent: &dyn Agent) -> Vec<HookEntry> {
    let format = agent.hook().format();
    let of_file = |(path, scope): (PathBuf, _)| {
        let file = HookFile { path: &path, scope, format };
        match format.script {
            Some(_) => {
                whole::read_text(&path).ok().and_then(|source| file.entries_in(&source).ok()).unwrap_or_default()
            }
            None => file.entries(&site.settings(&path)),
        }
    };
    files(site, agent).into_iter().flat_map(of_file).collect()
}

/// What keeps the agent from calling the hook at events of this kind. Nothing, if it calls.
pub fn obstacles_to(site: &Site, agent: &dyn Agent, kind: EventKind) -> Vec<Obstacle> {
    let entries = entries(site, agent);
    let of_kind = entries.iter().filter(|entry| entry.kind == kind);
    of_kind.map(|entry| obstacles(site, agent, entry)).min_by_key(Vec::len).unwrap_or_else(|| {
        let scope = entries.first().map_or(HookScope::Project, |entry| entry.scope);
        vec![Obstacle::new("it is not installed", format!("Run `dwp-tui hook install {}`.", options(agent, scope)))]
    })
}

pub fn obstacles(site: &Site, agent: &dyn Agent, entry: &HookEntry) -> Vec<Obstacle> {
    let hook = agent.hook();
    let place = site.label(&entry.file);
    let missing = hook_command::missing_program(&entry.command).map(|program| {
        let is_ours_to_mend =
            hook_command::is_plain(&entry.command) && entry.file == hook.file(site.workspace, entry.scope);
        let remedy = if is_ours_to_mend {
            format!("Run `dwp-tui hook install {}` again.", options(agent, entry.scope))
        } else {
            format!("Mend its path in {place}.")
        };
        Obstacle::new(format!("its program, {}, is gone or cannot be run", text::safe_line(&program)), remedy)
    });
    let limited =
        entry.matcher.as_ref().filter(|matcher| entry.kind == EventKind::Start && !hook.matches_startup(matcher)).map(
            |matcher| {
                Obstacle::new(
                    format!("its matcher, `{}`, leaves out new sessions", text::safe_line(matcher)),
                    format!("Take the matcher out of its group in {place}."),
                )
            },
        );
    let is_strict = !hook.reads_comments() && entry.file.extension().is_some_and(|extension| extension == "json");
    let source = is_strict.then(|| whole::read_text(&entry.file).ok()).flatten();
    let commented = source.and_then(|source| settings::check_no_comments(&entry.file, &source).err());
    let commented = commented.map(|problem| Obstacle::new(problem.cause, "Take the comment out."));
    missing.into_iter().chain(limited).chain(commented).chain(hook.obstacles(site, entry)).collect()
}

fn options(agent: &dyn Agent, scope: HookScope) -> String {
    format!("--agent {}{}", agent.name(), if scope == HookScope::User { " --user" } else { "" })
}

pub fn status(site: &Site, agent: &'static dyn Agent) -> HookStatus {
    let mut starts = entries(site, agent);
    starts.retain(|entry| entry.kind == EventKind::Start);
    let (state, summary, remedies) = match &starts[..] {
        [] if !agent.is_installed(site.homes()) => {
            (HookState::NoAgent, "It is not installed on this machine.".to_owned(), Vec::new())
        }
        [] => without_entry(site, agent),
        starts => judge(site, agent, starts),
    };
    HookStatus { agent: agent.name(), title: agent.title(), state, summary, remedies }
}

type Finding = (HookState, String, Vec<String>);

fn judge(site: &Site, agent: &dyn Agent, entries: &[HookEntry]) -> Finding {
    let hook = agent.hook();
    let obstacles: Vec<Vec<Obstacle>> = entries.iter().map(|entry| obstacles(site, agent, entry)).collect();
    let running: Vec<&HookEntry> =
        entries.iter().zip(&obstacles).filter(|(_, found)| found.is_empty()).map(|(entry, _)| entry).collect();
    let mut verdict = match running.first() {
        Some(entry) => {
            let runs = format!("The hook runs here, from {}.", site.label(&entry.file));
            (HookState::Runs, text::join([&runs, hook.condition(entry).unwrap_or_default()], " "), Vec::new())
        }
        None => blocked(obstacles.into_iter().min_by_key(Vec::len).unwrap_or_default()),
    };
    let is_repeated = |entries: &[&HookEntry]| match entries {
        [first, rest @ ..] => {
            rest.iter().any(|entry| hook.format().repeats == Repeats::RunEach || entry.command != first.command)
        }
        [] => false,
    };
    let places = |entries: &[&HookEntry]| text::join(entries.iter().map(|entry| site.label(&entry.file)), " and ");
    let alive: Vec<&HookEntry> =
        entries.iter().filter(|entry| hook_command::missing_program(&entry.command).is_none()).collect();
    if is_repeated(&running) {
        verdict = (HookState::RunsTwice, format!("The hook runs twice here, from {}.", places(&running)), Vec::new());
    } else if is_repeated(&alive) {
        verdict.1 += &format!(" It is in {}, so it could run twice.", places(&alive));
    }
    for kind in rule_events(agent).into_iter().filter(|kind| *kind != EventKind::Start && !running.is_empty()) {
        if let Some(obstacle) = obstacles_to(site, agent, kind).into_iter().next() {
            let loss = match kind {
                EventKind::SubagentStart => "Subagents do not get your rules",
                _ => "Your rules are not given again when it has lost them",
            };
            let name = hook.format().name_of(kind).unwrap_or_default();
            verdict.1 += &format!(" {loss}, which takes the {name} hook: {}.", obstacle.cause);
            verdict.2.push(obstacle.remedy);
        }
    }
    if is_repeated(&alive) {
        let project = options(agent, HookScope::Project);
        verdict.2.push(format!("Keep one: `dwp-tui hook uninstall {project}` takes out the project's."));
    }
    verdict
}

fn blocked(obstacles: Vec<Obstacle>) -> Finding {
    let causes = text::join(obstacles.iter().map(|obstacle| &obstacle.cause), "; ");
    let remedies = obstacles.into_iter().map(|obstacle| obstacle.remedy).collect();
    (HookState::Blocked, format!("The hook will not run here: {causes}."), remedies)
}

fn without_entry(site: &Site, agent: &dyn Agent) -> Finding {
    let hook = agent.hook();
    let unreadable = files(site, agent)
        .into_iter()
        .filter(|_| hook.format().script.is_none())
        .find_map(|(file, _)| site.checked_settings(&file).err());
    if let Some(problem) = unreadable {
        return blocked(vec![Obstacle::new(problem.cause, "Mend that file.")]);
    }
    let install = format!("Run `dwp-tui hook install {}`.", options(agent, HookScope::Project));
    let is_lent = |path: &PathBuf| {
        !HookFile { path, scope: HookScope::Project, format: HookFormat::DEFAULT }
            .entries(&site.settings(path))
            .is_empty()
    };
    let summary = match hook.borrowed_files(site).into_iter().find(is_lent) {
        Some(file) => format!("Its own hook is not installed, though it may run the one in {}.", site.label(&file)),
        None => "The hook is not installed.".to_owned(),
    };
    (HookState::Missing, summary, vec![install])
}
