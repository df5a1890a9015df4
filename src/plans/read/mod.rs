//! Finding a workspace's plans, and reading them from their folders.

mod contract;
mod folder;
pub mod journal;
pub mod log;
pub mod notes;
mod older;
pub mod readme;
mod records;
mod session;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub use self::records::{activity, add_days, all_records};
use crate::files::cache::Files;
use crate::files::place::resolved;
use crate::files::workspace::Workspace;
use crate::model::findings::{Findings, Searched};
use crate::model::source::Source;
use crate::plans::plan::{self, Plan, PlanStatus};
use crate::plans::recurrence;

const FOLDER: &str = ".dwp/plans";
/// Where projects that took up the method before `.dwp` keep their plans.
const OLDER_FOLDER: &str = ".agent_commands/agent_deep_work_plans/results/plans";

pub fn holds_plans(folder: &Path) -> bool {
    [FOLDER, OLDER_FOLDER].iter().any(|home| folder.join(home).is_dir())
}

/// It reads no plan, so it is quick enough to ask before the first frame.
pub fn has_plan_folder(workspace: &Workspace) -> bool {
    homes(workspace).iter().any(|home| home.is_dir())
}

fn homes(workspace: &Workspace) -> Vec<PathBuf> {
    let under_each = |home: &'static str| workspace.folders.iter().map(move |folder| folder.join(home));
    let mut homes: Vec<PathBuf> = match &workspace.homes.dwp {
        Some(dwp) => vec![workspace.root.join(dwp).join("plans")],
        None => under_each(FOLDER).collect(),
    };
    homes.extend(under_each(OLDER_FOLDER));
    let mut seen = HashSet::new();
    homes.retain(|home| seen.insert(resolved(home)));
    homes
}

/// Numbered plans by number, then the others by name.
pub fn load(workspace: &Workspace, files: &Files, found: &mut Findings) -> Vec<Arc<Plan>> {
    let (mut folders, mut known): (Vec<PathBuf>, HashSet<String>) = Default::default();
    for home in homes(workspace) {
        let (is_older, before) = (home.ends_with(OLDER_FOLDER), folders.len());
        for name in files.list(&home).into_iter().filter(|name| name.starts_with("PLAN_") && home.join(name).is_dir()) {
            // A plan that was copied to the newer folder is worked on there.
            if known.insert(name.clone()) || !is_older {
                folders.push(home.join(name));
            }
        }
        if !is_older || home.is_dir() {
            found.searched.push(Searched { source: Source::Plan, path: home, sessions: folders.len() - before });
        }
    }
    let mut read: Vec<_> = folders.par_iter().map(|path| folder::read(path, workspace, files)).collect();
    read.sort_by_cached_key(|(plan, _)| (plan::name_parts(&plan.name).0.unwrap_or(u64::MAX), plan.name.clone()));
    let (mut plans, inputs): (Vec<Plan>, Vec<_>) = read.into_iter().unzip();
    recurrence::link(&mut plans);

    let first = found.sessions.len();
    for (plan, input) in plans.iter().zip(inputs) {
        session::add(plan, input, found);
    }
    let could_be_current = found.sessions[first..].iter_mut().zip(&plans).filter(|(session, plan)| {
        let is_worked_on = !matches!(plan.status, PlanStatus::Queued | PlanStatus::Abandoned | PlanStatus::Unknown);
        session.last_active.is_some() && is_worked_on
    });
    if let Some((latest, _)) = could_be_current.max_by_key(|(session, _)| session.last_active) {
        latest.leads_source = true;
    }
    plans.into_iter().map(Arc::new).collect()
}

/// The plan at `path`, wherever that is, and without regard to any other.
pub fn open(path: &Path, workspace: &Workspace, files: &Files) -> Plan {
    folder::read(path, workspace, files).0
}
