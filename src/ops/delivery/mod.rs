//! Changing the agents' settings, and the doctor who checks that rules arrive.

pub mod doctor;
mod exclude;
mod install;
mod receipt;
pub mod retention;

pub use self::install::{install, uninstall};
use super::change::Done;
use super::context::Context;
use crate::agents::Agent;
use crate::agents::setup::HookScope;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum DeliveryRequest {
    /// Without an agent, for each one that is installed.
    InstallHook { agent: Option<&'static dyn Agent>, scope: HookScope },
    /// Stop the agents from deleting old conversations.
    KeepConversations,
}

pub fn write(context: &Context, request: &DeliveryRequest) -> Result<Done> {
    match request {
        DeliveryRequest::InstallHook { agent, scope } => install(context, *agent, *scope),
        DeliveryRequest::KeepConversations => retention::keep_conversations(context),
    }
}

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<doctor::Diagnosis>("doctor", "doctor");
}
