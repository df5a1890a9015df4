//! A plan's friction as rows to triage.

use std::collections::HashMap;
use std::sync::Arc;

use super::event::Event;
use super::plan::Plan;

/// One event, or one gate's failures up to the run that passed.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// In seq order, and never empty.
    pub events: Vec<Arc<Event>>,
    pub passed_at: Option<u64>,
}

impl Row {
    pub fn single(event: &Arc<Event>) -> Self {
        Self { events: vec![event.clone()], passed_at: None }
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
}

pub fn rows(events: &[Arc<Event>]) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let mut failing: HashMap<(&Option<String>, &str, &str), usize> = HashMap::new();
    for event in events {
        let gate = event.gate().map(|gate| (&event.task, gate.criterion.as_str(), gate.command.as_str()));
        match (gate, event.is_friction) {
            (None, false) => {}
            (None, true) => rows.push(Row::single(event)),
            (Some(gate), true) => match failing.get(&gate) {
                Some(&at) => rows[at].events.push(event.clone()),
                None => {
                    failing.insert(gate, rows.len());
                    rows.push(Row::single(event));
                }
            },
            // A criterion may be met by another command than the one that failed.
            (Some(passed), false) => failing.retain(|gate, at| {
                let is_met = *gate == passed || !gate.1.is_empty() && (gate.0, gate.1) == (passed.0, passed.1);
                if is_met {
                    rows[*at].passed_at = Some(event.seq);
                }
                !is_met
            }),
        }
    }
    rows
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    New,
    Curated,
    Dismissed,
}

impl Mark {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Curated => "curated",
            Self::Dismissed => "dismissed",
        }
    }
}

impl Plan {
    pub fn event_mark(&self, seq: u64) -> Mark {
        match (self.curated.contains(&seq), self.dismissed.contains(&seq)) {
            (true, _) => Mark::Curated,
            (false, true) => Mark::Dismissed,
            (false, false) => Mark::New,
        }
    }

    /// Curated when any of its events is; dismissed only while all are, so a new failure reopens it.
    pub fn row_mark(&self, row: &Row) -> Mark {
        if row.seqs().any(|seq| self.curated.contains(&seq)) {
            Mark::Curated
        } else if row.seqs().all(|seq| self.dismissed.contains(&seq)) {
            Mark::Dismissed
        } else {
            Mark::New
        }
    }

    pub fn new_rows(&self) -> usize {
        self.friction.iter().filter(|row| self.row_mark(row) == Mark::New).count()
    }

    /// The friction row that holds `event`, or a row of that event alone.
    pub fn row_of(&self, event: &Arc<Event>) -> Row {
        let holds = |row: &&Row| row.events.binary_search_by_key(&event.seq, |held| held.seq).is_ok();
        self.friction.iter().find(holds).cloned().unwrap_or_else(|| Row::single(event))
    }

    pub fn progress(&self) -> String {
        match self.friction.len() {
            0 => "no friction".to_owned(),
            rows => format!("{} of {rows} triaged", rows - self.new_rows()),
        }
    }
}
