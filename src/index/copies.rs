//! Telling the messages that a fork or a resume copied from those that were typed.

use std::collections::HashMap;

use super::stored::StoredTranscript;
use super::tally::Typed;

/// Ends the search for a fork's first ancestor, should the records form a loop.
const MOST_GENERATIONS: usize = 64;

/// For each copy, by its transcript and turn, the transcript in which it was typed.
#[derive(Debug, Default)]
pub struct Copies(HashMap<(i64, usize), i64>);

impl Copies {
    /// `current` are the transcripts that conversations run through, and `superseded` the older copies of those.
    pub fn among(current: &[&StoredTranscript], superseded: &[&StoredTranscript]) -> Self {
        let parents: HashMap<&str, &str> = current
            .iter()
            .filter_map(|stored| Some((stored.about.id.as_str(), stored.about.forked_from.as_deref()?)))
            .collect();
        let ancestors = |id| std::iter::successors(Some(id), |id| parents.get(id).copied()).take(MOST_GENERATIONS);
        // Originals come before their forks, so that a message keeps its first time and place.
        let mut ordered = current.to_vec();
        ordered.sort_by_cached_key(|stored| {
            (ancestors(stored.about.id.as_str()).count(), stored.about.started, stored.about.last_active, &stored.name)
        });

        let mut copies = HashMap::new();
        let mut typed_in: HashMap<u64, i64> =
            HashMap::with_capacity(current.iter().map(|stored| stored.typed.len()).sum());
        for stored in ordered.into_iter().chain(superseded.iter().copied()) {
            for typed in &stored.typed {
                let original = typed.keys.iter().find_map(|key| typed_in.get(key).copied());
                copies.extend(original.map(|original| ((stored.id, typed.turn), original)));
                typed_in.extend(typed.keys.iter().map(|key| (*key, original.unwrap_or(stored.id))));
            }
        }
        Self(copies)
    }

    pub fn original_of(&self, transcript: &StoredTranscript, typed: &Typed) -> Option<i64> {
        self.0.get(&(transcript.id, typed.turn)).copied()
    }
}
