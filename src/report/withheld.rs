//! A correction that no longer holds must not reach an agent by way of the report's other sections.
//! Only its own message or record is blanked: other text that happens to hold its words stays.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::correction::CorrectionId;
use crate::model::session::Session;
use crate::rules::correction::{Correction, Status};

const RETIRED: &str = "(a retired correction)";

#[derive(Default)]
pub struct Withheld {
    stand_ins: HashMap<CorrectionId, &'static str>,
    retired_words: Vec<String>,
}

impl Withheld {
    pub fn of(corrections: &[Arc<Correction>]) -> Self {
        let stand_in = |correction: &Arc<Correction>| {
            // A dismissed message was no correction, so it is plain history. A record still calls itself one.
            let is_recorded = || correction.sightings.iter().any(|seen| !seen.source.is_transcript());
            let words = match correction.status {
                Status::Retired => RETIRED,
                Status::Dismissed if is_recorded() => "(a dismissed correction)",
                _ if correction.original.is_some() => "(a correction, since reworded)",
                _ => return None,
            };
            Some((correction.id, words))
        };
        let retired = corrections.iter().filter(|correction| correction.status == Status::Retired);
        Self {
            stand_ins: corrections.iter().filter_map(stand_in).collect(),
            retired_words: retired.map(|correction| sentences(&correction.text)).collect(),
        }
    }

    /// What to say instead of the message or record with this id.
    pub fn in_place_of(&self, quoted: Option<CorrectionId>) -> Option<&'static str> {
        self.stand_ins.get(&quoted?).copied()
    }

    /// Whether the task is the message that a retired rule came from, or has such a rule among its sentences.
    pub fn holds_retired_rule(&self, task: &str, quotes: Option<CorrectionId>) -> bool {
        let task = sentences(task);
        self.in_place_of(quotes) == Some(RETIRED) || self.retired_words.iter().any(|rule| task.contains(rule))
    }

    /// A task as a list gives it. It is never blanked, since it is all that names its work.
    pub fn listed_task(&self, task: &str, quotes: Option<CorrectionId>) -> String {
        if self.holds_retired_rule(task, quotes) { format!("(holds a retired rule) {task}") } else { task.to_owned() }
    }

    pub fn session(&self, session: &Session) -> Session {
        let mut session = session.clone();
        session.details.retain(|detail| self.in_place_of(detail.quotes).is_none());
        session
    }

    /// As [`Self::session`], for a list.
    pub fn listed(&self, session: &Session) -> Session {
        let task = session.task.as_deref().map(|task| self.listed_task(task, session.task_quotes));
        Session { task, ..self.session(session) }
    }
}

/// In lower case, with a line end on both sides of each sentence, so that only whole ones match.
fn sentences(words: &str) -> String {
    let each = words.split(['.', '!', ';', '。', '\n']).map(|sentence| sentence.trim().to_lowercase());
    format!("\n{}\n", crate::text::join(each, "\n"))
}
