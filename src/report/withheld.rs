//! A correction that no longer holds must not reach an agent by way of the report's other sections.
//! Only its own message or record is blanked: other text that happens to hold its words stays.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::id::MessageId;
use crate::model::session::Session;
use crate::rules::{Rule, Rules, State};

const RETIRED: &str = "(a retired correction)";

#[derive(Default)]
pub struct Withheld {
    stand_ins: HashMap<MessageId, &'static str>,
    retired_words: Vec<String>,
}

impl Withheld {
    pub fn of(rules: &Rules) -> Self {
        let stand_in = |rule: &Arc<Rule>| {
            // A dismissed message was no correction, so it is plain history. A record still calls itself one.
            let is_recorded = || rule.sightings.iter().any(|seen| !seen.source.is_transcript());
            let words = match rule.state {
                State::Retired => RETIRED,
                State::Dismissed if is_recorded() => "(a dismissed correction)",
                _ if rule.original.is_some() => "(a correction, since reworded)",
                _ => return None,
            };
            Some((rule.message_id(), words))
        };
        let retired = rules.all.iter().filter(|rule| rule.state == State::Retired);
        Self {
            stand_ins: rules.all.iter().filter_map(stand_in).collect(),
            retired_words: retired.map(|rule| sentences(&rule.text)).collect(),
        }
    }

    /// What to say instead of the message or record with this id.
    pub fn in_place_of(&self, quoted: Option<MessageId>) -> Option<&'static str> {
        self.stand_ins.get(&quoted?).copied()
    }

    /// Whether the task is the message that a retired rule came from, or has such a rule among its sentences.
    pub fn holds_retired_rule(&self, task: &str, quotes: Option<MessageId>) -> bool {
        let task = sentences(task);
        self.in_place_of(quotes) == Some(RETIRED) || self.retired_words.iter().any(|rule| task.contains(rule))
    }

    /// A task as a list gives it. It is never blanked, since it is all that names its work.
    pub fn listed_task(&self, task: &str, quotes: Option<MessageId>) -> String {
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
