//! A Deep Work Plan, and how far its tasks have come.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::event::{Event, Progress};
use super::friction::Row;
use super::learning::{Draft, Entry};
use crate::text::problem::{Problem, ProblemKind, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub name: String,
    pub folder: PathBuf,
    /// Names our state for it, wherever the folder is moved.
    pub state_key: String,
    /// What a learnings file for it must say, or why it cannot have one.
    pub identity: Identity,
    pub tasks: Vec<Task>,
    /// The full history, in seq order.
    pub events: Vec<Arc<Event>>,
    pub friction: Vec<Row>,
    pub entries: Vec<Entry>,
    pub learnings_file: LearningsFile,
    pub learnings_switched_on: bool,
    /// Headings of its task files.
    pub headings: Vec<String>,
    pub dismissed: BTreeSet<u64>,
    /// The seqs that entries anchor to.
    pub curated: BTreeSet<u64>,
    pub highest_removed_id: u16,
    /// By origin.
    pub drafts: BTreeMap<String, Draft>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Identity {
    Known { plan: String, generation: &'static str, contract_id: String },
    ReadOnly(&'static str),
}

impl Default for Identity {
    fn default() -> Self {
        Self::ReadOnly("it has no manifest of v6 or later, so it cannot have a valid learnings.json")
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum LearningsFile {
    #[default]
    Missing,
    Readable,
    Broken(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub id: String,
    pub title: String,
    /// Each criterion that closes it, with the kinds of evidence that the criterion accepts.
    pub criteria: Vec<(String, Vec<String>)>,
    pub status: TaskStatus,
    /// The event that finished it.
    pub finished_by: Option<Arc<Event>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskStatus {
    Pending,
    InProgress,
    Blocked,
    Completed,
}

impl TaskStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pending => "not started",
            Self::InProgress => "in progress",
            Self::Blocked => "blocked",
            Self::Completed => "finished",
        }
    }
}

impl Plan {
    pub fn learnings_path(&self) -> PathBuf {
        self.folder.join("analysis_results").join("learnings.json")
    }

    pub fn position(&self, seq: u64) -> std::result::Result<usize, usize> {
        let at = self.events.partition_point(|event| event.seq < seq);
        if self.events.get(at).is_some_and(|event| event.seq == seq) { Ok(at) } else { Err(at) }
    }

    pub fn event(&self, seq: u64) -> Option<&Arc<Event>> {
        self.position(seq).ok().map(|at| &self.events[at])
    }

    /// A task's id, with its title where the contract has one.
    pub fn task_label(&self, id: &str) -> String {
        self.tasks
            .iter()
            .find(|task| task.id == id)
            .map_or_else(|| id.to_owned(), |task| format!("{id}: {}", task.title))
    }

    /// Known to be gone, as against out of sight in a file that cannot be read.
    pub fn lacks_entry(&self, id: &str) -> bool {
        !matches!(self.learnings_file, LearningsFile::Broken(_)) && self.entries.iter().all(|entry| entry.id != id)
    }

    pub fn is_finished(&self) -> bool {
        !self.tasks.is_empty() && self.current_task().is_none()
    }

    pub fn current_task(&self) -> Option<&Task> {
        let blocked = self.tasks.iter().find(|task| task.status == TaskStatus::Blocked);
        blocked.or_else(|| self.tasks.iter().find(|task| task.status != TaskStatus::Completed))
    }

    pub fn writable(&self) -> Result<()> {
        match self.identity {
            Identity::Known { .. } => Ok(()),
            Identity::ReadOnly(why) => {
                Err(Problem::new(format!("{} is read-only: {why}", self.name), "Choose a plan of v6 or later."))
            }
        }
    }

    /// What to know before writing a learning for this plan.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        match &self.learnings_file {
            LearningsFile::Broken(why) => notices.push(format!("Saving needs learnings.json mended first: {why}")),
            LearningsFile::Missing if !self.is_finished() => {
                notices.push("Plan unfinished: once this file exists, its agent is not prompted to curate.".to_owned())
            }
            LearningsFile::Missing | LearningsFile::Readable => {}
        }
        if !self.learnings_switched_on {
            notices.push("Learnings are switched off, so the plan's own report will ignore this file.".to_owned());
        }
        notices
    }
}

pub fn open_blocker(events: &[Arc<Event>]) -> Option<&Arc<Event>> {
    events.iter().fold(None, |open: Option<&Arc<Event>>, event| match event.progress {
        Progress::Blocked => Some(event),
        Progress::Unblocked if open.is_some_and(|raised| raised.task == event.task) => None,
        _ => open,
    })
}

/// Sets each task's status from the full history.
pub fn settle(tasks: &mut [Task], events: &[Arc<Event>]) {
    let approved: HashSet<&String> = events
        .iter()
        .filter_map(|event| if let Progress::Approved { contract } = &event.progress { Some(contract) } else { None })
        .collect();
    let mut starts: HashMap<&str, &Arc<Event>> = HashMap::new();
    let mut invalidated_at: HashMap<&str, u64> = HashMap::new();
    let mut passes: HashMap<(&str, &str), Vec<&Arc<Event>>> = HashMap::new();
    for event in events {
        let task = event.task.as_deref().unwrap_or_default();
        match &event.progress {
            Progress::TaskStarted => _ = starts.insert(task, event),
            Progress::Gate(gate) if !event.is_friction => {
                passes.entry((task, &gate.criterion)).or_default().push(event)
            }
            Progress::Amended { invalidates, awaits }
                if awaits.as_ref().is_none_or(|contract| approved.contains(contract)) =>
            {
                invalidated_at.extend(invalidates.iter().map(|criterion| (criterion.as_str(), event.seq)));
            }
            _ => {}
        }
    }
    let blocked = open_blocker(events).and_then(|event| event.task.as_ref());
    for task in tasks {
        let start = starts.get(task.id.as_str()).copied();
        let finished_by = start.and_then(|start| {
            task.criteria.iter().try_fold(start, |last, (criterion, accepted)| {
                let since = start.seq.max(invalidated_at.get(criterion.as_str()).copied().unwrap_or(0));
                let counts = |run: &&&Arc<Event>| {
                    run.seq >= since && run.gate().is_some_and(|gate| accepted.contains(&gate.trust))
                };
                let pass = passes.get(&(task.id.as_str(), criterion.as_str()))?.iter().find(counts)?;
                Some(if pass.seq > last.seq { *pass } else { last })
            })
        });
        task.finished_by = finished_by.cloned();
        task.status = match (start, &task.finished_by) {
            _ if blocked == Some(&task.id) => TaskStatus::Blocked,
            (None, _) => TaskStatus::Pending,
            (Some(_), Some(_)) => TaskStatus::Completed,
            (Some(_), None) => TaskStatus::InProgress,
        };
    }
}

/// The number and the slug of `PLAN_012_export_rework`.
pub fn name_parts(name: &str) -> (Option<u64>, &str) {
    let rest = name.strip_prefix("PLAN_").unwrap_or(name);
    match rest
        .split_once('_')
        .and_then(|(number, slug)| Some((number.parse().ok().filter(|_| number.len() >= 3)?, slug)))
    {
        Some((number, slug)) => (Some(number), slug),
        None => (None, rest),
    }
}

/// The plan with this name, number or slug; with none given, the only plan.
pub fn choose<'a>(plans: &'a [Arc<Plan>], wanted: Option<&str>) -> Result<&'a Arc<Plan>> {
    let fits = |plan: &&Arc<Plan>| {
        let (number, slug) = name_parts(&plan.name);
        wanted.is_none_or(|wanted| {
            plan.name == wanted
                || slug == wanted
                || plan.name.strip_prefix("PLAN_") == Some(wanted)
                || number.is_some() && number == wanted.parse().ok()
                || plan.folder.ends_with(wanted)
        })
    };
    let names = || plans.iter().map(|plan| plan.name.as_str()).collect::<Vec<_>>().join(", ");
    match (&plans.iter().filter(fits).collect::<Vec<_>>()[..], wanted) {
        ([plan], _) => Ok(plan),
        _ if plans.is_empty() => Err(Problem::of(ProblemKind::UnknownPlan, "this workspace has no plan")),
        ([], Some(wanted)) => {
            Err(Problem::new(format!("no plan is called {wanted}"), format!("The plans are: {}.", names())))
        }
        _ => Err(Problem::new(
            "more than one plan fits",
            format!("Give --plan a name or a folder. The plans are: {}.", names()),
        )),
    }
}

/// The plan named, or all of them.
pub fn narrow(plans: Vec<Arc<Plan>>, wanted: Option<&str>) -> Result<Vec<Arc<Plan>>> {
    if wanted.is_some() { Ok(vec![choose(&plans, wanted)?.clone()]) } else { Ok(plans) }
}
