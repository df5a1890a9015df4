//! Words that must not reach an agent by way of the report's other sections.

use std::collections::HashMap;
use std::sync::Arc;

use super::Request;
use super::snapshot::Snapshot;
use crate::model::correction::CorrectionId;
use crate::model::history::Day;
use crate::model::session::Session;
use crate::rules::correction::Status;
use crate::text;
use crate::text::outline::Element;

pub struct Withheld {
    by_id: HashMap<CorrectionId, &'static str>,
    /// How each retired correction begins: a trail also holds the command that recorded it.
    openings: Vec<String>,
}

impl Withheld {
    const RETIRED: &str = "(a retired correction)";

    pub fn of(snapshot: &Snapshot, request: &Request) -> Self {
        let mut withheld = Self { by_id: HashMap::new(), openings: Vec::new() };
        for correction in &snapshot.corrections {
            if correction.status == Status::Retired {
                let words = text::collapse(correction.original.as_ref().unwrap_or(&correction.text));
                withheld.by_id.insert(correction.id, Self::RETIRED);
                withheld.openings.extend((words.len() >= 12).then(|| words[..words.ceil_char_boundary(48)].to_owned()));
            } else if correction.status == Status::Candidate && !request.candidates {
                withheld.by_id.insert(correction.id, "(an unreviewed message)");
            } else if correction.original.is_some() {
                withheld.by_id.insert(correction.id, "(a correction, since reworded)");
            }
        }
        withheld
    }

    pub fn reason(&self, quotes: Option<CorrectionId>, words: &str) -> Option<&'static str> {
        match quotes {
            Some(id) => self.by_id.get(&id).copied(),
            None if self.openings.is_empty() => None,
            None => {
                let words = text::collapse(words);
                self.openings.iter().any(|opening| words.contains(opening)).then_some(Self::RETIRED)
            }
        }
    }

    pub fn session(&self, session: &Session) -> Arc<Session> {
        let mut session = session.clone();
        session.details.retain(|detail| self.reason(detail.quotes, &detail.text).is_none());
        let reason = |task: &String| self.reason(session.task_quotes, task).or_else(|| self.reason(None, task));
        if let Some(reason) = session.task.as_ref().and_then(reason) {
            session.task = Some(reason.to_owned());
        }
        Arc::new(session)
    }

    /// A daily report may quote a correction, and so may a conversation's task.
    pub fn day(&self, mut day: Day) -> Day {
        for words in day.reports.iter_mut().flatten().flat_map(Element::words_mut).chain(&mut day.sessions) {
            if let Some(reason) = self.reason(None, words) {
                reason.clone_into(words);
            }
        }
        day
    }
}
