//! One event of a plan's journal.

use std::sync::OnceLock;

use jiff::Timestamp;

use super::failure::Failure;
use crate::files::place::Place;
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub seq: u64,
    pub event_type: EventType,
    pub time: Option<Timestamp>,
    pub task: Option<String>,
    /// For friction, the reason that `derived` records; otherwise what happened, in a line.
    pub reason: String,
    /// The rest of what it recorded, labelled.
    pub facts: Vec<(&'static str, String)>,
    /// Its log or other evidence, as written.
    pub evidence_path: Option<String>,
    pub is_friction: bool,
    pub progress: Progress,
    /// What a failed gate's log says. A log never changes, so it is read once, as soon as it is there.
    pub failure: OnceLock<Failure>,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EventType {
    GateRun,
    Adaptation,
    Intervention,
    Refusal,
    TaskStart,
    Approval,
    Amendment,
    Observation,
    ControlPair,
    ResourceSample,
    Selection,
    Reconciliation,
    ViewRender,
    JournalRepair,
    Delegation,
    Blocker,
    /// A type from a later release of the method.
    Unknown(String),
}

/// Each type, with its name in a journal and one short word for a list's column.
static TYPE_NAMES: [(EventType, &str, &str); 16] = [
    (EventType::GateRun, "gate_run", "gate"),
    (EventType::Adaptation, "adaptation", "adapt"),
    (EventType::Intervention, "intervention", "human"),
    (EventType::Refusal, "refusal", "refusal"),
    (EventType::TaskStart, "task_start", "start"),
    (EventType::Approval, "approval", "approve"),
    (EventType::Amendment, "amendment", "amend"),
    (EventType::Observation, "observation", "note"),
    (EventType::ControlPair, "control_pair", "control"),
    (EventType::ResourceSample, "resource_sample", "meter"),
    (EventType::Selection, "selection", "select"),
    (EventType::Reconciliation, "reconciliation", "settle"),
    (EventType::ViewRender, "view_render", "render"),
    (EventType::JournalRepair, "journal_repair", "repair"),
    (EventType::Delegation, "delegation", "handed"),
    (EventType::Blocker, "blocker", "blocker"),
];

impl EventType {
    pub fn named(name: &str) -> Self {
        let known = TYPE_NAMES.iter().find(|(_, known, _)| *known == name);
        known.map_or_else(|| Self::Unknown(text::safe_line(name)), |(event_type, ..)| event_type.clone())
    }

    /// The journal's own name for it.
    pub fn name(&self) -> &str {
        self.names().0
    }

    fn names(&self) -> (&str, &str) {
        if let Self::Unknown(name) = self {
            return (name, name);
        }
        TYPE_NAMES.iter().find(|(known, ..)| known == self).map(|&(_, name, short)| (name, short)).unwrap_or_default()
    }
}

/// What an event means for the plan's progress.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    None,
    TaskStarted,
    Gate(Gate),
    Adapted {
        trigger: Option<u64>,
    },
    Asked(String),
    /// A question, recorded together with its answer.
    Answered(String),
    Approved {
        contract: String,
    },
    /// In force at once, or once the contract that it `awaits` is approved.
    Amended {
        tasks: Vec<String>,
        invalidates: Vec<String>,
        awaits: Option<String>,
    },
    Blocked,
    Unblocked,
    Invariant {
        id: String,
        verdict: Verdict,
    },
    /// A review fails when its state is `critical`.
    Review(Verdict),
    /// A control passes when its check was seen to fail before the change and to pass after it.
    Control {
        criterion: String,
        verdict: Verdict,
    },
    Reconciled {
        criteria: Vec<String>,
    },
    DelegationLaunched(String),
    DelegationEnded(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    Fail,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub criterion: String,
    pub command: String,
    pub exit: String,
    pub trust: String,
}

impl Gate {
    /// The method records a timeout as this exit code.
    pub fn timed_out(&self) -> bool {
        self.exit == "124"
    }
}

impl Event {
    pub fn gate(&self) -> Option<&Gate> {
        match &self.progress {
            Progress::Gate(gate) => Some(gate),
            _ => None,
        }
    }

    pub fn failed_gate(&self) -> Option<&Gate> {
        self.gate().filter(|_| self.is_friction)
    }

    /// The line of a failed gate's log that best says what went wrong.
    pub fn error(&self) -> Option<&str> {
        let logged = self.failure.get().and_then(Failure::error);
        logged.or_else(|| self.gate()?.timed_out().then_some("timed out"))
    }

    pub fn fact(&self, label: &str) -> Option<&str> {
        self.facts.iter().find(|(own, _)| *own == label).map(|(_, fact)| fact.as_str())
    }

    /// One short word for a list column.
    pub fn kind(&self) -> &str {
        if self.gate().is_some() && !self.is_friction { "pass" } else { self.event_type.names().1 }
    }

    /// What happened, in words: `gate failed`, `task start`.
    pub fn title(&self) -> String {
        match self.gate() {
            Some(_) if self.is_friction => "gate failed".to_owned(),
            Some(_) => "gate passed".to_owned(),
            None => self.event_type.name().replace('_', " "),
        }
    }

    /// The text that best tells it from its neighbours.
    pub fn short_text(&self) -> &str {
        self.gate().map(|gate| gate.command.as_str()).filter(|command| !command.is_empty()).unwrap_or(&self.reason)
    }

    pub fn summary(&self) -> String {
        let exit = self.failed_gate().map(|gate| format!("(exit {})", gate.exit));
        text::join([self.title(), text::join([self.short_text(), &exit.unwrap_or_default()], " ")], ": ")
    }

    /// The summary, and a failed gate's error after it.
    pub fn summary_with_error(&self) -> String {
        text::join([&self.summary(), self.error().unwrap_or_default()], ": ")
    }
}
