//! Working through the friction of one plan, or of all.

use std::path::PathBuf;
use std::sync::Arc;

use super::friction::{Row, TriageStatus};
use super::plan::Plan;
use crate::text::filter::Filter;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    Friction,
    AllEvents,
}

/// Names the row that holds an event.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId {
    /// The plan's folder.
    pub plan: PathBuf,
    pub seq: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanRow {
    pub plan: Arc<Plan>,
    pub row: Row,
}

impl PlanRow {
    pub fn id(&self) -> RowId {
        RowId { plan: self.plan.folder.clone(), seq: self.row.first().seq }
    }

    pub fn status(&self) -> TriageStatus {
        self.plan.row_status(&self.row)
    }

    /// Looks at what is in memory, which of a log is the lines that say what went wrong.
    pub fn matches(&self, filter: &Filter) -> bool {
        self.matches_with_log(filter, "")
    }

    pub fn matches_with_log(&self, filter: &Filter, log: &str) -> bool {
        let event = self.row.first();
        let seqs: Vec<String> = self.row.seqs().map(|seq| format!("#{seq}")).collect();
        let mut fields = vec![event.kind(), event.event_type.name(), event.short_text(), &event.reason, log];
        fields.extend([event.task.as_deref().unwrap_or_default(), &self.plan.name, self.status().name()]);
        fields.extend((self.row.seen_before.count > 0).then_some("seen before"));
        let errors = self.row.events.iter().filter_map(|event| event.failure.get()).flat_map(|failure| &failure.lines);
        fields.extend(seqs.iter().chain(errors).chain(event.facts.iter().map(|(_, fact)| fact)).map(String::as_str));
        filter.matches(&fields)
    }
}

/// The rows of these plans, those of the oldest plan first.
pub fn rows(plans: &[Arc<Plan>], listing: Listing) -> Vec<PlanRow> {
    let mut plans: Vec<&Arc<Plan>> = plans.iter().collect();
    plans.sort_by_key(|plan| plan.order);
    let of_plan = |plan: &Arc<Plan>| {
        let rows = match listing {
            Listing::Friction => plan.friction.to_vec(),
            Listing::AllEvents => plan.events.iter().map(|event| plan.friction.row_of_only(event)).collect(),
        };
        let plan = plan.clone();
        rows.into_iter().map(move |row| PlanRow { plan: plan.clone(), row })
    };
    plans.into_iter().flat_map(of_plan).collect()
}

/// The plan that Triage opens on: the latest that has friction to triage, else the latest.
pub fn latest_plan(plans: &[Arc<Plan>]) -> Option<&Arc<Plan>> {
    plans.iter().max_by_key(|plan| (plan.new_rows() > 0, plan.writable().is_ok(), plan.order))
}

/// The plan after `shown` that has friction to triage. After the latest comes the oldest.
pub fn next_plan<'a>(plans: &'a [Arc<Plan>], shown: &Plan) -> Option<&'a Arc<Plan>> {
    let others = plans.iter().filter(|plan| plan.folder != shown.folder && plan.new_rows() > 0);
    others.min_by_key(|plan| (plan.order < shown.order, plan.order))
}
