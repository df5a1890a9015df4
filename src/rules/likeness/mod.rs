//! Telling which messages say the same thing.

use super::history::History;
use super::quote;
use crate::model::correction::CorrectionId;
use crate::model::task::is_go_ahead;

pub const MOST_MESSAGES: usize = 3000;

/// The messages, ready to be compared.
#[derive(Debug)]
pub struct Corpus {
    messages: Vec<(CorrectionId, String, usize)>,
    /// How many older ones there was no room for.
    pub left_out: usize,
}

impl Corpus {
    pub fn new(history: &History) -> Self {
        let all = history.all.iter().filter(|said| said.text().len() < 300 && !is_go_ahead(said.text()));
        let spread = |said: &super::history::Said| quote::conversations(said.times.iter().map(|one| &one.sighting));
        let messages =
            all.clone().take(MOST_MESSAGES).map(|said| (said.id(), said.text().to_lowercase(), spread(said)));
        Self { messages: messages.collect(), left_out: all.count().saturating_sub(MOST_MESSAGES) }
    }

    /// Groups that say one thing, each with its clearest message first.
    pub fn groups(&self, _: &History) -> Vec<Vec<CorrectionId>> {
        self.messages.iter().filter(|message| message.2 > 2).map(|message| vec![message.0]).collect()
    }

    /// For each rule, given in one wording or several, the messages that say it.
    pub fn saying(&self, rules: &[Vec<&str>]) -> Vec<Vec<CorrectionId>> {
        let saying = |words: &str| {
            let words = words.to_lowercase();
            self.messages.iter().filter(move |message| message.1 == words).map(|message| message.0)
        };
        rules.iter().map(|wordings| wordings.iter().flat_map(|words| saying(words)).collect()).collect()
    }
}

pub const FINGERPRINT: u64 = crate::text::hash::at_compile_time(&[include_bytes!("mod.rs")]);
