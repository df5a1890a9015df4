//! Reading a journal's events.

use std::sync::Arc;

use crate::files::json::Object;
use crate::files::jsonl::{Fold, Reading, Span};
use crate::model::correction::{Recorded, Sighting};
use crate::model::source::Source;
use crate::plans::event::{Event, Gate, Progress};
use crate::text;

pub const LIVE_JOURNAL: &str = "journal.ndjson";
const HUMAN_MARKER: &str = "human authority marker:";

/// For each type of event: the fields that say what happened, then the others worth showing.
type Layout = (&'static str, &'static [&'static str], &'static [(&'static str, &'static str)]);
const LAYOUTS: [Layout; 16] = [
    ("gate_run", &["command"], &[("Criterion", "criterion")]),
    (
        "adaptation",
        &[],
        &[
            ("Kind", "kind"),
            ("Hypothesis", "hypothesis"),
            ("Action", "action"),
            ("Decision", "decision"),
            ("Because", "reason"),
        ],
    ),
    ("intervention", &[], &[("Question", "question"), ("Answer", "resolution"), ("Kind", "category")]),
    ("refusal", &[], &[("Subject", "subject"), ("Stage", "stage")]),
    ("task_start", &["task"], &[]),
    ("approval", &["authority"], &[("Mechanism", "mechanism")]),
    (
        "amendment",
        &["reason"],
        &[
            ("Was", "original_criterion"),
            ("Now", "revised_criterion"),
            ("Finding", "observed_finding"),
            ("Authority", "authority"),
        ],
    ),
    ("observation", &["statement"], &[("Trust", "trust")]),
    ("control_pair", &["criterion", "verdict"], &[]),
    ("resource_sample", &["value", "unit"], &[("Source", "source")]),
    ("selection", &["task"], &[]),
    ("reconciliation", &["trigger"], &[("Editor", "editor"), ("Authority", "authority")]),
    ("view_render", &["view"], &[]),
    ("journal_repair", &["cause"], &[]),
    ("delegation", &["task", "state", "target"], &[("Via", "via")]),
    ("blocker", &["action", "reason"], &[("Needs", "needs"), ("Class", "class")]),
];

#[derive(Clone, Default)]
pub struct Journal {
    pub events: Vec<Arc<Event>>,
    /// A person's direction, with no session set.
    pub directions: Vec<Recorded>,
}

impl Fold for Journal {
    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        span.records(reading, |record, line, reading| {
            let Some(seq) = record.get("seq").count().filter(|&seq| seq > 0) else {
                return reading.warn(line, "an event without a seq of 1 or more was skipped");
            };
            let event = event(record, seq, line, reading);
            self.directions.extend(direction(record, &event));
            self.events.push(Arc::new(event));
        });
    }

    fn is_usable(&self) -> bool {
        !self.events.is_empty()
    }
}

/// The `reason` that `derived` gives the event, verbatim, if it is friction.
pub fn friction_reason(event: &Object) -> Option<String> {
    let key = match &*event.get("type").str()? {
        "adaptation" => "rationale",
        "intervention" => "description",
        "refusal" => "reason",
        "gate_run" => return failing_exit(event).map(|exit| format!("exit_code={exit}")),
        _ => return None,
    };
    let words = event.get(key).words();
    // The method's tool is Python, whose idea of white space includes these four.
    let trimmed = words.trim_matches(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c));
    Some(if trimmed.is_empty() { format!("(no recorded {key})") } else { trimmed.to_owned() })
}

/// The exit code as Python prints it, unless Python finds it equal to 0.
fn failing_exit(event: &Object) -> Option<String> {
    let exit = event.get("exit_code");
    match exit.0 {
        "" | "null" => Some("None".to_owned()),
        "true" => Some("True".to_owned()),
        zero if zero == "false" || zero.parse() == Ok(0.0) => None,
        _ => Some(exit.words().into_owned()),
    }
}

fn event(record: &Object, seq: u64, line: u64, reading: &mut Reading) -> Event {
    let words = |key: &str| record.get(key).safe_line().unwrap_or_default();
    let event_type = words("type");
    let layout = LAYOUTS.iter().find(|(name, ..)| *name == event_type);
    reading.unknown += usize::from(layout.is_none());
    let (_, gist, facts) = layout.copied().unwrap_or(("", &["note"], &[]));
    let fact = |&(label, key): &(&'static str, &str)| {
        Some((label, record.get(key).safe().map(|fact| if label == "Kind" { fact.replace('_', " ") } else { fact })?))
    };
    // An exit code saved as text is still a pass, though the method's own tool would list it.
    let friction = friction_reason(record).filter(|_| !record.get("exit_code").is("0"));
    let subject = words("subject").split(' ').find(|word| word.starts_with("T-")).map(str::to_owned);
    Event {
        seq,
        time: reading.time(record.get("ts"), line),
        task: record
            .get("task")
            .safe_line()
            .or_else(|| record.get("affected_tasks").items().first()?.safe_line())
            .or(subject),
        is_friction: friction.is_some(),
        reason: friction
            .map_or_else(|| text::join(gist.iter().map(|key| words(key)), " "), |reason| text::safe(&reason)),
        facts: facts.iter().chain(&[("Note", "note")]).filter_map(fact).collect(),
        evidence_path: record.first(&["evidence_path", "evidence_artifact"]).str().map(Into::into),
        progress: progress(record, &event_type),
        place: reading.place(line),
        event_type,
    }
}

fn progress(record: &Object, event_type: &str) -> Progress {
    let words = |key: &str| record.get(key).safe_line().unwrap_or_default();
    match event_type {
        "task_start" => Progress::TaskStarted,
        "gate_run" => Progress::Gate(Gate {
            criterion: words("criterion"),
            command: words("command"),
            exit: text::safe_line(&failing_exit(record).unwrap_or("0".to_owned())),
            trust: words("trust"),
        }),
        "adaptation" => Progress::Adapted { trigger: record.get("trigger_observation").count() },
        "intervention" => Progress::Asked { question: words("question"), answered: !words("resolution").is_empty() },
        "approval" => Progress::Approved { contract: words("contract_id") },
        "amendment" => {
            let note = words("note");
            let awaits = note
                .split_once("amendment to revision ")
                .and_then(|(_, rest)| rest.split_once(" contract ")?.1.get(..64));
            Progress::Amended {
                invalidates: record.get("evidence_invalidated").strings(),
                awaits: awaits.map(str::to_owned),
            }
        }
        "blocker" if record.get("action").is("raised") => Progress::Blocked,
        "blocker" if record.get("action").is("resolved") => Progress::Unblocked,
        _ => Progress::None,
    }
}

/// What a person told the agent in this event. The text carries what it answers, since a bare
/// "Yes" would mean nothing later, and would merge with every other "Yes".
fn direction(record: &Object, event: &Event) -> Option<Recorded> {
    let words = |key: &str| record.get(key).words().trim().to_owned();
    let with = |main: String, label: &str, aside: String| {
        if main.is_empty() || aside.is_empty() { main } else { format!("{main} ({label}: {aside})") }
    };
    let is_human = || {
        record.get("actor").get("kind").is("human")
            || words("note").contains(HUMAN_MARKER)
            || words("authority").contains("relayed by")
    };
    let (original, claim) = match &event.progress {
        Progress::Amended { .. } if is_human() && words("revised_criterion").is_empty() => {
            (words("reason"), "original_criterion")
        }
        Progress::Amended { .. } if is_human() => {
            (with(words("revised_criterion"), "why", words("reason")), "original_criterion")
        }
        Progress::Asked { .. } => (with(words("resolution"), "asked", words("question")), ""),
        Progress::Unblocked if is_human() => (
            with(
                words("note").split(HUMAN_MARKER).next()?.trim_end_matches([' ', ';', '|', '\n']).to_owned(),
                "to unblock",
                words("task"),
            ),
            "",
        ),
        _ => return None,
    };
    let sighting = Sighting { source: Source::Plan, session: None, time: event.time, place: Some(event.place.clone()) };
    (!original.is_empty()).then(|| Recorded { claim: record.get(claim).safe(), ..Recorded::new(&original, sighting) })
}
