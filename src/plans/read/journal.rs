//! Reading a journal's events.

use std::sync::{Arc, OnceLock};

use crate::files::json::Object;
use crate::files::jsonl::{Fold, Reading, Span};
use crate::model::correction::{CorrectionId, Recorded, Sighting};
use crate::model::source::Source;
use crate::plans::event::{Event, EventType, Gate, Payload, Verdict};
use crate::text;

pub const LIVE_JOURNAL: &str = "journal.ndjson";
const HUMAN_MARKER: &str = "human authority marker:";

/// The fields that say what happened, and then the others worth showing, each with its label.
type LabelledFields = (&'static [&'static str], &'static [(&'static str, &'static str)]);

fn fields_of(event_type: &EventType) -> LabelledFields {
    match event_type {
        EventType::GateRun => (&["command"], &[("Criterion", "criterion")]),
        EventType::Adaptation => (
            &[],
            &[
                ("Kind", "kind"),
                ("Hypothesis", "hypothesis"),
                ("Action", "action"),
                ("Decision", "decision"),
                ("Because", "reason"),
            ],
        ),
        EventType::Intervention => (&[], &[("Question", "question"), ("Answer", "resolution"), ("Kind", "category")]),
        EventType::Refusal => (&[], &[("Subject", "subject"), ("Stage", "stage")]),
        EventType::TaskStart | EventType::Selection => (&["task"], &[]),
        EventType::Approval => (&["authority"], &[("Mechanism", "mechanism")]),
        EventType::Amendment => (
            &["reason"],
            &[
                ("Was", "original_criterion"),
                ("Now", "revised_criterion"),
                ("Finding", "observed_finding"),
                ("Authority", "authority"),
            ],
        ),
        EventType::Observation => (&["statement"], &[("Trust", "trust")]),
        EventType::ControlPair => (&["criterion", "verdict"], &[]),
        EventType::ResourceSample => (&["value", "unit"], &[("Source", "source")]),
        EventType::Reconciliation => (&["trigger"], &[("Editor", "editor"), ("Authority", "authority")]),
        EventType::ViewRender => (&["view"], &[]),
        EventType::JournalRepair => (&["cause"], &[]),
        EventType::Delegation => (&["task", "state", "target"], &[("Target", "target"), ("Via", "via")]),
        EventType::Blocker => (&["reason"], &[("Needs", "needs"), ("Class", "class")]),
        EventType::Unknown(_) => (&["note"], &[]),
    }
}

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
    let key = match EventType::named(&event.get("type").str()?) {
        EventType::Adaptation => "rationale",
        EventType::Intervention => "description",
        EventType::Refusal => "reason",
        EventType::GateRun => return failing_exit(event).map(|exit| format!("exit_code={exit}")),
        _ => return None,
    };
    let words = event.get(key).text();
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
        _ => Some(exit.text().into_owned()),
    }
}

/// A field on one line, safe to show. A command may be written as a list of words.
fn line(record: &Object, key: &str) -> String {
    match record.get(key) {
        words if words.is_array() => text::safe_line(&text::join(words.items().iter().map(|word| word.text()), " ")),
        value => value.safe_line().unwrap_or_default(),
    }
}

fn event(record: &Object, seq: u64, line_number: u64, reading: &mut Reading) -> Event {
    let event_type = EventType::named(&record.get("type").text());
    reading.unknown += usize::from(matches!(event_type, EventType::Unknown(_)));
    let (main_fields, facts) = fields_of(&event_type);
    let fact = |&(label, key): &(&'static str, &str)| {
        Some((label, record.get(key).safe().map(|fact| if label == "Kind" { fact.replace('_', " ") } else { fact })?))
    };
    // An exit code saved as text is still a pass, though the method's own tool would list it.
    let friction = friction_reason(record).filter(|_| !record.get("exit_code").is("0"));
    let is_derived = friction.is_some();
    let reason = match friction {
        Some(reason) => text::safe(&reason),
        None => text::join(main_fields.iter().map(|key| line(record, key)), " "),
    };
    let affected = || record.get("affected_tasks").items().first()?.safe_line();
    let subject = || line(record, "subject").split(' ').find(|word| word.starts_with("T-")).map(str::to_owned);
    let mut event = Event {
        seq,
        time: reading.time(record.get("ts"), line_number),
        task: record.get("task").safe_line().or_else(affected).or_else(subject),
        facts: facts.iter().chain(&[("Note", "note")]).filter_map(fact).collect(),
        evidence_path: record.first(&["evidence_path", "evidence_artifact"]).str().map(Into::into),
        payload: payload(record, &event_type, &reason),
        failure: OnceLock::new(),
        place: reading.place(line_number),
        event_type,
        is_friction: is_derived,
        reason,
    };
    event.is_friction |= matches!(event.check(), Some((_, Verdict::Fail)));
    event
}

fn payload(record: &Object, event_type: &EventType, reason: &str) -> Payload {
    let words = |key: &str| line(record, key);
    let criteria_named_in = |keys: &[&str]| {
        let all = text::join(keys.iter().map(|key| words(key)), " ");
        let names = all.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        names.filter(|name| name.starts_with("AC-")).map(str::to_owned).collect()
    };
    match event_type {
        EventType::TaskStart => Payload::TaskStarted,
        EventType::GateRun => Payload::Gate(Gate {
            criterion: words("criterion"),
            command: words("command"),
            exit: failing_exit(record).map_or("0".to_owned(), |exit| text::safe_line(&exit)),
            trust: words("trust"),
        }),
        EventType::Adaptation => Payload::Adapted { trigger: record.get("trigger_observation").count() },
        EventType::Intervention if words("resolution").is_empty() => Payload::Asked(words("question")),
        EventType::Intervention => Payload::Answered(words("question")),
        EventType::Approval => Payload::Approved { contract: record.get("contract_id").text().into_owned() },
        EventType::Amendment => {
            let note = record.get("note").text();
            let revision = note.split_once("amendment to revision ").map(|(_, rest)| rest);
            Payload::Amended {
                tasks: record.get("affected_tasks").strings(),
                criteria: criteria_named_in(&["original_criterion", "revised_criterion"]),
                invalidates: record.get("evidence_invalidated").strings(),
                awaits: revision.and_then(|rest| Some(rest.split_once(" contract ")?.1.get(..64)?.to_owned())),
            }
        }
        EventType::Blocker if record.get("action").is("raised") => Payload::Blocked,
        EventType::Blocker if record.get("action").is("resolved") => Payload::Unblocked,
        EventType::Observation => observed(reason),
        EventType::ControlPair => {
            let verdict = match (&*words("verdict"), &*words("trust")) {
                ("discriminating", "observed") => Verdict::Pass,
                ("non_discriminating" | "control_unavailable", _) => Verdict::Fail,
                _ => Verdict::Inconclusive,
            };
            Payload::Control { criterion: words("criterion"), verdict }
        }
        EventType::Reconciliation => {
            Payload::Reconciled { criteria: criteria_named_in(&["criterion", "trigger", "editor"]) }
        }
        EventType::Delegation => {
            let id = words("delegation_id");
            match &*words("state") {
                "launched" => Payload::DelegationLaunched(id),
                "completed" => Payload::DelegationEnded { id, verdict: Verdict::Pass },
                "failed" => Payload::DelegationEnded { id, verdict: Verdict::Fail },
                _ => Payload::DelegationEnded { id, verdict: Verdict::Inconclusive },
            }
        }
        _ => Payload::None,
    }
}

/// The method reads `INV-x: pass`, `INV-x: fail: why`, `REVIEW: state: finding` and `LIMIT: exhausted id: why`.
/// Any other statement is a remark, and changes nothing.
fn observed(statement: &str) -> Payload {
    let mut parts = statement.splitn(3, ':').map(str::trim);
    let (subject, state, has_more) = (parts.next().unwrap_or_default(), parts.next(), parts.next().is_some());
    let invariant = |verdict| Payload::Invariant { id: subject.to_owned(), verdict };
    let limit = |id: &str, verdict| Payload::Limit { id: id.to_owned(), verdict };
    match (subject, state.unwrap_or_default()) {
        ("REVIEW", "clean") => Payload::Review(Verdict::Pass),
        ("REVIEW", "critical") => Payload::Review(Verdict::Fail),
        ("REVIEW", "missing" | "error" | "incomplete") => Payload::Review(Verdict::Inconclusive),
        ("LIMIT", state) => match state.split(' ').collect::<Vec<_>>()[..] {
            ["exhausted", id] => limit(id, Verdict::Fail),
            ["recovered", id] => limit(id, Verdict::Pass),
            _ => Payload::None,
        },
        _ if !subject.starts_with("INV-") || subject.contains(' ') => Payload::None,
        (_, "pass") if !has_more => invariant(Verdict::Pass),
        (_, state) if state.to_lowercase().starts_with("fail") => invariant(Verdict::Fail),
        _ => Payload::None,
    }
}

/// What a person told the agent in this event. The text carries what it answers, since a bare
/// "Yes" would mean nothing later, and would merge with every other "Yes".
fn direction(record: &Object, event: &Event) -> Option<Recorded> {
    let words = |key: &str| record.get(key).text().trim().to_owned();
    let is_human = || {
        record.get("actor").get("kind").is("human")
            || words("note").contains(HUMAN_MARKER)
            || words("authority").contains("relayed by")
    };
    let recorded = |original: String| {
        let (time, place) = (event.time, Some(event.place.clone()));
        let sighting = Sighting { source: Source::Plan, session: None, time, place };
        (!original.is_empty()).then(|| Recorded::new(&original, sighting))
    };
    match &event.payload {
        Payload::Amended { .. } if is_human() => {
            // Only the reason is the person's. The method writes both criteria, even where they are the same.
            let (reason, was, now) = (words("reason"), words("original_criterion"), words("revised_criterion"));
            // Stored decisions and promoted lines know an amendment by these words.
            let named_by = if now.is_empty() { reason.clone() } else { with_aside(&now, "why", &reason) };
            let text = if was == now { reason } else { named_by.clone() };
            let claim = Some(text::safe(&was)).filter(|claim| was != now && !claim.is_empty() && claim != "absent");
            Some(Recorded { id: CorrectionId::of(&named_by), claim, ..recorded(text)? })
        }
        Payload::Answered(_) => recorded(with_aside(&words("resolution"), "asked", &words("question"))),
        Payload::Unblocked if is_human() => {
            let note = words("note");
            let own = note.split(HUMAN_MARKER).next()?.trim_end_matches([' ', ';', '|', '\n']);
            recorded(with_aside(own, "to unblock", &words("task")))
        }
        _ => None,
    }
}

fn with_aside(main: &str, label: &str, aside: &str) -> String {
    if main.is_empty() || aside.is_empty() { main.to_owned() } else { format!("{main} ({label}: {aside})") }
}
