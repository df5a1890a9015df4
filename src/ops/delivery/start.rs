//! Who is calling the hook, and in what shape it wants the answer.

use serde_json::Value;

use super::hooks::{self, HookState};
use crate::agents::setup::{Site, StartEvent};
use crate::agents::{self, Agent};
use crate::ops::context::Context;

#[derive(Clone, Debug, Default)]
pub struct Start {
    pub event: StartEvent,
    /// The agent that the hook's command names.
    named: Option<&'static dyn Agent>,
    /// The agent that the event's shape gives away.
    recognised: Option<&'static dyn Agent>,
}

impl Start {
    pub fn read(event: &Value, named: Option<&'static dyn Agent>) -> Self {
        let recognised =
            agents::ALL.iter().copied().find(|agent| agent.hook().is_some_and(|hook| hook.recognises(event)));
        Self { event: StartEvent::read(event), named, recognised }
    }

    pub fn envelope(&self, report: &str) -> String {
        let mut agents = self.named.into_iter().chain(self.recognised).chain(agents::ALL.iter().copied());
        agents.find_map(|agent| agent.hook()).map(|hook| hook.envelope(report).to_string()).unwrap_or_default()
    }

    /// The caller is running another agent's entry, and its own will answer too.
    pub fn is_duplicate(&self, context: &Context) -> bool {
        let site = Site::here(&context.workspace, &context.files);
        self.recognised.filter(|_| self.named.is_none()).is_some_and(|agent| {
            // An entry of its own that names no agent may be the one that is running now.
            let names_agent = agent
                .hook()
                .is_some_and(|hook| hooks::entries(&site, hook).iter().any(|entry| entry.command.contains("--agent")));
            names_agent && matches!(hooks::status(&site, agent).state, HookState::Runs | HookState::RunsTwice)
        })
    }
}
