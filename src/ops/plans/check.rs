//! Validating learnings files, and bringing their `derived` up to date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::ops::output::{self, Reply, WarningOutput};
use crate::plans::learnings::save::{self, FileChange};
use crate::plans::plan::{self, Plan};
use crate::plans::{learnings, read};
use crate::text;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Checked {
    pub files: Vec<String>,
    pub faults: Vec<WarningOutput>,
    /// Worth knowing, but no fault of the file, so they leave the exit code at 0.
    pub cautions: Vec<WarningOutput>,
}

/// A name that is no file stands for a plan. With nothing named, the files of all `plans` are checked.
pub fn check(context: &Context, plans: &[Arc<Plan>], names: &[PathBuf], plan: Option<&str>) -> Result<Reply<Checked>> {
    let of_plan = |plan: &Arc<Plan>| (plan.learnings_path(), Some(plan.clone()));
    let named = |name: &PathBuf| {
        let path = context.path(name);
        match plan::choose(plans, Some(&name.to_string_lossy())) {
            Ok(plan) if !path.is_file() => of_plan(plan),
            _ => (path.clone(), plan_holding(context, &path)),
        }
    };
    let mut targets: Vec<(PathBuf, Option<Arc<Plan>>)> = match names {
        [] => plan::narrow(plans.to_vec(), plan)?.iter().map(of_plan).collect(),
        _ => names.iter().map(named).collect(),
    };
    // A plan need not have the file.
    targets.retain(|(path, plan)| path.exists() || path.is_symlink() || plan.is_none());
    let (mut value, mut notes) = (Checked::default(), Vec::new());
    for (path, plan) in &targets {
        if plan.is_none() && path.exists() {
            notes.push(format!(
                "{} is not in a plan's folder, so its anchors and `derived` are not checked",
                path.display()
            ));
        }
        value.files.push(output::path(path));
        let verdict = learnings::check::check(path, plan.as_deref(), &context.workspace);
        value.faults.extend(verdict.faults.iter().map(Into::into));
        value.cautions.extend(verdict.cautions.iter().map(Into::into));
    }
    Ok(Reply { value, notes, warnings: Vec::new() })
}

fn plan_holding(context: &Context, path: &Path) -> Option<Arc<Plan>> {
    let folder = path.parent().filter(|folder| folder.ends_with("analysis_results"))?.parent()?;
    (path.exists() && folder.join("contract.json").exists())
        .then(|| Arc::new(read::open(folder, &context.workspace, &context.files)))
}

/// Of several plans, only those that have a file: creating one has a cost, so it takes naming the plan.
/// A plan that fails does not hold up the others.
pub(super) fn sync(context: &Context, plans: &[Arc<Plan>]) -> Result<Done> {
    let (chosen, passed_over): (Vec<&Arc<Plan>>, Vec<&Arc<Plan>>) = match plans {
        [] | [_] => (vec![plan::choose(plans, None)?], Vec::new()),
        _ => plans.iter().partition(|plan| plan.learnings_path().exists() && plan.writable().is_ok()),
    };
    let mut outcomes: BTreeMap<FileChange, Vec<&str>> = BTreeMap::new();
    let (mut problems, mut notes) = (Vec::new(), Vec::new());
    for plan in chosen {
        match save::sync(&context.workspace, plan) {
            Ok(outcome) => {
                outcomes.entry(outcome).or_default().push(&plan.name);
                notes.extend(remaining_faults(context, plan));
                notes.extend(plan.notices().into_iter().filter(|notice| !notes.contains(notice)).collect::<Vec<_>>());
            }
            Err(problem) => problems.push(problem),
        }
    }
    let sentence = |(outcome, names): (&FileChange, &Vec<&str>)| match (outcome, &names[..]) {
        (FileChange::Created, _) => format!("Created learnings.json in {}.", names.join(", ")),
        (FileChange::Updated, _) => format!("Updated `derived` in {}.", names.join(", ")),
        (FileChange::Unchanged, [name]) => format!("`derived` was up to date already in {name}."),
        (FileChange::Unchanged, _) => format!("`derived` was up to date already in {} plans.", names.len()),
    };
    let message = text::join(outcomes.iter().map(sentence), " ");
    if let Some(first) = problems.first() {
        let causes = text::join(problems.iter().map(|problem| &problem.cause), "; ");
        return Err(Problem::new(causes, text::join([&first.hint, &message], " ")));
    }
    if let without_file @ 1.. = passed_over.iter().filter(|plan| plan.writable().is_ok()).count() {
        let count = text::count(without_file, "plan");
        notes.push(format!("Passed over {count} with no learnings.json. Name a plan to create its file."));
    }
    let unwritable = passed_over.iter().filter(|plan| plan.learnings_path().exists());
    notes.extend(unwritable.filter_map(|plan| Some(plan.writable().err()?.cause)));
    let message = if message.is_empty() { "No plan has a learnings.json to update.".to_owned() } else { message };
    Ok(Done { message, notes, ..Done::default() })
}

fn remaining_faults(context: &Context, plan: &Plan) -> impl Iterator<Item = String> {
    let verdict = learnings::check::check(&plan.learnings_path(), Some(plan), &context.workspace);
    let all = verdict.faults.into_iter().chain(verdict.cautions);
    all.map(|found| format!("{}: {}", found.place.label(context.root()), found.message))
}
