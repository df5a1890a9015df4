//! Keys, and what they are bound to once the config has had its say.

mod table;

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub use self::table::{Action, BINDINGS, Binding, IN_DIALOG, ON_CATEGORY, ON_SCREEN, Scope};
use super::input::typed;
use crate::ops::config::{self, Rebinding};
use crate::text;
use crate::text::problem::{Problem, Result};

const NAMED: [(&str, &str, KeyCode); 15] = [
    ("enter", "enter", KeyCode::Enter),
    ("esc", "esc", KeyCode::Esc),
    ("tab", "tab", KeyCode::Tab),
    ("shift-tab", "shift-tab", KeyCode::BackTab),
    ("space", "space", KeyCode::Char(' ')),
    ("backspace", "backspace", KeyCode::Backspace),
    ("delete", "delete", KeyCode::Delete),
    ("left", "←", KeyCode::Left),
    ("right", "→", KeyCode::Right),
    ("up", "↑", KeyCode::Up),
    ("down", "↓", KeyCode::Down),
    ("home", "home", KeyCode::Home),
    ("end", "end", KeyCode::End),
    ("pgup", "pgup", KeyCode::PageUp),
    ("pgdn", "pgdn", KeyCode::PageDown),
];
const MODIFIERS: [(&str, KeyModifiers); 2] = [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub KeyCode, pub KeyModifiers);

impl Key {
    pub const INTERRUPT: Self = Self(KeyCode::Char('c'), KeyModifiers::CONTROL);
    pub const SUSPEND: Self = Self(KeyCode::Char('z'), KeyModifiers::CONTROL);

    fn types_text(self) -> bool {
        matches!(self.0, KeyCode::Char(_) | KeyCode::Enter) && self.1.is_empty()
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        Self(
            event.code,
            if typed(event).is_some() { KeyModifiers::NONE } else { event.modifiers - KeyModifiers::SHIFT },
        )
    }
}

impl FromStr for Key {
    type Err = ();

    fn from_str(name: &str) -> std::result::Result<Self, ()> {
        let lower = name.to_ascii_lowercase().replace("ctrl+", "ctrl-").replace("alt+", "alt-");
        let (rest, modifiers) = MODIFIERS
            .iter()
            .find_map(|(prefix, modifier)| {
                let rest = lower.strip_prefix(prefix)?;
                // A terminal tells Alt-Q from Alt-q, but not Ctrl-Q from Ctrl-q.
                Some((if *modifier == KeyModifiers::ALT { &name[prefix.len()..] } else { rest }, *modifier))
            })
            .unwrap_or((name, KeyModifiers::NONE));
        let named = NAMED.iter().find(|(known, ..)| known.eq_ignore_ascii_case(rest)).map(|(.., code)| *code);
        let function =
            || rest.strip_prefix(['f', 'F'])?.parse().ok().filter(|number| (1..=12).contains(number)).map(KeyCode::F);
        named
            .or_else(|| rest.parse().ok().map(KeyCode::Char))
            .or_else(function)
            .map(|code| Self(code, modifiers))
            .ok_or(())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MODIFIERS.iter().find(|(_, modifier)| *modifier == self.1).map_or("", |(prefix, _)| prefix))?;
        match NAMED.iter().find(|(.., code)| *code == self.0) {
            Some((_, label, _)) => f.write_str(label),
            None => write!(f, "{}", self.0),
        }
    }
}

/// The keys of each binding, in the table's order.
#[derive(Clone, Debug)]
pub struct Keymap(Vec<Vec<Key>>);

impl Default for Keymap {
    fn default() -> Self {
        Self(
            BINDINGS
                .iter()
                .map(|binding| {
                    binding.keys.split(' ').map(|name| name.parse().expect("the table's keys are valid")).collect()
                })
                .collect(),
        )
    }
}

impl Keymap {
    pub fn with(rebindings: &[Rebinding]) -> Result<Self> {
        let mistake =
            |rebinding: &Rebinding, what: String| Problem::new(format!("{}: {what}", rebinding.at), config::HINT);
        let mut keymap = Self::default();
        let mut changed = Vec::new();
        for rebinding in rebindings {
            let binding = BINDINGS.iter().find(|binding| binding.name == rebinding.action);
            let binding = binding.ok_or_else(|| {
                mistake(rebinding, format!("`{}` is not an action; `dwp-tui man` lists them", rebinding.action))
            })?;
            let parse = |name: &String| {
                name.parse().map_err(|()| {
                    mistake(rebinding, format!("`{name}` is not a key; write it like x, ctrl-x, enter or f2"))
                })
            };
            keymap.0[binding.action as usize] = rebinding.keys.iter().map(parse).collect::<Result<_>>()?;
            changed.push((rebinding, binding));
        }
        for (rebinding, binding) in changed {
            if let Some(why) = keymap.objection(binding) {
                return Err(mistake(rebinding, why));
            }
        }
        Ok(keymap)
    }

    fn objection(&self, binding: &Binding) -> Option<String> {
        let keys = self.keys(binding.action);
        let positions = binding.keys.split(' ').count();
        if matches!(binding.action, Action::Level | Action::Category) && keys.len() != positions {
            return Some(format!("`{}` takes {positions} keys, one for each choice", binding.name));
        }
        if keys.is_empty() {
            return Some(format!("`{}` needs a key", binding.name));
        }
        let is_beside = |other: &&Binding| {
            other.action != binding.action
                && ON_SCREEN
                    .iter()
                    .chain(&[IN_DIALOG, ON_CATEGORY])
                    .any(|scopes| scopes.contains(&binding.scope) && scopes.contains(&other.scope))
        };
        keys.iter().find_map(|key| {
            match BINDINGS.iter().filter(is_beside).find(|other| self.keys(other.action).contains(key)) {
                _ if [Key::INTERRUPT, Key::SUSPEND].contains(key) => Some(format!("{key} cannot be rebound")),
                _ if key.1 == KeyModifiers::CONTROL && matches!(key.0, KeyCode::Char('i' | 'm' | '[')) => {
                    Some(format!("terminals send {key} as tab, enter or esc; choose another key"))
                }
                _ if binding.scope == Scope::Form && key.types_text() => {
                    Some(format!("{key} types text in a form; choose a key with ctrl- or alt-"))
                }
                other => other.map(|other| format!("{key} is also the key of `{}`; rebind that too", other.name)),
            }
        })
    }

    pub fn keys(&self, action: Action) -> &[Key] {
        &self.0[action as usize]
    }

    /// The action of `key`, and which of that action's keys it is.
    pub fn action(&self, scopes: &[Scope], key: Key) -> Option<(Action, usize)> {
        BINDINGS
            .iter()
            .filter(|binding| scopes.contains(&binding.scope))
            .find_map(|binding| Some((binding.action, self.keys(binding.action).iter().position(|own| *own == key)?)))
    }

    /// The key to name when telling the user what to press.
    pub fn label(&self, action: Action) -> String {
        match self.keys(action) {
            [first, .., last] if matches!(action, Action::Level | Action::Category) => format!("{first}-{last}"),
            keys => keys.first().map(Key::to_string).unwrap_or_default(),
        }
    }

    pub fn labels(&self, action: Action) -> String {
        text::join(self.keys(action).iter().map(Key::to_string), " ")
    }
}

/// For the manual: each group's title, and each action's keys, name and help.
pub fn key_reference() -> Vec<(&'static str, Vec<[&'static str; 3]>)> {
    let of = |scope: Scope| {
        BINDINGS
            .iter()
            .filter(move |binding| binding.scope == scope)
            .map(|binding| [binding.keys, binding.name, binding.help])
    };
    Scope::ALL.into_iter().map(|scope| (scope.title(), of(scope).collect())).collect()
}
