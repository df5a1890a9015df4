//! A plan's friction as rows to triage.

use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use strum::IntoStaticStr;

use super::entry::{EarlierLearning, Occurrences};
use super::event::{Check, Event, Payload, Verdict};
use super::fingerprint::Fingerprint;
use crate::text::hash;

/// One event, or the failures of one check that have the same cause, up to the event that cleared them.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// In seq order, and never empty.
    pub events: Vec<Arc<Event>>,
    /// The next run of the same command that passed, or the event that lifted a blocker or the like.
    pub passed_at: Option<u64>,
    /// For an adaptation: the failure that it answers.
    pub answers: Option<u64>,
    /// The same friction in earlier plans.
    pub seen_before: Occurrences,
    /// The earlier learning that the user has linked it to.
    pub linked: Option<Box<EarlierLearning>>,
}

impl Row {
    pub fn single(event: &Arc<Event>) -> Self {
        let (events, seen_before) = (vec![event.clone()], Occurrences::default());
        Self { events, passed_at: None, answers: None, seen_before, linked: None }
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
}

/// How far the triage of some friction has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum TriageStatus {
    New,
    Curated,
    Dismissed,
}

impl TriageStatus {
    pub fn name(self) -> &'static str {
        self.into()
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
        // For each check that has not passed since it failed, the row of each cause.
        let mut failing: HashMap<Check, HashMap<u64, usize>> = HashMap::new();
        let mut failures_by_log: HashMap<&String, u64> = HashMap::new();
        for event in events {
            let new_row = friction.rows.len();
            let at = match event.check() {
                Some((check, Verdict::Fail)) => {
                    failures_by_log.extend(event.evidence_path.as_ref().map(|log| (log, event.seq)));
                    *failing.entry(check).or_default().entry(cause_hash(event)).or_insert(new_row)
                }
                Some((check, Verdict::Pass)) => {
                    for at in failing.remove(&check).into_iter().flat_map(HashMap::into_values) {
                        friction.rows[at].passed_at = Some(event.seq);
                    }
                    continue;
                }
                None if event.is_friction => new_row,
                _ => continue,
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
        let Some(Row { passed_at, answers, seen_before, linked, .. }) = self.row_holding(event.seq) else {
            return Row::single(event);
        };
        let (events, seen_before, linked) = (vec![event.clone()], seen_before.clone(), linked.clone());
        Row { events, passed_at: *passed_at, answers: *answers, seen_before, linked }
    }

    /// An adaptation's trigger is often a remark on the failure, and then only its evidence names the gate.
    fn answered_by(&self, event: &Event, failures_by_log: &HashMap<&String, u64>) -> Option<u64> {
        let Payload::Adapted { trigger } = event.payload else { return None };
        let is_failure = |seq: &u64| self.row_holding(*seq).is_some_and(|row| row.first().check().is_some());
        trigger.filter(is_failure).or_else(|| failures_by_log.get(event.evidence_path.as_ref()?).copied())
    }
}

/// Equal for two failures of one check that have the same cause.
fn cause_hash(event: &Event) -> u64 {
    let logged = event.failure.get().into_iter().flat_map(|failure| &failure.lines).map(String::as_str);
    let lines: Vec<Fingerprint> = logged.chain(event.cause()).map(Fingerprint::of).collect();
    hash::quick((
        event.gate().map(|gate| &gate.exit),
        lines.iter().map(Fingerprint::with_names).collect::<BTreeSet<_>>(),
    ))
}
