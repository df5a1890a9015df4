//! A correction that no longer holds must not reach an agent by way of the report's other sections.
//! Only its own message or record is blanked: other text that happens to hold its words stays.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::correction::CorrectionId;
use crate::model::session::Session;
use crate::rules::correction::{Correction, Status};

pub struct Withheld(HashMap<CorrectionId, &'static str>);

impl Withheld {
    pub fn of(corrections: &[Arc<Correction>]) -> Self {
        let stand_in = |correction: &Arc<Correction>| {
            // A dismissed message was no correction, so it is plain history. A record still calls itself one.
            let is_recorded = || correction.sightings.iter().any(|seen| !seen.source.is_transcript());
            let words = match correction.status {
                Status::Retired => "(a retired correction)",
                Status::Dismissed if is_recorded() => "(a dismissed correction)",
                _ if correction.original.is_some() => "(a correction, since reworded)",
                _ => return None,
            };
            Some((correction.id, words))
        };
        Self(corrections.iter().filter_map(stand_in).collect())
    }

    /// What to say instead of the message or record with this id.
    pub fn in_place_of(&self, quoted: Option<CorrectionId>) -> Option<&'static str> {
        self.0.get(&quoted?).copied()
    }

    pub fn session(&self, session: &Session) -> Session {
        let mut session = session.clone();
        session.details.retain(|detail| self.in_place_of(detail.quotes).is_none());
        if let Some(words) = self.in_place_of(session.task_quotes) {
            session.task = Some(words.to_owned());
        }
        session
    }
}
