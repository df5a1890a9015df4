//! Choosing the earlier learning that a row is about.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::ops::plans::Linking;
use crate::ops::plans::PlanRequest;
use crate::ops::request::Request;
use crate::plans::learning::{self, Learning};
use crate::plans::triage::PlanRow;
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::tui::dialogs::Choices;
use crate::tui::effect::Write;
use crate::tui::screen::Ui;
use crate::tui::widgets::list::{Identity, Item, Row};
use crate::tui::widgets::theme::span;

/// About the room for a row's headline in the dialog's title.
const TITLE_WIDTH: usize = 50;

/// The learnings of the plans before this row's.
pub struct EarlierLearnings(pub PlanRow);

pub struct Choice {
    linking: Linking,
    text: String,
    origin: String,
    proposal: String,
    /// What the learning is anchored to.
    about: Option<String>,
}

impl Item for Choice {
    fn identity(&self) -> Identity {
        Identity::of(&self.origin)
    }
}

impl From<Learning<'_>> for Choice {
    fn from(learning: Learning) -> Self {
        let Learning { plan, entry } = learning;
        let event = entry.lesson.seq.and_then(|seq| plan.event(seq));
        Self {
            linking: Linking::To { plan: Some(plan.folder.display().to_string()), id: entry.id.clone() },
            text: text::safe_line(&entry.lesson.finding),
            origin: learning.label(),
            proposal: learning.proposal(),
            about: event.map(|event| event.summary_with_error()).or(entry.lesson.masked().section),
        }
    }
}

impl Choices for EarlierLearnings {
    type Choice = Choice;
    const VERB: &'static str = "link";

    fn title(&self) -> String {
        format!("Link #{}: {}", self.0.id().seq, self.0.row.last().headline(TITLE_WIDTH))
    }

    fn all(&self, ui: &Ui) -> Vec<Choice> {
        let PlanRow { plan, row } = &self.0;
        let mut earlier: Vec<Learning> =
            learning::learnings(&ui.snapshot.plans).filter(|learning| learning.plan.order < plan.order).collect();
        let closeness = learning::closeness_to(row);
        earlier.sort_by_cached_key(|learning| Reverse((closeness(learning), learning.plan.order)));
        // An entry that was copied from plan to plan is one choice.
        let mut listed = HashSet::new();
        earlier.retain(|Learning { entry, .. }| listed.insert((&entry.lesson.finding, entry.lesson.proposal_key())));
        let automatic = plan.link(row).map(|_| Choice {
            linking: Linking::Automatic,
            text: "Match it by its words again".to_owned(),
            origin: String::new(),
            proposal: String::new(),
            about: None,
        });
        earlier.into_iter().map(Choice::from).chain(automatic).collect()
    }

    fn row(&self, choice: &Choice, _: &Ui) -> Row {
        Row {
            text: (choice.text.clone(), Tone::Plain),
            meta: span(choice.origin.clone(), Tone::Dim).into(),
            ..Row::default()
        }
    }

    fn hidden_words(&self, choice: &Choice) -> String {
        text::join([&choice.proposal, choice.about.as_deref().unwrap_or_default()], " ")
    }

    fn describe(&self, choice: &Choice, _: &Ui) -> Doc {
        let mut doc = Doc::default();
        if choice.linking == Linking::Automatic {
            doc.remark("Forgets that you unlinked this row.");
            return doc;
        }
        doc.field_if("About", choice.about.clone());
        doc.field("Found then", &choice.text);
        doc.field("Proposed", &choice.proposal);
        doc
    }

    fn choose(&self, choice: &Choice, ui: &mut Ui) {
        save(&self.0, choice.linking.clone(), ui);
    }
}

pub fn save(listed: &PlanRow, linking: Linking, ui: &mut Ui) {
    let plan = Some(listed.plan.folder.display().to_string());
    ui.write(Write::new(Request::Plans(PlanRequest::Link { plan, seq: listed.id().seq, linking })));
}
