//! What a journal says still stands in a plan's way, apart from the tasks that are left.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::event::{Event, Payload, Verdict};
use super::task::{self, Task, TaskStatus};
use crate::text;

/// Something that must hold throughout a plan.
#[derive(Clone, Debug)]
pub struct Invariant {
    pub id: String,
    pub statement: String,
}

#[derive(Debug)]
pub struct Obstacle<'a> {
    pub text: String,
    /// The event that shows it. There is none where the trouble is that nothing was recorded.
    pub event: Option<&'a Event>,
}

impl<'a> Obstacle<'a> {
    fn at(event: &'a Event, text: String) -> Self {
        Self { text, event: Some(event) }
    }
}

/// What keeps the method from closing a task or the plan, even once every gate has passed.
pub fn holding_open<'a>(
    tasks: &[Task],
    invariants: &[Invariant],
    enforced_limits: &[String],
    events: &'a [Arc<Event>],
) -> Vec<Obstacle<'a>> {
    let mut obstacles = unmet_invariants(tasks, invariants, events);
    obstacles.extend(critical_review(events));
    obstacles.extend(enforced_limits.iter().filter_map(|id| exhausted_limit(id, events)));
    obstacles.extend(unproven_controls(tasks, events));
    obstacles.extend(open_delegations(events));
    obstacles
}

fn unmet_invariants<'a>(tasks: &[Task], invariants: &[Invariant], events: &'a [Arc<Event>]) -> Vec<Obstacle<'a>> {
    let mut latest: HashMap<&String, (&Event, Verdict)> = HashMap::new();
    for event in events {
        if let Payload::Invariant { id, verdict } = &event.payload {
            latest.insert(id, (event, *verdict));
        }
    }
    // A task that is under way has yet to come to its invariants, which is no news.
    let last_done = tasks.iter().filter(|task| task.status == TaskStatus::Completed).max_by_key(|task| task.started);
    let obstacle = |invariant: &Invariant| {
        let name = text::join([&invariant.id, &invariant.statement], ": ");
        match latest.get(&invariant.id) {
            Some(&(event, Verdict::Fail)) => {
                let why = event.cause().unwrap_or_default();
                let what = text::join([&format!("Invariant {} fails", invariant.id), why], ": ");
                let rule = Some(&invariant.statement).filter(|statement| !statement.is_empty());
                Some(Obstacle::at(event, rule.map_or(what.clone(), |rule| format!("{what} (it says: {rule})"))))
            }
            checked => last_done.filter(|task| checked.map(|(event, _)| event.seq) < task.started).map(|task| {
                Obstacle { text: format!("Invariant not checked since {} started: {name}", task.id), event: None }
            }),
        }
    };
    invariants.iter().filter_map(obstacle).collect()
}

fn critical_review(events: &[Arc<Event>]) -> Option<Obstacle<'_>> {
    let review = events.iter().rfind(|event| matches!(event.payload, Payload::Review(_)))?;
    let finding = review.cause().unwrap_or_default();
    (review.payload == Payload::Review(Verdict::Fail))
        .then(|| Obstacle::at(review, text::join(["The last review is critical", finding], ": ")))
}

fn exhausted_limit<'a>(limit: &str, events: &'a [Arc<Event>]) -> Option<Obstacle<'a>> {
    let latest = events.iter().rfind(|event| matches!(&event.payload, Payload::Limit { id, .. } if id == limit))?;
    let what = format!("The limit {limit} is exhausted, so no task is dispatched");
    latest.is_friction.then(|| Obstacle::at(latest, text::join([&what, latest.cause().unwrap_or_default()], ": ")))
}

fn unproven_controls<'a>(tasks: &[Task], events: &'a [Arc<Event>]) -> Vec<Obstacle<'a>> {
    let (mut proven_at, mut failed, mut reconciled) = (HashMap::new(), HashMap::new(), HashMap::new());
    let mut amended_by = HashSet::new();
    for event in events {
        match &event.payload {
            Payload::Control { criterion, verdict: Verdict::Pass } => _ = proven_at.insert(criterion, event.seq),
            Payload::Control { criterion, .. } => _ = failed.insert(criterion, &**event),
            Payload::Reconciled { criteria } => reconciled.extend(criteria.iter().map(|id| (id, &**event))),
            Payload::Amended { criteria, .. } => {
                amended_by.extend(criteria.iter().filter_map(|id| Some((id, event.fact("Authority")?))));
            }
            _ => {}
        }
    }
    let invalidated_at = task::invalidations(events);
    let mut obstacles = Vec::new();
    for (task, started) in tasks.iter().filter_map(|task| Some((task, task.started?))) {
        for id in task.criteria.iter().filter(|criterion| criterion.needs_control).map(|criterion| &criterion.id) {
            let since = started.max(invalidated_at.get(id.as_str()).copied().unwrap_or(0));
            // A reconciliation counts only under an authority that also amended the criterion.
            let reconciliation = reconciled.get(id).copied();
            let authority = reconciliation.and_then(|event| event.fact("Authority"));
            let is_reconciled = authority.is_some_and(|authority| amended_by.contains(&(id, authority)));
            if is_reconciled || proven_at.get(id).is_some_and(|&seq| seq >= since) {
                continue;
            }
            let event = failed.get(id).copied().filter(|event| event.seq >= since);
            let tried = event.map(|event| format!("the one at #{} proves nothing", event.seq)).unwrap_or_default();
            let wanted =
                format!("{id} of {} needs a control that fails before the change and passes after it", task.id);
            let unauthorized = reconciliation
                .map(|event| format!("the reconciliation at #{} lacks the authority of an amendment", event.seq));
            let text = text::join([wanted, tried, unauthorized.unwrap_or_default()], "; ");
            obstacles.push(Obstacle { text, event: event.or(reconciliation) });
        }
    }
    obstacles
}

fn open_delegations(events: &[Arc<Event>]) -> impl Iterator<Item = Obstacle<'_>> {
    let mut open: BTreeMap<&String, &Event> = BTreeMap::new();
    for event in events {
        match &event.payload {
            Payload::DelegationLaunched(id) => _ = open.insert(id, event),
            Payload::DelegationEnded { id, .. } => _ = open.remove(id),
            _ => {}
        }
    }
    open.into_iter().map(|(id, event)| {
        let task = event.task.as_ref().map(|task| format!("of {task}")).unwrap_or_default();
        Obstacle::at(event, text::join(["Delegation", id, &task, "was launched and has not ended"], " "))
    })
}

/// The last run of each command that is failing, unless its criterion has been met since or amended away.
pub fn failing_gates<'a>(tasks: &[Task], events: &'a [Arc<Event>]) -> Vec<Obstacle<'a>> {
    let by_id: HashMap<&String, &Task> = tasks.iter().map(|task| (&task.id, task)).collect();
    let (mut decided, mut met) = (HashSet::new(), HashSet::new());
    let mut obstacles = Vec::new();
    for (event, gate) in events.iter().rev().filter_map(|event| Some((event, event.gate()?))) {
        let task = event.task.as_ref().and_then(|task| by_id.get(task));
        let criterion = task.and_then(|task| task.criteria.iter().find(|criterion| criterion.id == gate.criterion));
        let is_last_run = decided.insert((&event.task, &gate.command));
        if !event.is_friction {
            if criterion.is_some_and(|criterion| criterion.accepted_evidence.contains(&gate.trust)) {
                met.insert((&event.task, &gate.criterion));
            }
            continue;
        }
        // Early gates name no task or criterion, and where the contract cannot be read nothing is known to be gone.
        let is_gone = match task {
            Some(_) => criterion.is_none() && !gate.criterion.is_empty(),
            None => event.task.is_some() && !tasks.is_empty(),
        };
        if is_last_run && !is_gone && !met.contains(&(&event.task, &gate.criterion)) {
            let run = format!("{} (exit {} at #{})", gate.command, gate.exit, event.seq);
            obstacles.push(Obstacle::at(event, text::join(["Gate failing", &run, event.error().unwrap_or("")], ": ")));
        }
    }
    obstacles.reverse();
    obstacles
}

/// The method links no answer to its question, so a later event with the same question and an answer closes it.
pub fn unanswered_questions(events: &[Arc<Event>]) -> Vec<Obstacle<'_>> {
    let mut seen = HashSet::new();
    let mut obstacles = Vec::new();
    for event in events.iter().rev() {
        let (Payload::Asked(question) | Payload::Answered(question)) = &event.payload else { continue };
        let is_last = seen.insert(question.trim_end_matches(['?', '？', '.', ' ']).to_lowercase());
        if is_last && matches!(event.payload, Payload::Asked(_)) && !question.is_empty() {
            obstacles.push(Obstacle::at(event, format!("No answer recorded: {question}")));
        }
    }
    obstacles.reverse();
    obstacles
}
