//! Friction, learnings and the digest.

pub mod check;
pub mod digest;
pub mod friction;
pub mod learnings;
mod proposals;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use self::learnings::Fields;
pub use self::proposals::Linking;
use crate::files::homes::Homes;
use crate::model::findings::Findings;
use crate::ops::change::Done;
use crate::ops::context::{Context, find_workspace};
use crate::plans::entry::Lesson;
use crate::plans::friction::Triage;
use crate::plans::plan::{self, Plan};
use crate::plans::read;
use crate::plans::store::ProposalStatus;
use crate::plans::triage::RowId;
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

/// `plan` is a name, a number, a slug or a folder. Without it, the only plan that fits is meant.
/// Where an entry has been `seen`, the write is refused if it says something else by now.
#[derive(Clone, Debug, PartialEq)]
pub enum PlanRequest {
    Triage { plan: Option<String>, seqs: Vec<u64>, triage: Triage },
    TriageRows { rows: Vec<RowId>, triage: Triage },
    Link { plan: Option<String>, seq: u64, linking: Linking },
    Add { plan: Option<String>, fields: Fields },
    Edit { plan: Option<String>, id: String, seen: Option<Lesson>, fields: Fields },
    Remove { plan: Option<String>, id: String, seen: Option<Lesson> },
    Mark { plan: Option<String>, id: String, status: ProposalStatus, note: Option<String> },
    Promote { plan: Option<String>, id: String, text: Option<String> },
    Sync { plan: Option<String> },
}

pub fn write(context: &Context, plans: &[Arc<Plan>], request: &PlanRequest) -> Result<Done> {
    let choose = |wanted: &Option<String>| plan::choose(plans, wanted.as_deref());
    let narrow = |wanted: &Option<String>| plan::narrow(plans.to_vec(), wanted.as_deref());
    match request {
        PlanRequest::Triage { plan, seqs, triage } => {
            let folder = &choose(plan)?.folder;
            let rows: Vec<RowId> = seqs.iter().map(|&seq| RowId { plan: folder.clone(), seq }).collect();
            friction::triage(context, plans, &rows, *triage)
        }
        PlanRequest::TriageRows { rows, triage } => friction::triage(context, plans, rows, *triage),
        PlanRequest::Link { plan, seq, linking } => proposals::link(context, plans, choose(plan)?, *seq, linking),
        PlanRequest::Add { plan, fields } => learnings::add(context, plans, choose(plan)?, fields),
        PlanRequest::Edit { plan, id, seen, fields } => {
            learnings::edit(context, &narrow(plan)?, id, seen.as_ref(), fields)
        }
        PlanRequest::Remove { plan, id, seen } => learnings::remove(context, &narrow(plan)?, id, seen.as_ref()),
        PlanRequest::Mark { plan, id, status, note } => {
            proposals::mark(context, &narrow(plan)?, id, *status, note.as_deref())
        }
        PlanRequest::Promote { plan, id, text } => proposals::promote(context, &narrow(plan)?, id, text.as_deref()),
        PlanRequest::Sync { plan } => check::sync(context, &narrow(plan)?),
    }
}

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<friction::EventOutput>>("friction", "friction");
    definitions.add::<friction::Evidence>("evidence", "friction show");
    definitions.add::<Vec<learnings::LearningOutput>>("learnings", "learn list");
    definitions.add::<learnings::Shown>("shown_learning", "learn show");
    definitions.add::<digest::DigestOutput>("digest", "learn digest");
    definitions.add::<check::Checked>("check", "check");
}
