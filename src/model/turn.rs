//! One step of a conversation, whichever agent wrote it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::correction::CorrectionId;
use super::message::Arrival;

/// Stands for what was pasted into a message.
pub const PASTED: &str = "[pasted text]";

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub kind: TurnKind,
    /// Cleaned and masked. Whole, except that a tool call keeps only the start of a very long command.
    pub text: String,
    pub time: Option<Timestamp>,
    /// In its transcript, from 1; 0 where the transcript has no lines.
    pub line: u64,
    /// The conversation was rewound to before it.
    pub abandoned: bool,
    /// It is part of the work of a subagent that the conversation started.
    pub by_subagent: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[strum_discriminants(name(Step), derive(Serialize, schemars::JsonSchema))]
#[strum_discriminants(serde(rename_all = "lowercase"), schemars(inline, description = "What a turn is."))]
pub enum TurnKind {
    /// A person typed it.
    #[strum_discriminants(serde(rename = "message"))]
    Typed { id: CorrectionId, arrival: Arrival },
    /// A program prompted the agent: a script, a timer, another agent.
    Prompt,
    /// The agent's words, as Markdown. `ends_turn` is false where the records do not say.
    Answer { ends_turn: bool },
    /// The text is its command, or the path that it names.
    Call(ToolCall),
    /// The user stopped the agent, or refused a call and gave no reason.
    Interruption,
    /// What the agent wrote of the work while the user was away.
    Recap,
    /// The history was replaced by this summary, which may be empty.
    Compaction,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// As the agent names it.
    pub tool: String,
    pub action: ToolAction,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToolAction {
    /// The turn's text is a shell command.
    Run,
    /// The turn's text is the files changed, one on each line.
    Edit,
    /// The turn's text is a question put to the user.
    Ask,
    /// The turn's text is the heading of a plan put to the user, which is approved if the call succeeded.
    Plan,
    Other,
}

/// All that is kept of a tool call's output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub status: CallStatus,
    /// The first lines of a failed call's error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<Commit>,
    /// The addresses of the pull requests that it opened.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pull_requests: Vec<String>,
    /// The branch that it switched to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The subject that its command gives a commit, whether or not one was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit_subject: Option<String>,
    /// The line in which a command's output says that something failed, whatever its exit code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_line: Option<String>,
    /// The checks that a task runner said it was running.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub echoes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallStatus {
    /// No result has been recorded.
    #[default]
    Unknown,
    Succeeded,
    Failed,
    /// The user or a hook did not allow it, so it never ran.
    Refused,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(inline)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Agent,
    Tool,
}

impl Role {
    /// As search shows it, and as its filter is typed.
    pub fn word(self) -> &'static str {
        match self {
            Self::User => "you",
            Self::Agent => "agent",
            Self::Tool => "tool",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        [Self::User, Self::Agent, Self::Tool].into_iter().find(|role| role.word() == word)
    }
}

impl Turn {
    /// What it is headed with. The person is `user`: "You" on screen, and "User" in a report for an agent.
    pub fn label(&self, user: &'static str) -> &'static str {
        match self.kind {
            TurnKind::Prompt if self.by_subagent => "Prompt to a subagent",
            _ if self.by_subagent => "Subagent",
            TurnKind::Typed { .. } => user,
            TurnKind::Prompt => "A program",
            TurnKind::Answer { .. } | TurnKind::Call(_) => "Agent",
            TurnKind::Interruption => "Interrupted",
            TurnKind::Recap => "Recap",
            TurnKind::Compaction => "Compacted",
        }
    }

    pub fn call(&self) -> Option<&ToolCall> {
        if let TurnKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub fn role(&self) -> Role {
        match self.kind {
            TurnKind::Typed { .. } | TurnKind::Prompt | TurnKind::Interruption => Role::User,
            TurnKind::Answer { .. } | TurnKind::Recap | TurnKind::Compaction => Role::Agent,
            TurnKind::Call(_) => Role::Tool,
        }
    }
}
