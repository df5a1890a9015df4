//! Where an item came from.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Audit,
    Plan,
    Claude,
    Codex,
    /// The marked block of `AGENTS.md` or `CLAUDE.md`.
    Rules,
    /// Written in this program.
    User,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Audit => "audit",
            Self::Plan => "plan",
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Rules => "rules",
            Self::User => "user",
        }
    }

    pub fn agent(self) -> Option<Agent> {
        Agent::ALL.into_iter().find(|agent| agent.source() == self)
    }

    pub fn is_transcript(self) -> bool {
        self.agent().is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
}

impl Agent {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn source(self) -> Source {
        match self {
            Self::Claude => Source::Claude,
            Self::Codex => Source::Codex,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: Arc<Path>,
    /// From 1; 0 stands for the file as a whole.
    pub line: u64,
}

impl Place {
    pub fn new(file: impl Into<Arc<Path>>, line: u64) -> Self {
        Self { file: file.into(), line }
    }

    /// `file:line`, relative to `root` where the file lies under it.
    pub fn label(&self, root: &Path) -> String {
        match self.line {
            0 => path_label(&self.file, root),
            line => format!("{}:{line}", path_label(&self.file, root)),
        }
    }
}

pub fn path_label(path: &Path, root: &Path) -> String {
    let inside = path.strip_prefix(root).ok().filter(|rest| !rest.as_os_str().is_empty());
    text::safe(&inside.unwrap_or(path).to_string_lossy()).replace('\n', " ")
}

/// Something that could not be read as it stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    pub place: Place,
    pub message: String,
}
