//! What the detector makes of a typed message.

use super::source::interned;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    High,
}

impl Confidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::High => "high",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub confidence: Confidence,
    #[serde(deserialize_with = "reasons")]
    pub reasons: Vec<&'static str>,
    pub likely_rule: bool,
    pub said_before: bool,
}

fn reasons<'de, D: Deserializer<'de>>(stored: D) -> Result<Vec<&'static str>, D::Error> {
    Ok(Vec::<String>::deserialize(stored)?.into_iter().map(|reason| interned(&reason)).collect())
}
