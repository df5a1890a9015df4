//! The constraints of `schema/learnings-record.v1.json`, with messages that name the entry at fault.

use serde_json::{Map, Value};

use super::entry::{category_index, id_number};
use crate::text;

pub const SCHEMA_URL: &str = "https://deepworkplan.com/schema/learnings-record/v1.json";
pub const SECTION_LIMIT: usize = 64;
const FRICTION_TYPES: [&str; 4] = ["adaptation", "intervention", "refusal", "gate_run"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The position in `curated` of the entry at fault.
    pub entry: Option<usize>,
    pub message: String,
}

/// A key, what its value must be, and the test for that.
type Constraint = (&'static str, &'static str, fn(&Value) -> bool);

const RECORD: [Constraint; 6] = [
    ("schema", "the URL of learnings-record v1", |value| value == SCHEMA_URL),
    ("plan", "a name such as PLAN_012_two_words", |value| value.as_str().is_some_and(is_plan_name)),
    ("generation", "v6 or v7", |value| value == "v6" || value == "v7"),
    ("contract_id", "64 lowercase hex digits", |value| value.as_str().is_some_and(is_contract_id)),
    ("derived", "an array", Value::is_array),
    ("curated", "an array", Value::is_array),
];

const DERIVED: [Constraint; 3] = [
    ("seq", "a whole number from 1, with no decimal point", is_seq),
    ("event_type", "a kind of friction", |value| FRICTION_TYPES.iter().any(|name| value == name)),
    ("reason", "text", is_text),
];

const CURATED: [Constraint; 5] = [
    ("id", "LRN- and three digits", |value| value.as_str().and_then(id_number).is_some()),
    ("category", "one of the seven categories", |value| value.as_str().and_then(category_index).is_some()),
    ("anchor", "null, or a seq from 1 (5, not 5.0) and/or a section of 1 to 64 characters without slashes", is_anchor),
    ("finding", "text", is_text),
    ("proposal", "text", is_text),
];

pub fn breaches(record: &Value) -> Vec<Violation> {
    let items = |key: &str| record[key].as_array().into_iter().flatten().enumerate();
    let of_record = closed(record, &RECORD).into_iter().map(|message| Violation { entry: None, message });
    let of_derived = items("derived").flat_map(|(at, item)| {
        closed(item, &DERIVED)
            .into_iter()
            .map(move |message| Violation { entry: None, message: format!("derived item {}: {message}", at + 1) })
    });
    let of_curated = items("curated").flat_map(|(at, item)| {
        closed(item, &CURATED).into_iter().map(move |message| Violation { entry: Some(at), message })
    });
    of_record.chain(of_derived).chain(of_curated).collect()
}

/// The faults of an object that must have exactly the keys of `rules`.
fn closed(value: &Value, rules: &[Constraint]) -> Vec<String> {
    let Some(object) = value.as_object() else { return vec!["must be an object".to_owned()] };
    let wrong = rules.iter().filter_map(|(key, expected, holds)| match object.get(*key) {
        None => Some(format!("`{key}` is missing")),
        Some(value) => (!holds(value)).then(|| format!("`{key}` must be {expected}")),
    });
    let extra = object.keys().filter(|key| rules.iter().all(|(known, ..)| known != key));
    wrong.chain(extra.map(|key| format!("`{}` is not a key of the schema", text::safe_start(key, 40)))).collect()
}

fn is_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

/// JSON Schema takes `5.0` for an integer. The method's own validator does not, and then ignores the whole file.
fn is_seq(value: &Value) -> bool {
    value.as_u64().is_some_and(|seq| seq >= 1)
}

fn is_anchor(value: &Value) -> bool {
    let is_valid = |anchor: &Map<String, Value>| {
        !anchor.is_empty()
            && anchor.iter().all(|(key, value)| {
                key == "seq" && is_seq(value) || key == "section" && value.as_str().is_some_and(is_section)
            })
    };
    value.is_null() || value.as_object().is_some_and(is_valid)
}

pub fn is_section(section: &str) -> bool {
    (1..=SECTION_LIMIT).contains(&section.chars().count()) && !section.contains(['/', '\\'])
}

pub fn is_contract_id(id: &str) -> bool {
    id.len() == 64 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// `PLAN_`, an optional number of three digits or more, and two to five lowercase words.
pub fn is_plan_name(name: &str) -> bool {
    let Some(words) = name.strip_prefix("PLAN_").map(|rest| rest.split('_').collect::<Vec<_>>()) else { return false };
    let numbered = words[0].len() >= 3 && words[0].bytes().all(|byte| byte.is_ascii_digit());
    let is_word =
        |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    words.iter().all(is_word) && (2..=5 + usize::from(numbered)).contains(&words.len())
}
