//! Refits `assets/lasting.tsv` and prints its cross-validated figures. See `docs/rules.md`.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Form, SUGGESTED_FROM, score_by};
use crate::rules::fitting::{self, FOLDS};

/// How strongly weights are pulled to zero.
const SHRINK: f32 = 1.0;

struct Example {
    form: Form,
    is_lasting: bool,
    fold: usize,
}

fn fit(examples: &[&Example]) -> HashMap<String, f32> {
    let mut holders: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, example) in examples.iter().enumerate() {
        example.form.features.iter().for_each(|name| holders.entry((*name).to_owned()).or_default().push(at));
    }
    fitting::regress(holders, &examples.iter().map(|example| example.is_lasting).collect::<Vec<_>>(), |_| SHRINK)
}

#[test]
#[ignore = "needs labelled transcripts, and rewrites assets/lasting.tsv"]
fn refit_lasting() {
    let (labels, mut seen) = (fitting::labels("lasting"), HashSet::new());
    let distinct = fitting::messages().into_iter().filter(|(key, ..)| seen.insert(key.clone()));
    let examples: Vec<Example> = distinct
        .map(|(key, message, conversation)| Example {
            form: Form::of(&message.text),
            is_lasting: labels.get(&key) == Some(&true),
            fold: conversation % FOLDS,
        })
        .collect();
    let mut scored = Vec::new();
    for fold in 0..FOLDS {
        let (test, train): (Vec<&Example>, Vec<&Example>) = examples.iter().partition(|example| example.fold == fold);
        let weights = fit(&train);
        scored.extend(test.iter().map(|example| (score_by(&weights, &example.form), example.is_lasting)));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let lasting = |top: usize| scored[..top].iter().filter(|(_, is_lasting)| *is_lasting).count();
    let suggested = scored.partition_point(|(score, _)| *score >= SUGGESTED_FROM);
    println!("{} of {} messages are lasting", lasting(scored.len()), scored.len());
    println!("ten folds: {} of the top 20, {} of the {suggested} suggested", lasting(20), lasting(suggested));
    assert!(lasting(20) >= 7, "the table was left as it is");
    fitting::save("lasting.tsv", fit(&examples.iter().collect::<Vec<_>>()));
}
