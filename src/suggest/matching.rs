//! Telling which messages say a rule.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::history::History;
use super::likeness::{MOST_MESSAGES, Space};
use super::tokens::{self, Term};
use super::wish;
use crate::model::id::MessageId;
use crate::rules::{Origin, Rule};

/// How like a rule a message, or one of its sentences, must be to say it.
const SAYS_FROM: f32 = 0.5;
/// A file may hold a hundred rules, and among so many some message is near one by chance.
const SAYS_HAND_WRITTEN_FROM: f32 = 0.6;
/// How like a rule a worded suggestion must be to add nothing to it.
const SAME_FROM: f32 = 0.7;

/// The newest messages and their sentences, ready to be compared with rules.
#[derive(Debug, Default)]
pub struct Matcher {
    /// For each text of the space, the message that it is, or is a sentence of.
    owners: Vec<MessageId>,
    terms: Vec<Vec<Term>>,
    space: Space,
    /// The messages that there was no room for.
    pub left_out: HashSet<MessageId>,
}

impl Matcher {
    pub fn new(history: &History) -> Self {
        let mut prose = history.all.iter().filter(|said| wish::could_be_one(said.text()));
        let (mut owners, mut terms) = (Vec::new(), Vec::new());
        for said in prose.by_ref().take(MOST_MESSAGES) {
            let mut parts: Vec<&str> = tokens::sentences(said.text()).collect();
            if parts.len() > 1 {
                parts.push(said.text());
            }
            // A quotation is usually of the agent's own words.
            let is_own = |part: &&str| !part.starts_with(['"', '“', '>']) && !tokens::is_pasted(part);
            for part in parts.into_iter().filter(is_own).filter(|part| !wish::reports_a_failure(part)) {
                owners.push(said.id());
                terms.push(tokens::terms(part));
            }
        }
        Self { owners, space: Space::new(&terms), terms, left_out: prose.map(|said| said.id()).collect() }
    }

    /// For each rule, the messages that say it in its present words or its first. A message says one rule at most.
    pub fn saying(&self, rules: &[Arc<Rule>]) -> Vec<Vec<MessageId>> {
        let mut nearest: HashMap<MessageId, (usize, f32)> = HashMap::new();
        let wordings = rules
            .iter()
            .enumerate()
            .flat_map(|(at, rule)| [&rule.text].into_iter().chain(&rule.original).map(move |words| (at, words)));
        for (rule, words) in wordings {
            let least = if rules[rule].origin == Origin::File { SAYS_HAND_WRITTEN_FROM } else { SAYS_FROM };
            let terms = tokens::terms(words);
            for (at, likeness) in self.space.likeness(&self.space.vector(&terms)).into_iter().enumerate() {
                let is_nearest = || nearest.get(&self.owners[at]).is_none_or(|(_, so_far)| likeness > *so_far);
                if likeness > least && is_nearest() && share_enough(&terms, &self.terms[at]) {
                    nearest.insert(self.owners[at], (rule, likeness));
                }
            }
        }
        let mut saying = vec![Vec::new(); rules.len()];
        nearest.into_iter().for_each(|(message, (rule, _))| saying[rule].push(message));
        saying
    }
}

/// One word in common is chance, unless the rule has no other to speak of: "its loaded" does not say "Wait for the
/// page to load".
fn share_enough(rule: &[Term], message: &[Term]) -> bool {
    let is_same = |a: &Term, b: &Term| a.stem.chars().take(4).eq(b.stem.chars().take(4));
    let (shared, missing): (Vec<&Term>, Vec<&Term>) =
        rule.iter().partition(|term| message.iter().any(|other| is_same(term, other)));
    shared.len() >= 2 || missing.iter().all(|term| term.is_general)
}

/// For each of `texts`, whether one of `rules` says the same already.
pub fn are_covered(texts: &[&str], rules: &[&str]) -> Vec<bool> {
    if texts.is_empty() {
        return Vec::new();
    }
    let space = Space::new(&rules.iter().map(|rule| tokens::terms(rule)).collect::<Vec<_>>());
    let is_covered =
        |text: &&str| space.likeness(&space.vector(&tokens::terms(text))).iter().any(|like| *like >= SAME_FROM);
    texts.iter().map(is_covered).collect()
}
