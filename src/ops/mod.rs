//! Every read and write, once. Both front ends call these, and neither decides what is allowed.

pub mod blame;
pub mod change;
pub mod config;
pub mod context;
pub mod conversations;
pub mod delivery;
pub mod demo;
pub mod drafts;
pub mod library;
pub mod output;
pub mod plans;
pub mod recover;
pub mod request;
pub mod rules;
#[cfg(test)]
mod schema;
