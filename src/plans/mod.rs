//! Deep Work Plans: their journals, their friction and their learnings.

pub mod change;
pub mod digest;
pub mod event;
pub mod evidence;
pub mod friction;
pub mod learning;
pub mod learnings;
pub mod plan;
pub mod read;
pub mod schema;
pub mod store;
#[cfg(test)]
mod tests;
pub mod validate;
