//! Reading conversations.

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::output::{Reply, SightingOutput};
use crate::model::message::{Arrival, Message};
use crate::report::snapshot::Snapshot;
use crate::text::query::Query;

/// Something the user typed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "message")]
pub struct MessageOutput {
    pub id: String,
    pub text: String,
    pub arrival: Arrival,
    /// The conversation was rewound to before it.
    pub abandoned: bool,
    #[serde(flatten)]
    pub sighting: SightingOutput,
}

impl From<&Message> for MessageOutput {
    fn from(message: &Message) -> Self {
        Self {
            id: message.id.to_string(),
            text: message.text.clone(),
            arrival: message.arrival,
            abandoned: message.abandoned,
            sighting: (&message.sighting).into(),
        }
    }
}

/// The typed messages that hold all the words of `query`, newest first.
pub fn messages(context: &Context, snapshot: &Snapshot, query: &str) -> Reply<Vec<MessageOutput>> {
    let query = Query::new(query);
    let found = snapshot.messages.iter().filter(|message| query.matches(&[&message.text]));
    Reply::new(context, found.map(|message| message.as_ref().into()).collect())
}

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<MessageOutput>>("messages", "messages");
}
