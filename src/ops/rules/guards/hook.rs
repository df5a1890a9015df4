//! The guards' part of the hook. It runs before every call of a tool, so it reads only the stored rules.

use std::path::Path;

use jiff::Timestamp;

use crate::agents::event::{Action, Moment, Verdict};
use crate::delivery::Caller;
use crate::files::git;
use crate::files::homes::Homes;
use crate::files::place::{innermost, real_path, without_dots};
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::guard::judge::{Setting, Step};
use crate::guard::live::{Call, Enforcer};
use crate::guard::log::Log;
use crate::ops::context::find_workspace;
use crate::rules::store;
use crate::shell::walk::{Fault, MAX_BYTES};

pub fn log(workspace: &Workspace) -> Log {
    Log(State::of(workspace).workspace_file::<()>("guards.jsonl").path)
}

/// `directory` overrules the folder that the event names. Whatever goes wrong lets the agent go on.
pub fn verdict(caller: &Caller, directory: Option<&Path>, homes: &Homes) -> Verdict {
    let event = &caller.event;
    if matches!(event.moment, Moment::Start { .. } | Moment::SubagentStart(_) | Moment::Other) {
        return Verdict::Pass;
    }
    // The event's folder follows a `cd`, perhaps out of the project or into one that has gone.
    let project = caller.agent.hook().project_variable().and_then(|name| homes.variable(name));
    let start = directory.or(project.as_deref()).or(event.folder.as_deref()).filter(|folder| folder.is_dir());
    let Ok(workspace) = find_workspace(start.unwrap_or(Path::new(".")), homes.clone()) else { return Verdict::Pass };
    let (time, memories) = (Timestamp::now(), homes.cache.join("guards"));
    let enforcer = || Enforcer { guards: &[], memories, log: log(&workspace) };
    let rules = match store::read_in_force(&State::of(&workspace)) {
        Ok(rules) => rules,
        Err(problem) => {
            enforcer().note_trouble(time, format!("the rules could not be read: {}", problem.cause));
            return Verdict::Pass;
        }
    };
    let guards: Vec<_> = store::guarded(&rules).map(|(rule, guard)| (guard, rule.text.as_str())).collect();
    if guards.is_empty() {
        return Verdict::Pass;
    }
    let enforcer = Enforcer { guards: &guards, ..enforcer() };
    let mut folder = event.folder.as_deref().map_or_else(|| workspace.root.clone(), real_path);
    let (step, id) = match event.moment.clone() {
        Moment::Call { id, mut action } => {
            let roots = workspace.worktrees();
            match &mut action {
                Action::Run { folder: own, .. } => folder.extend(own.take()),
                // An agent may know the project by a link to it.
                Action::Edit(edits) => {
                    for edit in edits
                        .iter_mut()
                        .filter(|edit| edit.path.is_absolute() && innermost(&roots, &edit.path).is_none())
                    {
                        edit.path = real_path(&without_dots(&edit.path));
                    }
                }
            }
            (Step::of(action, &folder, &roots), id)
        }
        Moment::Stop { .. } => (Step::Stop { answer: String::new() }, None),
        _ => (Step::Message, None),
    };
    let branch_in = |within: &Path| {
        let within = within.strip_prefix("~").map_or_else(|_| folder.join(within), |rest| homes.home.join(rest));
        git::branch(git::checkout_around(&without_dots(&within))?)
    };
    let call = Call {
        step: &step,
        setting: Setting { subagent: event.subagent.as_deref().unwrap_or_default(), branch_in: &branch_in },
        source: caller.agent.name(),
        session: event.session.as_deref().unwrap_or_default(),
        id: id.as_deref().unwrap_or_default(),
        may_stop: event.moment != Moment::Stop { was_held: true },
        time,
    };
    let reason = enforcer.answer(&call);
    if let Step::Run(line) = &step
        && let Some(fault) = line.fault()
    {
        let why = match fault {
            Fault::TooLarge => format!("a command was over {} KiB, or nested too deeply", MAX_BYTES >> 10),
            Fault::Syntax => "a command could not be parsed".to_owned(),
        };
        enforcer.note_trouble(time, why);
    }
    match (reason, &step) {
        (None, _) => Verdict::Pass,
        (Some(reason), Step::Stop { .. }) => Verdict::Hold(reason),
        (Some(reason), _) => Verdict::Refuse(reason),
    }
}

/// For input that is no event at all.
pub fn note_bad_input(homes: &Homes) {
    if let Ok(workspace) = find_workspace(Path::new("."), homes.clone()) {
        let enforcer = Enforcer { guards: &[], memories: Default::default(), log: log(&workspace) };
        enforcer.note_trouble(Timestamp::now(), "the agent's input was not an event".to_owned());
    }
}
