//! How alike two texts are: the cosine of their terms, weighted by inverse document frequency.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::tokens::Term;

/// Of the different messages, the newest this many are compared. Grouping takes time and memory by its square.
pub const MOST_MESSAGES: usize = 3000;
/// What a general word counts for, beside any other.
const GENERAL_WEIGHT: f32 = 0.6;
/// Below 1, so that one rare word does not outweigh the rest of a short message.
const IDF_POWER: f32 = 0.7;
/// A stem is known by its prefixes of these lengths, so that "simplify" is near "simplifier" and a late typo is harmless.
const PREFIXES: std::ops::RangeInclusive<usize> = 4..=8;

/// Each prefix's number and weight, scaled to a norm of 1. A forbidden term's weight is negative.
#[derive(Clone, Debug, Default)]
pub struct Vector(Vec<(usize, f32)>);

/// The vectors of some texts, indexed to find those that are like another.
#[derive(Debug, Default)]
pub struct Space {
    numbers: HashMap<String, usize>,
    /// For each prefix, how many of the texts have it.
    frequencies: Vec<usize>,
    /// For each prefix, the texts that have it, and with what weight.
    postings: Vec<Vec<(usize, f32)>>,
    pub vectors: Vec<Vector>,
}

impl Space {
    pub fn new(texts: &[Vec<Term>]) -> Self {
        let mut space = Self { vectors: vec![Vector::default(); texts.len()], ..Self::default() };
        for terms in texts {
            let mut seen = HashSet::new();
            for prefix in terms.iter().flat_map(prefixes) {
                let number = *space.numbers.entry(prefix).or_insert(space.frequencies.len());
                space.frequencies.resize(space.frequencies.len().max(number + 1), 0);
                space.frequencies[number] += usize::from(seen.insert(number));
            }
        }
        space.vectors = texts.iter().map(|terms| space.vector(terms)).collect();
        space.postings = vec![Vec::new(); space.frequencies.len()];
        for (text, vector) in space.vectors.iter().enumerate() {
            vector.0.iter().for_each(|&(number, weight)| space.postings[number].push((text, weight)));
        }
        space
    }

    /// A rare term weighs more than a common one, and a long one no more than a short one.
    pub fn vector(&self, terms: &[Term]) -> Vector {
        let mut weights = BTreeMap::new();
        for term in terms {
            let all = prefixes(term);
            let share = if term.is_general { GENERAL_WEIGHT } else { 1.0 } / (all.len() as f32).sqrt();
            for prefix in all {
                // A prefix that is in no text still counts toward the vector's norm.
                let number = self.numbers.get(&prefix).copied().unwrap_or(self.frequencies.len() + weights.len());
                let frequency = self.frequencies.get(number).copied().unwrap_or(0);
                let idf = (((self.vectors.len() + 1) as f32 / (frequency + 1) as f32).ln() + 1.0).powf(IDF_POWER);
                weights.insert(number, if term.is_forbidden { -share * idf } else { share * idf });
            }
        }
        let norm = weights.values().map(|weight| weight * weight).sum::<f32>().sqrt().max(f32::EPSILON);
        Vector(weights.into_iter().map(|(number, weight)| (number, weight / norm)).collect())
    }

    /// How like `vector` each text is, from 0 to 1. A text that mostly forbids what it asks for is not like it at all.
    pub fn likeness(&self, vector: &Vector) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); self.vectors.len()];
        for (number, weight) in &vector.0 {
            for (text, other) in self.postings.get(*number).into_iter().flatten() {
                let (overlap, agreement) = &mut sums[*text];
                *overlap += (weight * other).abs();
                *agreement += weight * other;
            }
        }
        sums.into_iter().map(|(overlap, agreement)| if agreement > 0.0 { overlap } else { 0.0 }).collect()
    }
}

fn prefixes(term: &Term) -> Vec<String> {
    // The space marks a stem that ends there.
    let letters: Vec<char> = term.stem.chars().chain([' ']).collect();
    let lengths = letters.len().min(*PREFIXES.start())..=letters.len().min(*PREFIXES.end());
    lengths.map(|length| letters[..length].iter().collect()).collect()
}

/// Joins groups for as long as their members are, on average, `least` alike. `likeness` has a row for each item.
///
/// It follows a chain of nearest neighbours until two are each other's nearest, which takes quadratic time in all.
pub fn cluster(mut likeness: Vec<Vec<f32>>, least: f32) -> Vec<Vec<usize>> {
    let mut members: Vec<Vec<usize>> = (0..likeness.len()).map(|item| vec![item]).collect();
    let mut open: Vec<usize> = (0..likeness.len()).collect();
    let (mut chain, mut finished) = (Vec::new(), Vec::new());
    while let Some(last) = chain.pop().or(open.first().copied()) {
        let (row, previous) = (&likeness[last], chain.last().copied());
        // A tie goes to the previous one, so that the chain cannot run in a circle.
        let others = open.iter().copied().filter(|other| *other != last).chain(previous);
        match others.max_by(|a, b| row[*a].total_cmp(&row[*b])).filter(|nearest| row[*nearest] >= least) {
            Some(nearest) if Some(nearest) != previous => {
                chain.extend([last, nearest]);
                continue;
            }
            Some(nearest) => {
                chain.pop();
                let share = members[last].len() as f32 / (members[last].len() + members[nearest].len()) as f32;
                for &other in &open {
                    let mean = share * likeness[last][other] + (1.0 - share) * likeness[nearest][other];
                    (likeness[nearest][other], likeness[other][nearest]) = (mean, mean);
                }
                let joining = std::mem::take(&mut members[last]);
                members[nearest].extend(joining);
            }
            None => finished.push(std::mem::take(&mut members[last])),
        }
        open.retain(|item| *item != last);
        chain.retain(|item| *item != last);
    }
    finished
}

#[test]
fn a_chain_of_neighbours_does_not_make_one_group() {
    let places: [f32; 5] = [0.0, 0.1, 0.55, 0.7, 3.0];
    let likeness = places.iter().map(|a| places.iter().map(|b| 1.0 - (a - b).abs()).collect()).collect();
    let mut found = cluster(likeness, 0.5);
    found.iter_mut().for_each(|group| group.sort());
    found.sort();
    assert_eq!(found, [vec![0, 1], vec![2, 3], vec![4]]);
}
