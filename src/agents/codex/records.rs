//! The fields of Codex's records that we read. All others are passed over without being decoded.

use serde::Deserialize;

use crate::agents::reading::Nested;
use crate::files::json::Json;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub timestamp: Json<'a>,
    pub ordinal: Json<'a>,
    pub payload: Nested<Payload<'a>>,
}

/// The payload of any record, or the item that a paginated event completes. Both name their fields alike.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub id: Json<'a>,
    pub cwd: Json<'a>,
    pub source: Json<'a>,

    // These describe the thread.
    pub session_id: Json<'a>,
    pub thread_source: Json<'a>,
    pub forked_from_id: Json<'a>,
    pub history_base: Json<'a>,
    pub git: Json<'a>,
    pub thread_name: Json<'a>,
    pub goal: Json<'a>,

    // These belong to turns and messages.
    pub turn_id: Json<'a>,
    pub item: Nested<Payload<'a>>,
    pub message: Json<'a>,
    #[serde(rename = "kind")]
    pub message_kind: Json<'a>,
    pub content: Json<'a>,
    pub phase: Json<'a>,
    pub last_agent_message: Json<'a>,
    pub reason: Json<'a>,
    pub num_turns: Json<'a>,

    // These belong to tool calls.
    pub call_id: Json<'a>,
    pub name: Json<'a>,
    pub server: Json<'a>,
    pub tool: Json<'a>,
    pub arguments: Json<'a>,
    pub input: Json<'a>,
    pub action: Json<'a>,
    pub command: Json<'a>,
    pub changes: Json<'a>,
    pub status: Json<'a>,
    pub success: Json<'a>,
    pub exit_code: Json<'a>,
    pub output: Json<'a>,
    pub aggregated_output: Json<'a>,
    pub stdout: Json<'a>,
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
    pub fn parts(&self) -> Vec<Json<'a>> {
        let text = |block: Json<'a>| if block.is_object() { block.get("text") } else { block };
        self.message.or(self.content).items().into_iter().map(text).collect()
    }

    pub fn is_from_the_user(&self) -> bool {
        matches!(self.kind.name(), "user_message" | "UserMessage")
    }
}
