//! What the user has decided about a plan's friction and proposals. It is stored outside the plan's folder.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::friction::Triage;
use super::learnings::save::{self, Revert};
use super::plan::Plan;
use crate::files::state::{State, StateFile};
use crate::files::workspace::Workspace;
use crate::text::hash::fingerprint;
use crate::text::problem::Result;

/// What has become of a proposal.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum ProposalStatus {
    #[default]
    Open,
    Done,
    Rejected,
}

impl ProposalStatus {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub status: ProposalStatus,
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// What the user has said of a row's likeness to earlier friction, in place of our own match. A stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// No earlier plan met it.
    Unrelated,
    /// It is the friction that this entry is about.
    Learning { plan_key: String, id: String },
}

impl Link {
    /// The plan's key and the entry's id.
    pub fn target(&self) -> Option<(&str, &str)> {
        match self {
            Self::Unrelated => None,
            Self::Learning { plan_key, id } => Some((plan_key, id)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    pub dismissed: BTreeSet<u64>,
    /// The highest id that was given out or removed, in any checkout. The stored name is older than that meaning.
    #[serde(rename = "highest_removed_id")]
    pub highest_id: u16,
    /// By the first seq of a row.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<u64, Link>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proposals {
    /// By the id of the learning.
    pub proposals: BTreeMap<String, Decision>,
}

pub fn plan_key(name: &str, first_contract_id: &str) -> String {
    fingerprint(format!("{name}\n{first_contract_id}").as_bytes())
}

pub fn marks<'a>(state: &'a State, key: &str) -> StateFile<'a, Marks> {
    state.plan_file(key, "marks.json")
}

pub fn proposals<'a>(state: &'a State, key: &str) -> StateFile<'a, Proposals> {
    state.plan_file(key, "proposals.json")
}

/// One save of a plan's learnings, or of what we store about the plan.
#[derive(Clone, Debug, PartialEq)]
pub enum PlanChange {
    /// Takes back what was done to an entry of `learnings.json`.
    Entry(Arc<Plan>, Revert),
    Triage {
        plan_key: String,
        seqs: Vec<u64>,
        triage: Triage,
    },
    /// With no link, the row is matched by its words again.
    Link {
        plan_key: String,
        seq: u64,
        link: Option<Link>,
    },
    /// With no decision, the proposal is as it was before anyone marked it.
    Proposal {
        plan_key: String,
        id: String,
        decision: Option<Decision>,
    },
}

impl PlanChange {
    /// Makes the change, and gives its inverse.
    pub fn apply(&self, workspace: &Workspace) -> Result<Self> {
        let state = State::of(workspace);
        Ok(match self {
            Self::Entry(plan, revert) => Self::Entry(plan.clone(), save::revert(workspace, plan, revert)?),
            Self::Triage { plan_key, seqs, triage } => marks(&state, plan_key).update(|marks| {
                let changes = |seq: &u64| match triage {
                    Triage::Dismiss => marks.dismissed.insert(*seq),
                    Triage::Restore => marks.dismissed.remove(seq),
                };
                let seqs = seqs.iter().copied().filter(changes).collect();
                Ok(Self::Triage { plan_key: plan_key.clone(), seqs, triage: triage.opposite() })
            })?,
            Self::Link { plan_key, seq, link } => marks(&state, plan_key).update(|marks| {
                let link = match link {
                    Some(link) => marks.links.insert(*seq, link.clone()),
                    None => marks.links.remove(seq),
                };
                Ok(Self::Link { plan_key: plan_key.clone(), seq: *seq, link })
            })?,
            Self::Proposal { plan_key, id, decision } => proposals(&state, plan_key).update(|stored| {
                let decision = match decision {
                    Some(decision) => stored.proposals.insert(id.clone(), decision.clone()),
                    None => stored.proposals.remove(id),
                };
                Ok(Self::Proposal { plan_key: plan_key.clone(), id: id.clone(), decision })
            })?,
        })
    }
}
