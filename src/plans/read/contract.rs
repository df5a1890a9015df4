//! A plan's manifest and contracts.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use crate::files::cache::Files;
use crate::files::json::{Json, Object};
use crate::files::jsonl::Reading;
use crate::plans::obstacles::Invariant;
use crate::plans::plan::Identity;
use crate::plans::schema;
use crate::plans::task::{Criterion, Task};

#[derive(Clone, Default)]
pub struct Contract {
    plan: String,
    id: String,
    revision: u64,
    pub title: Option<String>,
    pub outcome: Option<String>,
    pub created: Option<Timestamp>,
    pub invariants: Vec<Invariant>,
    /// The ids of the resource limits that stop the plan when they are exhausted.
    pub enforced_limits: Vec<String>,
    pub tasks: Vec<Task>,
}

#[derive(Clone, Default)]
struct Manifest {
    generation: Option<&'static str>,
    title: Option<String>,
    created: Option<Timestamp>,
}

pub struct Contracts {
    pub identity: Identity,
    /// The id of revision 1.
    pub first_id: String,
    /// The highest revision. A plan older than v6 has none, and this holds only what its manifest says.
    pub live: Contract,
    pub has_contract: bool,
}

pub fn read(folder: &Path, files: &Files) -> Contracts {
    let manifest = files.json(&folder.join("manifest.json"), manifest).map(Arc::unwrap_or_clone).unwrap_or_default();
    let first = files.json(&folder.join("contract.json"), contract);
    let amended = folder.join("contracts");
    let names = files.list(&amended).into_iter().filter(|name| name.ends_with(".json") && !name.starts_with('.'));
    let revisions = names.filter_map(|name| files.json(&amended.join(name), contract));
    let live = first.clone().into_iter().chain(revisions).max_by_key(|contract| contract.revision);
    let identity = match (manifest.generation, &first) {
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
    let from_manifest = || Contract { title: manifest.title, created: manifest.created, ..Contract::default() };
    Contracts {
        identity,
        first_id: first.map(|first| first.id.clone()).unwrap_or_default(),
        has_contract: live.is_some(),
        live: live.map_or_else(from_manifest, Arc::unwrap_or_clone),
    }
}

fn manifest(root: Json, reading: &mut Reading) -> Manifest {
    let root = root.object();
    let is = |generation: &&str| {
        root.get("schema").is(&format!("https://deepworkplan.com/schema/plan-manifest/{generation}.json"))
    };
    Manifest {
        generation: ["v6", "v7"].into_iter().find(is),
        title: root.first(&["title", "display_name"]).safe_line(),
        created: reading.time(root.get("created_at"), 0),
    }
}

fn contract(root: Json, reading: &mut Reading) -> Contract {
    let root = root.object();
    let criteria = objects(root.get("acceptance").get("criteria")).map(|criterion| Criterion {
        id: line(&criterion, "id"),
        accepted_evidence: criterion.get("accepted_evidence").strings(),
        needs_control: matches!(&*criterion.get("control").get("kind").text(), "regression" | "discrimination"),
    });
    let criteria: HashMap<String, Criterion> = criteria.map(|criterion| (criterion.id.clone(), criterion)).collect();
    let task = |task: Object| Task {
        id: line(&task, "id"),
        title: line(&task, "title"),
        criteria: objects(task.get("gate_intent"))
            .filter_map(|intent| intent.get("criterion").safe_line())
            .map(|id| criteria.get(&id).cloned().unwrap_or(Criterion { id, ..Criterion::default() }))
            .collect(),
        ..Task::default()
    };
    Contract {
        plan: root.get("plan").text().into(),
        id: root.get("contract_id").text().into(),
        revision: root.get("revision").count().unwrap_or(0),
        title: root.get("title").safe_line(),
        outcome: root.get("outcome").get("statement").safe_line(),
        created: reading.time(root.get("created_at"), 0),
        invariants: objects(root.get("invariants"))
            .map(|invariant| Invariant { id: line(&invariant, "id"), statement: line(&invariant, "statement") })
            .filter(|invariant| !invariant.id.is_empty())
            .collect(),
        enforced_limits: objects(root.get("resource_envelope").get("limits"))
            .filter(|limit| limit.get("enforcement").is("enforced"))
            .map(|limit| line(&limit, "id"))
            .collect(),
        tasks: objects(root.get("tasks")).map(task).filter(|task| !task.id.is_empty()).collect(),
    }
}

fn objects(list: Json<'_>) -> impl Iterator<Item = Object<'_>> {
    list.items().into_iter().map(Json::object)
}

fn line(object: &Object, key: &str) -> String {
    object.get(key).safe_line().unwrap_or_default()
}
