//! What is needed to judge a friction row.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::event::{Event, Gate, Payload};
use super::friction::Row;
use super::plan::Plan;
use super::store::Link;
use crate::model::clock::Clock;
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};

const STRIP_CELLS: usize = 32;
const NEIGHBOURS: usize = 3;
const SEQS_LISTED: usize = 8;
const PLANS_NAMED: usize = 3;
const RELATED_LISTED: usize = 5;

/// The lines of a log that matter, or why they cannot be shown.
pub type LogTail = Result<Excerpt, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub title: String,
    pub lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogPath {
    pub plan_folder: PathBuf,
    /// As the journal has it.
    pub written: String,
    /// The run that wrote it. An adaptation's evidence may be a file that no run wrote.
    pub run: Option<u64>,
}

impl LogPath {
    /// The log of the row's last run that has one.
    pub fn of(plan: &Plan, row: &Row) -> Option<Self> {
        row.events.iter().rev().find_map(|event| Self::of_event(plan, event))
    }

    /// An adaptation has no log of its own, so it is given that of the run which it names or answers.
    pub fn of_event(plan: &Plan, event: &Event) -> Option<Self> {
        let path = |written: &String, run| Self { plan_folder: plan.folder.clone(), written: written.clone(), run };
        if !matches!(event.payload, Payload::Adapted { .. }) {
            return Some(path(event.evidence_path.as_ref()?, Some(event.seq)));
        }
        let answered = plan.friction.row_holding(event.seq).and_then(|row| plan.event(row.answers?));
        let written = event.evidence_path.as_ref().or_else(|| answered?.evidence_path.as_ref())?;
        let wrote_it = |run: &&Arc<Event>| run.gate().is_some() && run.evidence_path.as_ref() == Some(written);
        Some(path(written, answered.into_iter().chain(&plan.events).find(wrote_it).map(|run| run.seq)))
    }

    pub fn title(&self) -> String {
        match self.run {
            Some(seq) => format!("Log of #{seq}"),
            None => format!("Evidence in {}", text::safe_line(&self.written)),
        }
    }
}

pub fn title(plan: &Plan, row: &Row) -> String {
    let event = row.first();
    let task = event.task.as_ref().map(|task| plan.task_label(task));
    text::join([format!("#{} {}", event.seq, event.title()), task.unwrap_or_default()], " · ")
}

pub fn describe(plan: &Plan, row: &Row, log: Option<&LogTail>, clock: &Clock, root: &Path) -> Doc {
    let (mut doc, event) = (Doc::default(), row.first());
    match event.gate() {
        Some(gate) => {
            doc.text(format!("$ {}", gate.command)).tone(Tone::Strong);
            if let Some(error) = row.last().failure.get().and_then(|failure| failure.error()) {
                doc.text(error).tone(Tone::Bad);
            }
            let is_failing = event.is_friction && row.passed_at.is_none();
            doc.text(outcome(row, gate)).tone(if is_failing { Tone::Bad } else { Tone::Plain });
        }
        None => {
            doc.text(statement(event)).tone(Tone::Strong);
            doc.field_if("Recorded", (row.events.len() > 1).then(|| seqs_label(row)));
            let cleared = row.passed_at.and_then(|seq| plan.event(seq));
            doc.field_if("Cleared", cleared.map(|event| format!("#{} {}", event.seq, summary_with_detail(event))));
        }
    }
    describe_earlier_plans(plan, row, &mut doc);
    for (label, fact) in &event.facts {
        doc.field(*label, fact);
    }
    if let Payload::Adapted { trigger: Some(seq) } = event.payload {
        let trigger = plan.event(seq).map(|trigger| format!("#{seq} {}", trigger.summary_with_error()));
        doc.field("Trigger", trigger.unwrap_or(format!("#{seq}, which is not in the journal")));
    }
    for entry in plan.entries_about(event.seq) {
        doc.field(text::safe_line(&entry.id), text::safe(&entry.lesson.finding)).tone(Tone::Good);
    }
    match log {
        Some(Ok(excerpt)) => {
            doc.subheading(&excerpt.title);
            for line in &excerpt.lines {
                doc.verbatim(line);
            }
        }
        Some(Err(why)) => _ = doc.field("Log", why).tone(Tone::Dim),
        None => {}
    }
    describe_blockers_and_amendments(plan, row, &mut doc);
    describe_surroundings(plan, event, &mut doc);
    doc.subheading("Source").meta(clock.minute(event.time));
    doc.remark(event.place.label(root));
    doc
}

/// The row in a few lines, for a small pane: what happened, and the lines of the log that matter.
pub fn brief(plan: &Plan, row: &Row) -> Doc {
    let (mut doc, event) = (Doc::default(), row.last());
    match event.gate() {
        Some(gate) => doc.text(format!("$ {}", gate.command)).meta(outcome(row, gate)).tone(Tone::Strong),
        None => doc.text(statement(event)).tone(Tone::Strong),
    };
    let failed = row.answers.and_then(|seq| plan.event(seq)).unwrap_or(event);
    let failure = failed.failure.get().filter(|failure| !failure.lines.is_empty());
    if let Some(failure) = failure {
        for line in &failure.lines {
            doc.verbatim(line).tone(Tone::Bad);
        }
        for line in &failure.details {
            doc.verbatim(line);
        }
    }
    if failure.is_none() || event.gate().is_none() {
        for (label, fact) in &event.facts {
            doc.field(*label, fact);
        }
    }
    doc
}

fn seqs_label(row: &Row) -> String {
    let listed = text::join(row.seqs().take(SEQS_LISTED).map(|seq| format!("#{seq}")), ", ");
    match row.events.len().saturating_sub(SEQS_LISTED) {
        0 => listed,
        more => format!("{listed}; {more} more up to #{}", row.last().seq),
    }
}

/// `exit 101 at #14, #16; passed at #21`.
fn outcome(row: &Row, gate: &Gate) -> String {
    let end = match row.passed_at {
        Some(seq) => format!("passed at #{seq}"),
        None if row.first().is_friction => "has not passed since".to_owned(),
        None => String::new(),
    };
    let timeout = if gate.timed_out() { " (timed out)" } else { "" };
    text::join([format!("exit {}{timeout} at {}", gate.exit, seqs_label(row)), end], "; ")
}

fn describe_earlier_plans(plan: &Plan, row: &Row, doc: &mut Doc) {
    if row.seen_before.count > 0 {
        let origin = if row.linked.is_some() { "linked by you" } else { "" };
        doc.field("Seen before", row.seen_before.label(PLANS_NAMED)).tone(Tone::Caution).meta(origin);
    } else if plan.link(row) == Some(&Link::Unrelated) {
        doc.field("Seen before", "no").meta("unlinked by you");
    }
    if let Some(earlier) = plan.earlier_learning(row) {
        let origin = format!("{} of {}, {}", earlier.id, earlier.plan, earlier.lesson.category.name());
        doc.field("Found then", &earlier.lesson.finding).meta(origin);
        doc.field("Proposed", &earlier.lesson.proposal).meta(earlier.status.name());
    }
}

/// Blockers and amendments often explain other friction. Those of the event's task are shown, the nearest first.
fn describe_blockers_and_amendments(plan: &Plan, row: &Row, doc: &mut Doc) {
    let event = row.first();
    let concerns_it = |other: &&Arc<Event>| match (&other.payload, &event.task) {
        _ if other.seq == event.seq || Some(other.seq) == row.passed_at => false,
        (Payload::Amended { tasks, .. }, Some(task)) => tasks.is_empty() || tasks.contains(task),
        (Payload::Blocked | Payload::Unblocked, Some(task)) => other.task.as_ref().is_none_or(|own| own == task),
        (payload, _) => matches!(payload, Payload::Amended { .. } | Payload::Blocked | Payload::Unblocked),
    };
    let mut related: Vec<&Arc<Event>> = plan.events.iter().filter(concerns_it).collect();
    if related.is_empty() {
        return;
    }
    let more = related.len().saturating_sub(RELATED_LISTED);
    related.sort_by_key(|other| other.seq.abs_diff(event.seq));
    related.truncate(RELATED_LISTED);
    related.sort_by_key(|other| other.seq);
    doc.subheading("Blockers and amendments").meta(if more > 0 { format!("{more} more") } else { String::new() });
    for other in related {
        doc.push(Shape::Field(7), text::shorten(&summary_with_detail(other), 240)).lead(format!("#{}", other.seq));
    }
}

/// The summary, with what a blocker needs, how it was lifted, or what an amendment made of a criterion.
fn summary_with_detail(event: &Event) -> String {
    let detail = match event.payload {
        Payload::Blocked => event.fact("Needs").map(|needs| format!("needs: {needs}")),
        Payload::Unblocked => event.fact("Note").map(str::to_owned),
        _ => event.fact("Now").filter(|&now| Some(now) != event.fact("Was")).map(|now| format!("now: {now}")),
    };
    text::join([event.summary(), detail.unwrap_or_default()], "; ")
}

/// What an event other than a gate says, under its title.
fn statement(event: &Event) -> String {
    Some(event.short_text()).filter(|words| !words.is_empty()).map_or_else(|| event.title(), str::to_owned)
}

fn describe_surroundings(plan: &Plan, event: &Event, doc: &mut Doc) {
    let Ok(at) = plan.position(event.seq) else { return };
    doc.subheading("Where it fell");
    let (bars, cell) = strip(plan, at);
    doc.text(bars).tone(Tone::Accent).meta("friction over the plan");
    doc.text(format!("{}▲", "\u{a0}".repeat(cell))).tone(Tone::Strong);
    for (index, near) in plan.events.iter().enumerate().take(at + NEIGHBOURS + 1).skip(at.saturating_sub(NEIGHBOURS)) {
        let line = doc.push(Shape::Field(7), text::shorten(&near.summary(), 120));
        line.lead(format!("#{}", near.seq)).tone(if index == at { Tone::Strong } else { Tone::Plain });
    }
}

/// Bars for the share of friction in each stretch of the journal, and the bar that holds event `at`.
fn strip(plan: &Plan, at: usize) -> (String, usize) {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let cells = plan.events.len().min(STRIP_CELLS);
    let cell_of = |index: usize| index * cells / plan.events.len();
    let mut tally = vec![(0usize, 0usize); cells];
    for (index, event) in plan.events.iter().enumerate() {
        let (friction, all) = &mut tally[cell_of(index)];
        *friction += usize::from(event.is_friction);
        *all += 1;
    }
    (tally.iter().map(|(friction, all)| BARS[(friction * (BARS.len() - 1)).div_ceil(*all)]).collect(), cell_of(at))
}
