//! Telling which typed messages are corrections: a logistic regression over cues, arrival and
//! common words, bounded by a few rules for what is beyond doubt.

mod cues;
pub mod features;
#[cfg(test)]
mod refit;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::LazyLock;

use self::features::Features;
use crate::model::flag::{Confidence, Flag};
use crate::model::message::{Arrival, Message};

/// In a longer message a cue may well be in something pasted.
const BRIEF_BYTES: usize = 400;

#[derive(Debug, Default)]
pub struct Model {
    pub weights: HashMap<String, f32>,
    /// The scores from which a message is a candidate, and a sure one.
    pub low: f32,
    pub high: f32,
}

pub const LOW: &str = "threshold-low";
pub const HIGH: &str = "threshold-high";

impl Model {
    fn built_in() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            let rows = include_str!("../../../assets/detector.tsv").lines().filter_map(|row| row.split_once('\t'));
            let mut weights: HashMap<String, f32> =
                rows.filter_map(|(name, weight)| Some((name.to_owned(), weight.parse().ok()?))).collect();
            Model {
                low: weights.remove(LOW).unwrap_or_default(),
                high: weights.remove(HIGH).unwrap_or_default(),
                weights,
            }
        });
        &MODEL
    }

    pub fn score(&self, features: &Features) -> f32 {
        let mut score = 0.0;
        features.each_name(|name| score += self.weights.get(name).unwrap_or(&0.0));
        score
    }

    /// The verdict on a message of this `score`, once the rules have had their say.
    pub fn confidence(&self, score: f32, message: &Message, features: &Features) -> Option<Confidence> {
        let explicit =
            ["refuses", "forbids", "repeats", "wrong", "lasting"].iter().filter(|cue| features.has(cue)).count();
        let is_brief_reply = message.position > 0 && message.text.len() <= BRIEF_BYTES && !features.is_question;
        // The fitted words are English, so in Chinese and Japanese the cues have to carry it.
        let has_cjk_cue = features.is_cjk
            && !features.is_question
            && features.cues.iter().any(|cue| !cue.reason.is_empty() && cue.name != "hesitates");
        let is_plain = has_cjk_cue
            || features.is_rule(message)
            || is_brief_reply && ["refuses", "opens-forbidding", "repeats"].iter().any(|cue| features.has(cue));
        let by_score = [(self.high, Confidence::High), (self.low, Confidence::Low)]
            .into_iter()
            .find(|(threshold, _)| score >= *threshold)
            .map(|(_, confidence)| confidence);
        match explicit {
            ..2 if features.has("reassures") && !features.has("contrasts") => None,
            2.. if is_brief_reply && !features.has("reassures") => Some(Confidence::High),
            _ if is_plain => by_score.or(Some(Confidence::Low)),
            _ => by_score,
        }
    }
}

pub fn assess(message: &Message) -> Option<Flag> {
    let (model, features) = (Model::built_in(), Features::of(message));
    let confidence = model.confidence(model.score(&features), message, &features)?;
    let arrival = match message.arrival {
        Arrival::Rejection => "given on refusing a tool call",
        Arrival::Interruption => "typed after interrupting the agent",
        Arrival::Queued => "typed while the agent was working",
        Arrival::Turn | Arrival::Command | Arrival::Answer => "",
    };
    let mut reasons: Vec<&str> =
        features.cues.iter().map(|cue| cue.reason).chain([arrival]).filter(|reason| !reason.is_empty()).collect();
    if reasons.is_empty() {
        reasons.push("worded like other corrections");
    }

    Some(Flag { confidence, reasons, likely_rule: features.is_rule(message), said_before: features.has("repeats") })
}

/// Changes whenever the table, the cues or the rules do, so that stored flags are known to be stale.
pub fn fingerprint() -> String {
    const SOURCES: [&[u8]; 4] = [
        include_bytes!("../../../assets/detector.tsv"),
        include_bytes!("cues.rs"),
        include_bytes!("features.rs"),
        include_bytes!("mod.rs"),
    ];
    format!("{:016x}", const { crate::text::hash::at_compile_time(&SOURCES) })
}
