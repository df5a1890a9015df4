//! Reading and writing files. Nothing above this module knows a file format.

pub mod apply;
mod audit;
pub mod config;
pub mod demo;
mod encoding;
pub mod files;
pub mod hook_settings;
mod json;
mod jsonl;
pub mod learnings;
pub mod library;
mod plan;
mod rules;
mod save;
pub mod state;
mod transcript;
pub mod workspace;
mod zstd;

pub use self::save::private_temporary_folder;

#[cfg(any(test, fuzzing))]
pub mod invariants;
#[cfg(test)]
mod properties;
