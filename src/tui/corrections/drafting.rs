//! Asking for the user's consent before their agent is sent anything.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use crate::agents::{self, Agent};
use crate::ops::rules::drafting::{self, Drafting};
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::problem::Result;
use crate::tui::dialogs::{Choices, KEYS, Picker, draw_question};
use crate::tui::drafting_run::DraftingRun;
use crate::tui::fetch::Fetch;
use crate::tui::keys::{Command, Dialog, Group};
use crate::tui::screen::{Offer, Parts, Screen, Ui};
use crate::tui::widgets::list::{Identity, Item, Row};
use crate::tui::widgets::pane::Pane;

pub fn start_or_stop(ui: &mut Ui) {
    if let Some(run) = &ui.drafting {
        run.cancel();
        return ui.tell(Tone::Plain, "Stopping the agent.");
    }
    // The agents that have been used here come first, the latest of them at the top.
    let mut agents = ui.setup.drafting_agents.clone();
    let last_used = |agent: &'static dyn Agent| {
        ui.snapshot.sessions.iter().position(|session| agents::of(session.source) == Some(agent)).unwrap_or(usize::MAX)
    };
    agents.sort_by_cached_key(|agent| last_used(*agent));
    ui.open(Picker::new(Drafters(agents)));
}

struct Drafters(Vec<&'static dyn Agent>);

impl Item for &'static dyn Agent {
    fn identity(&self) -> Identity {
        Identity::of(self.name())
    }
}

impl Choices for Drafters {
    type Choice = &'static dyn Agent;
    const VERB: &'static str = "see what is sent";
    const PANE_ROWS: u16 = 4;

    fn title(&self) -> String {
        "Which agent should draft rules?".to_owned()
    }

    fn all(&self, _: &Ui) -> Vec<Self::Choice> {
        self.0.clone()
    }

    fn row(&self, agent: &Self::Choice, _: &Ui) -> Row {
        Row { text: (agent.title().to_owned(), Tone::Plain), ..Row::default() }
    }

    fn describe(&self, _: &Self::Choice, _: &Ui) -> Doc {
        let mut doc = Doc::default();
        doc.text("It reads what you typed in this project, and words the rules that it finds there. They come back as suggestions. Nothing is sent before you have seen what, and agreed.");
        doc
    }

    fn choose(&self, agent: &Self::Choice, ui: &mut Ui) {
        let prepared = Fetch::slow(|context, loaded, agent| drafting::prepare(context, &loaded.snapshot, *agent));
        let mut waiting = Doc::default();
        waiting.remark("Gathering the messages…");
        ui.open(Consent { agent: *agent, prepared, pane: Pane::new("Nothing has been sent", waiting) });
    }
}

struct Consent {
    agent: &'static dyn Agent,
    prepared: Fetch<&'static dyn Agent, Result<Drafting>>,
    pane: Pane,
}

fn describe(drafting: &Drafting) -> Doc {
    let mut doc = Doc::default();
    doc.text(&drafting.consent).inline_markdown();
    for (number, prompt) in (1..).zip(&drafting.prompts) {
        doc.subheading(format!("Prompt {number} of {}, as it will be sent", drafting.prompts.len()));
        text::clean(prompt).lines().for_each(|line| _ = doc.verbatim(line).tone(Tone::Dim));
    }
    doc
}

impl Screen for Consent {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match command.of() {
            Some(Dialog::Accept) if self.prepared.latest().is_none() => {
                Offer::No("The messages are still being gathered.")
            }
            Some(Dialog::Accept) => Offer::As("send it"),
            Some(Dialog::Close) => Offer::As("send nothing"),
            None => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        ui.close();
        if let Some(Ok(drafting)) = self.prepared.latest().filter(|_| command.is(Dialog::Accept)) {
            ui.tell(
                Tone::Plain,
                format!("{} is drafting. That can take minutes, and you can go on meanwhile.", drafting.agent),
            );
            ui.drafting = Some(Arc::new(DraftingRun::new(drafting.clone())));
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        let has_arrived = self.prepared.ask(ui, self.agent);
        match self.prepared.latest().filter(|_| has_arrived) {
            Some(Ok(drafting)) => self.pane.show(format!("Send this to {}?", drafting.agent), describe(drafting)),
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
