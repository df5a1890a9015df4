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
use super::{read_weights, wish};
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
            let mut weights = read_weights(include_str!("../../../assets/detector.tsv"));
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
        let count = |cues: &[&str]| cues.iter().filter(|cue| features.has(cue)).count();
        let explicit = count(&["refuses", "forbids", "repeats", "wrong", "lasting"]);
        let goes_further =
            explicit >= 2 || count(&["forbids", "repeats", "lasting", "blames", "reverts", "contrasts"]) > 0;
        if features.has("reassures") && !goes_further {
            return None;
        }
        let is_brief_reply = message.position > 0 && message.text.len() <= BRIEF_BYTES && !features.is_question;
        // Alone, a refused call or an agent's "you're right" follows a mere question too often.
        let is_borne_out = !message.text.contains(['?', '？'])
            && (message.arrival == Arrival::Rejection || count(&["reply-concedes", "reply-apologises"]) > 0);
        let is_sure =
            explicit >= 2 && is_brief_reply || score >= self.high && (features.objections > 0 || is_borne_out);
        if is_sure && !features.has("reassures") {
            return Some(Confidence::High);
        }
        // The fitted words are English, so in Chinese, Japanese and Korean the cues have to carry it.
        let has_cjk_cue = features.is_cjk && !features.is_question && features.cues.iter().any(|cue| cue.objects());
        let is_plain = has_cjk_cue
            || count(&["lasting", "opens-forbidding"]) > 0 && wish::reads_like_a_rule(&message.text)
            || count(&["accident", "blames"]) == 2
            || is_brief_reply && (features.objections >= 2 || count(&["refuses", "opens-forbidding", "repeats"]) > 0);
        (is_plain || score >= self.low).then_some(Confidence::Low)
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
    Some(Flag {
        confidence,
        reasons,
        likely_rule: wish::reads_like_a_rule(&message.text),
        said_before: features.has("repeats"),
    })
}
