//! The readers, on made-up transcripts in each agent's true shape.

mod claude;
mod codex;
mod files;
mod story;
