//! The writes to the agents' settings.

use super::{install, retention};
use crate::agents::Agent;
use crate::agents::setup::HookScope;
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Without an agent, for each one that is installed.
    InstallHook { agent: Option<&'static dyn Agent>, scope: HookScope },
    /// Stop the agents from deleting old conversations.
    KeepConversations,
}

pub fn write(context: &Context, request: &Request) -> Result<Done> {
    match request {
        Request::InstallHook { agent, scope } => install::install(context, *agent, *scope),
        Request::KeepConversations => retention::keep_conversations(context),
    }
}
