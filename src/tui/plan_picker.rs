//! Choosing a plan.

use std::path::PathBuf;
use std::sync::Arc;

use super::dialogs::Choices;
use super::learning_form::{self, Origin};
use super::screen::{Destination, Ui};
use super::widgets::list::{Identity, Item, Row};
use super::widgets::theme::span;
use crate::files::place::path_label;
use crate::plans::plan::Plan;
use crate::suggest::Correction;
use crate::text;
use crate::text::doc::{Doc, Tone};

pub enum Plans {
    /// With the folder of the plan that is shown now.
    ToTriage(Option<PathBuf>),
    ForLearningAbout(Correction),
}

impl Item for Arc<Plan> {
    fn identity(&self) -> Identity {
        Identity::of(&self.folder)
    }
}

impl Choices for Plans {
    type Choice = Arc<Plan>;
    const VERB: &'static str = "choose";
    const PANE_ROWS: u16 = 4;

    fn title(&self) -> String {
        if matches!(self, Self::ToTriage(_)) { "Plans" } else { "A learning for which plan?" }.to_owned()
    }

    fn all(&self, ui: &Ui) -> Vec<Arc<Plan>> {
        ui.snapshot.plans.iter().rev().cloned().collect()
    }

    fn is_in_force(&self, plan: &Arc<Plan>) -> bool {
        matches!(self, Self::ToTriage(Some(shown)) if *shown == plan.folder)
    }

    fn row(&self, plan: &Arc<Plan>, _: &Ui) -> Row {
        let progress = if plan.writable().is_ok() { plan.progress() } else { "read-only".to_owned() };
        Row { text: (plan.name.clone(), Tone::Plain), meta: span(progress, Tone::Dim).into(), ..Row::default() }
    }

    fn describe(&self, plan: &Arc<Plan>, ui: &Ui) -> Doc {
        let mut doc = Doc::default();
        let task = plan.current_task().map(|task| format!("{} ({})", task.label(), task.status.label()));
        doc.field_if("Now", task.or(plan.is_finished().then(|| "finished".to_owned())));
        let counts = [text::count(plan.events.len(), "event"), text::count(plan.entries.len(), "learning")];
        doc.field("Holds", counts.join(", "));
        doc.field("Folder", path_label(&plan.folder, &ui.snapshot.root));
        if let Err(problem) = plan.writable() {
            doc.text(problem.cause).tone(Tone::Caution);
        }
        doc
    }

    fn choose(&self, plan: &Arc<Plan>, ui: &mut Ui) {
        match self {
            Self::ToTriage(_) => ui.go_to(Destination::Plan(plan.clone())),
            Self::ForLearningAbout(correction) => {
                learning_form::open(plan.clone(), Origin::Correction(correction.clone()), ui);
            }
        }
    }
}
