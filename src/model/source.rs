//! Which kind of file an item came from.

use crate::files::lock::held;
use std::collections::BTreeSet;
use std::sync::Mutex;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Unique within its source.
pub type SessionId = std::sync::Arc<str>;

/// Stored and printed as its name. The names are an open set, since a later release may know more agents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    Audit,
    Plan,
    /// A conversation with the agent of this name.
    Agent(&'static str),
    /// The marked block of an instruction file.
    Rules,
    /// Written in this program.
    User,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Audit => "audit",
            Self::Plan => "plan",
            Self::Agent(name) => name,
            Self::Rules => "rules",
            Self::User => "user",
        }
    }

    pub fn named(name: &str) -> Self {
        let own = [Self::Audit, Self::Plan, Self::Rules, Self::User].into_iter().find(|source| source.name() == name);
        own.unwrap_or_else(|| Self::Agent(interned(name)))
    }

    pub fn is_transcript(self) -> bool {
        matches!(self, Self::Agent(_))
    }
}

/// Each name is kept once for the life of the process, so that it can be copied freely.
pub(super) fn interned(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = held(&NAMES);
    let kept = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
    names.insert(kept);
    kept
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|name| Self::named(&name))
    }
}
