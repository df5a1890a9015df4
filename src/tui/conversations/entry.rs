//! A row of the list.

use std::sync::Arc;

use crate::index::{Conversation, Hit};
use crate::tui::widgets::list::{Identity, Item};

pub enum Entry {
    /// In a search it heads its hits, and has the best of them.
    Conversation(Arc<Conversation>, Option<Hit>),
    Hit(Hit),
}

impl Entry {
    pub fn conversation(&self) -> &Arc<Conversation> {
        match self {
            Self::Conversation(conversation, _) => conversation,
            Self::Hit(hit) => &hit.conversation,
        }
    }

    /// The hit at which reading begins. There is none where only the conversation's name matches.
    pub fn hit(&self) -> Option<&Hit> {
        match self {
            Self::Conversation(_, best) => best.as_ref().filter(|hit| hit.matching_turns > 0),
            Self::Hit(hit) => Some(hit),
        }
    }

    pub fn is_conversation(&self) -> bool {
        matches!(self, Self::Conversation(..))
    }
}

impl Item for Entry {
    fn identity(&self) -> Identity {
        let (session, turn) =
            (&self.conversation().session, if let Self::Hit(hit) = self { Some(hit.turn) } else { None });
        Identity::of((session.source, &session.id, turn))
    }
}
