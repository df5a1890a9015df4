//! The agents other than Claude Code and Codex.
