//! Telling how much a message reads like a rule: a logistic regression over its form. See `docs/rules.md`.

mod form;
#[cfg(test)]
mod refit;

use std::collections::HashMap;
use std::sync::LazyLock;

use self::form::Form;
use super::weights;
use crate::text::hash::at_compile_time;

/// The score from which a message is suggested.
pub const SUGGESTED_FROM: f32 = 0.3;
/// Added to the log-odds of a message that states a rule outright, which lifts a plain one well over the threshold.
const OUTRIGHT: f32 = 3.5;

/// Changes whenever the score does, so that stored suggestions are known to be stale.
pub const FINGERPRINT: u64 = at_compile_time(&[
    include_bytes!("mod.rs"),
    include_bytes!("form.rs"),
    include_bytes!("../../../assets/lasting.tsv"),
]);

/// From 0 to 1.
pub fn score(message: &str) -> f32 {
    static WEIGHTS: LazyLock<HashMap<String, f32>> =
        LazyLock::new(|| weights::read(include_str!("../../../assets/lasting.tsv")));
    score_by(&WEIGHTS, &Form::of(message))
}

fn score_by(weights: &HashMap<String, f32>, form: &Form) -> f32 {
    let fitted: f32 = form.features.iter().filter_map(|name| weights.get(*name)).sum();
    1.0 / (1.0 + (-fitted - if form.states_a_rule { OUTRIGHT } else { 0.0 }).exp())
}

#[test]
fn a_rule_is_suggested_and_a_request_of_the_moment_is_not() {
    for rule in [
        "Never round tide heights",
        "from now on give times in UTC",
        "Make sure to run the linter before you finish",
        "以后都用相对路径",
    ] {
        assert!(score(rule) >= SUGGESTED_FROM, "{rule}: {}", score(rule));
    }
    for passing in [
        "never mind",
        "why is it always slow?",
        "Fix the rounding in src/tides.rs:42",
        "that test is still failing",
        "",
    ] {
        assert!(score(passing) < SUGGESTED_FROM, "{passing}: {}", score(passing));
    }
}
