//! Finding the friction that more than one plan has met.

use std::collections::HashMap;
use std::sync::Arc;

use super::entry::{EarlierLearning, Occurrence, Occurrences};
use super::event::{Event, EventType};
use super::fingerprint::{self, ANY};
use super::friction::{self, Row};
use super::plan::Plan;
use crate::text;
use crate::text::hash;

/// How many occurrences are listed for a row or a learning. Listing all would grow with the square of the plans.
const LISTED: usize = 20;
/// How many of those places are kept for occurrences that have a learning, however old they are.
const LISTED_WITH_LEARNING: usize = 5;

/// All the rows, of any plan, that hold one and the same friction, oldest first.
#[derive(Default)]
struct History {
    all: Vec<Arc<Occurrence>>,
    /// Positions in `all`.
    with_learning: Vec<usize>,
}

impl History {
    fn add(&mut self, occurrence: Occurrence) {
        self.with_learning.extend(occurrence.learning.as_ref().map(|_| self.all.len()));
        self.all.push(Arc::new(occurrence));
    }

    fn so_far(&self) -> Occurrences {
        let mut chosen: Vec<usize> = self.with_learning.iter().rev().take(LISTED_WITH_LEARNING).copied().collect();
        let latest: Vec<usize> =
            (0..self.all.len()).rev().filter(|at| !chosen.contains(at)).take(LISTED - chosen.len()).collect();
        chosen.extend(latest);
        chosen.sort_unstable();
        Occurrences { count: self.all.len(), listed: chosen.into_iter().map(|at| self.all[at].clone()).collect() }
    }
}

/// For each friction of one plan, by the position of its history: how long that history was after this plan.
type Met = HashMap<usize, usize>;

/// Puts the plans in order of time, and tells each row where it was seen before and each learning where it came back.
/// `plans` are in the order of their numbers.
pub fn link(plans: &mut [Plan]) {
    let mut histories: Vec<History> = Vec::new();
    let mut by_fingerprint: HashMap<u64, usize> = HashMap::new();
    let mut met_by_entry: Vec<(usize, usize, Met)> = Vec::new();
    for (order, at) in in_order_of_time(plans).into_iter().enumerate() {
        let plan = &mut plans[at];
        plan.order = order;
        let mut history_of = |row: &Row| {
            let keys = fingerprints(row.first())?;
            let history = keys.iter().find_map(|key| by_fingerprint.get(key).copied()).unwrap_or_else(|| {
                histories.push(History::default());
                histories.len() - 1
            });
            keys.into_iter().for_each(|key| _ = by_fingerprint.entry(key).or_insert(history));
            Some(history)
        };
        let of_rows: Vec<Option<usize>> = plan.friction.iter().map(&mut history_of).collect();
        let of_rows = || of_rows.iter().enumerate().filter_map(|(row, history)| Some((row, (*history)?)));

        let mut before: HashMap<usize, Occurrences> = HashMap::new();
        for (row, history) in of_rows() {
            let seen = before.entry(history).or_insert_with(|| histories[history].so_far());
            plan.friction.rows[row].seen_before = seen.clone();
        }
        let name: Arc<str> = plan.name.as_str().into();
        of_rows().for_each(|(row, history)| histories[history].add(occurrence(plan, &name, &plan.friction[row])));

        let mut met: HashMap<usize, Met> = HashMap::new();
        for (row, history) in of_rows() {
            for &entry in plan.curated.get(&plan.friction[row].first().seq).into_iter().flatten() {
                met.entry(entry).or_default().insert(history, histories[history].all.len());
            }
        }
        met_by_entry.extend(met.into_iter().map(|(entry, met)| (at, entry, met)));
    }
    for (plan, entry, met) in met_by_entry {
        plans[plan].entries[entry].came_back = since(&met, &histories);
    }
}

/// An undated plan stays behind those that its number puts before it.
fn in_order_of_time(plans: &[Plan]) -> Vec<usize> {
    let mut latest = None;
    let mut dated: Vec<_> = Vec::new();
    for (at, plan) in plans.iter().enumerate() {
        latest = latest.max(plan.started);
        dated.push((plan.started.or(latest), at));
    }
    dated.sort();
    dated.into_iter().map(|(_, at)| at).collect()
}

fn occurrence(plan: &Plan, name: &Arc<str>, row: &Row) -> Occurrence {
    let learning = plan.entries_about(row.first().seq).last().map(|entry| EarlierLearning {
        plan: name.clone(),
        id: text::safe_line(&entry.id),
        lesson: entry.lesson.masked(),
        status: entry.status(),
    });
    Occurrence { plan: name.clone(), seq: row.first().seq, time: row.last().time, learning }
}

fn since(met: &Met, histories: &[History]) -> Occurrences {
    let later = || met.iter().map(|(&history, &length)| &histories[history].all[length..]);
    let mut listed: Vec<Arc<Occurrence>> =
        later().flat_map(|later| &later[later.len().saturating_sub(LISTED)..]).cloned().collect();
    listed.sort_by(|a, b| (a.time, &a.plan, a.seq).cmp(&(b.time, &b.plan, b.seq)));
    Occurrences { count: later().map(<[_]>::len).sum(), listed: listed[listed.len().saturating_sub(LISTED)..].into() }
}

/// Two events are the same friction when they share a fingerprint. One is of the words as they are, and one is without
/// the task's name, which may be an ordinary word: the task `T-test` must not lose the `test` of `make test`.
/// An event that says too little to compare has none.
fn fingerprints(event: &Event) -> Option<[u64; 2]> {
    let mut lines = match event.gate() {
        Some(_) => friction::error_words(event),
        None if event.reason.starts_with("(no recorded ") => return None,
        None => vec![fingerprint::words(&event.reason)],
    };
    if event.event_type == EventType::Intervention {
        lines.extend(event.fact("Question").map(fingerprint::words));
    }
    // One word, such as "Retry" or "failed", fits any friction. Chinese and Japanese have no spaces between theirs.
    let words = || lines.iter().flatten().filter(|word| *word != ANY);
    if words().count() < 2 && words().all(|word| word.len() < 12) {
        return None;
    }
    lines.extend(event.gate().map(|gate| fingerprint::words(&gate.command)));
    let task = event.task.as_deref().unwrap_or_default();
    let nameless: Vec<Vec<String>> = lines.iter().map(|line| fingerprint::without_task(line, task)).collect();
    Some([lines, nameless].map(|lines| hash::quick((&event.event_type, lines))))
}
