//! The five levels of recovery.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    L0,
    L1,
    L2,
    L3,
    L4,
}

impl Level {
    pub const ALL: [Self; 5] = [Self::L0, Self::L1, Self::L2, Self::L3, Self::L4];

    pub fn number(self) -> usize {
        self as usize
    }

    pub fn name(self) -> &'static str {
        ["sessions", "task", "task + rules", "full session", "history"][self.number()]
    }

    /// What it adds to the level below.
    pub fn meaning(self) -> &'static str {
        [
            "the latest sessions",
            "adds the current task",
            "adds every correction",
            "adds the whole session",
            "adds each day's work",
        ][self.number()]
    }

    /// How long the task may be, and each line about it.
    pub(super) fn detail_width(self) -> usize {
        [140, 140, 260, 2000, 2000][self.number()]
    }

    /// The size it aims for, in tokens.
    pub fn size(self) -> usize {
        [200, 500, 1000, 3000, 5000][self.number()]
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "L{}", self.number())
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(spelling: &str) -> Result<Self, Self::Err> {
        let spelling = spelling.to_ascii_lowercase();
        let value = spelling.trim().strip_prefix("level").unwrap_or(&spelling).trim_start_matches([':', '=']).trim();
        let digit = if value == "full" { "3" } else { value.strip_prefix('l').unwrap_or(value) };
        Self::ALL
            .into_iter()
            .find(|level| level.number().to_string() == digit)
            .ok_or("a level is 0 to 4, L0 to L4, or full")
    }
}
