//! What guards did, and what kept them from judging a call.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::{private, whole};

/// A file this large becomes the older of the two that are kept.
const MAX_BYTES: u64 = 256 * 1024;

/// `heeded` or `overridden` for a hold, `blocked` for a block, `seen` for a watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(inline)]
pub enum Outcome {
    Heeded,
    Overridden,
    Blocked,
    Seen,
}

/// One firing of a guard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "firing")]
pub struct Entry {
    pub guard: String,
    pub source: String,
    pub session: String,
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// The command or the file, masked.
    pub text: String,
    pub outcome: Outcome,
}

/// A call that went through because it could not be judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub time: Timestamp,
    pub why: String,
}

/// One line. Lines are only added, so calls that come in parallel need no lock.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    Fired { number: u32, entry: Entry },
    Overridden { session: String, number: u32 },
    Trouble(Trouble),
}

/// Each list has its newest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    pub entries: Vec<Entry>,
    pub troubles: Vec<Trouble>,
}

pub struct Log(pub PathBuf);

impl Log {
    fn older(&self) -> PathBuf {
        self.0.with_extension("old.jsonl")
    }

    pub fn append(&self, records: &[Record]) -> io::Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        if self.0.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            // Only one of several processes gets to move it.
            let _ = fs::rename(&self.0, self.older());
        }
        // The line end goes first, so that a line which a crash cut short cannot swallow this one.
        let mut lines = Vec::new();
        for record in records {
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, record)?;
        }
        private::open(&self.0, fs::File::options().append(true))?.write_all(&lines)
    }

    pub fn read(&self) -> Contents {
        let files = [self.0.clone(), self.older()].map(|file| whole::read_text(&file).unwrap_or_default());
        let (mut contents, mut overridden) = (Contents::default(), HashSet::new());
        for line in files.iter().flat_map(|file| file.lines().rev()) {
            match serde_json::from_str(line) {
                Ok(Record::Overridden { session, number }) => _ = overridden.insert((session, number)),
                Ok(Record::Fired { number, mut entry }) => {
                    if overridden.remove(&(entry.session.clone(), number)) {
                        entry.outcome = Outcome::Overridden;
                    }
                    contents.entries.push(entry);
                }
                Ok(Record::Trouble(trouble)) => contents.troubles.push(trouble),
                Err(_) => {}
            }
        }
        contents
    }
}

/// How a guard's firings ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Counts {
    pub heeded: usize,
    pub overridden: usize,
    pub blocked: usize,
    pub seen: usize,
}

impl Counts {
    pub fn of(guard: &str, entries: &[Entry]) -> Self {
        let count = |outcome| entries.iter().filter(|entry| entry.guard == guard && entry.outcome == outcome).count();
        Self {
            heeded: count(Outcome::Heeded),
            overridden: count(Outcome::Overridden),
            blocked: count(Outcome::Blocked),
            seen: count(Outcome::Seen),
        }
    }

    /// One or two overrides may be meant.
    pub fn is_noisy(self) -> bool {
        self.overridden >= 3 && self.overridden > self.heeded
    }

    pub fn sentence(self) -> String {
        let all =
            [(self.heeded, "heeded"), (self.overridden, "overridden"), (self.blocked, "blocked"), (self.seen, "seen")];
        let some: Vec<String> =
            all.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).collect();
        if some.is_empty() { "has not fired".to_owned() } else { some.join(", ") }
    }
}
