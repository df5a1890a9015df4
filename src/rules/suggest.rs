//! Choosing what to suggest as rules.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::history::{History, SameWords};
use super::lasting;
use super::likeness::{self, Corpus};
use super::quote;
use super::store::DraftedRule;
use super::suggestion::{Kind, Suggestion};
use crate::model::correction::CorrectionId;
use crate::text::hash::at_compile_time;

/// Two conversations often agree by chance.
const LEAST_CONVERSATIONS: usize = 3;
const MOST_REPEATS: usize = 60;
const MOST_LASTING: usize = 60;
/// A longer message is a task with a rule somewhere in it.
const MOST_LASTING_BYTES: usize = 400;

/// Changes whenever the way of finding suggestions does, so that stored ones are known to be stale.
pub const FINGERPRINT: u64 =
    at_compile_time(&[include_bytes!("suggest.rs")]) ^ likeness::FINGERPRINT ^ lasting::FINGERPRINT;

/// What the messages alone suggest, before any decision. It is costly, so it is kept in the index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Suggestible {
    /// Each with its clearest message first.
    repeats: Vec<Vec<CorrectionId>>,
    /// The most like a rule first.
    lasting: Vec<CorrectionId>,
    /// How many older messages were not compared.
    pub left_out: usize,
}

/// What the user has dealt with already.
#[derive(Debug, Default)]
pub struct Settled {
    /// Suggestions and messages that were accepted or set aside.
    pub ids: HashSet<CorrectionId>,
    /// Messages that say a rule, or a suggestion that was dismissed.
    pub messages: HashSet<CorrectionId>,
    /// The messages of each dismissed suggestion.
    pub dismissed: Vec<HashSet<CorrectionId>>,
}

impl Settled {
    /// Whether it was decided on, mostly says what was, or is a dismissed suggestion that has grown.
    fn covers(&self, suggestion: &Suggestion) -> bool {
        let ids: HashSet<CorrectionId> = suggestion.messages.iter().map(|quote| quote.id).collect();
        self.ids.contains(&suggestion.id)
            || is_mostly_in(suggestion, &self.messages)
            || self.dismissed.iter().any(|old| 2 * old.intersection(&ids).count() > old.len())
    }
}

impl Suggestible {
    pub fn among(history: &History, corpus: &Corpus) -> Self {
        let mut repeats = corpus.groups(history);
        repeats.retain(|group| {
            let said = group.iter().filter_map(|id| history.get(*id));
            quote::conversations(said.flat_map(SameWords::not_resent)) >= LEAST_CONVERSATIONS
        });
        let is_short = |said: &&SameWords| said.text().len() <= MOST_LASTING_BYTES && !likeness::is_pasted(said.text());
        let short = history.all.iter().filter(is_short);
        let mut scored: Vec<(f32, CorrectionId)> =
            short.take(likeness::MOST_MESSAGES).map(|said| (lasting::score(said.text()), said.id())).collect();
        scored.retain(|(score, _)| *score >= lasting::SUGGESTED_FROM);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self { repeats, lasting: scored.into_iter().map(|(_, id)| id).collect(), left_out: corpus.left_out }
    }

    /// Every repeat, whatever the user has decided.
    pub fn repeats(&self, history: &History) -> impl Iterator<Item = Suggestion> {
        self.repeats.iter().filter_map(|group| {
            let messages = history.quotes(group.iter().copied());
            // It is named after its oldest message, so that its id lasts while it grows.
            let oldest = messages.iter().min_by_key(|quote| (quote.sighting.time, quote.id))?;
            let id = CorrectionId::of(&format!("repeat {}", oldest.id));
            Some(Suggestion::new(id, Kind::Repeat, messages[0].text.clone(), messages))
        })
    }

    /// Drafted rules, then repeats by their number of conversations, then lasting messages. Each message is in one.
    pub fn suggestions(&self, history: &History, drafts: &[DraftedRule], settled: &Settled) -> Vec<Suggestion> {
        let mut taken = HashSet::new();
        let mut all = Vec::new();
        for draft in drafts.iter().map(drafted).filter(|draft| !settled.covers(draft)) {
            let draft = draft.without(|id| taken.contains(id));
            taken.extend(draft.messages.iter().map(|quote| quote.id));
            all.extend(Some(draft).filter(|draft| !draft.messages.is_empty()));
        }
        all.sort_by_key(|suggestion| Reverse(suggestion.conversations));

        let open = self.repeats(history).filter(|repeat| !settled.covers(repeat) && !is_mostly_in(repeat, &taken));
        let mut repeats: Vec<Suggestion> =
            open.map(|repeat| repeat.without(|id| taken.contains(id) || settled.messages.contains(id))).collect();
        repeats.retain(|repeat| repeat.conversations >= LEAST_CONVERSATIONS);
        repeats.sort_by_key(|repeat| Reverse((repeat.conversations, repeat.messages[0].sighting.time)));
        taken.extend(repeats.iter().flat_map(|repeat| &repeat.messages).map(|quote| quote.id));
        all.extend(repeats.into_iter().take(MOST_REPEATS));

        let is_open =
            |id: &&CorrectionId| [&taken, &settled.ids, &settled.messages].iter().all(|ids| !ids.contains(id));
        let lasting = self.lasting.iter().filter(is_open).filter_map(|id| history.get(*id)).take(MOST_LASTING);
        all.extend(
            lasting
                .map(|said| Suggestion::new(said.id(), Kind::Lasting, said.text().to_owned(), said.quotes().collect())),
        );
        all
    }
}

pub fn drafted(DraftedRule { text, evidence }: &DraftedRule) -> Suggestion {
    Suggestion::new(CorrectionId::of(text), Kind::Drafted, text.clone(), evidence.clone())
}

fn is_mostly_in(suggestion: &Suggestion, ids: &HashSet<CorrectionId>) -> bool {
    2 * suggestion.messages.iter().filter(|quote| ids.contains(&quote.id)).count() >= suggestion.messages.len()
}
