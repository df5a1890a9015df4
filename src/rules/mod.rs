//! Corrections and rules: finding them, the user's decisions, and the instruction files.

pub mod change;
mod clauses;
pub mod context;
pub mod correction;
pub mod courtesy;
pub mod decision;
pub mod detect;
pub mod drafting;
#[cfg(test)]
mod fitting;
pub mod history;
pub mod instructions;
pub mod lasting;
pub mod likeness;
pub mod quote;
pub mod ranking;
pub mod rule;
pub mod rulebook;
pub mod store;
pub mod suggest;
pub mod suggestion;
mod weights;
