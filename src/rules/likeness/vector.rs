//! Terms as weighted vectors, so that two texts can be compared by the angle between them.

use std::collections::{BTreeMap, HashMap};

use super::terms::Term;

/// What a general word counts for, beside any other.
const GENERAL_WEIGHT: f32 = 0.75;
/// A stem is known by its beginnings of these lengths, so that "simplify" is near "simplifier" and a late typo is harmless.
const BEGINNINGS: std::ops::RangeInclusive<usize> = 4..=8;

/// Each beginning's number and weight, in order of number. A forbidden term's weight is negative.
#[derive(Clone, Debug, Default)]
pub struct Vector(Vec<(usize, f32)>);

impl Vector {
    fn of_length_one(weights: BTreeMap<usize, f32>) -> Self {
        let length = weights.values().map(|weight| weight * weight).sum::<f32>().sqrt().max(f32::EPSILON);
        Self(weights.into_iter().map(|(number, weight)| (number, weight / length)).collect())
    }

    /// The direction of these vectors together, each counted as often as it says.
    pub fn blend<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let mut weights = BTreeMap::new();
        for (vector, share) in parts {
            for (number, weight) in &vector.0 {
                let sum: &mut f32 = weights.entry(*number).or_default();
                // The first part to have a term says whether it is forbidden.
                *sum += (weight * share).copysign(if *sum == 0.0 { *weight } else { *sum });
            }
        }
        Self::of_length_one(weights)
    }
}

/// The vectors of some texts, arranged to find those that are like another.
#[derive(Debug, Default)]
pub struct Space {
    numbers: HashMap<String, usize>,
    /// For each beginning, the texts that have it, and with what weight.
    holders: Vec<Vec<(usize, f32)>>,
    pub vectors: Vec<Vector>,
}

impl Space {
    pub fn new(texts: &[Vec<Term>]) -> Self {
        let mut space = Self { vectors: vec![Vector::default(); texts.len()], ..Self::default() };
        for (text, terms) in texts.iter().enumerate() {
            for beginning in terms.iter().flat_map(beginnings) {
                let number = *space.numbers.entry(beginning).or_insert(space.holders.len());
                space.holders.resize_with(space.holders.len().max(number + 1), Vec::new);
                if space.holders[number].last().is_none_or(|(last, _)| *last != text) {
                    space.holders[number].push((text, 0.0));
                }
            }
        }
        space.vectors = texts.iter().map(|terms| space.vector(terms)).collect();
        space.holders.iter_mut().for_each(Vec::clear);
        for (text, vector) in space.vectors.iter().enumerate() {
            vector.0.iter().for_each(|&(number, weight)| space.holders[number].push((text, weight)));
        }
        space
    }

    /// A rare term weighs more than a common one, and a long one no more than a short one.
    pub fn vector(&self, terms: &[Term]) -> Vector {
        let mut weights = BTreeMap::new();
        for term in terms {
            let all = beginnings(term);
            let share = if term.is_general { GENERAL_WEIGHT } else { 1.0 } / (all.len() as f32).sqrt();
            for beginning in all {
                // What no text has still takes its part of the length.
                let number = self.numbers.get(&beginning).copied().unwrap_or(self.holders.len() + weights.len());
                let holders = self.holders.get(number).map_or(0, Vec::len);
                let rarity = (((self.vectors.len() + 1) as f32 / (holders + 1) as f32).ln() + 1.0).sqrt();
                weights.insert(number, if term.is_forbidden { -share * rarity } else { share * rarity });
            }
        }
        Vector::of_length_one(weights)
    }

    /// How like `vector` each text is, from 0 to 1. A text that mostly forbids what it asks for is not like it at all.
    pub fn likeness(&self, vector: &Vector) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); self.vectors.len()];
        for (number, weight) in &vector.0 {
            for (text, other) in self.holders.get(*number).into_iter().flatten() {
                let (overlap, agreement) = &mut sums[*text];
                *overlap += (weight * other).abs();
                *agreement += weight * other;
            }
        }
        sums.into_iter().map(|(overlap, agreement)| if agreement > 0.0 { overlap } else { 0.0 }).collect()
    }
}

fn beginnings(term: &Term) -> Vec<String> {
    // The space marks a stem that ends there.
    let letters: Vec<char> = term.stem.chars().chain([' ']).collect();
    let lengths = letters.len().min(*BEGINNINGS.start())..=letters.len().min(*BEGINNINGS.end());
    lengths.map(|length| letters[..length].iter().collect()).collect()
}
