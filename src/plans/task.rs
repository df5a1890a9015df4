//! A plan's tasks, and how far each has come.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::event::{Event, Payload};
use crate::text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Task {
    pub id: String,
    pub title: String,
    /// What must be met to close it.
    pub criteria: Vec<Criterion>,
    pub status: TaskStatus,
    /// The seq of its latest start.
    pub started: Option<u64>,
    /// The event that finished it.
    pub finished_by: Option<Arc<Event>>,
}

impl Task {
    pub fn label(&self) -> String {
        text::join([&self.id, &self.title], ": ")
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Criterion {
    pub id: String,
    /// The kinds of trust, such as `observed`, that a passing gate must have to meet it.
    pub accepted_evidence: Vec<String>,
    /// Its check must also be shown to fail without the change.
    pub needs_control: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TaskStatus {
    #[default]
    Pending,
    InProgress,
    Blocked,
    Completed,
    /// Only a plan older than v6 can skip a task.
    Skipped,
}

impl TaskStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pending => "not started",
            Self::InProgress => "in progress",
            Self::Blocked => "blocked",
            Self::Completed => "finished",
            Self::Skipped => "skipped",
        }
    }

    pub fn is_closed(self) -> bool {
        matches!(self, Self::Completed | Self::Skipped)
    }
}

pub fn open_blocker(events: &[Arc<Event>]) -> Option<&Arc<Event>> {
    events.iter().fold(None, |open: Option<&Arc<Event>>, event| match event.payload {
        Payload::Blocked => Some(event),
        Payload::Unblocked if open.is_some_and(|raised| raised.task == event.task) => None,
        _ => open,
    })
}

/// For each criterion, the seq of the last amendment in force that voids its evidence.
pub fn invalidations(events: &[Arc<Event>]) -> HashMap<&str, u64> {
    let approved: HashSet<&String> = events
        .iter()
        .filter_map(|event| if let Payload::Approved { contract } = &event.payload { Some(contract) } else { None })
        .collect();
    let mut invalidated_at = HashMap::new();
    for event in events {
        if let Payload::Amended { invalidates, awaits, .. } = &event.payload
            && awaits.as_ref().is_none_or(|contract| approved.contains(contract))
        {
            invalidated_at.extend(invalidates.iter().map(|criterion| (criterion.as_str(), event.seq)));
        }
    }
    invalidated_at
}

/// Sets each task's status from the full history.
pub fn set_statuses(tasks: &mut [Task], events: &[Arc<Event>]) {
    let mut starts: HashMap<&str, &Arc<Event>> = HashMap::new();
    let mut passes: HashMap<(&str, &str), Vec<&Arc<Event>>> = HashMap::new();
    for event in events {
        let task = event.task.as_deref().unwrap_or_default();
        match &event.payload {
            Payload::TaskStarted => _ = starts.insert(task, event),
            Payload::Gate(gate) if !event.is_friction => passes.entry((task, &gate.criterion)).or_default().push(event),
            _ => {}
        }
    }
    let invalidated_at = invalidations(events);
    let blocked = open_blocker(events).and_then(|event| event.task.as_ref());
    for task in tasks {
        let start = starts.get(task.id.as_str()).copied();
        let finished_by = start.and_then(|start| {
            task.criteria.iter().try_fold(start, |last, criterion| {
                let since = start.seq.max(invalidated_at.get(criterion.id.as_str()).copied().unwrap_or(0));
                let counts = |run: &&&Arc<Event>| {
                    run.seq >= since && run.gate().is_some_and(|gate| criterion.accepted_evidence.contains(&gate.trust))
                };
                let pass = passes.get(&(task.id.as_str(), criterion.id.as_str()))?.iter().find(counts)?;
                Some(if pass.seq > last.seq { *pass } else { last })
            })
        });
        task.started = start.map(|start| start.seq);
        task.finished_by = finished_by.cloned();
        task.status = match (start, &task.finished_by) {
            _ if blocked == Some(&task.id) => TaskStatus::Blocked,
            (None, _) => TaskStatus::Pending,
            (Some(_), Some(_)) => TaskStatus::Completed,
            (Some(_), None) => TaskStatus::InProgress,
        };
    }
}
