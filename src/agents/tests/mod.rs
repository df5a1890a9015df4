//! The readers, on made-up transcripts in each agent's true shape.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod files;
mod gemini;
mod hooks;
mod opencode;
mod pi;
mod story;
