//! Finding the friction that more than one plan has met, and the proposals that more than one has made.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::entry::{EarlierLearning, EntryRef, Occurrence, Occurrences};
use super::event::{Event, EventType, Payload};
use super::failure::Cause;
use super::fingerprint::{self, Fingerprint};
use super::friction::Row;
use super::gist::Gist;
use super::plan::Plan;
use super::store::{Link, ProposalStatus};
use crate::text::hash;

/// How many occurrences are listed for a row or a learning. Listing all would grow with the square of the plans.
const LISTED: usize = 20;
/// How many of those places are kept for occurrences that have a learning, however old they are.
const LISTED_WITH_LEARNING: usize = 5;
/// How many earlier learnings on the same friction a proposal's wording is compared with.
const REWORDINGS_COMPARED: usize = 20;

/// An entry, by the position of its plan and its position there.
type EntryAt = (usize, usize);

/// Which friction, numbered from 0, each row and each entry of one plan is about.
#[derive(Default)]
struct Matches {
    /// `None` for a row that says too little to compare.
    rows: Vec<Option<usize>>,
    entries: Vec<BTreeSet<usize>>,
}

/// Puts the plans in order of time, and tells each row where it was seen before and each learning where it came back.
/// `plans` are in the order of their numbers.
pub fn link(plans: &mut [Plan]) {
    let oldest_first = in_order_of_time(plans);
    for (order, &at) in oldest_first.iter().enumerate() {
        plans[at].order = order;
    }
    let matches = match_friction(plans, &oldest_first);
    let proposals = group_proposals(plans, &oldest_first, &matches);
    for entries in &proposals {
        share_status(plans, entries);
    }
    let histories = record_histories(plans, &oldest_first, &matches);
    for entries in proposals {
        let came_back = came_back(plans, &entries, &matches, &histories);
        for (plan, entry) in entries {
            plans[plan].entries[entry].came_back = came_back.clone();
        }
    }
}

/// An undated plan stays behind those that its number puts before it.
fn in_order_of_time(plans: &[Plan]) -> Vec<usize> {
    let mut latest = None;
    let mut dated: Vec<_> = Vec::new();
    for (at, plan) in plans.iter().enumerate() {
        // A queue can run plans in another order than they were approved in.
        let first_task = plan.events.iter().find(|event| event.event_type == EventType::TaskStart);
        let began = first_task.and_then(|event| event.time).or(plan.started);
        latest = latest.max(began);
        dated.push((began.or(latest), at));
    }
    dated.sort();
    dated.into_iter().map(|(_, at)| at).collect()
}

fn match_friction(plans: &[Plan], oldest_first: &[usize]) -> Vec<Matches> {
    let mut all: Vec<Matches> = plans.iter().map(|_| Matches::default()).collect();
    let mut by_key: HashMap<u64, usize> = HashMap::new();
    let mut by_entry: HashMap<(&str, &str), usize> = HashMap::new();
    let mut numbers = 0..;
    for &at in oldest_first {
        let (plan, matches) = (&plans[at], &mut all[at]);
        matches.entries.resize(plan.entries.len(), BTreeSet::new());
        let keys_of_rows: Vec<Vec<u64>> = plan.friction.par_iter().map(|row| keys(row.first())).collect();
        for (row, keys) in plan.friction.iter().zip(keys_of_rows) {
            let link = plan.links.get(&row.first().seq);
            let about = plan.curated.get(&row.first().seq).map_or(&[][..], Vec::as_slice);
            let linked = link.and_then(Link::target).and_then(|target| by_entry.get(&target).copied());
            let known = match link {
                Some(Link::Unrelated) => None,
                _ => linked.or_else(|| keys.iter().find_map(|key| by_key.get(key).copied())),
            };
            // A row that has a learning can be linked to, however little it says.
            let friction = known.or_else(|| (keys.len() + about.len() > 0).then(|| numbers.next()).flatten());
            matches.rows.push(friction);
            let Some(friction) = friction else { continue };
            // Later plans that meet this very error follow the user's choice.
            by_key.extend(keys.first().filter(|_| link.is_some()).map(|&exact| (exact, friction)));
            for key in keys {
                by_key.entry(key).or_insert(friction);
            }
            for &entry in about {
                matches.entries[entry].insert(friction);
            }
        }
        for (entry, frictions) in plan.entries.iter().zip(&mut matches.entries) {
            if frictions.is_empty() {
                frictions.extend(numbers.next());
            }
            by_entry.extend(frictions.first().map(|&friction| ((&*plan.state_key, &*entry.id), friction)));
        }
    }
    all
}

/// The entries of each proposal, oldest first. Entries make the same proposal if they word it the same, or nearly so
/// about the same friction.
fn group_proposals(plans: &[Plan], oldest_first: &[usize], matches: &[Matches]) -> Vec<Vec<EntryAt>> {
    let mut groups: Vec<Vec<EntryAt>> = Vec::new();
    let mut by_words: HashMap<String, usize> = HashMap::new();
    let mut by_friction: HashMap<usize, Vec<(Gist, usize, usize)>> = HashMap::new();
    for &plan in oldest_first {
        for (at, entry) in plans[plan].entries.iter().enumerate() {
            let (words, gist) = (entry.lesson.proposal_key(), Gist::of(&entry.lesson.proposal));
            let frictions = &matches[plan].entries[at];
            let reworded = || {
                let earlier = frictions.iter().filter_map(|friction| by_friction.get(friction));
                let mut earlier = earlier.flat_map(|made| made.iter().rev().take(REWORDINGS_COMPARED));
                earlier.find(|(other, its_plan, _)| *its_plan != plan && gist.is_rewording_of(other)).map(|made| made.2)
            };
            let same = by_words.get(&words).copied().filter(|_| !words.is_empty());
            let group = same.or_else(reworded).unwrap_or(groups.len());
            if group == groups.len() {
                groups.push(Vec::new());
            }
            groups[group].push((plan, at));
            by_words.insert(words, group);
            for &friction in frictions {
                by_friction.entry(friction).or_default().push((gist.clone(), plan, group));
            }
        }
    }
    groups
}

/// Gives the entries of one proposal the latest decision about any of them.
fn share_status(plans: &mut [Plan], entries: &[EntryAt]) {
    let entry = |&(plan, at): &EntryAt| &plans[plan].entries[at];
    let decision = entries.iter().filter_map(|at| entry(at).decision.clone()).max_by_key(|decision| decision.time);
    let reference = |at: &EntryAt| EntryRef {
        plan: plans[at.0].name.clone(),
        plan_key: plans[at.0].state_key.clone(),
        id: entry(at).id.clone(),
    };
    let proposed_in: Arc<[EntryRef]> = entries.iter().map(reference).collect();
    let wording = |at: &EntryAt| entry(at).lesson.proposal_key();
    let latest_wording = entries.last().map(wording);
    let shown = entries.iter().position(|at| Some(wording(at)) == latest_wording);
    for (position, &(plan, at)) in entries.iter().enumerate() {
        let entry = &mut plans[plan].entries[at];
        (entry.decision, entry.proposed_in) = (decision.clone(), proposed_in.clone());
        entry.is_repeat = Some(position) != shown;
    }
}

/// The rows, of any plan, that hold one and the same friction, oldest first.
#[derive(Default)]
struct History {
    /// Each with the order of its plan.
    all: Vec<(usize, Arc<Occurrence>)>,
    /// Positions in `all`.
    with_learning: Vec<usize>,
}

impl History {
    fn add(&mut self, order: usize, occurrence: Occurrence) {
        self.with_learning.extend(occurrence.learning.as_ref().map(|_| self.all.len()));
        self.all.push((order, Arc::new(occurrence)));
    }

    fn so_far(&self) -> Occurrences {
        let mut chosen: Vec<usize> = self.with_learning.iter().rev().take(LISTED_WITH_LEARNING).copied().collect();
        let latest: Vec<usize> =
            (0..self.all.len()).rev().filter(|at| !chosen.contains(at)).take(LISTED - chosen.len()).collect();
        chosen.extend(latest);
        chosen.sort_unstable();
        Occurrences { count: self.all.len(), listed: chosen.into_iter().map(|at| self.all[at].1.clone()).collect() }
    }
}

/// Tells each row where it was seen before, and gives the history of each friction.
fn record_histories(plans: &mut [Plan], oldest_first: &[usize], matches: &[Matches]) -> HashMap<usize, History> {
    let mut histories: HashMap<usize, History> = HashMap::new();
    let mut learnings: HashMap<(String, String), EarlierLearning> = HashMap::new();
    for &at in oldest_first {
        let plan = &mut plans[at];
        let rows = || matches[at].rows.iter().enumerate().filter_map(|(row, friction)| Some((row, (*friction)?)));
        let mut before: HashMap<usize, Occurrences> = HashMap::new();
        for (row, friction) in rows() {
            let seen = before.entry(friction).or_insert_with(|| histories.entry(friction).or_default().so_far());
            let row = &mut plan.friction.rows[row];
            let target = plan.links.get(&row.first().seq).and_then(Link::target);
            row.linked =
                target.and_then(|(key, id)| learnings.get(&(key.to_owned(), id.to_owned()))).cloned().map(Box::new);
            row.seen_before = seen.clone();
        }
        let name: Arc<str> = plan.name.as_str().into();
        for (row, friction) in rows() {
            histories.entry(friction).or_default().add(plan.order, occurrence(plan, &name, &plan.friction[row]));
        }
        for (entry, frictions) in plan.entries.iter().zip(&matches[at].entries) {
            let learning = EarlierLearning::of(&name, entry);
            // A learning that is about no row has a history of its own, for rows to be linked to.
            if let Some(&friction) = frictions.first().filter(|friction| !histories.contains_key(friction)) {
                let (seq, learning) = (entry.lesson.seq, Some(learning.clone()));
                histories
                    .entry(friction)
                    .or_default()
                    .add(plan.order, Occurrence { plan: name.clone(), seq, time: None, learning });
            }
            learnings.insert((plan.state_key.clone(), entry.id.clone()), learning);
        }
    }
    histories
}

fn occurrence(plan: &Plan, name: &Arc<str>, row: &Row) -> Occurrence {
    let learning = plan.entries_about(row.first().seq).last().map(|entry| EarlierLearning::of(name, entry));
    Occurrence { plan: name.clone(), seq: Some(row.first().seq), time: row.last().time, learning }
}

/// Where a proposal's friction was met in later plans. Once it is done, only what was met since then counts.
fn came_back(
    plans: &[Plan],
    entries: &[EntryAt],
    matches: &[Matches],
    histories: &HashMap<usize, History>,
) -> Occurrences {
    let first = &plans[entries[0].0];
    let decision = first.entries[entries[0].1].decision.as_ref();
    let done = decision.filter(|decision| decision.status == ProposalStatus::Done).map(|decision| decision.time);
    // Each friction counts from the first plan that made the proposal about it.
    let mut since: HashMap<usize, usize> = HashMap::new();
    for &(plan, entry) in entries {
        for &friction in &matches[plan].entries[entry] {
            since.entry(friction).or_insert(plans[plan].order);
        }
    }
    let (mut count, mut listed) = (0, Vec::new());
    for (history, order) in since.into_iter().filter_map(|(friction, order)| Some((histories.get(&friction)?, order))) {
        let later = history.all[history.all.partition_point(|(own, _)| *own <= order)..].iter().map(|(_, seen)| seen);
        let later = later.filter(|seen| done.is_none() || seen.time > done);
        count += later.clone().count();
        listed.extend(later.rev().take(LISTED).cloned());
    }
    listed.sort_by(|a, b| (a.time, &a.plan, a.seq).cmp(&(b.time, &b.plan, b.seq)));
    Occurrences { count, listed: listed[listed.len().saturating_sub(LISTED)..].into() }
}

/// Two events are the same friction when they share a key. An event that says too little to compare has none.
fn keys(event: &Event) -> Vec<u64> {
    let (task, failure) = (event.task.as_deref().unwrap_or_default(), event.failure.get());
    let logged = failure.iter().flat_map(|failure| &failure.lines).map(String::as_str);
    let keys = match (event.gate(), &event.payload) {
        (Some(gate), _) if gate.timed_out() => {
            cause_keys(logged.chain(["timed out"]), Cause::Guessed, &gate.command, task)
        }
        (Some(gate), _) => {
            cause_keys(logged, failure.map_or(Cause::Unknown, |failure| failure.cause), &gate.command, task)
        }
        (None, Payload::Limit { id, .. }) => vec![hash::quick(id)],
        (None, _) => cause_keys(event.cause().into_iter().chain(event.fact("Question")), Cause::Stated, "", task),
    };
    keys.into_iter().map(|key| hash::quick((event.kind(), key))).collect()
}

/// The keys of the `lines` that say why something failed, from the most exact to the loosest.
pub(super) fn cause_keys<'a>(
    lines: impl Iterator<Item = &'a str>,
    cause: Cause,
    command: &str,
    task: &str,
) -> Vec<u64> {
    let mut lines: Vec<Fingerprint> = lines.map(Fingerprint::of).collect();
    match cause {
        Cause::Unknown => return Vec::new(),
        Cause::OnlyTest => return vec![hash::quick(BTreeSet::from_iter(lines.iter().map(Fingerprint::with_values)))],
        Cause::Stated | Cause::Guessed => lines.retain(|line| !line.is_bare()),
    }
    // A line that no tool marked as an error may be printed for any cause, so the command has to match too.
    let command = (cause == Cause::Guessed).then(|| Fingerprint::of(command));
    // One word, such as "Retry", fits any friction, and so do two beside a name.
    let key = |fewest_words: usize, words: &dyn Fn(&Fingerprint) -> Vec<&str>| {
        let lines: BTreeSet<Vec<&str>> = lines.iter().map(words).collect();
        let count: usize = lines.iter().map(|line| fingerprint::word_count(line)).sum();
        (count >= fewest_words).then(|| hash::quick((&lines, command.as_ref().map(words))))
    };
    // The task's name may be an ordinary word, so one key keeps it: `T-test` must not lose the `test` of `make test`.
    let nameless = ["", task].map(|task| key(3, &|line| line.without_names(task)));
    key(2, &|line| line.with_names()).into_iter().chain(nameless.into_iter().flatten()).collect()
}
