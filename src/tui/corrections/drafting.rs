//! Asking for the user's consent before their agent is sent anything.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::list::Agents;
use crate::agents::Agent;
use crate::ops::rules::drafting::{Drafting, Sending};
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::problem::Result;
use crate::tui::dialogs::draw_question;
use crate::tui::drafting_run::DraftingRun;
use crate::tui::fetch::Fetch;
use crate::tui::keys::{Actions, Command, Dialog, Group, Moving};
use crate::tui::screen::{Loading, Offer, Parts, Screen, Ui};
use crate::tui::widgets::pane::Pane;

pub fn start_or_stop(ui: &mut Ui) {
    if let Some(run) = &ui.drafting {
        run.cancel();
        return ui.tell(Tone::Plain, "Stopping the agent.");
    }
    let prepared = Fetch::slow(|_, library, agent| library.prepare_drafting(*agent, Sending::New));
    let mut waiting = Doc::default();
    waiting.remark("Gathering the messages…");
    ui.open(Consent { agents: Vec::new(), prepared, pane: Pane::new("Nothing has been sent", waiting) });
}

struct Consent {
    /// The first is the one that would be asked. There are none until the conversations have been read.
    agents: Vec<&'static dyn Agent>,
    prepared: Fetch<&'static dyn Agent, Result<Drafting>>,
    pane: Pane,
}

fn describe(drafting: &Drafting, other: Option<&&dyn Agent>, ui: &Ui) -> Doc {
    let mut doc = Doc::default();
    doc.text(&drafting.consent).inline_markdown();
    if let Some(other) = other {
        doc.remark(format!("Press {} to ask {} instead.", ui.key(Agents::Draft), other.title())).gap_above = true;
    }
    for (number, prompt) in (1..).zip(&drafting.prompts) {
        doc.subheading(format!("Prompt {number} of {}, as it will be sent", drafting.prompts.len()));
        text::clean(prompt).lines().for_each(|line| _ = doc.verbatim(line).tone(Tone::Dim));
    }
    doc
}

impl Screen for Consent {
    fn keys(&self) -> &'static [Group] {
        &[Dialog::GROUP, Agents::GROUP, Moving::GROUP]
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match command.of() {
            Some(Dialog::Accept) if self.prepared.current().is_none() => {
                Offer::No("The messages are still being gathered.")
            }
            Some(Dialog::Accept) => Offer::As("send it"),
            Some(Dialog::Close) => Offer::As("send nothing"),
            None if command.is(Agents::Draft) && self.agents.len() > 1 => Offer::As("another agent"),
            None if command.of::<Agents>().is_some() => Offer::Absent,
            None => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        if command.is(Agents::Draft) {
            return self.agents.rotate_left(1);
        }
        ui.close();
        if let Some(Ok(drafting)) = self.prepared.current().filter(|_| command.is(Dialog::Accept)) {
            ui.tell(
                Tone::Plain,
                format!("{} is drafting. That can take minutes, and you can go on meanwhile.", drafting.agent),
            );
            ui.drafting = Some(Arc::new(DraftingRun::new(drafting.clone())));
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if self.agents.is_empty() {
            if ui.is_reviewing || ui.loading != Loading::Done {
                return;
            }
            self.agents.clone_from(&ui.review.drafters);
        }
        let Some(&agent) = self.agents.first() else {
            ui.tell(Tone::Caution, "None of your agents has a command for that. Set `ask` for one in config.toml.");
            return ui.close();
        };
        let has_arrived = self.prepared.ask(ui, agent);
        match self.prepared.latest().filter(|_| has_arrived) {
            Some(Ok(drafting)) if drafting.prompts.is_empty() => {
                ui.tell(Tone::Plain, &drafting.consent);
                ui.close();
            }
            Some(Ok(drafting)) => {
                self.pane.show(format!("Send this to {}?", drafting.agent), describe(drafting, self.agents.get(1), ui))
            }
            Some(Err(problem)) => {
                ui.refuse(problem);
                ui.close();
            }
            None => {}
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        Parts { pane: Some(&mut self.pane), ..Parts::default() }
    }

    fn is_dialog(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        draw_question(frame, body, &mut self.pane, ui);
    }
}
