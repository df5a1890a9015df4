//! A plan's friction as rows to triage.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::entry::Occurrences;
use super::event::{Event, Progress};
use super::fingerprint;
use crate::text;
use crate::text::hash;

/// One event, or the runs of a task's command that failed with one error, up to the run that passed.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// In seq order, and never empty.
    pub events: Vec<Arc<Event>>,
    /// The next run of the same command that passed.
    pub passed_at: Option<u64>,
    /// For an adaptation: the failed gate that it answers.
    pub answers: Option<u64>,
    /// The same friction in earlier plans.
    pub seen_before: Occurrences,
}

impl Row {
    pub fn single(event: &Arc<Event>) -> Self {
        Self { events: vec![event.clone()], passed_at: None, answers: None, seen_before: Occurrences::default() }
    }

    /// The event that a learning about this row anchors to.
    pub fn first(&self) -> &Arc<Event> {
        &self.events[0]
    }

    pub fn last(&self) -> &Arc<Event> {
        &self.events[self.events.len() - 1]
    }

    pub fn seqs(&self) -> impl Iterator<Item = u64> {
        self.events.iter().map(|event| event.seq)
    }

    pub fn error(&self) -> Option<&str> {
        self.last().error()
    }

    /// The row in a line. A gate's names its task, its command and its error.
    pub fn headline(&self) -> String {
        let event = self.first();
        let task = event.task.as_deref().filter(|_| event.gate().is_some()).unwrap_or_default();
        text::join([task, &text::join([event.short_text(), self.error().unwrap_or_default()], ": ")], "  ")
    }
}

/// How far the triage of some friction has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum TriageStatus {
    New,
    Curated,
    Dismissed,
}

impl TriageStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Curated => "curated",
            Self::Dismissed => "dismissed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triage {
    Dismiss,
    Restore,
}

impl Triage {
    pub fn opposite(self) -> Self {
        match self {
            Self::Dismiss => Self::Restore,
            Self::Restore => Self::Dismiss,
        }
    }
}

/// All of a plan's rows, in the order of their first events.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Friction {
    pub(super) rows: Vec<Row>,
    /// The position of the row that holds each seq.
    positions: HashMap<u64, usize>,
}

impl Deref for Friction {
    type Target = [Row];

    fn deref(&self) -> &[Row] {
        &self.rows
    }
}

impl Friction {
    pub fn of(events: &[Arc<Event>]) -> Self {
        let mut friction = Self::default();
        // For each task and command that has not passed since it failed, the row of each error.
        let mut failing: HashMap<(&Option<String>, &str), HashMap<u64, usize>> = HashMap::new();
        let mut failures_by_log: HashMap<&String, u64> = HashMap::new();
        for event in events {
            let new_row = friction.rows.len();
            let at = match event.gate().map(|gate| (&event.task, gate.command.as_str())) {
                Some(command) if event.is_friction => {
                    failures_by_log.extend(event.evidence_path.as_ref().map(|log| (log, event.seq)));
                    *failing.entry(command).or_default().entry(error_fingerprint(event)).or_insert(new_row)
                }
                Some(command) => {
                    for at in failing.remove(&command).into_iter().flat_map(HashMap::into_values) {
                        friction.rows[at].passed_at = Some(event.seq);
                    }
                    continue;
                }
                None if event.is_friction => new_row,
                None => continue,
            };
            if at == new_row {
                let answers = friction.answered_by(event, &failures_by_log);
                friction.rows.push(Row { answers, ..Row::single(event) });
            } else {
                friction.rows[at].events.push(event.clone());
            }
            friction.positions.insert(event.seq, at);
        }
        friction
    }

    pub fn row_holding(&self, seq: u64) -> Option<&Row> {
        self.positions.get(&seq).map(|&at| &self.rows[at])
    }

    /// A row of this event alone, with what is known of the row that holds it.
    pub fn row_of_only(&self, event: &Arc<Event>) -> Row {
        let Some(Row { passed_at, answers, seen_before, .. }) = self.row_holding(event.seq) else {
            return Row::single(event);
        };
        Row { passed_at: *passed_at, answers: *answers, seen_before: seen_before.clone(), ..Row::single(event) }
    }

    /// An adaptation's trigger is often a remark on the failure, and then only its evidence names the gate.
    fn answered_by(&self, event: &Event, failures_by_log: &HashMap<&String, u64>) -> Option<u64> {
        let Progress::Adapted { trigger } = event.progress else { return None };
        let is_failure = |seq: &u64| self.row_holding(*seq).is_some_and(|row| row.first().gate().is_some());
        trigger.filter(is_failure).or_else(|| failures_by_log.get(event.evidence_path.as_ref()?).copied())
    }
}

/// The words of each line that tells a failure apart, in no order. There are none where the log says nothing.
pub(super) fn error_words(event: &Event) -> Vec<Vec<String>> {
    let logged = event.failure.get().into_iter().flat_map(|failure| &failure.lines).map(String::as_str);
    let timeout = event.gate().is_some_and(|gate| gate.timed_out()).then_some("timed out");
    let mut lines: Vec<Vec<String>> = logged.chain(timeout).map(fingerprint::words).collect();
    lines.sort();
    lines
}

fn error_fingerprint(event: &Event) -> u64 {
    hash::quick((event.gate().map(|gate| &gate.exit), error_words(event)))
}
