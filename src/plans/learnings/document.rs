//! The text of a learnings file, and splices that leave every other byte of it as it was.

use std::ops::Range;

use serde_json::{Value, json};

use crate::files::json::{self, Json, Object};
use crate::plans::entry::{Entry, Lesson};
use crate::plans::plan::Identity;
use crate::plans::schema::{self, SCHEMA_URL};
use crate::text;
use crate::text::lines::{line_at, line_counter, line_end};

pub const HAS_BOM: &str =
    "it starts with a byte-order mark (BOM), so the plan's own report ignores it; save it as plain UTF-8";

pub struct Document<'a> {
    source: &'a str,
    pub root: Object<'a>,
    curated: Range<usize>,
    items: Vec<Json<'a>>,
}

/// An empty record, laid out as the method's own tool writes it.
pub fn new_file(identity: &Identity, derived: &Value) -> String {
    let Identity::Known { plan, generation, contract_id } = identity else { return String::new() };
    format!(
        "{:#}\n",
        json!({ "contract_id": contract_id, "curated": [], "derived": derived, "generation": generation, "plan": plan, "schema": SCHEMA_URL })
    )
}

fn entry_value(id: &str, lesson: &Lesson) -> Value {
    json!({ "id": id, "category": lesson.category.name(), "anchor": lesson.anchor(), "finding": lesson.finding, "proposal": lesson.proposal })
}

fn read_entry(item: Json, line: u64) -> Entry {
    let (entry, anchor) = (item.object(), item.get("anchor").object());
    let words = |key: &str| entry.get(key).text().into_owned();
    let lesson = Lesson {
        category: words("category").as_str().into(),
        seq: anchor.get("seq").count(),
        section: anchor.get("section").str().map(Into::into),
        finding: words("finding"),
        proposal: words("proposal"),
    };
    Entry::new(words("id"), lesson, line)
}

impl<'a> Document<'a> {
    /// Fails, with a line and a reason, unless this is a record that can be spliced.
    pub fn parse(source: &'a str) -> Result<Self, (u64, String)> {
        let whole = Json::parse(source)
            .map_err(|error| json::explain(source, &serde_json::from_str::<Value>(source).err().unwrap_or(error)))?;
        let root = whole.object();
        let line_of = |value: Json| if value.0.is_empty() { 1 } else { line_at(source, value.range_in(source).start) };
        let (schema, curated) = (root.get("schema"), root.get("curated"));
        if !whole.is_object() {
            return Err((1, "it is not a JSON object".to_owned()));
        }
        if !schema.is(SCHEMA_URL) {
            return Err((
                line_of(schema),
                format!(
                    "its schema is “{}”, and only learnings-record v1 is known",
                    text::safe_start(&schema.text(), 80)
                ),
            ));
        }
        if !curated.is_array() || root.0.iter().filter(|(key, _)| key == "curated").count() > 1 {
            return Err((line_of(curated), "it must have exactly one `curated` array".to_owned()));
        }
        Ok(Self { source, curated: curated.range_in(source), items: curated.items(), root })
    }

    fn range(&self, at: usize) -> Range<usize> {
        self.items[at].range_in(self.source)
    }

    pub fn entries(&self) -> Vec<Entry> {
        let mut line_at = line_counter(self.source);
        self.items.iter().map(|item| read_entry(*item, line_at(item.range_in(self.source).start))).collect()
    }

    pub fn entry_source(&self, at: usize) -> &'a str {
        self.items[at].0
    }

    /// Where and how it breaks the schema.
    pub fn breaches(&self) -> Vec<(u64, String)> {
        let record = match serde_json::from_str(self.source)
            .or_else(|error| lenient_value(Json(self.source.trim()), 0).ok_or(error))
        {
            Ok(record) => record,
            Err(error) => return vec![json::explain(self.source, &error)],
        };
        let entries = self.entries();
        let locate = |violation: schema::Violation| match violation.entry.and_then(|at| entries.get(at)) {
            Some(entry) => (entry.line, text::join([text::safe_start(&entry.id, 20), violation.message], ": ")),
            None => (1, violation.message),
        };
        schema::breaches(&record).into_iter().map(locate).collect()
    }

    /// A line end and the indent of the line that holds `offset`.
    fn margin(&self, offset: usize) -> String {
        let line = &self.source[self.source[..offset].rfind('\n').map_or(0, |newline| newline + 1)..];
        format!("{}{}", line_end(self.source), &line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
    }

    /// The line end and indent that an entry starts with.
    fn entry_margin(&self) -> String {
        match self.items.last().map(|last| last.range_in(self.source).start) {
            Some(start) if self.source[self.curated.start..start].contains('\n') => self.margin(start),
            _ => self.margin(self.curated.start) + "  ",
        }
    }

    fn spliced(&self, range: Range<usize>, with: &str) -> String {
        [&self.source[..range.start], with, &self.source[range.end..]].concat()
    }

    pub fn new_entry(&self, id: &str, lesson: &Lesson) -> String {
        format!("{:#}", entry_value(id, lesson)).replace('\n', &self.entry_margin())
    }

    /// Entry `at` with only the values that differ written anew.
    pub fn edited_entry(&self, at: usize, lesson: &Lesson) -> String {
        let (item, old) = (self.items[at], read_entry(self.items[at], 0));
        let (before, after) = (entry_value(&old.id, &old.lesson), entry_value(&old.id, lesson));
        let members = item.object();
        let is_sound = |key: &str| {
            members.has(key) && lenient_value(members.get(key), 0).is_some_and(|written| written == before[key])
        };
        if !["category", "anchor", "finding", "proposal"].iter().all(|key| members.has(key)) {
            return self.new_entry(&old.id, lesson);
        }
        let mut entry = item.0.to_owned();
        for (key, value) in members
            .0
            .iter()
            .rev()
            .filter(|(key, _)| after.get(&**key).is_some_and(|new| *new != before[&**key] || !is_sound(key)))
        {
            entry.replace_range(
                value.range_in(item.0),
                &format!("{:#}", after[&**key]).replace('\n', &self.margin(value.range_in(self.source).start)),
            );
        }
        entry
    }

    pub fn with_inserted(&self, at: usize, entry: &str) -> String {
        let margin = self.entry_margin();
        let (offset, text) = match at.checked_sub(1) {
            Some(previous) => (self.range(previous).end, format!(",{margin}{entry}")),
            None if !self.items.is_empty() => (self.range(0).start, format!("{entry},{margin}")),
            None if self.source[self.curated.clone()].contains('\n') => {
                (self.curated.start + 1, format!("{margin}{entry}"))
            }
            None => (self.curated.start + 1, format!("{margin}{entry}{}", self.margin(self.curated.start))),
        };
        self.spliced(offset..offset, &text)
    }

    pub fn with_replaced(&self, at: usize, entry: &str) -> String {
        self.spliced(self.range(at), entry)
    }

    /// Without entry `at` and its comma.
    pub fn without(&self, at: usize) -> String {
        let range = match (at, self.items.len()) {
            (_, 1) => self.curated.start + 1..self.curated.end - 1,
            (0, _) => self.range(0).start..self.range(1).start,
            _ => self.range(at - 1).end..self.range(at).end,
        };
        self.spliced(range, "")
    }

    pub fn has_derived(&self, derived: &Value) -> bool {
        lenient_value(self.root.get("derived"), 0).is_some_and(|written| written == *derived)
    }

    pub fn with_derived(&self, derived: &Value) -> String {
        let (old, margin) = (self.root.get("derived"), self.margin(self.curated.start));
        let text = format!("{derived:#}").replace('\n', &margin);
        match old.0 {
            "" => self.spliced(self.curated.end..self.curated.end, &format!(",{margin}\"derived\": {text}")),
            _ => self.spliced(old.range_in(self.source), &text),
        }
    }
}

/// As serde_json would read it, but with U+FFFD for half a surrogate pair.
fn lenient_value(value: Json, depth: usize) -> Option<Value> {
    const DEEPEST: usize = 16;
    let inner = |value: Json| lenient_value(value, depth + 1);
    match value.str() {
        _ if depth > DEEPEST => None,
        Some(words) => Some(words.into()),
        None if value.is_array() => value.items().into_iter().map(inner).collect(),
        None if value.is_object() => {
            value.object().0.into_iter().map(|(key, value)| Some((key, inner(value)?))).collect()
        }
        None => serde_json::from_str(value.0).ok(),
    }
}
