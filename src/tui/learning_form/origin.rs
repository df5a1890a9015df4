//! What the form was opened on.

use std::sync::Arc;

use crate::plans::entry::Entry;
use crate::plans::plan::Plan;
use crate::rules::correction::Correction;
use crate::tui::screen::Ui;

const ENTRY: &str = "entry:";

/// Each has one draft for each plan.
#[derive(Clone, Debug)]
pub enum Origin {
    Event(u64),
    Entry(Entry),
    /// The id of an entry that was removed while it had a draft. Saving makes a new entry.
    Removed(String),
    Correction(Arc<Correction>),
    Nothing,
}

impl Origin {
    /// What a new learning opens on: nothing, unless a draft has lost its entry.
    pub fn loose(plan: &Plan, ui: &Ui) -> Self {
        let origins = ui.drafts.learnings().filter(|(plan_key, _)| *plan_key == plan.state_key);
        let gone = origins.filter_map(|(_, origin)| origin.strip_prefix(ENTRY)).find(|id| plan.lacks_entry(id));
        gone.map_or(Self::Nothing, |id| Self::Removed(id.to_owned()))
    }

    /// Names its draft in the state, so this is a stored format.
    pub fn key(&self) -> String {
        match self {
            Self::Event(seq) => format!("event:{seq}"),
            Self::Entry(Entry { id, .. }) | Self::Removed(id) => format!("{ENTRY}{id}"),
            Self::Correction(correction) => format!("correction:{}", correction.id),
            Self::Nothing => "none".to_owned(),
        }
    }

    pub fn has_draft(&self, plan: &Plan, ui: &Ui) -> bool {
        ui.drafts.learning(&plan.state_key, &self.key()).is_some()
    }
}
