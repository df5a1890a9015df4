//! What the learnings and the friction of many plans add up to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::entry::{CATEGORIES, Category};
use super::friction::{Row, TriageStatus};
use super::gist::{self, Gist};
use super::learning::Learning;
use super::learning::{self, Urgency};
use super::plan::{self, LearningsFile, Plan};
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};

const BAR_CELLS: usize = 20;
/// The widest that a plan's name is in the chart.
const NAME_CELLS: usize = 28;
/// How many repeats with no learning are listed. The rest are counted.
const REPEATS_LISTED: usize = 10;

pub struct Digest<'a> {
    /// Plans that have a readable learnings file.
    pub plans: usize,
    pub all: Vec<Learning<'a>>,
    /// One entry for each proposal, the most urgent first.
    pub proposals: Vec<Learning<'a>>,
    /// The plans that have a journal, oldest first.
    pub friction: Vec<PlanFriction<'a>>,
    /// Friction that several plans met and nobody has written about: its latest row, the most frequent first.
    pub unlearned: Vec<(&'a Plan, &'a Row)>,
    /// Every category, in the schema's order.
    pub categories: Vec<(&'static Category, usize)>,
    /// The most used first.
    pub sections: Vec<(String, usize)>,
    /// Findings made more than once, the most frequent first.
    pub recurring: Vec<Vec<Learning<'a>>>,
    pub unanchored: Vec<Learning<'a>>,
}

/// One plan's rows of friction, counted.
pub struct PlanFriction<'a> {
    pub plan: &'a Plan,
    pub rows: usize,
    pub seen_before: usize,
    pub untriaged: usize,
}

impl<'a> PlanFriction<'a> {
    fn of(plan: &'a Plan) -> Self {
        let seen_before = plan.friction.iter().filter(|row| row.seen_before.count > 0).count();
        Self { plan, rows: plan.friction.len(), seen_before, untriaged: plan.new_rows() }
    }
}

impl<'a> Digest<'a> {
    pub fn of(plans: &'a [Arc<Plan>]) -> Self {
        let all: Vec<Learning> = learning::learnings(plans).collect();
        let mut sections: BTreeMap<String, usize> = BTreeMap::new();
        for section in all.iter().filter_map(|learning| learning.entry.lesson.section.as_ref()) {
            *sections.entry(text::safe(section)).or_default() += 1;
        }
        let mut sections: Vec<(String, usize)> = sections.into_iter().collect();
        sections.sort_by_key(|(_, count)| Reverse(*count));
        let mut recurring =
            gist::group(all.iter().map(|learning| (Gist::of(&learning.entry.lesson.finding), *learning)));
        recurring.retain(|group| group.len() > 1);
        recurring.sort_by_key(|group| Reverse(group.len()));
        let mut worked: Vec<&Plan> = plans.iter().map(Arc::as_ref).filter(|plan| !plan.events.is_empty()).collect();
        // Each workspace has an order of its own.
        worked.sort_by_key(|&plan| (plan.folder.parent(), plan.order));
        let count =
            |category: &Category| all.iter().filter(|learning| learning.entry.lesson.category == *category).count();
        Self {
            plans: plans.iter().filter(|plan| plan.learnings_file == LearningsFile::Readable).count(),
            proposals: learning::proposals(plans),
            unlearned: unlearned(&worked),
            friction: worked.into_iter().map(PlanFriction::of).collect(),
            categories: CATEGORIES.iter().map(|category| (category, count(category))).collect(),
            unanchored: all.iter().filter(|learning| !learning.entry.lesson.is_anchored()).copied().collect(),
            sections,
            recurring,
            all,
        }
    }

    /// What calls for action comes first.
    pub fn describe(&self) -> Doc {
        let mut doc = Doc::default();
        self.describe_friction(&mut doc);
        self.describe_proposals(&mut doc);
        self.describe_unlearned(&mut doc);
        self.describe_categories(&mut doc);
        let sections = self.sections.iter().map(|(section, count)| (section.clone(), text::count(*count, "entry")));
        list(&mut doc, "Sections", sections);
        let labels = |group: &[Learning]| text::join(group.iter().map(Learning::label), ", ");
        list(&mut doc, "Findings that recur", self.recurring.iter().map(|group| (group[0].finding(), labels(group))));
        list(&mut doc, "Unanchored", self.unanchored.iter().map(|learning| (learning.finding(), learning.label())));
        doc
    }

    fn describe_friction(&self, doc: &mut Doc) {
        let heading = doc.heading("Friction by plan");
        if self.friction.is_empty() {
            doc.remark("No plan has a journal.");
            return;
        }
        heading.meta("oldest first; ■ first met, □ seen before");
        let name = |plan: &Plan| match plan::name_parts(&plan.name) {
            (Some(number), slug) => text::shorten(&format!("{number:03}_{slug}"), NAME_CELLS),
            (None, slug) => text::shorten(slug, NAME_CELLS),
        };
        let column = self.friction.iter().map(|counts| name(counts.plan).width()).max().unwrap_or(0) + 2;
        let most = self.friction.iter().map(|counts| counts.rows).max().unwrap_or(0).max(BAR_CELLS);
        for &PlanFriction { plan, rows, seen_before, untriaged } in &self.friction {
            let (cells, again) = ((rows * BAR_CELLS).div_ceil(most), (seen_before * BAR_CELLS).div_ceil(most));
            let bar = "■".repeat(cells - again) + &"□".repeat(again);
            let date = plan.started.map(|time| time.strftime("%Y-%m-%d").to_string()).unwrap_or_default();
            let left = if untriaged > 0 { format!("{untriaged} to triage") } else { String::new() };
            doc.push(Shape::Field(column as u8), text::join([bar, rows.to_string()], " "))
                .lead(name(plan))
                .meta(text::join([date, left], ", "))
                .tone(if rows > 0 { Tone::Accent } else { Tone::Dim });
        }
    }

    fn describe_proposals(&self, doc: &mut Doc) {
        doc.heading("Proposals");
        if self.proposals.is_empty() {
            doc.remark("None.");
        }
        for group in self.proposals.chunk_by(|a, b| a.urgency() == b.urgency()) {
            let (title, tone) = match group[0].urgency() {
                Urgency::CameBackAfterDone => ("Came back after it was done", Tone::Bad),
                Urgency::CameBack => ("Came back", Tone::Bad),
                Urgency::Open => ("Open", Tone::Plain),
                Urgency::Done => ("Done", Tone::Good),
                Urgency::Rejected => ("Rejected", Tone::Dim),
            };
            doc.subheading(title).meta(group.len().to_string());
            for learning in group {
                let status = if learning.urgency() == Urgency::Open && learning.entry.decision.is_none() {
                    String::new()
                } else {
                    learning.status_label()
                };
                let again = learning.came_back_label(3).map(|again| format!("came back {again}"));
                let entries = text::join([learning.label(), learning.twins_label(2).unwrap_or_default()], ", ");
                let facts = text::join([entries, status, again.unwrap_or_default()], "; ");
                doc.bullet(learning.proposal()).meta(facts).tone(tone);
            }
        }
    }

    fn describe_unlearned(&self, doc: &mut Doc) {
        if self.unlearned.is_empty() {
            return;
        }
        let repeat = |(plan, row): &(&Plan, &Row)| {
            let times = row.seen_before.count + 1;
            (row.last().summary_with_error(), format!("{times} times, last in {} #{}", plan.name, row.first().seq))
        };
        list(doc, "Friction that recurs with no learning", self.unlearned.iter().take(REPEATS_LISTED).map(repeat));
        if let Some(more @ 1..) = self.unlearned.len().checked_sub(REPEATS_LISTED) {
            doc.remark(format!("{more} more; `dwp-tui friction --filter 'seen before'` lists all that recurs."));
        }
    }

    fn describe_categories(&self, doc: &mut Doc) {
        let counts = format!("{} in {}", text::count(self.all.len(), "entry"), text::count(self.plans, "plan"));
        doc.heading("By category").meta(counts);
        let most = self.categories.iter().map(|(_, count)| *count).max().unwrap_or(0).max(BAR_CELLS / 4);
        for &(category, count) in &self.categories {
            let bar = "■".repeat((count * BAR_CELLS).div_ceil(most));
            let tone = if count > 0 { Tone::Accent } else { Tone::Dim };
            doc.push(Shape::Field(21), text::join([bar, count.to_string()], " ")).lead(category.name()).tone(tone);
        }
    }
}

fn unlearned<'a>(oldest_first: &[&'a Plan]) -> Vec<(&'a Plan, &'a Row)> {
    let mut repeats = Vec::new();
    // A later row lists the rows before it, so those need no place of their own.
    let mut covered: HashSet<(&str, Option<u64>)> = HashSet::new();
    for &plan in oldest_first.iter().rev() {
        let mut in_this_plan = HashSet::new();
        for row in plan.friction.iter().rev() {
            let Some(previous) = row.seen_before.listed.last() else { continue };
            let is_latest = !covered.contains(&(plan.name.as_str(), Some(row.first().seq)))
                && !in_this_plan.contains(&previous.label());
            in_this_plan.insert(previous.label());
            covered.insert((&previous.plan, previous.seq));
            if is_latest && plan.row_status(row) == TriageStatus::New && plan.earlier_learning(row).is_none() {
                repeats.push((plan, row));
            }
        }
    }
    repeats.sort_by_key(|(_, row)| Reverse(row.seen_before.count));
    repeats
}

fn list(doc: &mut Doc, title: &str, items: impl ExactSizeIterator<Item = (String, String)>) {
    doc.heading(title);
    if items.len() == 0 {
        doc.remark("None.");
    }
    for (item, meta) in items {
        doc.bullet(item).meta(meta);
    }
}
