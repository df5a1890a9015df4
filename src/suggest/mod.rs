//! All guessing: which messages are corrections, which say the same, and which are worth a rule.
//! Nothing here makes a rule. `docs/rules.md` and `docs/detection.md` have the methods and how well they work.

mod candidate;
pub mod detect;
pub mod drafting;
#[cfg(test)]
mod fitting;
pub mod history;
mod likeness;
pub mod matching;
pub mod suggestion;
#[cfg(test)]
mod tests;
pub mod tokens;
pub mod wish;

use std::collections::HashMap;

pub use self::candidate::{Candidate, Correction, candidates};
pub use self::likeness::MOST_MESSAGES;
pub use self::suggestion::{Kind, Suggestion};

/// Reads a fitted table: on each line a name, a tab and a weight.
fn read_weights(table: &str) -> HashMap<String, f32> {
    let rows = table.lines().filter_map(|row| row.split_once('\t'));
    rows.filter_map(|(name, weight)| Some((name.to_owned(), weight.parse().ok()?))).collect()
}
