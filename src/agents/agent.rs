//! What the rest of the program needs of a coding agent.

use std::fmt;
use std::path::PathBuf;

use super::setup::Setup;
use crate::files::workspace::Homes;
use crate::model::source::Source;

/// Words of a command, in which `{prompt}`, `{report}` and `{session}` are filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Commands {
    pub start: Vec<String>,
    pub resume: Vec<String>,
    /// Answers one prompt from standard input, with no tools. Empty where the agent cannot do that safely.
    pub ask: Vec<String>,
}

impl Commands {
    /// Each as a shell would split it.
    pub fn of(start: &str, resume: &str, ask: &str) -> Self {
        let [start, resume, ask] =
            [start, resume, ask].map(|line| shell_words::split(line).expect("our own commands close their quotes"));
        Self { start, resume, ask }
    }
}

pub trait Agent: Setup + Sync {
    /// As it is written in options, the config and JSON.
    fn name(&self) -> &'static str;

    /// As its makers write it.
    fn title(&self) -> &'static str;

    /// Its config folder. Where that exists, the agent counts as installed.
    fn home(&self, homes: &Homes) -> PathBuf;

    fn commands(&self) -> Commands;

    fn source(&self) -> Source {
        Source::Agent(self.name())
    }
}

impl fmt::Debug for dyn Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl PartialEq for dyn Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}
