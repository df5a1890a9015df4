//! Offering to install the hook.

use super::list::Agents;
use crate::agents::setup::HookScope;
use crate::delivery::hooks::HookState;
use crate::ops::delivery::DeliveryRequest;
use crate::ops::request::Request;
use crate::text::doc::{Doc, Tone};
use crate::tui::dialogs::{Page, Question};
use crate::tui::effect::Write;
use crate::tui::screen::Ui;

/// An agent that is installed could run the hook, and none does.
pub fn is_lacking(ui: &Ui) -> bool {
    let any = |states: [HookState; 2]| ui.hooks.iter().any(|hook| states.contains(&hook.state));
    any([HookState::Missing, HookState::Blocked]) && !any([HookState::Runs, HookState::RunsTwice])
}

pub fn open(ui: &mut Ui) {
    let mut doc = Doc::default();
    doc.text("The hook is a line in an agent's settings. Whenever a conversation starts in this project, or is compacted, the agent runs dwp-tui and is handed your rules and where the work stands.");
    let installed: Vec<_> = ui.hooks.iter().filter(|hook| hook.state != HookState::NoAgent).collect();
    for hook in &installed {
        doc.subheading(hook.title);
        let tone = match hook.state {
            HookState::Runs => Tone::Good,
            HookState::Blocked | HookState::RunsTwice => Tone::Caution,
            _ => Tone::Plain,
        };
        doc.text(&hook.summary).tone(tone).inline_markdown();
        for remedy in hook.remedies.iter().filter(|_| hook.state != HookState::Missing) {
            doc.bullet(remedy).inline_markdown();
        }
    }
    if installed.is_empty() {
        doc.text("No agent is installed on this machine. `dwp-tui doctor` says where it looked.")
            .inline_markdown()
            .gap_above = true;
    }
    if installed.iter().any(|hook| hook.state == HookState::Missing) {
        doc.remark("It is added for this project only, with the skills `recover` and `start` where the agent takes them. The rest of the settings stay as they are. `dwp-tui hook uninstall` takes it all out.")
            .inline_markdown()
            .gap_above = true;
        let request = DeliveryRequest::InstallHook { agent: None, scope: HookScope::Project };
        let says = format!("Installed the hook; {} shows where it runs", ui.key(Agents::Hook));
        ui.open(Question::new("Install the hook?", doc, Write::saying(Request::Delivery(request), says)));
    } else {
        ui.open(Page::new("The hook", doc));
    }
}
