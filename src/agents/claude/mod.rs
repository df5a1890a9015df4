//! Claude Code.

mod setup;

use std::path::PathBuf;

use super::agent::{Agent, Commands};
use crate::files::workspace::Homes;

pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn home(&self, homes: &Homes) -> PathBuf {
        homes.variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| homes.home.join(".claude"))
    }

    fn commands(&self) -> Commands {
        Commands::of(
            "claude {prompt}",
            "claude --resume {session}",
            // Without that variable it would send every file that the prompt names as `@path`.
            r#"claude -p --no-session-persistence --safe-mode --tools '' --settings '{"env":{"CLAUDE_CODE_DISABLE_ATTACHMENTS":"1"}}'"#,
        )
    }
}
