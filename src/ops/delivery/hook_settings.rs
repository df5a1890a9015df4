//! Our SessionStart entry in an agent's settings.

use std::path::Path;

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use crate::files::state::State;
use crate::files::{encoding, json, save};
use crate::text::problem::Result;

const EVENT: &str = "SessionStart";

/// Whether it runs our hook, from any copy of the program.
fn runs_ours(hook: &Value, own_command: &str) -> bool {
    hook["command"]
        .as_str()
        .is_some_and(|command| command == own_command || command.contains("dwp-tui") && command.contains(" hook run"))
}

/// Whether it does nothing else. A command that the user built around ours is theirs.
fn is_ours(hook: &Value, own_command: &str) -> bool {
    let words = shell_words::split(hook["command"].as_str().unwrap_or_default()).unwrap_or_default();
    runs_ours(hook, own_command) && words.get(1..).is_some_and(|rest| rest == ["hook", "run"])
}

fn hooks(settings: &Value) -> impl Iterator<Item = &Value> {
    settings["hooks"][EVENT]
        .as_array()
        .into_iter()
        .flatten()
        .flat_map(|group| group["hooks"].as_array().into_iter().flatten())
}

pub fn is_installed(path: &Path, command: &str) -> bool {
    let settings = save::read_if_present(path)
        .ok()
        .flatten()
        .and_then(|bytes| serde_json::from_str(&encoding::decode(&bytes)).ok());
    settings.is_some_and(|settings| hooks(&settings).any(|hook| runs_ours(hook, command)))
}

/// Leaves exactly one entry of ours, or none. Says whether the file changed.
pub fn set(state: &State, path: &Path, command: &str, installed: bool) -> Result<bool> {
    state.project_target(path).update(|source| {
        let source = source.unwrap_or("{}");
        let mut settings: Value = serde_json::from_str(source)
            .map_err(|error| json::explain(source, &error))
            .map_err(|(line, why)| save::unreadable(path, line, &why))?;
        let ours: Vec<&Value> =
            hooks(&settings).filter(|hook| is_ours(hook, command)).map(|hook| &hook["command"]).collect();
        let is_in_theirs = ours.is_empty() && hooks(&settings).any(|hook| runs_ours(hook, command));
        let is_as_wanted = if installed { ours == [command] || is_in_theirs } else { ours.is_empty() };
        if is_as_wanted {
            return Ok((None, false));
        }
        rewrite(&mut settings, command, installed)
            .ok_or_else(|| save::unreadable(path, 1, "it must be an object whose `hooks.SessionStart` is an array"))?;
        Ok((Some(in_the_layout_of(source, &settings)), true))
    })
}

fn rewrite(settings: &mut Value, command: &str, installed: bool) -> Option<()> {
    let settings = settings.as_object_mut()?;
    let events = settings.entry("hooks").or_insert(json!({})).as_object_mut()?;
    let groups = events.entry(EVENT).or_insert(json!([])).as_array_mut()?;
    groups.retain_mut(|group| {
        let Some(hooks) = group.get_mut("hooks").and_then(Value::as_array_mut).filter(|hooks| !hooks.is_empty()) else {
            return true;
        };
        hooks.retain(|hook| !is_ours(hook, command));
        !hooks.is_empty()
    });
    if installed {
        // Without a matcher it runs for every way that a session can start.
        groups.push(json!({ "hooks": [{ "type": "command", "command": command, "timeout": 10 }] }));
    } else if groups.is_empty() {
        events.shift_remove(EVENT);
        if events.is_empty() {
            settings.shift_remove("hooks");
        }
    }
    Some(())
}

fn in_the_layout_of(source: &str, settings: &Value) -> String {
    let indent = source
        .lines()
        .map(|line| &line[..line.len() - line.trim_start().len()])
        .find(|indent| !indent.is_empty())
        .unwrap_or("  ");
    let mut bytes = Vec::new();
    settings
        .serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(indent.as_bytes())))
        .expect("a JSON value can be written to memory");
    (String::from_utf8_lossy(&bytes) + "\n").replace('\n', encoding::line_end(source))
}
