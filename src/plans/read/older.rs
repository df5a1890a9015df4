//! A plan from before v6. It has no contract and no journal: its state file and its README say how far it has come.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::folder::markdown;
use super::readme::{self, TaskNumber, task_number};
use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::plans::plan::PlanStatus;
use crate::plans::task::{Task, TaskStatus};
use crate::text;

#[derive(Clone, Debug, Default)]
pub struct OlderPlan {
    pub title: Option<String>,
    pub tasks: Vec<Task>,
    /// Set where its state file says that the whole plan is completed or abandoned.
    pub ended: Option<PlanStatus>,
    /// Every time that its state file records.
    pub times: Vec<Timestamp>,
    pub blocker: Option<Blocker>,
    /// Where to resume.
    pub checkpoint: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Blocker {
    pub task: Option<String>,
    pub reason: String,
    pub needs: Option<String>,
    pub since: Option<Timestamp>,
}

/// `names` are those of the files in `folder`.
pub fn read(folder: &Path, names: &[String], files: &Files) -> OlderPlan {
    let mut plan = files.json(&folder.join("state.json"), state).map(Arc::unwrap_or_clone).unwrap_or_default();
    let readme = markdown(&folder.join("README.md"), files, readme::parse);
    let mut tasks: BTreeMap<TaskNumber, Task> = BTreeMap::new();
    for (at, task) in plan.tasks.into_iter().enumerate() {
        let has_number = task.id.contains(|c: char| c.is_ascii_digit());
        tasks.insert(if has_number { task_number(&task.id) } else { (at as u64 + 1, String::new()) }, task);
    }
    for listed in &readme.tasks {
        let task = tasks.entry(task_number(&listed.id)).or_insert_with(|| listed.clone());
        // The checkbox wins, but an empty one is also what a task that is under way or skipped has.
        if listed.status != TaskStatus::Pending || task.status == TaskStatus::Completed {
            task.status = listed.status;
        }
        if task.title.is_empty() {
            task.title.clone_from(&listed.title);
        }
    }
    for (id, words) in names.iter().filter_map(|name| readme::task_file(name)) {
        if let Some(task) = tasks.get_mut(&task_number(&id)).filter(|task| task.title.is_empty()) {
            task.title = words;
        }
    }
    let blocked = plan.blocker.as_ref().and_then(|blocker| tasks.get_mut(&task_number(blocker.task.as_ref()?)));
    match blocked {
        Some(task) if task.status.is_closed() => plan.blocker = None,
        Some(task) => task.status = TaskStatus::Blocked,
        None => {}
    }
    OlderPlan { title: plan.title.or_else(|| readme.title.clone()), tasks: tasks.into_values().collect(), ..plan }
}

fn state(root: Json, reading: &mut Reading) -> OlderPlan {
    let root = root.object();
    let (blocked, checkpoint) = (root.get("blocked").object(), root.get("checkpoint").object());
    let listed: Vec<(String, Json)> = match root.get("tasks") {
        keyed if keyed.is_object() => keyed.object().0.into_iter().map(|(id, task)| (id.into_owned(), task)).collect(),
        list if list.is_array() => (1..).map(|number: u64| number.to_string()).zip(list.items()).collect(),
        _ => Vec::new(),
    };
    let of_tasks = listed.iter().map(|(_, task)| task.object());
    let of_tasks = of_tasks.flat_map(|task| [task.get("started_at"), task.get("completed_at")]);
    let times = [root.get("created_at"), root.get("updated_at"), checkpoint.get("at"), blocked.get("since")];
    let place = [("task", checkpoint.get("task")), ("step", checkpoint.get("step"))].map(|(noun, value)| {
        let words = value.safe_line().unwrap_or_default();
        if words.starts_with(|c: char| c.is_ascii_digit()) { format!("{noun} {words}") } else { words }
    });
    let resume = match root.get("checkpoint").str() {
        Some(words) => text::safe_line(&words),
        None => text::join([text::join(place, ", "), checkpoint.get("note").safe_line().unwrap_or_default()], ": "),
    };
    OlderPlan {
        title: root.get("title").safe_line(),
        ended: match &*status_word(root.get("status")) {
            "abandoned" | "cancelled" | "canceled" | "superseded" | "dropped" => Some(PlanStatus::Abandoned),
            word => (task_status(word) == Some(TaskStatus::Completed)).then_some(PlanStatus::Completed),
        },
        times: times.into_iter().chain(of_tasks).filter_map(|time| reading.time(time, 0)).collect(),
        blocker: blocked.get("reason").safe_line().or_else(|| Some(text::safe_line(&root.get("blocked").str()?))).map(
            |reason| Blocker {
                task: blocked.get("task").safe_line(),
                reason,
                needs: blocked.get("needs").safe_line(),
                since: reading.time(blocked.get("since"), 0),
            },
        ),
        checkpoint: Some(resume).filter(|resume| !resume.is_empty()),
        tasks: listed.iter().map(|(id, value)| task(id, *value)).collect(),
    }
}

/// `value` is an object, or only the task's status or its title.
fn task(key: &str, value: Json) -> Task {
    let members = value.object();
    let status = task_status(&status_word(if value.is_object() { members.get("status") } else { value }));
    let only_title = value.str().filter(|_| status.is_none()).map(|title| text::safe_line(&title));
    let is_ticked = members.get("completed").is_true() || members.get("done").is_true();
    Task {
        id: members.first(&["id", "number"]).safe_line().unwrap_or_else(|| text::safe_line(key)),
        title: members.first(&["title", "name"]).safe_line().or(only_title).unwrap_or_default(),
        status: status.unwrap_or(if is_ticked { TaskStatus::Completed } else { TaskStatus::Pending }),
        ..Task::default()
    }
}

fn status_word(value: Json) -> String {
    value.text().trim().to_lowercase().replace(['-', ' '], "_")
}

fn task_status(word: &str) -> Option<TaskStatus> {
    match word {
        "completed" | "complete" | "done" | "finished" | "true" => Some(TaskStatus::Completed),
        "skipped" | "cancelled" | "canceled" => Some(TaskStatus::Skipped),
        "in_progress" | "running" | "started" | "active" => Some(TaskStatus::InProgress),
        "blocked" => Some(TaskStatus::Blocked),
        "pending" | "todo" | "not_started" | "false" => Some(TaskStatus::Pending),
        _ => None,
    }
}
