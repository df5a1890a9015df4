//! Validating learnings files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::find::plans_under;
use crate::ops::context::Context;
use crate::ops::output::{self, Reply, WarningOutput};
use crate::plans::plan::Plan;
use crate::plans::{learnings, read};
use crate::text::problem::Result;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Checked {
    pub files: Vec<String>,
    pub faults: Vec<WarningOutput>,
    /// Worth knowing, but no fault of the file, so they leave the exit code at 0.
    pub cautions: Vec<WarningOutput>,
}

/// With no files named, those of every plan here.
pub fn check(context: &Context, files: &[PathBuf]) -> Result<Reply<Checked>> {
    let targets: Vec<(PathBuf, Option<Arc<Plan>>)> = if files.is_empty() {
        let all = plans_under(context, &[])?.into_iter().map(|plan| (plan.learnings_path(), Some(plan)));
        all.filter(|(path, _)| path.exists() || path.is_symlink()).collect()
    } else {
        files.iter().map(|file| (context.path(file), plan_holding(context, &context.path(file)))).collect()
    };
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
    folder.join("contract.json").exists().then(|| Arc::new(read::open(folder, &context.workspace, &context.files)))
}
