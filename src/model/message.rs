//! What a person typed to an agent.

use super::correction::{CorrectionId, Sighting};
use super::flag::Flag;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Arrival {
    Turn,
    Queued,
    Interruption,
    Rejection,
    Command,
    Answer,
}

impl Arrival {
    pub fn name(self) -> &'static str {
        match self {
            Self::Turn => "turn",
            Self::Queued => "queued",
            Self::Interruption => "interruption",
            Self::Rejection => "rejection",
            Self::Command => "command",
            Self::Answer => "answer",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub id: CorrectionId,
    pub text: String,
    pub arrival: Arrival,
    pub sighting: Sighting,
    /// How many messages came before it in its conversation.
    pub position: usize,
    /// What the agent had just said or done.
    pub after: Option<String>,
    /// How the agent's reply began.
    pub reply: Option<String>,
    /// The conversation was rewound to before it.
    pub abandoned: bool,
    pub flag: Option<Flag>,
}

#[cfg(test)]
impl Message {
    /// In the middle of a conversation, with nothing else known of it.
    pub fn saying(words: &str) -> Self {
        Self {
            id: CorrectionId::of(words),
            text: words.to_owned(),
            arrival: Arrival::Turn,
            sighting: Sighting { source: super::source::Source::User, session: None, time: None, place: None },
            position: 1,
            after: None,
            reply: None,
            abandoned: false,
            flag: None,
        }
    }
}
