//! An entry of `learnings.json`: its content, where its friction recurs, and the draft that it starts as.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{AsRefStr, EnumString};

use super::store::{Decision, ProposalStatus};
use crate::text;
use crate::text::problem::{Problem, ProblemKind, Result};

/// The kind of a learning.
#[derive(Clone, Debug, PartialEq, Eq, AsRefStr, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Category {
    SpecGap,
    InstructionGap,
    ToolingGap,
    DocsGap,
    GateFalsePositive,
    GateFalseNegative,
    ContextMiss,
    /// What a file edited by hand has in place of one. It is shown, and never saved.
    #[strum(default, transparent)]
    Unknown(String),
}

/// In the schema's order, which the picker's numbers follow.
pub static CATEGORIES: [Category; 7] = [
    Category::SpecGap,
    Category::InstructionGap,
    Category::ToolingGap,
    Category::DocsGap,
    Category::GateFalsePositive,
    Category::GateFalseNegative,
    Category::ContextMiss,
];

impl Category {
    /// As `learnings.json` spells it.
    pub fn name(&self) -> &str {
        self.as_ref()
    }

    pub fn meaning(&self) -> &'static str {
        match self {
            Self::SpecGap => "the method's spec is silent",
            Self::InstructionGap => "the plan's instructions misled",
            Self::ToolingGap => "a script or template fell short",
            Self::DocsGap => "docs were stale, wrong or missing",
            Self::GateFalsePositive => "a gate failed on correct work",
            Self::GateFalseNegative => "a defect got past validation",
            Self::ContextMiss => "context was not where promised",
            Self::Unknown(_) => "not one of the seven",
        }
    }
}

/// Where the category of this name is in [`CATEGORIES`].
pub fn category_index(name: &str) -> Option<usize> {
    CATEGORIES.iter().position(|category| category.name() == name)
}

/// An entry's content, exactly as its file has it: show it [`masked`](Self::masked).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lesson {
    pub category: Category,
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
            category: text::safe_line(self.category.name()).as_str().into(),
            seq: self.seq,
            section: self.section.as_deref().map(text::safe_line),
            finding: text::safe(&self.finding),
            proposal: text::safe(&self.proposal),
        }
    }

    pub fn anchor_label(&self) -> String {
        let parts = [self.seq.map(|seq| format!("#{seq}")), self.section.as_deref().map(text::safe_line)];
        if self.is_anchored() { text::join(parts.into_iter().flatten(), " · ") } else { "unanchored".to_owned() }
    }

    /// Equal for proposals that differ only in letter case, spacing or a closing full stop.
    pub fn proposal_key(&self) -> String {
        text::collapse(&self.proposal.to_lowercase()).trim_end_matches(['.', '。']).to_owned()
    }

    pub fn to_draft(&self) -> Draft {
        Draft {
            base: None,
            category: self.category.name().to_owned(),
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
    /// From our state, since the file's schema has no room for it.
    pub decision: Option<Decision>,
    /// Its friction in later plans. Once it is done, only what was met since then.
    pub came_back: Occurrences,
    /// All the entries that make its proposal, itself included, oldest first. They have one status.
    pub proposed_in: Arc<[EntryRef]>,
    /// Another of those entries stands for the proposal, where each proposal is listed once.
    pub is_repeat: bool,
}

/// Names an entry of any plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryRef {
    pub plan: String,
    pub plan_key: String,
    pub id: String,
}

impl EntryRef {
    pub fn label(&self) -> String {
        format!("{} of {}", text::safe_line(&self.id), self.plan)
    }
}

impl Entry {
    /// As its file has it, before anything is known from our state or from other plans.
    pub fn new(id: String, lesson: Lesson, line: u64) -> Self {
        let (came_back, proposed_in) = Default::default();
        Self { id, lesson, line, decision: None, came_back, proposed_in, is_repeat: false }
    }

    pub fn status(&self) -> ProposalStatus {
        self.decision.as_ref().map(|decision| decision.status).unwrap_or_default()
    }

    pub fn came_back_after_done(&self) -> bool {
        self.status() == ProposalStatus::Done && self.came_back.count > 0
    }
}

/// The rows of other plans that hold the same friction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Occurrences {
    pub count: usize,
    /// Oldest first. Where there are too many to list, the latest ones, and the latest that have a learning.
    pub listed: Arc<[Arc<Occurrence>]>,
}

impl Occurrences {
    /// `PLAN_003_canal_tolls #3, PLAN_004_lock_keys #12 and 2 more`, the latest first.
    pub fn label(&self, most: usize) -> String {
        let named = text::join(self.listed.iter().rev().take(most).map(|seen| seen.label()), ", ");
        match self.count.saturating_sub(most.min(self.listed.len())) {
            0 => named,
            more => format!("{named} and {more} more"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub plan: Arc<str>,
    /// The first event of its row. A learning that a later row was linked to may have none.
    pub seq: Option<u64>,
    /// Of the last event of its row.
    pub time: Option<Timestamp>,
    pub learning: Option<EarlierLearning>,
}

impl Occurrence {
    pub fn label(&self) -> String {
        self.seq.map_or_else(|| self.plan.to_string(), |seq| format!("{} #{seq}", self.plan))
    }
}

/// What was written about the same friction in another plan, safe to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EarlierLearning {
    pub plan: Arc<str>,
    pub id: String,
    pub lesson: Lesson,
    pub status: ProposalStatus,
}

impl EarlierLearning {
    pub fn of(plan: &Arc<str>, entry: &Entry) -> Self {
        Self {
            plan: plan.clone(),
            id: text::safe_line(&entry.id),
            lesson: entry.lesson.masked(),
            status: entry.status(),
        }
    }

    /// Its words, as the start of a learning about event `seq` of a later plan.
    pub fn draft_for(&self, seq: u64) -> Draft {
        Draft { seq: seq.to_string(), ..self.lesson.to_draft() }
    }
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

pub fn highest_id(entries: &[Entry]) -> u16 {
    entries.iter().filter_map(|entry| id_number(&entry.id)).max().unwrap_or(0)
}

pub fn id_after(highest: u16) -> Result<String> {
    match highest {
        999.. => Err(Problem::new(
            "this plan has used LRN-999, the last id that the schema allows",
            "Ids are never used again. Edit an entry, or record this one in another plan.",
        )),
        _ => Ok(format!("LRN-{:03}", highest + 1)),
    }
}

/// The entries whose id another one has too.
pub fn duplicates(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for entry in entries {
        *uses.entry(&entry.id).or_default() += 1;
    }
    entries.iter().filter(move |entry| uses[entry.id.as_str()] > 1)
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
