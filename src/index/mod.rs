//! The conversations of all agents.

pub mod transcript;
