//! A plan's `learnings.json`.

pub mod check;
mod derived;
pub mod document;
pub mod save;
