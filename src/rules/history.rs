//! The user's messages, with those of the same words taken together.

use std::collections::HashMap;
use std::sync::Arc;

use super::quote::Quote;
use crate::model::correction::CorrectionId;
use crate::model::message::Message;

/// Every time that the same words were typed.
#[derive(Clone, Debug)]
pub struct Said {
    /// Newest first, and never empty.
    pub times: Vec<Arc<Message>>,
}

impl Said {
    pub fn id(&self) -> CorrectionId {
        self.times[0].id
    }

    pub fn text(&self) -> &str {
        &self.times[0].text
    }

    pub fn quotes(&self) -> impl Iterator<Item = Quote> {
        self.times.iter().map(|message| Quote::from(&**message))
    }
}

#[derive(Debug, Default)]
pub struct History {
    /// The most recently typed first.
    pub all: Vec<Said>,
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
                None => history.all.push(Said { times: vec![message.clone()] }),
            }
        }
        history
    }

    pub fn get(&self, id: CorrectionId) -> Option<&Said> {
        self.positions.get(&id).map(|at| &self.all[*at])
    }

    /// Every time that one of these was typed.
    pub fn quotes(&self, ids: impl IntoIterator<Item = CorrectionId>) -> Vec<Quote> {
        ids.into_iter().filter_map(|id| self.get(id)).flat_map(Said::quotes).collect()
    }
}
