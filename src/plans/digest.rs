//! What the learnings of many plans add up to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::learning::{CATEGORIES, Entry, Gist};
use super::plan::{LearningsFile, Plan};
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};

const BAR_CELLS: usize = 20;

/// An entry, with the plan it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Learning<'a> {
    pub plan: &'a Plan,
    pub entry: &'a Entry,
}

impl Learning<'_> {
    pub fn label(&self) -> String {
        format!("{} of {}", text::safe_line(&self.entry.id), self.plan.name)
    }

    pub fn finding(&self) -> String {
        text::safe(&self.entry.lesson.finding)
    }

    /// The folder that holds the plan's `.dwp`.
    pub fn workspace(&self) -> PathBuf {
        self.plan.folder.ancestors().nth(3).unwrap_or(&self.plan.folder).to_owned()
    }

    pub fn describe(&self) -> Doc {
        let (mut doc, lesson) = (Doc::default(), &self.entry.lesson);
        if crate::plans::learning::is_duplicated(&self.plan.entries, &self.entry.id) {
            doc.text("Another entry has this id too. Give one of them a new id by hand.").tone(Tone::Bad);
        }
        let meaning = CATEGORIES
            .iter()
            .find(|category| category.name == lesson.category)
            .map_or("not one of the seven", |category| category.meaning);
        doc.field("Category", text::safe_line(&lesson.category)).tone(Tone::Accent).meta(meaning);
        doc.field("Plan", &self.plan.name);
        match lesson.seq.map(|seq| (seq, self.plan.event(seq))) {
            Some((seq, Some(event))) => _ = doc.field("Anchor", format!("#{seq} {}", event.summary())),
            Some((seq, None)) => _ = doc.field("Anchor", format!("#{seq} is not in the journal")).tone(Tone::Bad),
            None if lesson.section.is_none() => _ = doc.field("Anchor", "none"),
            None => {}
        }
        doc.field_if("Section", lesson.section.as_deref().map(text::safe_line));
        doc.subheading("Finding");
        doc.text(self.finding());
        doc.subheading("Proposal");
        doc.text(text::safe(&lesson.proposal));
        doc
    }
}

pub fn learnings(plans: &[Arc<Plan>]) -> impl Iterator<Item = Learning<'_>> {
    plans.iter().flat_map(|plan| plan.entries.iter().map(move |entry| Learning { plan, entry }))
}

/// The entries whose finding is like `finding`, the closest first.
pub fn similar<'a>(plans: &'a [Arc<Plan>], finding: &str) -> Vec<Learning<'a>> {
    let gist = Gist::of(finding);
    let mut found: Vec<(f32, Learning)> = learnings(plans)
        .filter_map(|learning| Some((gist.likeness(&Gist::of(&learning.entry.lesson.finding))?, learning)))
        .collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, learning)| learning).collect()
}

pub struct Digest<'a> {
    /// Plans that have a readable learnings file.
    pub plans: usize,
    pub all: Vec<Learning<'a>>,
    /// Every category, in the schema's order.
    pub categories: Vec<(&'static str, usize)>,
    /// The most used first.
    pub sections: Vec<(String, usize)>,
    /// TrailFindings made more than once, the most frequent first.
    pub recurring: Vec<Vec<Learning<'a>>>,
    pub unanchored: Vec<Learning<'a>>,
}

impl<'a> Digest<'a> {
    pub fn of(plans: &'a [Arc<Plan>]) -> Self {
        let all: Vec<Learning> = learnings(plans).collect();
        let mut sections: BTreeMap<String, usize> = BTreeMap::new();
        let mut groups: Vec<(Gist, Vec<Learning>)> = Vec::new();
        for learning in &all {
            if let Some(section) = &learning.entry.lesson.section {
                *sections.entry(text::safe(section)).or_default() += 1;
            }
            let gist = Gist::of(&learning.entry.lesson.finding);
            match groups.iter_mut().find(|(first, _)| first.likeness(&gist).is_some()) {
                Some((_, group)) => group.push(*learning),
                None => groups.push((gist, vec![*learning])),
            }
        }
        let mut sections: Vec<(String, usize)> = sections.into_iter().collect();
        sections.sort_by_key(|(_, count)| Reverse(*count));
        let mut recurring: Vec<Vec<Learning>> =
            groups.into_iter().map(|(_, group)| group).filter(|group| group.len() > 1).collect();
        recurring.sort_by_key(|group| Reverse(group.len()));
        Self {
            plans: plans.iter().filter(|plan| plan.learnings_file == LearningsFile::Readable).count(),
            categories: CATEGORIES
                .iter()
                .map(|category| {
                    (
                        category.name,
                        all.iter().filter(|learning| learning.entry.lesson.category == category.name).count(),
                    )
                })
                .collect(),
            unanchored: all.iter().filter(|learning| !learning.entry.lesson.is_anchored()).copied().collect(),
            sections,
            recurring,
            all,
        }
    }

    pub fn describe(&self) -> Doc {
        let mut doc = Doc::default();
        doc.heading("By category").meta(format!(
            "{} in {}",
            text::count(self.all.len(), "entry"),
            text::count(self.plans, "plan")
        ));
        let most = self.categories.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
        for (name, count) in &self.categories {
            let bar = "■".repeat((count * BAR_CELLS).div_ceil(most.max(BAR_CELLS / 4)));
            doc.push(Shape::Field(21), text::join([bar, count.to_string()], " ")).lead(*name).tone(if *count > 0 {
                Tone::Accent
            } else {
                Tone::Dim
            });
        }
        let mut list = |title: &str, items: Vec<(String, String)>| {
            doc.heading(title);
            if items.is_empty() {
                doc.remark("None.");
            }
            for (item, meta) in items {
                doc.bullet(item).meta(meta);
            }
        };
        list(
            "Sections",
            self.sections.iter().map(|(section, count)| (section.clone(), text::count(*count, "entry"))).collect(),
        );
        list(
            "TrailFindings that recur",
            self.recurring
                .iter()
                .map(|group| (group[0].finding(), text::join(group.iter().map(Learning::label), ", ")))
                .collect(),
        );
        list("Unanchored", self.unanchored.iter().map(|learning| (learning.finding(), learning.label())).collect());
        doc
    }
}
