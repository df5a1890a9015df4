//! A rule's guard: one moment, its conditions and a strength. What these types serialize is a stored format.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::model::id::RuleId;
use crate::text;
use crate::text::hash::fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guard {
    pub id: String,
    #[serde(flatten)]
    pub spec: Spec,
}

impl Guard {
    /// The same flags at another strength are the same guard, and keep its log.
    pub fn new(rule: RuleId, spec: Spec) -> Self {
        let flags = format!("{rule} {}", Spec { strength: Strength::Hold, ..spec.clone() }.sentence());
        Self { id: fingerprint(flags.as_bytes())[..8].to_owned(), spec }
    }
}

/// `watch` only logs; `hold` stops the agent once; `block` refuses it each time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(inline)]
pub enum Strength {
    Watch,
    #[default]
    Hold,
    Block,
}

/// A guard's flags. Several values of one flag mean either.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(inline)]
pub struct Spec {
    #[serde(deserialize_with = "one_or_many")]
    pub run: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub edit: Vec<String>,
    pub stop: bool,
    #[serde(deserialize_with = "one_or_many")]
    pub containing: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub except: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub on_branch: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub after_editing: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub unless_ran: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub unless_edited: Vec<String>,
    pub strength: Strength,
}

fn one_or_many<'de, D: Deserializer<'de>>(source: D) -> std::result::Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Values {
        Many(Vec<String>),
        One(Option<String>),
    }
    Ok(match Values::deserialize(source)? {
        Values::Many(values) => values,
        Values::One(value) => value.into_iter().collect(),
    })
}

impl Spec {
    /// It fires only once something has been edited.
    pub fn needs_edits(&self) -> bool {
        !(self.after_editing.is_empty() && self.unless_ran.is_empty() && self.unless_edited.is_empty())
    }

    /// One clause: "holds `git commit` after an edit of `site.toml`, unless `site.example.toml` was edited".
    pub fn sentence(&self) -> String {
        let verb = match self.strength {
            Strength::Watch => "watches",
            Strength::Hold => "holds",
            Strength::Block => "blocks",
        };
        let parts = [
            (" ", &self.run, ""),
            (" an edit of ", &self.edit, ""),
            (" containing ", &self.containing, ""),
            (" on ", &self.on_branch, ""),
            (" after an edit of ", &self.after_editing, ""),
            (", except ", &self.except, ""),
            (", unless ", &self.unless_ran, " has run"),
            (", unless ", &self.unless_edited, " was edited"),
        ];
        let given = parts.into_iter().filter(|(_, values, _)| !values.is_empty());
        let rest: String = given.map(|(before, values, after)| format!("{before}{}{after}", either(values))).collect();
        format!("{verb}{}{rest}", if self.stop { " a stop" } else { "" })
    }

    /// The same guard one step weaker; `None` for one that only watches.
    pub fn loosened(&self) -> Option<Self> {
        let strength = match self.strength {
            Strength::Block => Strength::Hold,
            Strength::Hold => Strength::Watch,
            Strength::Watch => return None,
        };
        Some(Self { strength, ..self.clone() })
    }
}

pub fn either(values: &[String]) -> String {
    text::join(values.iter().map(|value| format!("`{value}`")), " or ")
}
