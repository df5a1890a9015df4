//! The warnings about a file, each with its line.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::files::json::Json;
use crate::files::place::{Place, Warning};
use crate::files::time;
use crate::text;

const WARNINGS_PER_FILE: usize = 100;
pub const UNFINISHED: &str = "the last record is unfinished, and is read once it is complete";

/// The remark on a file that has this many [unknown](Reading::unknown) records.
pub fn passed_over(records: usize) -> String {
    format!("{} of an unknown kind, passed over", text::count(records, "record"))
}

/// The file being read, and the trouble met in it.
#[derive(Clone, Debug)]
pub struct Reading {
    pub file: Arc<Path>,
    zone: TimeZone,
    /// Set from the fold that the file is read into.
    pub(super) salvages: bool,
    warnings: Vec<Warning>,
    /// Records of a kind that we do not know. They are not damage.
    pub unknown: usize,
    /// A file that has grown is compared only at the ends of what was read before, and not all through.
    pub trusts_growth: bool,
    /// A transcript's reader is to give each command and edit whole, besides its turn.
    pub wants_deeds: bool,
}

impl Reading {
    pub fn of(file: &Path, zone: &TimeZone) -> Self {
        Self {
            file: file.into(),
            zone: zone.clone(),
            salvages: false,
            warnings: Vec::new(),
            unknown: 0,
            trusts_growth: false,
            wants_deeds: false,
        }
    }

    /// For looking at lines whose damage is not ours to report.
    pub fn aside(&self) -> Self {
        Self { file: self.file.clone(), zone: self.zone.clone(), warnings: Vec::new(), unknown: 0, ..*self }
    }

    pub fn place(&self, line: u64) -> Place {
        Place::new(self.file.clone(), line)
    }

    /// At most one for a line.
    pub fn warn(&mut self, line: u64, message: impl Into<String>) {
        let message = match self.warnings.len() {
            _ if self.warnings.last().is_some_and(|last| last.place.line == line) => return,
            ..WARNINGS_PER_FILE => message.into(),
            WARNINGS_PER_FILE => {
                format!("more trouble from here on; only the first {WARNINGS_PER_FILE} lines are listed")
            }
            _ => return,
        };
        self.warnings.push(Warning { place: self.place(line), message });
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The time in `value`. One that cannot be read is a warning.
    pub fn time(&mut self, value: Json, line: u64) -> Option<Timestamp> {
        self.time_by(|spelling, zone| time::parse(spelling, zone).ok_or("is not understood"), value, line)
    }

    /// The same, for a format with its own spellings. `parse` says what is wrong with one that it refuses.
    pub fn time_by(
        &mut self,
        parse: fn(&str, &TimeZone) -> Result<Timestamp, &'static str>,
        value: Json,
        line: u64,
    ) -> Option<Timestamp> {
        let spelling = value.text();
        if matches!(spelling.trim(), "" | "unknown") {
            return None;
        }
        let why = match parse(&spelling, &self.zone) {
            Ok(time) => return Some(time),
            Err(why) => why,
        };
        self.warn(
            line,
            format!(
                "the time “{}” {why}, so it is ignored; write it as 2026-01-31T09:00:00Z",
                text::safe_start(&spelling, 40)
            ),
        );
        None
    }
}
