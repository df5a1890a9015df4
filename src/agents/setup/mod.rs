//! How rules reach an agent: its instruction files and its start hook.

mod hook;
mod instructions;
pub mod settings;
mod site;
mod start;

pub use self::hook::{Hook, HookEntry, HookFormat, HookScope, Nesting, Obstacle, Repeats};
pub use self::instructions::{InstructionFiles, Setup};
pub use self::site::{Site, is_for_instructions};
pub use self::start::{StartEvent, StartSource};
