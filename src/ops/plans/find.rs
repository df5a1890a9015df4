//! The plans that a command is about.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::files::homes::Homes;
use crate::model::findings::Findings;
use crate::ops::context::{Context, find_workspace};
use crate::plans::plan::Plan;
use crate::plans::read;
use crate::text::problem::Result;

/// The plans of these workspaces, or of this one where none is named.
pub fn plans_under(context: &Context, roots: &[PathBuf]) -> Result<Vec<Arc<Plan>>> {
    let other =
        |root: &PathBuf| find_workspace(&context.path(root), Homes { dwp: None, ..context.workspace.homes.clone() });
    let workspaces = if roots.is_empty() {
        vec![context.workspace.clone()]
    } else {
        roots.iter().map(other).collect::<Result<_>>()?
    };
    let mut seen = HashSet::new();
    let all = workspaces.iter().flat_map(|workspace| read::load(workspace, &context.files, &mut Findings::default()));
    Ok(all.filter(|plan| seen.insert(plan.folder.clone())).collect())
}
