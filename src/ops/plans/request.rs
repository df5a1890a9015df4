//! The writes that concern a plan.

use std::sync::Arc;

use super::friction::{self, Triage};
use super::learnings::{self, Fields};
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::plans::learning::Lesson;
use crate::plans::plan::{self, Plan};
use crate::text::problem::Result;

/// `plan` is a name, a number, a slug or a folder. Without it, the only plan that fits is meant.
/// Where an entry has been `seen`, the write is refused if it says something else by now.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Triage { plan: Option<String>, seqs: Vec<u64>, triage: Triage },
    Add { plan: Option<String>, fields: Fields },
    Edit { plan: Option<String>, id: String, seen: Option<Lesson>, fields: Fields },
    Remove { plan: Option<String>, id: String, seen: Option<Lesson> },
    Sync { plan: Option<String> },
}

pub fn write(context: &Context, plans: &[Arc<Plan>], request: &Request) -> Result<Done> {
    let narrow = |wanted: &Option<String>| plan::narrow(plans.to_vec(), wanted.as_deref());
    match request {
        Request::Triage { plan, seqs, triage } => {
            friction::triage(context, plan::choose(plans, plan.as_deref())?, seqs, *triage)
        }
        Request::Add { plan, fields } => learnings::add(context, plans, plan::choose(plans, plan.as_deref())?, fields),
        Request::Edit { plan, id, seen, fields } => learnings::edit(context, &narrow(plan)?, id, seen.as_ref(), fields),
        Request::Remove { plan, id, seen } => learnings::remove(context, &narrow(plan)?, id, seen.as_ref()),
        Request::Sync { plan } => learnings::sync(context, &narrow(plan)?),
    }
}
