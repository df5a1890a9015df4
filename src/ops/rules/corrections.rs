//! Listing corrections, and showing one in its context.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::lookup;
use crate::model::correction::Scope;
use crate::ops::context::Context;
use crate::ops::library;
use crate::ops::output::{RecordOutput, Reply, SightingOutput, Time};
use crate::report::snapshot::Snapshot;
use crate::rules::context::describe;
use crate::rules::correction::Correction;
use crate::text::doc::Doc;
use crate::text::problem::Result;

/// A correction or a candidate.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "correction")]
pub struct CorrectionOutput {
    id: String,
    text: String,
    /// What the agent had claimed.
    claim: Option<String>,
    principle: Option<String>,
    /// recorded, confirmed, candidate, dismissed or retired.
    status: &'static str,
    /// For a candidate: high or low.
    confidence: Option<&'static str>,
    /// Why it was taken for a correction.
    reasons: Vec<String>,
    /// What the agent had just said or done.
    after: Option<String>,
    scope: Scope,
    /// When it began to stand, where it stands and that is known.
    since: Time,
    pinned: bool,
    promoted: bool,
    marks: Vec<&'static str>,
    /// Oldest first.
    sightings: Vec<SightingOutput>,
    #[serde(skip)]
    pub correction: Arc<Correction>,
}

impl From<&Arc<Correction>> for CorrectionOutput {
    fn from(correction: &Arc<Correction>) -> Self {
        Self {
            id: correction.id.to_string(),
            text: correction.text.clone(),
            claim: correction.claim.clone(),
            principle: correction.principle.clone(),
            status: correction.status.name(),
            confidence: correction.confidence().map(|confidence| confidence.name()),
            reasons: correction.flag.iter().flat_map(|flag| &flag.reasons).map(ToString::to_string).collect(),
            after: correction.after.clone(),
            scope: correction.scope,
            since: Time(correction.since),
            pinned: correction.pinned,
            promoted: !correction.promoted.is_empty(),
            marks: correction.marks(),
            sightings: correction.sightings.iter().map(Into::into).collect(),
            correction: correction.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// Those that stand, and the candidates.
    Open,
    All,
}

pub fn list(context: &Context, snapshot: &Snapshot, listing: Listing) -> Reply<Vec<CorrectionOutput>> {
    let is_listed = |correction: &&Arc<Correction>| listing == Listing::All || !correction.status.is_set_aside();
    Reply::new(context, snapshot.corrections.iter().filter(is_listed).map(Into::into).collect())
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct InContext {
    correction: CorrectionOutput,
    /// The records on either side of its latest sighting.
    around: Vec<RecordOutput>,
    #[serde(skip)]
    pub doc: Doc,
}

pub fn show(context: &Context, snapshot: &Snapshot, id: &str) -> Result<Reply<InContext>> {
    let correction =
        lookup::corrections(snapshot, &[id.to_owned()], || super::review::unfiltered(context, snapshot))?.remove(0);
    let around = library::around(context, snapshot, &correction);
    let doc = describe(&correction, &around, &context.clock, context.root());
    let around = around.iter().map(Into::into).collect();
    Ok(Reply::new(context, InContext { correction: (&correction).into(), around, doc }))
}
