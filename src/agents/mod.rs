//! The coding agents. Nothing outside this module names one.

mod agent;
mod claude;
mod codex;
mod copilot;
mod cursor;
pub mod event;
mod gemini;
mod opencode;
mod pi;
pub mod prompt;
mod reading;
pub mod setup;
#[cfg(test)]
mod tests;
pub mod transcript;

use std::path::Path;

pub use self::agent::{Agent, Commands};
use crate::model::source::Source;

/// The first is the one to assume where nothing says which the user has.
pub const ALL: &[&dyn Agent] = &[
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &opencode::OpenCode,
    &copilot::Copilot,
    &pi::Pi,
    &cursor::Cursor,
];

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name() == name)
}

pub fn of(source: Source) -> Option<&'static dyn Agent> {
    named(source.name())
}

/// Whether a file in a folder that the user named is worth opening, going by its name.
pub fn may_be_transcript(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(|name| reading::listing::is_json_lines(&[name]))
        || ALL.iter().any(|agent| agent.is_named_like_a_transcript(path))
}

/// What each reader of JSON lines finds in `bytes`.
#[cfg(test)]
pub fn read_as_every_agent(bytes: &[u8]) -> [Vec<transcript::Found>; 6] {
    use self::reading::lines::read_bytes;
    [
        read_bytes::<claude::Reader>(bytes),
        read_bytes::<codex::Reader>(bytes),
        read_bytes::<gemini::Reader>(bytes),
        read_bytes::<copilot::Reader>(bytes),
        read_bytes::<pi::Reader>(bytes),
        read_bytes::<cursor::Reader>(bytes),
    ]
}
