//! Telling when two findings say the same.

use std::collections::{BTreeSet, HashMap};

use crate::text;

/// How many groups a finding is compared with for each of its words. It keeps grouping linear: a word that more
/// groups share is too common to tell them apart.
const GROUPS_PER_WORD: usize = 32;

/// The words that carry a finding's meaning.
#[derive(Clone, Debug)]
pub struct Gist(BTreeSet<String>);

impl Gist {
    pub fn of(finding: &str) -> Self {
        const FILLER: [&str; 22] = [
            "the", "and", "was", "were", "that", "this", "with", "for", "not", "but", "its", "had", "has", "are",
            "from", "which", "when", "did", "does", "only", "because", "into",
        ];
        let lower = finding.to_lowercase();
        let latin = lower
            .split(|c: char| !c.is_alphanumeric() || text::is_cjk(c))
            .filter(|word| word.len() > 2 && !FILLER.contains(word));
        let stems = latin.map(|word| {
            ["ing", "ed", "es", "s", "e"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word).to_owned()
        });
        let wide: Vec<char> = lower.chars().filter(|&c| text::is_cjk(c) && c.is_alphabetic()).collect();
        Self(stems.chain(wide.windows(2).map(String::from_iter)).collect())
    }

    /// How many words the two have in common.
    pub fn shared(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }

    /// From 0 to 1, or `None` where the two have too little in common to mention.
    pub fn likeness(&self, other: &Self) -> Option<f32> {
        let shared = self.shared(other);
        let likeness = shared as f32 / self.0.len().min(other.0.len()).max(1) as f32;
        (shared >= 3 && likeness >= 0.6 || shared > 0 && self.0 == other.0).then_some(likeness)
    }

    /// Whether the two have three quarters of their words in common.
    pub fn is_rewording_of(&self, other: &Self) -> bool {
        let shared = self.shared(other);
        shared >= 3 && shared * 4 >= self.0.union(&other.0).count() * 3
    }

    /// Whether it has most of the words of `original`, and next to none of its own.
    pub fn only_repeats(&self, original: &Self) -> bool {
        let shared = self.shared(original);
        shared * 2 > original.0.len() && (self.0.len() - shared) * 3 <= shared
    }
}

/// Puts each item in the first group whose first finding is like its own.
pub fn group<T>(items: impl IntoIterator<Item = (Gist, T)>) -> Vec<Vec<T>> {
    let mut groups: Vec<(Gist, Vec<T>)> = Vec::new();
    let mut groups_with: HashMap<String, Vec<usize>> = HashMap::new();
    for (gist, item) in items {
        let lists = gist.0.iter().filter_map(|word| groups_with.get(word));
        let near: BTreeSet<usize> = lists.flat_map(|list| list.iter().rev().take(GROUPS_PER_WORD)).copied().collect();
        if let Some(at) = near.into_iter().find(|&at| groups[at].0.likeness(&gist).is_some()) {
            groups[at].1.push(item);
        } else {
            for word in &gist.0 {
                groups_with.entry(word.clone()).or_default().push(groups.len());
            }
            groups.push((gist, vec![item]));
        }
    }
    groups.into_iter().map(|(_, items)| items).collect()
}
