//! Rules: what is stored of them, what other files add, and the instruction files that they go into.

pub mod guard;
pub mod instructions;
pub mod rule;
pub mod rulebook;
pub mod store;
#[cfg(test)]
mod tests;

pub use self::rule::{Origin, Quote, Rule, State, Status, Verb};
pub use self::rulebook::{Rulebook, Rules};
