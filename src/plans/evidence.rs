//! What is needed to judge a friction row.

use std::path::{Path, PathBuf};

use super::event::{Event, Progress};
use super::friction::Row;
use super::plan::Plan;
use crate::model::clock::Clock;
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};

/// The last lines of an event's log, or why they cannot be shown.
pub type LogTail = Result<Vec<String>, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogPath {
    pub plan_folder: PathBuf,
    /// As the journal has it.
    pub written: String,
}

impl LogPath {
    pub fn of(plan: &Plan, row: &Row) -> Option<Self> {
        Some(Self { written: row.last().evidence_path.clone()?, plan_folder: plan.folder.clone() })
    }
}

const STRIP_CELLS: usize = 32;
const NEIGHBOURS: usize = 3;
const SEQS_LISTED: usize = 8;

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
            doc.text(outcome(row)).tone(if event.is_friction && row.passed_at.is_none() {
                Tone::Bad
            } else {
                Tone::Plain
            });
        }
        None => _ = doc.text(&event.reason).tone(Tone::Strong),
    }
    for (label, fact) in &event.facts {
        doc.field(*label, fact);
    }
    if let Progress::Adapted { trigger: Some(seq) } = event.progress {
        doc.field(
            "Trigger",
            plan.event(seq).map_or(format!("#{seq}, which is not in the journal"), |trigger| {
                format!("#{seq} {}", trigger.summary())
            }),
        );
    }
    for entry in plan.entries.iter().filter(|entry| row.seqs().any(|seq| entry.lesson.seq == Some(seq))) {
        doc.field(text::safe_line(&entry.id), text::safe(&entry.lesson.finding)).tone(Tone::Good);
    }
    match log {
        Some(Ok(lines)) => {
            doc.subheading(format!("End of the log of #{}", row.last().seq));
            for line in lines {
                doc.verbatim(line);
            }
        }
        Some(Err(why)) => _ = doc.field("Log", why).tone(Tone::Dim),
        None => {}
    }
    describe_surroundings(plan, event, &mut doc);
    doc.subheading("Source").meta(clock.minute(event.time));
    doc.remark(event.place.label(root));
    doc
}

/// `exit 101 at #14, #16; passed at #21`.
fn outcome(row: &Row) -> String {
    let exit = |event: &Event| event.gate().map(|gate| gate.exit.clone()).unwrap_or_default();
    let listed = &row.events[..row.events.len().min(SEQS_LISTED)];
    let runs = listed.chunk_by(|a, b| exit(a) == exit(b)).map(|same| {
        format!("exit {} at {}", exit(&same[0]), text::join(same.iter().map(|event| format!("#{}", event.seq)), ", "))
    });
    let more = row.events.len() - listed.len();
    let more = if more > 0 { format!("{more} more up to #{}", row.last().seq) } else { String::new() };
    let end = match row.passed_at {
        Some(seq) => format!("passed at #{seq}"),
        None if row.first().is_friction => "has not passed since".to_owned(),
        None => String::new(),
    };
    text::join(runs.chain([more, end]), "; ")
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
