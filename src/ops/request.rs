//! Any write, as data, for a front end that carries it out on another thread.

use super::change::{self, Done, Undo};
use super::context::Context;
use super::rules::guards;
use super::{delivery, drafts, plans, rules};
use crate::ops::delivery::DeliveryRequest;
use crate::ops::drafts::DraftRequest;
use crate::ops::plans::PlanRequest;
use crate::ops::rules::RuleRequest;
use crate::ops::rules::guards::GuardRequest;
use crate::report::snapshot::Snapshot;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Rules(RuleRequest),
    Guards(GuardRequest),
    Delivery(DeliveryRequest),
    Plans(PlanRequest),
    Draft(DraftRequest),
    Undo(Undo),
}

/// The ids in `request` are looked up in `snapshot`, which is what the user saw.
pub fn write(context: &Context, snapshot: &Snapshot, request: &Request) -> Result<Done> {
    match request {
        Request::Rules(request) => rules::write(context, snapshot, request),
        Request::Guards(request) => guards::write(context, snapshot, request),
        Request::Delivery(request) => delivery::write(context, request),
        Request::Plans(request) => plans::write(context, &snapshot.plans, request),
        Request::Draft(request) => drafts::write(context, request),
        Request::Undo(undo) => change::undo(context, undo),
    }
}
