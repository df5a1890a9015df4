//! Fitting a table of weights to labelled transcripts. Only the `refit` tests use it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha1::{Digest, Sha1};

use crate::index::Select;
use crate::model::message::Message;
use crate::ops::context::{Context, Lifetime, Location};
use crate::ops::library;

pub fn setting(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("set {name}; see docs/detection.md")).into()
}

/// The rows of a tab-separated file, each by its header's names.
pub fn rows(file: &Path) -> Vec<HashMap<String, String>> {
    csv::ReaderBuilder::new().delimiter(b'\t').from_path(file).unwrap().deserialize().map(Result::unwrap).collect()
}

/// Every typed message, oldest first, with its key and its conversation's number.
pub fn messages(transcripts: PathBuf) -> Vec<(String, Arc<Message>, usize)> {
    let mut context = Context::open(&Location::Demo, &[transcripts], Lifetime::Command).unwrap();
    context.config.sources.clear();
    let library = library::load_all(&context);
    let snapshot = &library.snapshot;
    let sessions: Vec<_> =
        snapshot.sessions.iter().map(|session| Some(session.id.clone())).collect::<BTreeSet<_>>().into_iter().collect();
    let keyed = |message: &Arc<Message>| {
        let start: String = message.text.chars().filter(|c| !c.is_whitespace()).take(40).collect();
        let key = Sha1::digest(start)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        Some((key, message.clone(), sessions.binary_search(&message.sighting.session).ok()?))
    };
    library.messages(Select::All).iter().rev().filter_map(keyed).collect()
}

/// Logistic regression with an L2 penalty, by coordinate descent. `postings` gives the examples that have each feature.
pub fn regress(
    postings: BTreeMap<String, Vec<usize>>,
    truths: &[bool],
    shrink: impl Fn(&str) -> f32,
) -> HashMap<String, f32> {
    let (mut weights, mut scores) = (vec![0.0f32; postings.len()], vec![0.0f32; truths.len()]);
    for _ in 0..60 {
        for ((name, postings), weight) in postings.iter().zip(&mut weights) {
            let (mut slope, mut curvature) = (shrink(name) * *weight, shrink(name));
            for &at in postings {
                let chance = 1.0 / (1.0 + (-scores[at]).exp());
                slope += chance - f32::from(truths[at]);
                curvature += chance * (1.0 - chance);
            }
            let step = (slope / curvature).clamp(-1.0, 1.0);
            *weight -= step;
            postings.iter().for_each(|&at| scores[at] -= step);
        }
    }
    postings.into_keys().zip(weights).filter(|(_, weight)| weight.abs() >= 0.03).collect()
}

pub fn save(asset: &str, weights: impl IntoIterator<Item = (String, f32)>) {
    let rows: BTreeMap<String, f32> = weights.into_iter().collect();
    let table: String = rows.iter().map(|(name, weight)| format!("{name}\t{weight:.2}\n")).collect();
    std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(asset), table).unwrap();
}
