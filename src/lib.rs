//! Recover the corrections you gave a coding agent, and curate the lessons of a Deep Work Plan.
//!
//! The stable interface is the `dwp-tui` command. This library only holds its entry point.

mod app;
mod cli;
mod domain;
#[cfg(test)]
mod refit;
mod runtime;
#[cfg(test)]
mod seeded;
mod store;
mod view;

pub use cli::run;
#[cfg(fuzzing)]
pub use store::invariants;
