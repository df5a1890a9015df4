//! Telling which messages say the same thing. `docs/rules.md` has the method and how well it works.

mod cluster;
mod pasted;
mod terms;
#[cfg(test)]
mod tests;
mod vector;

use std::collections::HashMap;

pub use self::pasted::is_pasted;
use self::terms::Term;
use self::vector::{Space, Vector};
use super::history::{History, SameWords};
use super::{courtesy, lasting};
use crate::model::correction::CorrectionId;
use crate::model::task::is_go_ahead;
use crate::text::hash::at_compile_time;

/// Grouping takes time and memory by the square of this.
pub const MOST_MESSAGES: usize = 3000;
/// Anything longer is a task, or something pasted.
const MOST_CHARACTERS: usize = 300;
const MOST_LINES: usize = 4;
/// How alike the messages of a group are, on average.
const GROUPED_FROM: f32 = 0.43;
/// So many different messages do not meet by chance.
const SURE_FROM: usize = 8;
/// A word is common if this many messages have it for each one in the group.
const COMMON_FROM: usize = 4;
/// A term makes a message clearer only if more than this share of the others have it.
const STRAY_TERM: f32 = 0.15;
/// Messages this like a rule lend it their words, since people seldom complain in the words of the rule.
const LENDS_FROM: f32 = 0.5;
/// What those words count for beside the rule's own, once three messages have lent them.
const LENT_WEIGHT: f32 = 0.7;
const SAYS_FROM: f32 = 0.55;

/// Changes whenever the method does, so that stored groups are known to be stale.
pub const FINGERPRINT: u64 = at_compile_time(&[
    include_bytes!("mod.rs"),
    include_bytes!("cluster.rs"),
    include_bytes!("pasted.rs"),
    include_bytes!("terms.rs"),
    include_bytes!("vector.rs"),
    include_bytes!("../clauses.rs"),
    include_bytes!("../courtesy.rs"),
]);

/// The newest short messages, ready to be compared.
#[derive(Debug)]
pub struct Corpus {
    ids: Vec<CorrectionId>,
    terms: Vec<Vec<Term>>,
    space: Space,
    /// How many older ones there was no room for.
    pub left_out: usize,
}

impl Corpus {
    pub fn new(history: &History) -> Self {
        let mut short = history.all.iter().filter(|said| is_short_prose(said.text()));
        let with_terms = short.by_ref().map(|said| (said.id(), terms::of(said.text())));
        let (ids, terms): (Vec<_>, Vec<_>) =
            with_terms.filter(|(_, terms)| !terms.is_empty()).take(MOST_MESSAGES).unzip();
        Self { ids, space: Space::new(&terms), terms, left_out: short.count() }
    }

    /// Every message in a group of those that say one thing, each with its clearest message first.
    pub fn groups(&self, history: &History) -> Vec<Vec<CorrectionId>> {
        let row = |at: usize| self.space.likeness(&self.space.vectors[at]);
        // Most messages are like no other, and need no place in the table.
        let (paired, mut alone): (Vec<usize>, Vec<usize>) =
            (0..self.ids.len()).partition(|at| row(*at).iter().filter(|like| **like >= GROUPED_FROM).count() > 1);
        let table = paired.iter().map(|at| row(*at)).map(|row| paired.iter().map(|other| row[*other]).collect());
        let mut groups = Vec::new();
        for members in cluster::groups(table.collect(), GROUPED_FROM) {
            let group: Vec<usize> = members.into_iter().map(|at| paired[at]).collect();
            if self.met_by_chance(&group) {
                alone.extend(group);
            } else {
                groups.push(self.clearest_first(&group, history));
            }
        }
        groups.extend(alone.into_iter().map(|at| vec![self.ids[at]]));
        groups
    }

    /// In how many of these messages each term is.
    fn holders(&self, group: &[usize]) -> HashMap<&str, usize> {
        let mut holders: HashMap<&str, usize> = HashMap::new();
        group.iter().flat_map(|at| &self.terms[*at]).for_each(|term| *holders.entry(&term.stem).or_default() += 1);
        holders
    }

    /// A few messages that have nothing in common but one word, which many others have too.
    fn met_by_chance(&self, group: &[usize]) -> bool {
        let shared: Vec<_> = self.holders(group).into_iter().filter(|(_, count)| 2 * count > group.len()).collect();
        let [(only, _)] = shared[..] else { return false };
        let having = || self.terms.iter().filter(|terms| terms.iter().any(|term| term.stem == only)).count();
        (2..SURE_FROM).contains(&group.len()) && having() > COMMON_FROM * group.len()
    }

    /// The clearest has the terms that the others share and few more, and is put as a plain request.
    fn clearest_first(&self, group: &[usize], history: &History) -> Vec<CorrectionId> {
        let holders = self.holders(group);
        let clearness = |at: usize| {
            let text = history.get(self.ids[at]).map_or("", SameWords::text);
            let share = |term: &Term| (holders[&*term.stem] - 1) as f32 / group.len() as f32;
            let typical: f32 = self.terms[at].iter().map(|term| share(term) - STRAY_TERM).sum();
            let request = courtesy::without(text);
            let idle_words = request.split_whitespace().count().saturating_sub(self.terms[at].len() + 2);
            let faults =
                [request.contains('?'), request.contains(['/', '#', '"']), text.split_whitespace().count() < 2];
            typical + 0.3 * lasting::score(text)
                - 0.04 * idle_words as f32
                - 0.003 * (text.len() as f32 - request.len() as f32)
                - 0.3 * faults.iter().filter(|has| **has).count() as f32
        };
        let mut ranked: Vec<(f32, CorrectionId)> = group.iter().map(|at| (clearness(*at), self.ids[*at])).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        ranked.into_iter().map(|(_, id)| id).collect()
    }

    /// For each rule, given in one wording or several, the messages that say it. A message says one rule at most.
    pub fn saying(&self, rules: &[Vec<&str>]) -> Vec<Vec<CorrectionId>> {
        let wordings = rules.iter().enumerate().flat_map(|(rule, all)| all.iter().map(move |words| (rule, words)));
        let (owners, own): (Vec<usize>, Vec<Vector>) =
            wordings.map(|(rule, words)| (rule, self.space.vector(&terms::of(words)))).unzip();
        let widen = |(own, lenders): (&Vector, Vec<(usize, f32)>)| {
            let lent = Vector::blend(lenders.iter().map(|(at, like)| (&self.space.vectors[*at], *like)));
            Vector::blend([(own, 1.0), (&lent, LENT_WEIGHT * lenders.len().min(3) as f32 / 3.0)])
        };
        let widened: Vec<Vector> = own.iter().zip(self.nearest(&own, LENDS_FROM)).map(widen).collect();
        let mut saying = vec![Vec::new(); rules.len()];
        for (rule, messages) in owners.into_iter().zip(self.nearest(&widened, SAYS_FROM)) {
            saying[rule].extend(messages.into_iter().map(|(at, _)| self.ids[at]));
        }
        saying
    }

    /// For each of `vectors`, the messages that are nearer to it than to another and `least` alike, and how alike.
    fn nearest(&self, vectors: &[Vector], least: f32) -> Vec<Vec<(usize, f32)>> {
        let mut best: Vec<Option<(usize, f32)>> = vec![None; self.ids.len()];
        for (number, vector) in vectors.iter().enumerate() {
            for (best, like) in best.iter_mut().zip(self.space.likeness(vector)) {
                if like > best.map_or(least, |(_, so_far)| so_far) {
                    *best = Some((number, like));
                }
            }
        }
        let mut nearest = vec![Vec::new(); vectors.len()];
        for (at, (number, like)) in best.into_iter().enumerate().filter_map(|(at, best)| Some((at, best?))) {
            nearest[number].push((at, like));
        }
        nearest
    }
}

/// Not a go-ahead, a long request, or a line from a log or a shell.
fn is_short_prose(text: &str) -> bool {
    let is_short = text.chars().nth(MOST_CHARACTERS).is_none() && text.lines().nth(MOST_LINES).is_none();
    is_short && !is_go_ahead(text) && !is_pasted(text)
}
