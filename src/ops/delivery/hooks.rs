//! Installing and removing the hook.

use super::hook_settings;
use crate::agents::setup::HookScope;
use crate::agents::{self, Agent};
use crate::files::place::path_label;
use crate::ops::change::{Done, Undo};
use crate::ops::context::Context;
use crate::text;
use crate::text::problem::{Problem, Result};

/// This program by its absolute path, quoted, since the hook's PATH is not the user's.
pub(super) fn command() -> Result<String> {
    let program = std::env::current_exe().map_err(|error| {
        Problem::new(format!("this program's own path is not known: {error}"), "Run it by its full path.")
    })?;
    let program = program.to_string_lossy();
    Ok(if cfg!(windows) {
        format!("\"{program}\" hook run")
    } else {
        format!("'{}' hook run", program.replace('\'', r"'\''"))
    })
}

pub fn set(context: &Context, agent: Option<&'static dyn Agent>, scope: HookScope, installed: bool) -> Result<Done> {
    let workspace = &context.workspace;
    let is_meant = |each: &&dyn Agent| {
        agent.map_or(!installed || each.home(&workspace.homes).is_dir(), |agent| agent.name() == each.name())
    };
    let mut chosen: Vec<&dyn Agent> = agents::ALL.iter().copied().filter(is_meant).collect();
    if chosen.is_empty() {
        chosen.push(agents::ALL[0]);
    }
    let mut lines = Vec::new();
    for agent in chosen {
        let Some(hook) = agent.hook() else { continue };
        let path = hook.file(workspace, scope);
        let changed = hook_settings::set(&context.state(), &path, &command()?, installed)?;
        let outcome = match (installed, changed) {
            (true, true) => "installed in",
            (true, false) => "already installed in",
            (false, true) => "removed from",
            (false, false) => "not in",
        };
        let mut sentences =
            vec![format!("{}: the hook is {outcome} {}.", agent.title(), path_label(&path, context.root()))];
        if installed && changed {
            sentences.extend(
                (scope == HookScope::Project)
                    .then(|| "It holds a path of this machine, so keep that file out of git.".to_owned()),
            );
        }
        lines.push(text::join(sentences, " "));
    }
    Ok(Done::new(lines.join("\n"), Undo::default()))
}
