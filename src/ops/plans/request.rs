//! The writes that concern a plan.

use std::sync::Arc;

use super::learnings::{self, Fields};
use super::{friction, proposals, sync};
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::plans::entry::Lesson;
use crate::plans::friction::Triage;
use crate::plans::plan::{self, Plan};
use crate::plans::proposal::ProposalStatus;
use crate::plans::triage::RowId;
use crate::text::problem::Result;

/// `plan` is a name, a number, a slug or a folder. Without it, the only plan that fits is meant.
/// Where an entry has been `seen`, the write is refused if it says something else by now.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Triage { plan: Option<String>, seqs: Vec<u64>, triage: Triage },
    TriageRows { rows: Vec<RowId>, triage: Triage },
    Add { plan: Option<String>, fields: Fields },
    Edit { plan: Option<String>, id: String, seen: Option<Lesson>, fields: Fields },
    Remove { plan: Option<String>, id: String, seen: Option<Lesson> },
    Mark { plan: Option<String>, id: String, status: ProposalStatus, note: Option<String> },
    Promote { plan: Option<String>, id: String, text: Option<String> },
    Sync { plan: Option<String> },
}

pub fn write(context: &Context, plans: &[Arc<Plan>], request: &Request) -> Result<Done> {
    let choose = |wanted: &Option<String>| plan::choose(plans, wanted.as_deref());
    let narrow = |wanted: &Option<String>| plan::narrow(plans.to_vec(), wanted.as_deref());
    match request {
        Request::Triage { plan, seqs, triage } => {
            let folder = &choose(plan)?.folder;
            let rows: Vec<RowId> = seqs.iter().map(|&seq| RowId { plan: folder.clone(), seq }).collect();
            friction::triage(context, plans, &rows, *triage)
        }
        Request::TriageRows { rows, triage } => friction::triage(context, plans, rows, *triage),
        Request::Add { plan, fields } => learnings::add(context, plans, choose(plan)?, fields),
        Request::Edit { plan, id, seen, fields } => learnings::edit(context, &narrow(plan)?, id, seen.as_ref(), fields),
        Request::Remove { plan, id, seen } => learnings::remove(context, &narrow(plan)?, id, seen.as_ref()),
        Request::Mark { plan, id, status, note } => {
            proposals::mark(context, &narrow(plan)?, id, *status, note.as_deref())
        }
        Request::Promote { plan, id, text } => proposals::promote(context, &narrow(plan)?, id, text.as_deref()),
        Request::Sync { plan } => sync::sync(context, &narrow(plan)?),
    }
}
