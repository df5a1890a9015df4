//! `learn`.

use std::collections::HashSet;
use std::sync::Arc;

use super::args::{EntryOptions, LearnCommand};
use super::context::Context;
use super::{json, output};
use crate::domain::change::{Change, LearningChange};
use crate::domain::digest::{self, Learning};
use crate::domain::learning::{self, Draft, Entry, Lesson};
use crate::domain::plan::{self, Plan};
use crate::domain::problem::{Problem, Result};
use crate::domain::text;
use crate::domain::validate::{self, validate};

pub fn run(context: &Context, wanted: Option<&str>, command: LearnCommand) -> Result<()> {
    let plans = match &command {
        LearnCommand::Digest { root, .. } if !root.is_empty() => super::digest::plans_under(context, root, wanted)?,
        _ => context.plans(wanted)?,
    };
    match command {
        LearnCommand::Add(options) => add(context, &plans, options),
        LearnCommand::List => {
            let row = |learning: Learning| {
                let lesson = learning.entry.lesson.masked();
                [
                    learning.plan.name.clone(),
                    text::safe_line(&learning.entry.id),
                    lesson.category.clone(),
                    lesson.anchor_label(),
                    format!("{} → {}", lesson.finding, lesson.proposal),
                ]
            };
            context.print(
                || json::all(digest::learnings(&plans), json::learning),
                || output::table(digest::learnings(&plans).map(row), "No learnings were read."),
            )
        }
        LearnCommand::Edit { id, entry: options } => {
            let (plan, entry) = entry(&plans, &id)?;
            let lesson = lesson(context, plan, entry.lesson.to_draft(), options, !entry.lesson.is_anchored())?;
            context.apply(&[Change::Learning(
                plan.clone(),
                LearningChange::Edit { id: id.clone(), seen: entry.lesson.clone(), lesson },
            )])?;
            context.done(None, &format!("Saved {id} in {}", plan.name))
        }
        LearnCommand::Remove { id } => {
            let (plan, entry) = entry(&plans, &id)?;
            context.apply(&[Change::Learning(
                plan.clone(),
                LearningChange::Remove { id: id.clone(), seen: entry.lesson.clone() },
            )])?;
            context.done(None, &format!("Removed {id} from {}", plan.name))
        }
        LearnCommand::Sync => sync(context, &plans),
        LearnCommand::Digest { csv, .. } => super::digest::print(context, plans, csv),
    }
}

/// Lays `options` over `draft`, and judges the result.
fn lesson(
    context: &Context,
    plan: &Plan,
    mut draft: Draft,
    options: EntryOptions,
    was_unanchored: bool,
) -> Result<Lesson> {
    plan.writable()?;
    let cleared = options.unanchored.then(String::new);
    let given = [
        options.category,
        options.seq.or(cleared.clone()),
        options.section.or(cleared),
        options.finding,
        options.proposal,
    ];
    for (field, value) in draft.fields().into_iter().zip(given) {
        *field = value.unwrap_or(std::mem::take(field));
    }
    let lesson = validate(&draft, Some(plan), &context.library.workspace.homes.private_names)
        .map_err(|faults| validate::refusal(&faults))?;
    if lesson.is_anchored() || options.unanchored || was_unanchored {
        return Ok(lesson);
    }
    Err(Problem::new("the entry has no anchor", "Give --seq or --section, or say --unanchored."))
}

fn add(context: &Context, plans: &[Arc<Plan>], options: EntryOptions) -> Result<()> {
    let plan = plan::choose(plans, None)?;
    if options.section.as_ref().is_some_and(|section| section.trim().is_empty()) {
        return Err(Problem::new("section: blank", "Name a section, or leave out --section."));
    }
    let lesson = lesson(context, plan, Draft::default(), options, false)?;
    let alike = digest::similar(plans, &lesson.finding)
        .first()
        .map(|learning| format!("It is much like {}.", learning.label()));
    let applied = context.apply(&[Change::Learning(plan.clone(), LearningChange::Add(lesson))])?;
    output::warnings(&context.library.files.warnings(), context.root());
    plan.notices().into_iter().chain(alike).for_each(|notice| output::to_stderr(&format!("note: {notice}")));
    context.done(applied.new_id.as_deref(), &format!("Saved in {}", plan.name))
}

/// Without `--plan`, the one plan that has an entry with this id.
fn entry<'a>(plans: &'a [Arc<Plan>], id: &str) -> Result<(&'a Arc<Plan>, &'a Entry)> {
    let holders: Vec<&Arc<Plan>> =
        plans.iter().filter(|plan| plan.entries.iter().any(|entry| entry.id == id)).collect();
    let plan = if let [only] = holders[..] { only } else { plan::choose(plans, None)? };
    if let plan::LearningsFile::Broken(why) = &plan.learnings_file {
        return Err(Problem::new(
            format!("{}: {why}", plan.learnings_path().display()),
            "It was left untouched. Mend it, then try again.",
        ));
    }
    Ok((plan, &plan.entries[learning::find(&plan.entries, id)?]))
}

/// Of several plans, only those that have a file: creating one has a cost, so it takes naming the plan.
fn sync(context: &Context, plans: &[Arc<Plan>]) -> Result<()> {
    let chosen: Vec<&Arc<Plan>> = if plans.len() > 1 {
        plans.iter().filter(|plan| plan.learnings_path().exists() && plan.writable().is_ok()).collect()
    } else {
        vec![plan::choose(plans, None)?]
    };
    context
        .apply(&chosen.iter().map(|&plan| Change::Learning(plan.clone(), LearningChange::Sync)).collect::<Vec<_>>())?;
    chosen
        .iter()
        .flat_map(|plan| plan.notices())
        .collect::<HashSet<_>>()
        .iter()
        .for_each(|notice| output::to_stderr(&format!("note: {notice}")));
    context.done(None, &format!("`derived` is up to date in {}", text::count(chosen.len(), "plan")))
}
