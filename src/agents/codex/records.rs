//! The fields of Codex's records that we read. All others are passed over without being decoded.

use serde::Deserialize;

use crate::agents::reading::{Field, Nested};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Field<'a>,
    pub timestamp: Field<'a>,
    pub ordinal: Field<'a>,
    pub payload: Nested<Payload<'a>>,
}

/// The payload of any record, or the item that a paginated event completes. Both name their fields alike.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    pub kind: Field<'a>,
    pub id: Field<'a>,
    pub cwd: Field<'a>,
    pub source: Field<'a>,

    // These describe the thread.
    pub session_id: Field<'a>,
    pub thread_source: Field<'a>,
    pub forked_from_id: Field<'a>,
    pub history_base: Field<'a>,
    pub git: Field<'a>,
    pub thread_name: Field<'a>,
    pub goal: Field<'a>,

    // These belong to turns and messages.
    pub turn_id: Field<'a>,
    pub item: Nested<Payload<'a>>,
    pub message: Field<'a>,
    #[serde(rename = "kind")]
    pub message_kind: Field<'a>,
    pub content: Field<'a>,
    pub phase: Field<'a>,
    pub last_agent_message: Field<'a>,
    pub reason: Field<'a>,
    pub num_turns: Field<'a>,

    // These belong to tool calls.
    pub call_id: Field<'a>,
    pub name: Field<'a>,
    pub server: Field<'a>,
    pub tool: Field<'a>,
    pub arguments: Field<'a>,
    pub input: Field<'a>,
    pub action: Field<'a>,
    pub command: Field<'a>,
    pub changes: Field<'a>,
    pub status: Field<'a>,
    pub success: Field<'a>,
    pub exit_code: Field<'a>,
    pub output: Field<'a>,
    pub aggregated_output: Field<'a>,
    pub stdout: Field<'a>,
}

impl<'a> Record<'a> {
    /// The payload, if this is a record of `kind`.
    pub fn payload_of(&self, kind: &str) -> Option<&Payload<'a>> {
        self.payload.object().filter(|_| self.kind.name() == kind)
    }
}

impl<'a> Payload<'a> {
    /// What an event is about: itself in the legacy form, and its item in the paginated one.
    pub fn subject(&self) -> &Self {
        self.item.object().filter(|_| self.kind.name() == "item_completed").unwrap_or(self)
    }

    /// The text of a person's or the agent's message, in its parts.
    pub fn parts(&self) -> Vec<Field<'a>> {
        let text = |block: Field<'a>| if block.is_object() { block.get("text") } else { block };
        self.message.or(self.content).items().into_iter().map(text).collect()
    }

    pub fn is_from_the_user(&self) -> bool {
        matches!(self.kind.name(), "user_message" | "UserMessage")
    }
}
