//! Bringing `derived` up to date, and saying what that really did.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::plans::learnings::check;
use crate::plans::learnings::save::{self, FileChange};
use crate::plans::plan::{self, Plan};
use crate::text;
use crate::text::problem::{Problem, Result};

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
                notes.extend(what_is_still_wrong(context, plan));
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

fn what_is_still_wrong(context: &Context, plan: &Plan) -> impl Iterator<Item = String> {
    let verdict = check::check(&plan.learnings_path(), Some(plan), &context.workspace);
    let all = verdict.faults.into_iter().chain(verdict.cautions);
    all.map(|found| format!("{}: {}", found.place.label(context.root()), found.message))
}
