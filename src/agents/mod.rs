//! The coding agents. Nothing outside this module names one.

mod agent;
mod claude;
mod codex;
pub mod setup;
pub mod transcript;

pub use self::agent::{Agent, Commands};
use crate::model::source::Source;

/// The first is the one to assume where nothing says which the user has.
pub const ALL: &[&dyn Agent] = &[&claude::Claude, &codex::Codex];

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name() == name)
}

pub fn of(source: Source) -> Option<&'static dyn Agent> {
    named(source.name())
}
