//! A plan's contracts and manifest, and the task list of a plan that is older than they are.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::plans::plan::{Identity, Task, TaskStatus};
use crate::plans::schema;
use crate::text::outline::{self, Kind};

#[derive(Clone, Default)]
pub struct Contract {
    plan: String,
    pub id: String,
    revision: u64,
    pub title: Option<String>,
    pub outcome: Option<String>,
    pub created: Option<Timestamp>,
    /// Only an older plan says so itself; a journal tells it for the others.
    pub updated: Option<Timestamp>,
    pub blocked_by: Option<String>,
    pub tasks: Vec<Task>,
}

struct Manifest {
    generation: Option<&'static str>,
    title: Option<String>,
    created: Option<Timestamp>,
}

fn contract(root: Json, reading: &mut Reading) -> Contract {
    let root = root.object();
    let criteria = root.get("acceptance").get("criteria").items();
    let accepted = |id: &str| {
        criteria
            .iter()
            .find(|criterion| criterion.get("id").is(id))
            .map(|criterion| criterion.get("accepted_evidence").strings())
            .unwrap_or_default()
    };
    let task = |task: Json| Task {
        criteria: task
            .get("gate_intent")
            .items()
            .into_iter()
            .filter_map(|intent| intent.get("criterion").safe_line())
            .map(|id| (id.clone(), accepted(&id)))
            .collect(),
        ..listed_task(task)
    };
    Contract {
        plan: root.get("plan").words().into(),
        id: root.get("contract_id").words().into(),
        revision: root.get("revision").count().unwrap_or(0),
        title: root.get("title").safe_line(),
        outcome: root.get("outcome").get("statement").safe_line(),
        created: reading.time(root.get("created_at"), 0),
        updated: reading.time(root.get("updated_at"), 0),
        blocked_by: root.get("blocked").get("reason").safe_line(),
        tasks: root.get("tasks").items().into_iter().map(task).collect(),
    }
}

fn listed_task(task: Json) -> Task {
    let status = match &*task.get("status").words() {
        "completed" | "skipped" => TaskStatus::Completed,
        "in_progress" => TaskStatus::InProgress,
        "blocked" => TaskStatus::Blocked,
        _ => TaskStatus::Pending,
    };
    Task {
        id: task.get("id").safe_line().unwrap_or_default(),
        title: task.get("title").safe_line().unwrap_or_default(),
        criteria: Vec::new(),
        status,
        finished_by: None,
    }
}

pub struct Terms {
    pub identity: Identity,
    /// The id of revision 1.
    pub first_id: String,
    pub live: Contract,
    /// Its tasks' statuses are written down, not worked out from a journal.
    pub is_legacy: bool,
}

pub fn read(folder: &Path, files: &Files) -> Terms {
    let manifest = files.json(&folder.join("manifest.json"), |root, reading| {
        let is = |generation: &&str| {
            root.get("schema").is(&format!("https://deepworkplan.com/schema/plan-manifest/{generation}.json"))
        };
        Manifest {
            generation: ["v6", "v7"].into_iter().find(is),
            title: root.get("title").safe_line(),
            created: reading.time(root.get("created_at"), 0),
        }
    });
    let first = files.json(&folder.join("contract.json"), contract);
    let amended = folder.join("contracts");
    let revisions = files
        .list(&amended)
        .into_iter()
        .filter(|name| name.ends_with(".json") && !name.starts_with('.'))
        .filter_map(|name| files.json(&amended.join(name), contract));
    let live = first.clone().into_iter().chain(revisions).max_by_key(|contract| contract.revision);
    let identity = match (manifest.as_ref().and_then(|manifest| manifest.generation), &first) {
        (None, None) => Identity::ReadOnly(
            "it is older than v6, with no contract or journal, so it cannot have a valid learnings.json",
        ),
        (None, Some(_)) => Identity::ReadOnly("its manifest.json is missing, unreadable or of an unknown generation"),
        (Some(generation), Some(first)) if schema::is_plan_name(&first.plan) && schema::is_contract_id(&first.id) => {
            Identity::Known { plan: first.plan.clone(), generation, contract_id: first.id.clone() }
        }
        (Some(_), _) => {
            Identity::ReadOnly("its contract.json is missing, unreadable, or lacks a valid plan name and contract_id")
        }
    };
    let is_legacy = live.is_none();
    let mut live =
        live.or_else(|| files.json(&folder.join("state.json"), contract)).map(Arc::unwrap_or_clone).unwrap_or_default();
    if is_legacy {
        follow_checkboxes(&mut live.tasks, folder, files);
        live.title = live.title.or_else(|| manifest.as_ref()?.title.clone());
        live.created = live.created.or_else(|| manifest.as_ref()?.created);
    }
    Terms { identity, first_id: first.map(|first| first.id.clone()).unwrap_or_default(), live, is_legacy }
}

/// In an older plan the README's `- [x] Task 3: …` lines win over the state file.
fn follow_checkboxes(tasks: &mut Vec<Task>, folder: &Path, files: &Files) {
    let Some(readme) = files.text(&folder.join("README.md"), |source, _| outline::parse(source)) else { return };
    for element in readme.iter() {
        let (Kind::Item { ticked: Some(done), .. }, Some(rest)) = (&element.kind, element.text.strip_prefix("Task "))
        else {
            continue;
        };
        let (id, title) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        if !id.is_empty() && tasks.iter().all(|task| task.id != id) {
            tasks.push(Task {
                id: id.to_owned(),
                title: title.trim_start_matches([':', '.', ' ', '-', '—']).to_owned(),
                ..listed_task(Json::default())
            });
        }
        for task in tasks.iter_mut().filter(|task| task.id == id && *done != (task.status == TaskStatus::Completed)) {
            task.status = if *done { TaskStatus::Completed } else { TaskStatus::Pending };
        }
    }
}
