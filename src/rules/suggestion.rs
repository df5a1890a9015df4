//! Something that the user might want as a rule.

use serde::Serialize;

use super::correction::{Correction, Status};
use super::quote::{self, Quote};
use crate::model::correction::CorrectionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "suggestion_kind")]
pub enum Kind {
    /// A rule worded by the user's own agent.
    Drafted,
    /// Messages that say the same thing in three conversations or more.
    Repeat,
    /// One message that reads like a rule.
    Lasting,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Drafted => "drafted",
            Self::Repeat => "repeat",
            Self::Lasting => "lasting",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    /// It stays the same once the suggestion is a rule. A lasting one has its message's.
    pub id: CorrectionId,
    pub kind: Kind,
    pub text: String,
    pub conversations: usize,
    /// Newest first, and never empty.
    pub messages: Vec<Quote>,
}

impl Suggestion {
    pub fn new(id: CorrectionId, kind: Kind, text: String, mut messages: Vec<Quote>) -> Self {
        messages.sort_by_key(|quote| std::cmp::Reverse(quote.sighting.time));
        let conversations = quote::conversations(messages.iter().map(|quote| &quote.sighting));
        Self { id, kind, text, conversations, messages }
    }

    pub fn without(mut self, is_elsewhere: impl Fn(&CorrectionId) -> bool) -> Self {
        self.messages.retain(|quote| !is_elsewhere(&quote.id));
        Self::new(self.id, self.kind, self.text, self.messages)
    }

    /// The candidate that it amounts to.
    pub fn correction(&self) -> Correction {
        let sightings = self.messages.iter().rev().map(|quote| quote.sighting.clone()).collect();
        let evidence = if self.kind == Kind::Lasting { Vec::new() } else { self.messages.clone() };
        Correction { evidence, ..Correction::new(self.id, self.text.clone(), Status::Candidate, sightings) }
    }
}
