//! How rules reach an agent: its instruction files and its hook.

mod hook;
mod instructions;
pub mod settings;
mod site;

pub use self::hook::{Forgetting, Hook, HookEntry, HookFormat, HookScope, Nesting, Obstacle, Repeats, script_file};
pub use self::instructions::{Access, InstructionFiles, Retention, Setup};
pub use self::site::{Site, is_for_instructions};
