//! The settings of `config.toml`, once read and checked.

use super::origin::{Agent, Source};
use super::report::Level;

pub const HINT: &str = "Mend or remove that line; every setting is optional.";

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub level: Level,
    pub sources: Vec<Source>,
    pub keys: Vec<Rebinding>,
    pub claude: AgentCommands,
    pub codex: AgentCommands,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rebinding {
    pub action: String,
    pub keys: Vec<String>,
    /// `file:line`, for naming a mistake.
    pub at: String,
}

/// Words of a command, in which `{prompt}`, `{report}` and `{session}` are filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentCommands {
    pub start: Vec<String>,
    pub resume: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        let commands = |program: &str, resume: &str| AgentCommands {
            start: [program, "{prompt}"].map(str::to_owned).into(),
            resume: [program, resume, "{session}"].map(str::to_owned).into(),
        };
        Self {
            level: Level::L2,
            sources: vec![Source::Audit, Source::Plan, Source::Claude, Source::Codex],
            keys: Vec::new(),
            claude: commands("claude", "--resume"),
            codex: commands("codex", "resume"),
        }
    }
}

impl Config {
    pub fn commands(&self, agent: Agent) -> &AgentCommands {
        match agent {
            Agent::Claude => &self.claude,
            Agent::Codex => &self.codex,
        }
    }
}
