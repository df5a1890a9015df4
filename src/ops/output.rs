//! The parts that the results of all reads share. They are what `--json` prints, so keys are only ever added.

use std::borrow::Cow;
use std::path::Path;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;

use super::context::Context;
use crate::files::place::{Place, Warning};
use crate::model::session::{Activity, ActivityKind};
use crate::model::source::Source;

/// The result of a read, with the trouble met in reading it.
#[derive(Clone, Debug)]
pub struct Reply<T> {
    pub value: T,
    pub warnings: Vec<Warning>,
    /// What else the user should know of it.
    pub notes: Vec<String>,
}

impl<T> Reply<T> {
    pub fn new(context: &Context, value: T) -> Self {
        Self { value, warnings: context.files.warnings(), notes: Vec::new() }
    }
}

/// RFC 3339, in UTC; null where the record has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "time")]
pub struct Time(#[schemars(with = "Option<String>")] pub Option<Timestamp>);

/// An absolute path; null for what was written in dwp-tui.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "file")]
struct File(Option<String>);

/// From 1; 0 stands for the whole file, or for none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "line")]
struct Line(u64);

/// Flattened into the item whose place it is.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct PlaceOutput {
    file: File,
    line: Line,
}

impl PlaceOutput {
    pub fn of(place: Option<&Place>) -> Self {
        Self { file: File(place.map(|place| path(&place.file))), line: Line(place.map_or(0, |place| place.line)) }
    }
}

/// JSON cannot hold a name that is not Unicode, so such a name is made to fit.
pub fn path(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl JsonSchema for Source {
    fn schema_name() -> Cow<'static, str> {
        "source".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "`audit`, `plan`, an agent's name, `rules` (the block of an instruction file) or `user` \
                            (written in dwp-tui). Later releases may add names.",
            "type": "string",
        })
    }
}

/// Something wrong with a file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "warning")]
pub struct WarningOutput {
    message: String,
    #[serde(flatten)]
    place: PlaceOutput,
    #[serde(skip)]
    pub warning: Warning,
}

impl From<&Warning> for WarningOutput {
    fn from(warning: &Warning) -> Self {
        Self {
            message: warning.message.clone(),
            place: PlaceOutput::of(Some(&warning.place)),
            warning: warning.clone(),
        }
    }
}

/// A record of a trail, a journal or a transcript.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "record")]
pub struct RecordOutput {
    time: Time,
    text: String,
    /// It has not been moved to its trail yet.
    pending: bool,
    #[serde(flatten)]
    place: PlaceOutput,
}

impl From<&Activity> for RecordOutput {
    fn from(record: &Activity) -> Self {
        Self {
            time: Time(record.time),
            text: record.text.to_string(),
            pending: matches!(record.kind, ActivityKind::Pending(_)),
            place: PlaceOutput::of(Some(&record.place)),
        }
    }
}

/// The definitions of `schema/output.v1.json`, as each subject adds its own.
#[cfg(test)]
pub struct Definitions {
    pub generator: SchemaGenerator,
    pub of_commands: Vec<(&'static str, &'static str, Schema)>,
}

#[cfg(test)]
impl Definitions {
    /// Defines `name` as what `commands` print.
    pub fn add<T: JsonSchema>(&mut self, name: &'static str, commands: &'static str) {
        self.of_commands.push((name, commands, T::json_schema(&mut self.generator)));
    }
}
