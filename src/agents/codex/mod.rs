//! Codex.

mod setup;

use std::path::PathBuf;

use super::agent::{Agent, Commands};
use crate::files::workspace::Homes;

pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn home(&self, homes: &Homes) -> PathBuf {
        homes.variable("CODEX_HOME").unwrap_or_else(|| homes.home.join(".codex"))
    }

    fn commands(&self) -> Commands {
        Commands::of(
            "codex {prompt}",
            "codex resume {session}",
            "codex exec --ephemeral --skip-git-repo-check --sandbox read-only --disable hooks --disable shell_tool \
             --disable code_mode_host --disable view_image -c agents.enabled=false -c web_search=disabled -",
        )
    }
}
