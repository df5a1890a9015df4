//! One event of a plan's journal.

use jiff::Timestamp;

use crate::files::place::Place;
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub seq: u64,
    /// The journal's own name for it: `gate_run`, `refusal`.
    pub event_type: String,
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
    pub place: Place,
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
    Asked {
        question: String,
        answered: bool,
    },
    Approved {
        contract: String,
    },
    /// In force at once, or once the contract that it `awaits` is approved.
    Amended {
        invalidates: Vec<String>,
        awaits: Option<String>,
    },
    Blocked,
    Unblocked,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub criterion: String,
    pub command: String,
    pub exit: String,
    pub trust: String,
}

impl Event {
    pub fn gate(&self) -> Option<&Gate> {
        match &self.progress {
            Progress::Gate(gate) => Some(gate),
            _ => None,
        }
    }

    /// One short word for a list column.
    pub fn kind(&self) -> &str {
        match self.event_type.as_str() {
            "gate_run" if self.is_friction => "gate",
            "gate_run" => "pass",
            "adaptation" => "adapt",
            "intervention" => "human",
            "task_start" => "start",
            "observation" => "note",
            "amendment" => "amend",
            "approval" => "approve",
            "control_pair" => "control",
            "resource_sample" => "meter",
            "reconciliation" => "settle",
            "view_render" => "render",
            "journal_repair" => "repair",
            "selection" => "select",
            "delegation" => "handed",
            other => other,
        }
    }

    /// What happened, in words: `gate failed`, `task start`.
    pub fn title(&self) -> String {
        match self.gate() {
            Some(_) if self.is_friction => "gate failed".to_owned(),
            Some(_) => "gate passed".to_owned(),
            None => self.event_type.replace('_', " "),
        }
    }

    /// The text that best tells it from its neighbours.
    pub fn gist(&self) -> &str {
        self.gate().map(|gate| gate.command.as_str()).filter(|command| !command.is_empty()).unwrap_or(&self.reason)
    }

    pub fn summary(&self) -> String {
        let exit = self.gate().filter(|_| self.is_friction).map(|gate| format!("(exit {})", gate.exit));
        text::join([self.title(), text::join([self.gist(), &exit.unwrap_or_default()], " ")], ": ")
    }
}
