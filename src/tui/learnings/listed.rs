//! A learning in the list.

use std::collections::HashSet;
use std::sync::Arc;

use crate::plans::entry::{self, Entry};
use crate::plans::learning::{Learning, Urgency};
use crate::plans::plan::{self, Plan};
use crate::text;
use crate::text::doc::Tone;
use crate::text::filter::Filter;
use crate::tui::learning_form::Origin;
use crate::tui::screen::Ui;
use crate::tui::widgets::list::{Identity, Item, Row};
use crate::tui::widgets::theme::span;

/// From this width a row has room for its category.
const WITH_CATEGORY: u16 = 76;

#[derive(Clone)]
pub struct Listed {
    pub plan: Arc<Plan>,
    position: usize,
    /// Its id is another entry's too.
    is_duplicated: bool,
}

impl Item for Listed {
    fn identity(&self) -> Identity {
        Identity::of((&self.plan.folder, &self.entry().id, self.is_duplicated.then_some(self.position)))
    }
}

impl Listed {
    pub fn all_of(plan: &Arc<Plan>) -> impl Iterator<Item = Self> {
        let duplicated: HashSet<&str> = entry::duplicates(&plan.entries).map(|entry| &*entry.id).collect();
        plan.entries.iter().enumerate().map(move |(position, entry)| Self {
            plan: plan.clone(),
            position,
            is_duplicated: duplicated.contains(&*entry.id),
        })
    }

    pub fn entry(&self) -> &Entry {
        &self.plan.entries[self.position]
    }

    pub fn learning(&self) -> Learning<'_> {
        Learning { plan: &self.plan, entry: self.entry() }
    }

    /// Names its plan in a request.
    pub fn folder(&self) -> Option<String> {
        Some(self.plan.folder.display().to_string())
    }

    pub fn matches(&self, filter: &Filter) -> bool {
        let entry @ Entry { id, lesson, .. } = self.entry();
        let section = lesson.section.as_deref().unwrap_or("");
        let fate = [entry.status().name(), if entry.came_back.count > 0 { "came back" } else { "" }];
        filter.matches(&[
            &self.plan.name,
            id,
            lesson.category.name(),
            section,
            &lesson.finding,
            &lesson.proposal,
            fate[0],
            fate[1],
        ])
    }

    pub fn row(&self, width: u16, ui: &Ui) -> Row {
        let (entry, urgency) = (self.entry(), self.learning().urgency());
        let mark = match urgency {
            _ if self.is_duplicated => ("✗", Tone::Bad),
            _ if Origin::Entry(entry.clone()).has_draft(&self.plan, ui) => ("✎", Tone::Caution),
            Urgency::CameBackAfterDone | Urgency::CameBack => ("↻", Tone::Bad),
            Urgency::Open => ("", Tone::Plain),
            Urgency::Done => ("✓", Tone::Good),
            Urgency::Rejected => ("–", Tone::Dim),
        };
        let (number, slug) = plan::name_parts(&self.plan.name);
        let plan = number.map_or_else(|| text::shorten(slug, 10), |number| format!("{number:03}"));
        let category = format!("{:<19}", text::safe_start(entry.lesson.category.name(), 19));
        let tone = if urgency > Urgency::Open { Tone::Dim } else { Tone::Plain };
        Row {
            mark,
            lead: vec![
                span(if ui.snapshot.plans.len() > 1 { plan + " " } else { String::new() }, Tone::Dim),
                span(format!("{} ", text::safe_start(&entry.id, 7)), Tone::Accent),
            ],
            text: (text::safe_start(&entry.lesson.finding, 200), tone),
            meta: span(if width >= WITH_CATEGORY { category } else { String::new() }, Tone::Dim).into(),
        }
    }
}
