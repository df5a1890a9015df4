//! The writes that deliver rules.

use super::{install, promote};
use crate::agents::Agent;
use crate::agents::setup::HookScope;
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::report::snapshot::Snapshot;
use crate::text::doc::Doc;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Promote {
        ids: Vec<String>,
    },
    /// Without an agent, for each one that is installed.
    InstallHook {
        agent: Option<&'static dyn Agent>,
        scope: HookScope,
    },
    UninstallHook {
        agent: Option<&'static dyn Agent>,
        scope: HookScope,
    },
}

/// The lines that promoting would change, with its cautions; `None` where there is nothing to show.
pub fn preview(snapshot: &Snapshot, request: &Request) -> Result<Option<Doc>> {
    match request {
        Request::Promote { ids } => Ok(promote::edits(snapshot, ids)?.preview),
        Request::InstallHook { .. } | Request::UninstallHook { .. } => Ok(None),
    }
}

pub fn write(context: &Context, snapshot: &Snapshot, request: &Request) -> Result<Done> {
    match request {
        Request::Promote { ids } => promote::promote(context, snapshot, ids),
        Request::InstallHook { agent, scope } => install::install(context, *agent, *scope),
        Request::UninstallHook { agent, scope } => install::uninstall(context, *agent, *scope),
    }
}
