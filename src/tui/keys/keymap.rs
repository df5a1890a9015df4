//! What the keys are bound to once the config has had its say.

use std::collections::HashMap;

use crossterm::event::{KeyCode, KeyModifiers};

use super::action::{Command, Group};
use super::key::Key;
use crate::ops::config::{self, Rebinding};
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug)]
pub struct Keymap {
    /// By their spelling in a declaration.
    defaults: HashMap<&'static str, Vec<Key>>,
    /// By the action's name.
    users: HashMap<String, Vec<Key>>,
}

fn commands(groups: &[Group]) -> impl Iterator<Item = Command> {
    groups.iter().flat_map(|group| group.commands())
}

impl Keymap {
    /// Each of `screens` is a set of groups that are in force together.
    pub fn new(screens: &[&[Group]], rebindings: &[Rebinding]) -> Result<Self> {
        let parsed = |keys: &str| keys.split(' ').map(|name| name.parse().expect("a declared key is valid")).collect();
        let declared = screens.iter().flat_map(|groups| commands(groups)).map(|command| command.binding().keys);
        let mut keymap = Self { defaults: declared.map(|keys| (keys, parsed(keys))).collect(), users: HashMap::new() };
        for rebinding in rebindings {
            keymap
                .rebind(screens, rebinding)
                .map_err(|why| Problem::new(format!("{}: {why}", rebinding.at), config::HINT))?;
        }
        Ok(keymap)
    }

    fn rebind(&mut self, screens: &[&[Group]], rebinding: &Rebinding) -> std::result::Result<(), String> {
        let parse = |name: &String| {
            name.parse().map_err(|()| format!("`{name}` is not a key; write it like x, ctrl-x, enter or f2"))
        };
        let named = |groups: &[Group]| commands(groups).find(|command| command.binding().name == rebinding.action);
        if screens.iter().all(|groups| named(groups).is_none()) {
            return Err(format!("`{}` is not an action; `dwp-tui man` lists them", rebinding.action));
        }
        let keys: Vec<Key> = rebinding.keys.iter().map(parse).collect::<std::result::Result<_, _>>()?;
        if let Some(why) = screens.iter().find_map(|groups| self.why_refused(groups, named(groups)?, &keys)) {
            return Err(why);
        }
        self.users.insert(rebinding.action.clone(), keys);
        Ok(())
    }

    fn why_refused(&self, groups: &[Group], command: Command, keys: &[Key]) -> Option<String> {
        let binding = command.binding();
        let choices = self.defaults[binding.keys].len();
        if binding.has_choices() && keys.len() != choices {
            return Some(format!("`{}` takes {choices} keys, one for each choice", binding.name));
        }
        if keys.is_empty() {
            return Some(format!("`{}` needs a key", binding.name));
        }
        // A group none of whose own keys types text is meant for use while typing.
        let is_over_text =
            command.group.bindings.iter().flat_map(|other| &self.defaults[other.keys]).all(|key| !key.types_text());
        keys.iter().find_map(|&key| match self.bound_by_user(groups, key) {
            _ if [Key::INTERRUPT, Key::SUSPEND].contains(&key) => Some(format!("{key} cannot be rebound")),
            _ if key.1 == KeyModifiers::CONTROL && matches!(key.0, KeyCode::Char('i' | 'm' | '[')) => {
                Some(format!("terminals send {key} as tab, enter or esc; choose another key"))
            }
            _ if is_over_text && key.types_text() => {
                Some(format!("{key} types text in a form; choose a key with ctrl- or alt-"))
            }
            other => other.map(|other| format!("{key} is also your key for `{other}`; change one of them")),
        })
    }

    fn bound_by_user(&self, groups: &[Group], key: Key) -> Option<&'static str> {
        let mut names = commands(groups).map(|command| command.binding().name);
        names.find(|name| self.users.get(*name).is_some_and(|keys| keys.contains(&key)))
    }

    fn keys(&self, command: Command) -> &[Key] {
        let binding = command.binding();
        self.users.get(binding.name).or(self.defaults.get(binding.keys)).map_or(&[], Vec::as_slice)
    }

    /// What `key` can mean among `groups`: first what the user bound it to, then its defaults.
    pub fn meanings(&self, groups: &[Group], key: Key) -> Vec<Command> {
        let pressed = |mut command: Command| {
            command.choice = self.keys(command).iter().position(|own| *own == key)?;
            Some(command)
        };
        let mut meanings: Vec<Command> = commands(groups).filter_map(pressed).collect();
        meanings.sort_by_key(|command| !self.users.contains_key(command.binding().name));
        meanings
    }

    /// The keys of `command`, less those that the user has given to something else among `groups`.
    pub fn working_keys(&self, groups: &[Group], command: Command) -> Vec<Key> {
        let is_its_own = |key: &Key| {
            self.users.is_empty() || self.bound_by_user(groups, *key).is_none_or(|name| name == command.binding().name)
        };
        self.keys(command).iter().copied().filter(is_its_own).collect()
    }

    /// The key to name when telling the user what to press, or nothing if `command` has lost them all.
    pub fn label(&self, groups: &[Group], command: Command) -> String {
        match &self.working_keys(groups, command)[..] {
            [first, .., last] if command.binding().has_choices() => format!("{first}-{last}"),
            keys => keys.first().map(Key::to_string).unwrap_or_default(),
        }
    }
}
