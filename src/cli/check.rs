//! `check`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use serde_json::json;

use super::context::Context;
use super::{json, output};
use crate::domain::origin::Warning;
use crate::domain::plan::Plan;
use crate::domain::problem::Result;
use crate::domain::text;
use crate::store::learnings::check;

pub fn run(context: &Context, files: &[PathBuf]) -> Result<ExitCode> {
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
