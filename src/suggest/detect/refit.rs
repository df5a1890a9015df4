//! Refits `assets/detector.tsv` and prints its cross-validated figures. See `docs/detection.md`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::features::{FIRST_WORD, Features, REPLY_FIRST_WORD, REPLY_WORD, WORD};
use super::{HIGH, LOW, Model};
use crate::model::flag::Confidence;
use crate::model::message::Message;
use crate::suggest::fitting::{self, setting};

const FOLDS: usize = 10;
/// A word counts as common once it is in this many conversations, and in the dictionary.
const COMMON: usize = 8;
/// How strongly weights are pulled to zero. Words are many and noisy, so they are pulled harder.
const SHRINK_CUES: f32 = 1.5;
const SHRINK_WORDS: f32 = 10.0;
/// The share of corrections that `high` is set to find. Fewer would be surer.
const HIGH_RECALL: f32 = 0.27;

struct Example {
    message: Arc<Message>,
    features: Features,
    is_correction: bool,
    /// The conversation's number. Its messages are always in the same fold.
    group: usize,
}

fn examples() -> Vec<Example> {
    let mut labels: HashMap<String, bool> = HashMap::new();
    for row in fitting::rows(&setting("LABELS")) {
        *labels.entry(row["key"].clone()).or_default() |= row["label"] != "no";
    }
    let labelled = labels.len();
    let example = |(key, message, group): (String, Arc<Message>, usize)| {
        Some(Example { is_correction: labels.remove(&key)?, features: Features::of(&message), group, message })
    };
    let examples: Vec<Example> = fitting::messages(setting("TRANSCRIPTS")).into_iter().filter_map(example).collect();
    println!("{} of {labelled} labelled messages read", examples.len());
    examples
}

fn word_of(feature: &str) -> Option<&str> {
    [WORD, FIRST_WORD, REPLY_WORD, REPLY_FIRST_WORD].iter().find_map(|prefix| feature.strip_prefix(prefix))
}

fn fit(examples: &[&Example], dictionary: &HashSet<String>) -> HashMap<String, f32> {
    let mut postings: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, example) in examples.iter().enumerate() {
        example.features.each_name(|name| postings.entry(name.to_owned()).or_default().push(at));
    }
    let conversations =
        |postings: &[usize]| postings.iter().map(|&at| examples[at].group).collect::<HashSet<_>>().len();
    postings.retain(|name, postings| {
        word_of(name).is_none_or(|word| dictionary.contains(word) && conversations(postings) >= COMMON)
    });
    let truths: Vec<bool> = examples.iter().map(|example| example.is_correction).collect();
    fitting::regress(postings, &truths, |name| if word_of(name).is_some() { SHRINK_WORDS } else { SHRINK_CUES })
}

/// Each example's score from a model that saw nothing of its conversation.
fn held_out<'a>(examples: &[&'a Example], dictionary: &HashSet<String>, folds: usize) -> Vec<(&'a Example, f32)> {
    let of_fold = |fold: usize| {
        let (test, train): (Vec<&Example>, Vec<&Example>) =
            examples.iter().partition(|example| example.group % folds == fold);
        let model = Model { weights: fit(&train, dictionary), ..Model::default() };
        test.into_iter().map(move |example| (example, model.score(&example.features)))
    };
    (0..folds).flat_map(of_fold).collect()
}

fn verdicts(model: &Model, scored: &[(&Example, f32)]) -> Vec<(bool, Option<Confidence>)> {
    scored
        .iter()
        .map(|(example, score)| (example.is_correction, model.confidence(*score, &example.message, &example.features)))
        .collect()
}

/// Precision, recall and F1 of the verdicts that are `least` or surer.
fn figures(verdicts: &[(bool, Option<Confidence>)], least: Confidence) -> [f32; 3] {
    let count = |wanted: fn(bool, bool) -> bool| {
        verdicts.iter().filter(|(truth, verdict)| wanted(*truth, *verdict >= Some(least))).count() as f32
    };
    let (right, flagged, real) =
        (count(|truth, flagged| truth && flagged), count(|_, flagged| flagged), count(|truth, _| truth));
    [right / flagged.max(1.0), right / real, 2.0 * right / (flagged + real)]
}

/// Weights from all of `examples`, and thresholds from scores held out among them.
fn train(examples: &[&Example], dictionary: &HashSet<String>) -> Model {
    let scored = held_out(examples, dictionary, FOLDS - 1);
    let at = |threshold: f32, least: Confidence| {
        figures(&verdicts(&Model { low: threshold, high: threshold, ..Model::default() }, &scored), least)
    };
    // Neighbours are averaged in, so that the choice is not one lucky step.
    let smoothed_f1 =
        |threshold: f32| [-0.2, 0.0, 0.2].iter().map(|offset| at(threshold + offset, Confidence::Low)[2]).sum::<f32>();
    let thresholds = || (-25..30).map(|step| step as f32 / 10.0);
    let low =
        thresholds().map(|threshold| (threshold, smoothed_f1(threshold))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
    let high = thresholds().rev().find(|&threshold| at(threshold, Confidence::High)[1] >= HIGH_RECALL).unwrap();
    Model { weights: fit(examples, dictionary), low, high }
}

/// Prints how each fold fares with a model trained on the others, and gives the F1 of all candidates.
fn cross_validate(
    name: &str,
    all: &[&Example],
    dictionary: &HashSet<String>,
    fold_of: impl Fn(&Example) -> usize,
) -> f32 {
    let mut outcomes = Vec::new();
    for fold in all.iter().map(|example| fold_of(example)).collect::<BTreeSet<_>>() {
        let (test, rest): (Vec<&Example>, Vec<&Example>) = all.iter().partition(|example| fold_of(example) == fold);
        let model = train(&rest, dictionary);
        let scored: Vec<_> = test.into_iter().map(|example| (example, model.score(&example.features))).collect();
        outcomes.extend(verdicts(&model, &scored));
    }
    for least in [Confidence::Low, Confidence::High] {
        let [precision, recall, f1] = figures(&outcomes, least);
        println!("{name}, from {}: precision {precision:.3}, recall {recall:.3}, F1 {f1:.3}", least.name());
    }
    figures(&outcomes, Confidence::Low)[2]
}

#[test]
#[ignore = "needs labelled transcripts, and rewrites assets/detector.tsv"]
fn refit_detector() {
    let words = std::fs::read_to_string(setting("DICTIONARY")).unwrap();
    let dictionary: HashSet<String> = words
        .lines()
        .filter(|word| !word.starts_with(char::is_uppercase) || word.split('\'').next() == Some("I"))
        .map(|word| word.to_lowercase().replace('\'', ""))
        .collect();
    let examples = examples();
    let all: Vec<&Example> = examples.iter().collect();
    let mut starts = HashMap::new();
    for example in &examples {
        let start = starts.entry(example.group).or_insert(example.message.sighting.time);
        *start = example.message.sighting.time.min(*start);
    }
    let mut times: Vec<_> = examples.iter().map(|example| starts[&example.group]).collect();
    times.sort();
    let half = |example: &Example| usize::from(starts[&example.group] > times[times.len() / 2]);
    cross_validate("earlier against later", &all, &dictionary, half);
    let f1 = cross_validate("ten folds", &all, &dictionary, |example| example.group % FOLDS);
    assert!(f1 >= 0.6, "the table was left as it is");

    let model = train(&all, &dictionary);
    let thresholds = [(LOW.to_owned(), model.low), (HIGH.to_owned(), model.high)];
    fitting::save("detector.tsv", model.weights.into_iter().chain(thresholds));
}
