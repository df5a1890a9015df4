//! Deep Work Plans: their journals, their friction, their learnings, and what carries over into the next plan.

pub mod digest;
pub mod entry;
pub mod event;
pub mod evidence;
pub mod failure;
mod fingerprint;
pub mod friction;
pub mod gist;
pub mod learning;
pub mod learnings;
mod obstacles;
pub mod plan;
pub mod read;
mod recurrence;
pub mod schema;
pub mod store;
pub mod task;
#[cfg(test)]
mod tests;
pub mod triage;
pub mod validate;
