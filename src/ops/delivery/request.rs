//! The write that installs the hook.

use super::install;
use crate::agents::Agent;
use crate::agents::setup::HookScope;
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Without an agent, for each one that is installed.
    InstallHook { agent: Option<&'static dyn Agent>, scope: HookScope },
}

pub fn write(context: &Context, request: &Request) -> Result<Done> {
    match request {
        Request::InstallHook { agent, scope } => install::install(context, *agent, *scope),
    }
}
