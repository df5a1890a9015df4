//! The user's messages, with those of the same words taken together.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::SignedDuration;

use crate::model::correction::Sighting;
use crate::model::id::MessageId;
use crate::model::message::Message;
use crate::rules::Quote;

/// A prompt history notes a message as it is sent, and a transcript may date it from when the agent took it up.
const QUEUED_WITHIN: SignedDuration = SignedDuration::from_hours(1);

/// In how many conversations they were typed. Where an agent's prompt history names none, a day counts as one.
pub fn conversations<'a>(sightings: impl IntoIterator<Item = &'a Sighting>) -> usize {
    let day = |seen: &Sighting| seen.time.filter(|_| seen.session.is_none()).map(|time| time.as_second() / 86_400);
    sightings.into_iter().map(|seen| (seen.source, &seen.session, day(seen))).collect::<HashSet<_>>().len()
}

/// Every time that the same words were typed.
#[derive(Clone, Debug)]
pub struct SameWords {
    /// Newest first, and never empty.
    pub times: Vec<Arc<Message>>,
}

impl SameWords {
    pub fn id(&self) -> MessageId {
        self.times[0].id
    }

    pub fn text(&self) -> &str {
        &self.times[0].text
    }

    /// Without the times when it was only sent again, as after an error or to a second agent.
    pub fn not_resent(&self) -> impl Iterator<Item = &Sighting> {
        let is_resent = |at: usize| {
            self.times.get(at + 1).is_some_and(|earlier| self.times[at].sighting.is_resend_of(&earlier.sighting))
        };
        (0..self.times.len()).filter(move |at| !is_resent(*at)).map(|at| &self.times[at].sighting)
    }

    /// Whether one of these times is the one that `other` tells of.
    pub fn has_twin_of(&self, other: &Sighting) -> bool {
        self.times.iter().any(|one| one.sighting.time == other.time || one.sighting.is_within(QUEUED_WITHIN, other))
    }

    pub fn quotes(&self) -> impl Iterator<Item = Quote> {
        self.times.iter().map(|message| Quote::from(&**message))
    }
}

#[derive(Debug, Default)]
pub struct History {
    /// The most recently typed first.
    pub all: Vec<SameWords>,
    positions: HashMap<MessageId, usize>,
}

impl History {
    /// `messages` come newest first.
    pub fn new(messages: &[Arc<Message>]) -> Self {
        let mut history = Self::default();
        for message in messages {
            let at = *history.positions.entry(message.id).or_insert(history.all.len());
            match history.all.get_mut(at) {
                Some(said) => said.times.push(message.clone()),
                None => history.all.push(SameWords { times: vec![message.clone()] }),
            }
        }
        history
    }

    pub fn get(&self, id: MessageId) -> Option<&SameWords> {
        self.positions.get(&id).map(|at| &self.all[*at])
    }

    /// Every time that one of these was typed.
    pub fn quotes(&self, ids: impl IntoIterator<Item = MessageId>) -> Vec<Quote> {
        ids.into_iter().filter_map(|id| self.get(id)).flat_map(SameWords::quotes).collect()
    }
}
