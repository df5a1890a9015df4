//! Corrections and rules: finding them, the user's decisions, and the instruction files.

pub mod change;
pub mod context;
pub mod correction;
pub mod decision;
pub mod detect;
pub mod instructions;
pub mod ranking;
pub mod store;
