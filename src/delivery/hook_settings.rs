//! Our entries in an agent's settings. Edits keep the comments and the layout of all else.

use std::path::Path;

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::hook_command;
use crate::agents::event::EventKind;
use crate::agents::setup::{HookEntry, HookFormat, HookScope, Nesting, settings};
use crate::files::save;
use crate::text::problem::{Problem, Result};

/// A script holds its settings on the line that begins so.
const SCRIPT_SETTINGS: &str = "const settings = ";
const SCRIPT_HEADER: &str =
    "// Written by `dwp-tui hook install`, which replaces this file. `dwp-tui hook uninstall` takes it away.";

/// One settings file, or script, of one agent.
pub struct HookFile<'a> {
    pub path: &'a Path,
    pub scope: HookScope,
    pub format: HookFormat,
}

impl HookFile<'_> {
    /// The handlers that run our hook, event by event and in order.
    pub fn entries(&self, settings: &Value) -> Vec<HookEntry> {
        let mut entries = Vec::new();
        for &(kind, name) in self.format.events {
            for (group, listed) in settings["hooks"][name].as_array().into_iter().flatten().enumerate() {
                let handlers = match self.format.nesting {
                    Nesting::Flat => std::slice::from_ref(listed),
                    Nesting::Grouped | Nesting::GroupedByPosition => {
                        listed["hooks"].as_array().map_or(&[][..], Vec::as_slice)
                    }
                };
                entries.extend(handlers.iter().enumerate().filter_map(|(position, handler)| {
                    Some(HookEntry {
                        kind,
                        file: self.path.to_owned(),
                        scope: self.scope,
                        group,
                        position,
                        matcher: listed["matcher"].as_str().map(str::to_owned),
                        handler: handler.clone(),
                        command: handler[self.command_key(handler)?].as_str()?.to_owned(),
                    })
                }));
            }
        }
        entries
    }

    /// The key under which `handler` runs our hook.
    fn command_key(&self, handler: &Value) -> Option<&'static str> {
        self.format.command_keys.iter().copied().find(|key| handler[key].as_str().is_some_and(hook_command::runs_ours))
    }

    pub fn entries_in(&self, source: &str) -> Result<Vec<HookEntry>> {
        if self.format.script.is_none() {
            return Ok(self.entries(&settings::parse(self.path, source)?));
        }
        let line = source.lines().find_map(|line| line.strip_prefix(SCRIPT_SETTINGS)?.strip_suffix(';'));
        let settings = line.and_then(|line| serde_json::from_str(line).ok());
        let refusal =
            || Problem::new(format!("{} is not a script of ours", self.path.display()), "Rename it, then try again.");
        Ok(self.entries(&settings.ok_or_else(refusal)?))
    }

    /// Those that installing wrote, as against commands that the user built around ours.
    pub fn plain_entries_in(&self, source: &str) -> Result<Vec<HookEntry>> {
        Ok(self.entries_in(source)?.into_iter().filter(|entry| hook_command::is_plain(&entry.command)).collect())
    }

    /// `source` with exactly one entry of ours for each `wanted` event. One that is there already stays in its place,
    /// wanted or not, since another project may need it. `root` is the project's.
    pub fn with_hook(&self, source: Option<&str>, wanted: &[EventKind], root: &Path) -> Result<String> {
        let present = source.map_or(Ok(Vec::new()), |source| self.entries_in(source))?;
        let is_needed = |kind: &EventKind| wanted.contains(kind) || present.iter().any(|entry| entry.kind == *kind);
        let mut events = self.format.events.iter().filter(|(kind, _)| is_needed(kind));
        let Some(script) = self.format.script else {
            let source = settings::or_empty_object(source.unwrap_or_default()).to_owned();
            return events.try_fold(source, |source, &(kind, name)| self.with_event(&source, kind, name));
        };
        let mut settings = json!({ "tools": self.format.tools() });
        for &(kind, name) in events {
            settings["hooks"][name] =
                json!([(self.format.handler)(&hook_command::for_event(self.format.arguments, kind)?)]);
        }
        if self.scope == HookScope::Project {
            settings["project"] = json!(root.to_string_lossy());
        }
        Ok(format!("{SCRIPT_HEADER}\n{SCRIPT_SETTINGS}{settings};\n{script}"))
    }

    fn with_event(&self, source: &str, kind: EventKind, name: &str) -> Result<String> {
        let command = &hook_command::for_event(self.format.arguments, kind)?;
        let of_kind = |source: &str| -> Result<Vec<HookEntry>> {
            Ok(self.entries_in(source)?.into_iter().filter(|entry| entry.kind == kind).collect())
        };
        let entries = of_kind(source)?;
        let plain: Vec<&HookEntry> = entries.iter().filter(|entry| hook_command::is_plain(&entry.command)).collect();
        let tree = settings::tree(self.path, source)?;
        let edited = match plain.split_first() {
            None if !entries.is_empty() => Some(()),
            None => self.add(&tree, kind, command),
            Some((first, repeats)) => {
                self.set_command(&tree, first, command).and_then(|()| self.remove(&tree, repeats))
            }
        };
        let text = tree.to_string();
        // The result is read back as the agent will read it.
        let is_as_wanted = |entry: &HookEntry| {
            hook_command::is_same(&entry.command, command) || !hook_command::is_plain(&entry.command)
        };
        let is_installed = of_kind(&text)?.iter().any(is_as_wanted);
        edited.filter(|()| is_installed).map(|()| text).ok_or_else(|| self.wrong_shape(name))
    }

    /// Settings without our entries, and without the lists that they leave empty, unless `original` had those.
    pub fn without_hook(&self, source: &str, original: &Value) -> Result<String> {
        let entries = self.plain_entries_in(source)?;
        let Some(name) = entries.first().and_then(|entry| self.format.name_of(entry.kind)) else {
            return Ok(source.to_owned());
        };
        let tree = settings::tree(self.path, source)?;
        let edited = self
            .remove(&tree, &entries.iter().collect::<Vec<_>>())
            .and_then(|()| self.prune(&tree, &entries, original));
        let text = tree.to_string();
        let is_gone = self.plain_entries_in(&text)?.is_empty();
        edited.filter(|()| is_gone).map(|()| text).ok_or_else(|| self.wrong_shape(name))
    }

    /// It says nothing but what installing into a new file would have had to.
    pub fn is_bare(&self, source: &str) -> bool {
        let has_only_version =
            |settings: Value| self.format.version.is_some_and(|version| settings == json!({ "version": version }));
        serde_json::from_str(source).is_ok_and(|settings: Value| settings == json!({}) || has_only_version(settings))
    }

    fn wrong_shape(&self, event: &str) -> Problem {
        let why = format!("it must have one `hooks`, an object, with one `{event}`, an array");
        save::unreadable(self.path, 1, &why)
    }

    fn list(&self, tree: &CstRootNode, kind: EventKind) -> Option<CstArray> {
        tree.object_value()?.object_value("hooks")?.array_value(self.format.name_of(kind)?)
    }

    fn add(&self, tree: &CstRootNode, kind: EventKind, command: &str) -> Option<()> {
        let root = tree.object_value()?;
        if let Some(version) = self.format.version.filter(|_| root.get("version").is_none()) {
            root.insert(0, "version", input(&json!(version)));
        }
        let list = root.object_value_or_create("hooks")?.array_value_or_create(self.format.name_of(kind)?)?;
        let handler = (self.format.handler)(command);
        let mut listed = if self.format.nesting == Nesting::Flat { handler } else { json!({ "hooks": [handler] }) };
        // Any other entry has no matcher, so that it runs for every way in which a session can start.
        if kind == EventKind::Call {
            listed["matcher"] = json!(self.format.tools().join("|"));
        }
        let elements = list.elements();
        match elements.iter().position(is_placeholder).filter(|_| self.format.nesting == Nesting::GroupedByPosition) {
            Some(at) => {
                list.insert(at, input(&listed));
                elements[at].clone().remove();
            }
            None => _ = list.append(input(&listed)),
        }
        Some(())
    }

    fn handler(&self, tree: &CstRootNode, entry: &HookEntry) -> Option<CstObject> {
        let listed = self.list(tree, entry.kind)?.elements().into_iter().nth(entry.group)?;
        match self.format.nesting {
            Nesting::Flat => listed.as_object(),
            Nesting::Grouped | Nesting::GroupedByPosition => {
                handlers(&listed)?.elements().get(entry.position)?.as_object()
            }
        }
    }

    fn set_command(&self, tree: &CstRootNode, entry: &HookEntry, command: &str) -> Option<()> {
        if !hook_command::is_same(&entry.command, command) {
            self.handler(tree, entry)?.get(self.command_key(&entry.handler)?)?.set_value(input(&json!(command)));
        }
        Some(())
    }

    /// From the last to the first, so that the positions of those still to go hold.
    fn remove(&self, tree: &CstRootNode, entries: &[&HookEntry]) -> Option<()> {
        for entry in entries.iter().rev() {
            let groups = self.list(tree, entry.kind)?.elements();
            let group = groups.get(entry.group)?;
            let is_alone = handlers(group).is_some_and(|handlers| handlers.elements().len() == 1);
            // An empty group keeps the later ones in their places, and so keeps their approvals.
            let holds_place = self.format.nesting == Nesting::GroupedByPosition && entry.group + 1 < groups.len();
            if is_alone && !holds_place { group.clone().remove() } else { self.handler(tree, entry)?.remove() }
        }
        Some(())
    }

    fn prune(&self, tree: &CstRootNode, removed: &[HookEntry], original: &Value) -> Option<()> {
        let root = tree.object_value()?;
        let events = root.object_value("hooks")?;
        for name in removed.iter().filter_map(|entry| self.format.name_of(entry.kind)) {
            if events.array_value(name).is_some_and(|list| list.elements().is_empty())
                && original["hooks"].get(name).is_none()
            {
                events.get(name)?.remove();
            }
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
            let name = self.format.name_of(entry.kind).unwrap_or_default();
            !settings["hooks"][name][entry.group]["hooks"][entry.position + 1].is_null()
        };
        self.format.nesting == Nesting::GroupedByPosition && self.entries(&settings).iter().any(is_followed)
    }
}

fn handlers(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value("hooks")
}

fn is_placeholder(group: &CstNode) -> bool {
    handlers(group).is_some_and(|handlers| handlers.elements().is_empty())
}

pub fn input(value: &Value) -> CstInputValue {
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
