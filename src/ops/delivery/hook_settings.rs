//! Our entry in an agent's settings. Edits keep the comments and the layout of all else.

use std::path::Path;

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::hook_command;
use crate::agents::setup::{HookEntry, HookFormat, HookScope, Nesting, settings};
use crate::files::save;
use crate::text::problem::{Problem, Result};

/// One settings file of one agent.
pub struct HookFile<'a> {
    pub path: &'a Path,
    pub scope: HookScope,
    pub format: HookFormat,
}

impl HookFile<'_> {
    /// The handlers that run our hook, in order.
    pub fn entries(&self, settings: &Value) -> Vec<HookEntry> {
        let groups = settings["hooks"][self.format.event].as_array().into_iter().flatten().enumerate();
        let entries = groups.flat_map(|(group, listed)| {
            let handlers = match self.format.nesting {
                Nesting::Flat => std::slice::from_ref(listed),
                Nesting::Grouped | Nesting::GroupedByPosition => {
                    listed["hooks"].as_array().map_or(&[][..], Vec::as_slice)
                }
            };
            handlers.iter().enumerate().filter_map(move |(position, handler)| {
                let command =
                    handler[self.format.command_key].as_str().filter(|command| hook_command::runs_ours(command))?;
                Some(HookEntry {
                    file: self.path.to_owned(),
                    scope: self.scope,
                    group,
                    position,
                    matcher: listed["matcher"].as_str().map(str::to_owned),
                    handler: handler.clone(),
                    command: command.to_owned(),
                })
            })
        });
        entries.collect()
    }

    pub fn entries_in(&self, source: &str) -> Result<Vec<HookEntry>> {
        Ok(self.entries(&settings::parse(self.path, source)?))
    }

    /// `source` with exactly one entry of ours. One that is there already stays in its place.
    pub fn with_hook(&self, source: Option<&str>, command: &str) -> Result<String> {
        let source = settings::or_empty_object(source.unwrap_or_default());
        let entries = self.entries_in(source)?;
        let plain: Vec<&HookEntry> = entries.iter().filter(|entry| hook_command::is_plain(&entry.command)).collect();
        let tree = settings::tree(self.path, source)?;
        let edited = match plain.split_first() {
            None if !entries.is_empty() => Some(()),
            None => self.add(&tree, command),
            Some((first, repeats)) => {
                self.set_command(&tree, first, command).and_then(|()| self.remove(&tree, repeats))
            }
        };
        let text = tree.to_string();
        // The result is read back as the agent will read it.
        let is_as_wanted = |entry: &HookEntry| {
            hook_command::is_same(&entry.command, command) || !hook_command::is_plain(&entry.command)
        };
        let is_installed = self.entries_in(&text)?.iter().any(is_as_wanted);
        edited.filter(|()| is_installed).map(|()| text).ok_or_else(|| self.wrong_shape())
    }

    /// `source` without our entries, and without the lists that they leave empty, unless `original` had those.
    pub fn without_hook(&self, source: &str, original: &Value) -> Result<String> {
        let plain = |source: &str| -> Result<Vec<HookEntry>> {
            Ok(self.entries_in(source)?.into_iter().filter(|entry| hook_command::is_plain(&entry.command)).collect())
        };
        let entries = plain(source)?;
        if entries.is_empty() {
            return Ok(source.to_owned());
        }
        let tree = settings::tree(self.path, source)?;
        let edited = self.remove(&tree, &entries.iter().collect::<Vec<_>>()).and_then(|()| self.prune(&tree, original));
        let text = tree.to_string();
        let is_gone = plain(&text)?.is_empty();
        edited.filter(|()| is_gone).map(|()| text).ok_or_else(|| self.wrong_shape())
    }

    /// It says nothing but what installing into a new file would have had to.
    pub fn is_bare(&self, source: &str) -> bool {
        let has_only_version =
            |settings: Value| self.format.version.is_some_and(|version| settings == json!({ "version": version }));
        serde_json::from_str(source).is_ok_and(|settings: Value| settings == json!({}) || has_only_version(settings))
    }

    fn wrong_shape(&self) -> Problem {
        let why = format!("it must have one `hooks`, an object, with one `{}`, an array", self.format.event);
        save::unreadable(self.path, 1, &why)
    }

    fn list(&self, tree: &CstRootNode) -> Option<CstArray> {
        tree.object_value()?.object_value("hooks")?.array_value(self.format.event)
    }

    fn add(&self, tree: &CstRootNode, command: &str) -> Option<()> {
        let root = tree.object_value()?;
        if let Some(version) = self.format.version.filter(|_| root.get("version").is_none()) {
            root.insert(0, "version", input(&json!(version)));
        }
        let list = root.object_value_or_create("hooks")?.array_value_or_create(self.format.event)?;
        let handler = (self.format.handler)(command);
        let placeholder = list.elements().into_iter().find(is_placeholder);
        match (self.format.nesting, placeholder) {
            (Nesting::Flat, _) => list.append(input(&handler)),
            (Nesting::GroupedByPosition, Some(group)) => handlers(&group)?.append(input(&handler)),
            // Without a matcher it runs for every way that a session can start.
            _ => list.append(input(&json!({ "hooks": [handler] }))),
        };
        Some(())
    }

    fn handler(&self, tree: &CstRootNode, entry: &HookEntry) -> Option<CstObject> {
        let listed = self.list(tree)?.elements().into_iter().nth(entry.group)?;
        match self.format.nesting {
            Nesting::Flat => listed.as_object(),
            Nesting::Grouped | Nesting::GroupedByPosition => {
                handlers(&listed)?.elements().get(entry.position)?.as_object()
            }
        }
    }

    fn set_command(&self, tree: &CstRootNode, entry: &HookEntry, command: &str) -> Option<()> {
        if !hook_command::is_same(&entry.command, command) {
            self.handler(tree, entry)?.get(self.format.command_key)?.set_value(input(&json!(command)));
        }
        Some(())
    }

    /// From the last to the first, so that the positions of those still to go hold.
    fn remove(&self, tree: &CstRootNode, entries: &[&HookEntry]) -> Option<()> {
        for entry in entries.iter().rev() {
            let groups = self.list(tree)?.elements();
            let group = groups.get(entry.group)?;
            let is_alone = handlers(group).is_some_and(|handlers| handlers.elements().len() == 1);
            // An empty group keeps the later ones in their places, and so keeps their approvals.
            let holds_place = self.format.nesting == Nesting::GroupedByPosition && entry.group + 1 < groups.len();
            if is_alone && !holds_place { group.clone().remove() } else { self.handler(tree, entry)?.remove() }
        }
        Some(())
    }

    fn prune(&self, tree: &CstRootNode, original: &Value) -> Option<()> {
        let root = tree.object_value()?;
        let events = root.object_value("hooks")?;
        if self.list(tree)?.elements().is_empty() && original["hooks"].get(self.format.event).is_none() {
            events.get(self.format.event)?.remove();
        }
        if events.properties().is_empty() && original.get("hooks").is_none() {
            root.get("hooks")?.remove();
        }
        Some(())
    }

    /// Whether taking our entries out of `source` moves another handler that is approved by its position.
    pub fn moves_another(&self, source: &str) -> bool {
        let settings = settings::parse(self.path, source).unwrap_or_default();
        let is_followed = |entry: &HookEntry| {
            !settings["hooks"][self.format.event][entry.group]["hooks"][entry.position + 1].is_null()
        };
        self.format.nesting == Nesting::GroupedByPosition && self.entries(&settings).iter().any(is_followed)
    }
}

fn handlers(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value("hooks")
}

fn is_placeholder(group: &CstNode) -> bool {
    group.to_serde_value() == Some(json!({ "hooks": [] }))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
