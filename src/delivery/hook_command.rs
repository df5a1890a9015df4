//! The command line in a hook's entry.

use std::env;
use std::path::{Component, Path, PathBuf};

use crate::agents::event::EventKind;
use crate::files::place::resolved;
use crate::files::program::on_path;
use crate::text::problem::{Problem, Result};

const NAME: &str = "dwp-tui";
/// Several agents deny a call or swallow a message if its hook fails, as it would once this program is gone.
const NEVER_FAILS: &str = if cfg!(windows) { "" } else { " 2>/dev/null || true" };

/// The line for one kind of event. A start's stays as it has always been, since Codex approves the exact line.
pub fn for_event(arguments: &str, kind: EventKind) -> Result<String> {
    let line = format!("{} {arguments}", quoted_path()?);
    Ok(if kind == EventKind::Start { line } else { format!("{line} --event {}{NEVER_FAILS}", kind.name()) })
}

/// How the user's own shell finds this program.
pub fn as_typed() -> Result<String> {
    let is_us = |found: PathBuf| env::current_exe().is_ok_and(|own| resolved(&own) == resolved(&found));
    if on_path(NAME.as_ref()).next().is_some_and(is_us) { Ok(NAME.to_owned()) } else { quoted_path() }
}

/// This program by an absolute path, since the hook's PATH is not the user's.
fn quoted_path() -> Result<String> {
    let program = lasting_path()?;
    let program = program.to_str().ok_or_else(|| {
        Problem::new(format!("{} is not UTF-8, which settings must be", program.display()), "Move the program.")
    })?;
    Ok(if cfg!(windows) { format!("\"{program}\"") } else { format!("'{}'", program.replace('\'', r"'\''")) })
}

/// Package managers keep a link in place and delete the versioned file behind it, so a link is the better path.
fn lasting_path() -> Result<PathBuf> {
    let real = resolved(&env::current_exe().map_err(|error| {
        Problem::new(format!("this program's own path is not known: {error}"), "Run it by its full path.")
    })?);
    let called = env::args_os().next().map(PathBuf::from).unwrap_or_default();
    let names = [called.file_name(), real.file_name()];
    let on_path = names.into_iter().flatten().flat_map(|name| on_path(name.as_ref()));
    let is_link_to_us = |path: &PathBuf| {
        *path != real && resolved(path) == real && path.components().all(|part| part != Component::ParentDir)
    };
    let link = on_path.chain(std::path::absolute(&called)).find(is_link_to_us);
    Ok(link.unwrap_or(real))
}

fn words(command: &str) -> Vec<String> {
    shell_words::split(command).unwrap_or_default()
}

/// Whether it runs our hook, from any copy of the program.
pub fn runs_ours(command: &str) -> bool {
    let is_us = |program: &String| env::current_exe().is_ok_and(|own| resolved(&own) == resolved(Path::new(program)));
    command.contains(" hook run") && (command.contains(NAME) || words(command).first().is_some_and(is_us))
}

/// Whether it does nothing else. A command that the user built around ours is theirs.
pub fn is_plain(command: &str) -> bool {
    let words = words(command.strip_suffix(NEVER_FAILS).unwrap_or(command));
    let arguments: Vec<&str> = words.iter().skip(1).map(String::as_str).collect();
    let Some(options) = arguments.strip_prefix(&["hook", "run"]) else { return false };
    options.chunks(2).all(|option| matches!(option, ["--agent" | "--event", _]))
}

pub fn is_same(one: &str, other: &str) -> bool {
    words(one) == words(other)
}

/// The program that `command` names, if it cannot be run. A path that a shell has yet to expand cannot be judged.
pub fn missing_program(command: &str) -> Option<String> {
    let words = words(command);
    let before = &words[..words.windows(2).position(|words| words == ["hook", "run"])?];
    // After an option, such as `-C`, the word may be that option's value.
    let program = before.last().filter(|_| !before.iter().rev().take(2).any(|word| word.starts_with('-')))?;
    let path = Path::new(program);
    let is_relative = !path.is_absolute() && (path.components().count() > 1 || program.contains(['$', '%']));
    let can_run =
        is_relative || if path.is_absolute() { which::which(path).is_ok() } else { on_path(path).next().is_some() };
    (!can_run).then(|| program.clone())
}
