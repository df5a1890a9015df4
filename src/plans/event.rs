//! One event of a plan's journal.

use std::sync::OnceLock;

use jiff::Timestamp;
use strum::{AsRefStr, EnumString};

use super::failure::{self, Failure};
use crate::files::place::Place;
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub seq: u64,
    pub event_type: EventType,
    pub time: Option<Timestamp>,
    pub task: Option<String>,
    /// The reason that `derived` records, where it has the event; otherwise what happened, in a line.
    pub reason: String,
    /// The rest of what it recorded, labelled.
    pub facts: Vec<(&'static str, String)>,
    /// Its log or other evidence, as written.
    pub evidence_path: Option<String>,
    /// It shows trouble, so it has a row in triage.
    pub is_friction: bool,
    pub payload: Payload,
    /// What a failed gate's log says. A log never changes, so it is read once, as soon as it is there.
    pub failure: OnceLock<Failure>,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, AsRefStr, EnumString)]
#[strum(serialize_all = "snake_case")]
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
    #[strum(default, transparent)]
    Unknown(String),
}

impl EventType {
    pub fn named(name: &str) -> Self {
        match Self::from(name) {
            Self::Unknown(name) => Self::Unknown(text::safe_line(&name)),
            known => known,
        }
    }

    /// The journal's own name for it.
    pub fn name(&self) -> &str {
        self.as_ref()
    }

    /// One short word for a list's column.
    fn short_name(&self) -> &str {
        match self {
            Self::GateRun => "gate",
            Self::Adaptation => "adapt",
            Self::Intervention => "human",
            Self::TaskStart => "start",
            Self::Approval => "approve",
            Self::Amendment => "amend",
            Self::Observation => "note",
            Self::ControlPair => "control",
            Self::ResourceSample => "meter",
            Self::Selection => "select",
            Self::Reconciliation => "settle",
            Self::ViewRender => "render",
            Self::JournalRepair => "repair",
            Self::Delegation => "handed",
            Self::Refusal | Self::Blocker | Self::Unknown(_) => self.name(),
        }
    }
}

/// What an event records that bears on the plan's state.
#[derive(Clone, Debug, PartialEq)]
pub enum Payload {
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
        criteria: Vec<String>,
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
    /// A limit fails when it is exhausted, and passes once it has recovered.
    Limit {
        id: String,
        verdict: Verdict,
    },
    /// A control passes when its check was seen to fail before the change and to pass after it.
    Control {
        criterion: String,
        verdict: Verdict,
    },
    Reconciled {
        criteria: Vec<String>,
    },
    DelegationLaunched(String),
    DelegationEnded {
        id: String,
        verdict: Verdict,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    Fail,
    /// A review that is missing, a control that was only claimed, or a delegation that was cancelled.
    Inconclusive,
}

/// Something that can fail and later pass, such as a task's command or an invariant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Check<'a> {
    /// One short word for a list's column.
    kind: &'static str,
    task: Option<&'a str>,
    name: &'a str,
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
        match &self.payload {
            Payload::Gate(gate) => Some(gate),
            _ => None,
        }
    }

    pub fn failed_gate(&self) -> Option<&Gate> {
        self.gate().filter(|_| self.is_friction)
    }

    /// What it is a result of, and that result.
    pub fn check(&self) -> Option<(Check<'_>, Verdict)> {
        let of_task = |kind, name| Check { kind, task: self.task.as_deref(), name };
        let of_plan = |kind, name| Check { kind, task: None, name };
        Some(match &self.payload {
            Payload::Gate(gate) => {
                (of_task("gate", &gate.command), if self.is_friction { Verdict::Fail } else { Verdict::Pass })
            }
            Payload::Blocked => (of_task("blocker", ""), Verdict::Fail),
            Payload::Unblocked => (of_task("blocker", ""), Verdict::Pass),
            Payload::Invariant { id, verdict } => (of_plan("invar", id), *verdict),
            Payload::Review(verdict) => (of_plan("review", ""), *verdict),
            Payload::Limit { id, verdict } => (of_plan("limit", id), *verdict),
            Payload::Control { criterion, verdict } => (of_plan("control", criterion), *verdict),
            Payload::DelegationEnded { id, verdict } => (of_plan("handed", id), *verdict),
            _ => return None,
        })
    }

    /// Whether it is the kind of friction that the method copies into `derived`.
    pub fn is_derived(&self) -> bool {
        use EventType::{Adaptation, GateRun, Intervention, Refusal};
        self.is_friction && matches!(self.event_type, GateRun | Adaptation | Intervention | Refusal)
    }

    /// The method writes these after each task, and they say nothing of the work.
    pub fn is_bookkeeping(&self) -> bool {
        use EventType::{JournalRepair, ResourceSample, Selection, ViewRender};
        matches!(self.event_type, ViewRender | ResourceSample | Selection | JournalRepair)
            || matches!(self.payload, Payload::Invariant { verdict: Verdict::Pass, .. })
    }

    /// Why it happened, in the words that it records. A gate's are in its log.
    pub fn cause(&self) -> Option<&str> {
        let after_colons = |colons: usize| self.reason.splitn(colons + 1, ':').nth(colons).map(str::trim);
        let cause = match self.payload {
            Payload::Gate(_) | Payload::Control { .. } => None,
            Payload::Invariant { .. } | Payload::Review(_) | Payload::Limit { .. } => after_colons(2),
            Payload::DelegationEnded { .. } => self.fact("Note"),
            _ => Some(self.reason.as_str()).filter(|reason| !reason.starts_with("(no recorded ")),
        };
        cause.filter(|cause| !cause.is_empty())
    }

    /// The line of a failed gate's log that best says what went wrong.
    pub fn error(&self) -> Option<&str> {
        let logged = self.failure.get().and_then(Failure::error);
        logged.or_else(|| self.gate()?.timed_out().then_some("timed out"))
    }

    pub fn fact(&self, label: &str) -> Option<&str> {
        self.facts.iter().find(|(own, _)| *own == label).map(|(_, fact)| fact.as_str())
    }

    /// One short word for a list's column.
    pub fn kind(&self) -> &str {
        match self.check() {
            Some((_, Verdict::Pass)) if self.gate().is_some() => "pass",
            Some((check, _)) => check.kind,
            None => self.event_type.short_name(),
        }
    }

    /// What happened, in words: `gate failed`, `task start`.
    pub fn title(&self) -> String {
        match &self.payload {
            Payload::Gate(_) if self.is_friction => "gate failed".to_owned(),
            Payload::Gate(_) => "gate passed".to_owned(),
            Payload::Blocked => "blocker raised".to_owned(),
            Payload::Unblocked => "blocker resolved".to_owned(),
            Payload::Invariant { id, verdict: Verdict::Fail } => format!("invariant {id} failed"),
            Payload::Review(Verdict::Fail) => "critical review".to_owned(),
            Payload::Limit { id, verdict: Verdict::Fail } => format!("limit {id} exhausted"),
            Payload::Control { verdict: Verdict::Fail, .. } => "control proved nothing".to_owned(),
            Payload::DelegationEnded { id, verdict: Verdict::Fail } => text::join(["delegation", id, "failed"], " "),
            _ => self.event_type.name().replace('_', " "),
        }
    }

    /// The text that best tells it from its neighbours, beside its [`title`](Self::title).
    pub fn short_text(&self) -> &str {
        match &self.payload {
            Payload::Gate(gate) if !gate.command.is_empty() => &gate.command,
            Payload::Gate(_) | Payload::Control { .. } => &self.reason,
            _ if self.is_friction && !self.is_derived() => self.cause().unwrap_or_default(),
            _ => &self.reason,
        }
    }

    /// The event in a list's row. A gate's error comes first, since its command is often long and always the same.
    /// `width` is the room for it.
    pub fn headline(&self, width: usize) -> String {
        let task = self.task.as_deref().unwrap_or_default();
        match &self.payload {
            Payload::Gate(_) => text::join(
                [self.error().map_or("", |error| failure::without_prefix(error, width)), self.short_text(), task],
                " · ",
            ),
            _ if !self.is_friction || self.is_derived() => self.reason.clone(),
            Payload::Invariant { id, .. } | Payload::Limit { id, .. } if self.cause().is_some() => {
                text::join([self.short_text(), id], " · ")
            }
            _ => text::join([self.cause().unwrap_or(&self.summary()), task], " · "),
        }
    }

    pub fn summary(&self) -> String {
        text::join([self.title(), self.text_with_exit()], ": ")
    }

    /// The summary, with a failed gate's error before its command.
    pub fn summary_with_error(&self) -> String {
        text::join([self.title(), text::join([self.error().unwrap_or_default(), &self.text_with_exit()], " · ")], ": ")
    }

    fn text_with_exit(&self) -> String {
        let exit = self.failed_gate().map(|gate| format!("(exit {})", gate.exit));
        text::join([self.short_text(), &exit.unwrap_or_default()], " ")
    }
}
