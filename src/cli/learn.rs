//! `learn` and `check`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use serde_json::json;

use super::args::{EntryOptions, LearnCommand};
use super::context::Context;
use super::{json, output};
use crate::domain::change::{Change, LearningChange};
use crate::domain::digest::{self, Digest, Learning};
use crate::domain::learning::{self, Draft, Entry, Lesson};
use crate::domain::origin::Warning;
use crate::domain::plan::{self, Plan};
use crate::domain::problem::{Problem, Result};
use crate::domain::validate::{self, validate};
use crate::domain::{markdown, text};
use crate::store::learnings::check;
use crate::store::workspace::{Homes, Workspace};

pub fn run(context: &Context, wanted: Option<&str>, command: LearnCommand) -> Result<()> {
    let plans = context.plans(wanted)?;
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
        LearnCommand::Digest { root, csv } => {
            digest(context, if root.is_empty() { plans } else { plans_under(context, &root, wanted)? }, csv)
        }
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

fn plans_under(context: &Context, roots: &[PathBuf], wanted: Option<&str>) -> Result<Vec<Arc<Plan>>> {
    let (mut plans, mut seen) = (Vec::new(), HashSet::new());
    for root in roots {
        let workspace =
            Workspace::find(&context.path(root), Homes { dwp: None, ..context.library.workspace.homes.clone() })?;
        plans.extend(context.library.plans_of(&workspace).into_iter().filter(|plan| seen.insert(plan.folder.clone())));
    }
    if wanted.is_some() { Ok(vec![plan::choose(&plans, wanted)?.clone()]) } else { Ok(plans) }
}

fn digest(context: &Context, plans: Vec<Arc<Plan>>, as_csv: bool) -> Result<()> {
    let digest = Digest::of(&plans);
    context.print(
        || json::digest(&digest),
        || if as_csv { csv(&digest) } else { markdown::titled("Learnings digest", &digest.describe()) },
    )
}

fn csv(digest: &Digest) -> String {
    let inert = |cell: String| {
        if cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            format!("'{cell}")
        } else {
            cell
        }
    };
    let rows = digest.all.iter().map(|learning| {
        let lesson = learning.entry.lesson.masked();
        let (workspace, seq) =
            (text::safe_line(&learning.workspace().to_string_lossy()), lesson.seq.map(|seq| seq.to_string()));
        [
            workspace,
            learning.plan.name.clone(),
            text::safe(&learning.entry.id),
            lesson.category,
            seq.unwrap_or_default(),
            lesson.section.unwrap_or_default(),
            lesson.finding,
            lesson.proposal,
        ]
        .map(inert)
    });
    // Every cell is quoted, so that a spreadsheet which splits at semicolons finds no new cell in one.
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    for row in std::iter::once(
        ["workspace", "plan", "id", "category", "seq", "section", "finding", "proposal"].map(str::to_owned),
    )
    .chain(rows)
    {
        writer.write_record(row).expect("rows of one length can be written to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory needs no flushing")).into_owned()
}

pub fn check(context: &Context, files: &[PathBuf]) -> Result<ExitCode> {
    let of_plans = || {
        context
            .library
            .plans()
            .into_iter()
            .map(|plan| (plan.learnings_path(), Some(plan)))
            .filter(|(path, _)| path.exists() || path.is_symlink())
            .collect()
    };
    let named = |file: &PathBuf| (context.path(file), context.library.plan_holding(&context.path(file)).map(Arc::new));
    let targets: Vec<(PathBuf, Option<Arc<Plan>>)> =
        if files.is_empty() { of_plans() } else { files.iter().map(named).collect() };
    let mut faults: Vec<Warning> = Vec::new();
    for (path, plan) in &targets {
        if plan.is_none() && path.exists() {
            output::to_stderr(&format!(
                "note: {} is not in a plan's folder, so its anchors and `derived` are not checked",
                path.display()
            ));
        }
        faults.extend(check::check(path, plan.as_deref(), &context.library.workspace.homes.private_names));
    }
    if context.json {
        output::json(
            &json!({ "files": json::all(&targets, |(path, _)| json::path(path)), "faults": json::all(&faults, json::warning) }),
        )?;
    } else {
        let lines: String =
            faults.iter().map(|fault| format!("{}: {}\n", fault.place.label(context.root()), fault.message)).collect();
        output::text(&format!(
            "{lines}{} checked, {}\n",
            text::count(targets.len(), "file"),
            text::count(faults.len(), "fault")
        ))?;
    }
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
