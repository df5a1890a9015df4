//! Former names, kept until the screens have moved to the new ones.

use std::ops::Deref;

use super::category::Category;
use super::event::{Event, EventType};
use super::friction::{Friction, Row, TriageStatus};
use super::learning::{self, Entry};
use super::plan::Plan;
use crate::text::problem::Result;

pub struct Named {
    pub name: &'static str,
    pub meaning: &'static str,
}

pub const CATEGORIES: [Named; 7] = [
    Named { name: "spec-gap", meaning: "the method's spec is silent" },
    Named { name: "instruction-gap", meaning: "the plan's instructions misled" },
    Named { name: "tooling-gap", meaning: "a script or template fell short" },
    Named { name: "docs-gap", meaning: "docs were stale, wrong or missing" },
    Named { name: "gate-false-positive", meaning: "a gate failed on correct work" },
    Named { name: "gate-false-negative", meaning: "a defect got past validation" },
    Named { name: "context-miss", meaning: "context was not where promised" },
];

pub fn suggested_category(event: &Event) -> &'static str {
    match (&event.event_type, event.fact("Kind")) {
        (EventType::GateRun, _) if event.is_friction => "gate-false-positive",
        (EventType::GateRun | EventType::ControlPair, _) => "gate-false-negative",
        (EventType::Refusal, _) | (_, Some("new authority")) => "spec-gap",
        (_, Some("environment repair" | "retry")) => "tooling-gap",
        (_, Some("engineering rescue")) => "context-miss",
        _ => "instruction-gap",
    }
}

pub fn next_id(entries: &[Entry], highest_removed: u16) -> Result<String> {
    learning::id_after(learning::highest_id(entries).max(highest_removed))
}

impl Plan {
    pub fn row_mark(&self, row: &Row) -> TriageStatus {
        self.row_status(row)
    }
}

impl Friction {
    pub fn clone(&self) -> Vec<Row> {
        self.to_vec()
    }
}

impl Deref for EventType {
    type Target = str;

    fn deref(&self) -> &str {
        self.name()
    }
}

impl Deref for Category {
    type Target = str;

    fn deref(&self) -> &str {
        self.name()
    }
}
