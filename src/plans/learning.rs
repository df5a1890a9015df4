//! Curated learnings: their categories, their content, and the drafts they start as.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::event::Event;
use crate::text;
use crate::text::problem::{Problem, ProblemKind, Result};

#[derive(Debug, PartialEq, Eq)]
pub struct Category {
    pub name: &'static str,
    pub meaning: &'static str,
}

/// In the schema's order, which the picker's numbers follow.
pub const CATEGORIES: [Category; 7] = [
    Category { name: "spec-gap", meaning: "the method's spec is silent" },
    Category { name: "instruction-gap", meaning: "the plan's instructions misled" },
    Category { name: "tooling-gap", meaning: "a script or template fell short" },
    Category { name: "docs-gap", meaning: "docs were stale, wrong or missing" },
    Category { name: "gate-false-positive", meaning: "a gate failed on correct work" },
    Category { name: "gate-false-negative", meaning: "a defect got past validation" },
    Category { name: "context-miss", meaning: "context was not where promised" },
];

pub fn category_index(name: &str) -> Option<usize> {
    CATEGORIES.iter().position(|category| category.name == name)
}

/// The category that an event of this kind most often leads to.
pub fn suggested_category(event: &Event) -> &'static str {
    let kind = event.facts.iter().find(|(label, _)| *label == "Kind").map(|(_, kind)| kind.as_str());
    match (event.event_type.as_str(), kind) {
        ("gate_run", _) if event.is_friction => "gate-false-positive",
        ("gate_run" | "control_pair", _) => "gate-false-negative",
        ("refusal", _) | ("intervention", Some("new authority")) => "spec-gap",
        ("intervention", Some("environment repair")) | ("adaptation", Some("retry")) => "tooling-gap",
        ("intervention", Some("engineering rescue")) => "context-miss",
        _ => "instruction-gap",
    }
}

/// An entry's content, exactly as its file has it: show it [`masked`](Self::masked).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lesson {
    pub category: String,
    pub seq: Option<u64>,
    pub section: Option<String>,
    pub finding: String,
    pub proposal: String,
}

impl Lesson {
    pub fn is_anchored(&self) -> bool {
        self.seq.is_some() || self.section.is_some()
    }

    /// As the schema spells it.
    pub fn anchor(&self) -> Value {
        let members =
            [self.seq.map(|seq| ("seq", json!(seq))), self.section.as_ref().map(|section| ("section", json!(section)))];
        if self.is_anchored() { members.into_iter().flatten().collect() } else { Value::Null }
    }

    /// Safe to show.
    pub fn masked(&self) -> Self {
        Self {
            category: text::safe_line(&self.category),
            seq: self.seq,
            section: self.section.as_deref().map(text::safe_line),
            finding: text::safe(&self.finding),
            proposal: text::safe(&self.proposal),
        }
    }

    /// Takes the exact spelling of `original` for prose that reads the same, so that an edit
    /// does not rewrite the tabs or line ends of a field which it left alone.
    pub fn spelled_like(mut self, original: &Self) -> Self {
        for (own, old) in [(&mut self.finding, &original.finding), (&mut self.proposal, &original.proposal)] {
            if own == text::clean(old).trim() {
                own.clone_from(old);
            }
        }
        self
    }

    pub fn anchor_label(&self) -> String {
        let parts = [self.seq.map(|seq| format!("#{seq}")), self.section.as_deref().map(text::safe_line)];
        if self.is_anchored() { text::join(parts.into_iter().flatten(), " · ") } else { "unanchored".to_owned() }
    }

    pub fn to_draft(&self) -> Draft {
        Draft {
            base: None,
            category: self.category.clone(),
            seq: self.seq.map(|seq| seq.to_string()).unwrap_or_default(),
            section: self.section.clone().unwrap_or_default(),
            finding: self.finding.clone(),
            proposal: self.proposal.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: String,
    pub lesson: Lesson,
    pub line: u64,
}

/// The fields as typed, valid or not. A stored format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    /// For an edit: the entry as it was when the draft began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<Box<Draft>>,
    pub category: String,
    pub seq: String,
    pub section: String,
    pub finding: String,
    pub proposal: String,
}

impl Draft {
    pub fn fields(&mut self) -> [&mut String; 5] {
        [&mut self.category, &mut self.seq, &mut self.section, &mut self.finding, &mut self.proposal]
    }

    /// Takes from `current` each field that the user has not touched, so that saving an old draft
    /// does not revert what someone else has changed since.
    pub fn rebased(mut self, mut current: Self) -> Self {
        let Some(mut base) = self.base.take() else { return self };
        for ((own, old), new) in self.fields().into_iter().zip(base.fields()).zip(current.fields()) {
            if own == old {
                std::mem::swap(own, new);
            }
        }
        self
    }
}

pub fn id_number(id: &str) -> Option<u16> {
    id.strip_prefix("LRN-")
        .filter(|digits| digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit()))?
        .parse()
        .ok()
}

pub fn next_id(entries: &[Entry], highest_removed: u16) -> Result<String> {
    match entries.iter().filter_map(|entry| id_number(&entry.id)).fold(highest_removed, u16::max) {
        999.. => Err(Problem::new(
            "this plan has used LRN-999, the last id that the schema allows",
            "Ids are never used again. Edit an entry, or record this one in another plan.",
        )),
        highest => Ok(format!("LRN-{:03}", highest + 1)),
    }
}

pub fn is_duplicated(entries: &[Entry], id: &str) -> bool {
    entries.iter().filter(|entry| entry.id == id).count() > 1
}

/// The position of the one entry called `id`.
pub fn find(entries: &[Entry], id: &str) -> Result<usize> {
    if is_duplicated(entries, id) {
        let lines = entries.iter().filter(|entry| entry.id == id).map(|entry| entry.line.to_string());
        return Err(Problem::new(
            format!("{id} is used more than once in learnings.json (lines {})", text::join(lines, ", ")),
            "Give one of them a new id by hand, then try again.",
        ));
    }
    entries
        .iter()
        .position(|entry| entry.id == id)
        .ok_or_else(|| Problem::of(ProblemKind::UnknownLearning, format!("there is no entry {id}")))
}

/// The words that carry a finding's meaning, for telling when two say the same.
#[derive(Debug)]
pub struct Gist(BTreeSet<String>);

impl Gist {
    pub fn of(finding: &str) -> Self {
        const FILLER: [&str; 22] = [
            "the", "and", "was", "were", "that", "this", "with", "for", "not", "but", "its", "had", "has", "are",
            "from", "which", "when", "did", "does", "only", "because", "into",
        ];
        let lower = finding.to_lowercase();
        let latin = lower
            .split(|c: char| !c.is_alphanumeric() || text::is_cjk(c))
            .filter(|word| word.len() > 2 && !FILLER.contains(word));
        let stems = latin.map(|word| {
            ["ing", "ed", "es", "s", "e"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word).to_owned()
        });
        let wide: Vec<char> = lower.chars().filter(|&c| text::is_cjk(c) && c.is_alphabetic()).collect();
        Self(stems.chain(wide.windows(2).map(String::from_iter)).collect())
    }

    /// From 0 to 1, or `None` where the two have too little in common to mention.
    pub fn likeness(&self, other: &Self) -> Option<f32> {
        let shared = self.0.intersection(&other.0).count();
        let likeness = shared as f32 / self.0.len().min(other.0.len()).max(1) as f32;
        (shared >= 3 && likeness >= 0.6 || shared > 0 && self.0 == other.0).then_some(likeness)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum LearningChange {
    Add(Lesson),
    /// Refused unless the entry still says what the user has `seen`.
    Edit {
        id: String,
        seen: Lesson,
        lesson: Lesson,
    },
    Remove {
        id: String,
        seen: Lesson,
    },
    /// Puts back the entry's bytes as they were, provided that they are still `now`.
    Revert {
        id: String,
        position: usize,
        now: Option<String>,
        was: Option<String>,
    },
    Sync,
}
