//! The user's messages, with those of the same words taken together.

use std::collections::HashMap;
use std::sync::Arc;

use super::correction;
use super::quote::Quote;
use crate::model::correction::{CorrectionId, Sighting};
use crate::model::message::Message;

/// Every time that the same words were typed.
#[derive(Clone, Debug)]
pub struct SameWords {
    /// Newest first, and never empty.
    pub times: Vec<Arc<Message>>,
}

impl SameWords {
    pub fn id(&self) -> CorrectionId {
        self.times[0].id
    }

    pub fn text(&self) -> &str {
        &self.times[0].text
    }

    /// Without the times when it was only sent again, as after an error or to a second agent.
    pub fn not_resent(&self) -> impl Iterator<Item = &Sighting> {
        let is_resent = |at: usize| {
            self.times
                .get(at + 1)
                .is_some_and(|earlier| correction::is_resent(&earlier.sighting, &self.times[at].sighting))
        };
        (0..self.times.len()).filter(move |at| !is_resent(*at)).map(|at| &self.times[at].sighting)
    }

    pub fn quotes(&self) -> impl Iterator<Item = Quote> {
        self.times.iter().map(|message| Quote::from(&**message))
    }
}

#[derive(Debug, Default)]
pub struct History {
    /// The most recently typed first.
    pub all: Vec<SameWords>,
    positions: HashMap<CorrectionId, usize>,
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

    pub fn get(&self, id: CorrectionId) -> Option<&SameWords> {
        self.positions.get(&id).map(|at| &self.all[*at])
    }

    /// Every time that one of these was typed.
    pub fn quotes(&self, ids: impl IntoIterator<Item = CorrectionId>) -> Vec<Quote> {
        ids.into_iter().filter_map(|id| self.get(id)).flat_map(SameWords::quotes).collect()
    }
}
