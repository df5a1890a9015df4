//! What the product knows and decides. Nothing here touches a file, a terminal or the clock.

pub mod change;
pub mod config;
pub mod context;
pub mod correction;
pub mod decision;
pub mod detect;
pub mod digest;
pub mod doc;
pub mod evidence;
pub mod friction;
pub mod handoff;
pub mod hash;
pub mod history;
pub mod journal;
pub mod learning;
pub mod markdown;
pub mod mask;
pub mod message;
pub mod origin;
pub mod outline;
pub mod plan;
pub mod problem;
pub mod query;
pub mod ranking;
pub mod report;
pub mod rules;
pub mod schema;
pub mod session;
pub mod snapshot;
pub mod text;
pub mod time;
pub mod validate;

#[cfg(test)]
mod tests;
