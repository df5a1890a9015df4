//! What a person typed to an agent.

use super::correction::Sighting;
use super::flag::Flag;
use super::id::MessageId;
use crate::text;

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
    pub id: MessageId,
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

impl Message {
    /// Words that are known without their conversation. `None` if they are blank.
    pub fn alone(raw: &str, sighting: Sighting) -> Option<Self> {
        let (id, text) = (MessageId::of(raw), Some(text::safe(raw)).filter(|text| !text.is_empty())?);
        let arrival = Arrival::Turn;
        Some(Self { id, text, arrival, sighting, position: 1, after: None, reply: None, abandoned: false, flag: None })
    }

    /// In the middle of a conversation, with nothing else known of it.
    #[cfg(test)]
    pub fn saying(words: &str) -> Self {
        Self::alone(words, Sighting { source: super::source::Source::User, session: None, time: None, place: None })
            .unwrap()
    }
}
