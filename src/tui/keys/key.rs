//! A key, as `config.toml` spells it and as the screen shows it.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::text;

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

    pub fn types_text(self) -> bool {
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

    fn from_str(name: &str) -> Result<Self, ()> {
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

/// The character that `key` types. Windows reports AltGr as Ctrl and Alt together.
pub fn typed(key: KeyEvent) -> Option<char> {
    let KeyCode::Char(c) = key.code else { return None };
    let modifiers = key.modifiers - KeyModifiers::SHIFT;
    ((modifiers.is_empty() || modifiers == KeyModifiers::CONTROL | KeyModifiers::ALT) && !text::is_control(c))
        .then_some(c)
}
