//! The ways of going on with one conversation, its own first.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::window::Version;
use crate::index::Conversation;
use crate::ops::context::Context;
use crate::ops::library::Library;
use crate::ops::recover::report::report;
use crate::ops::recover::resume::{self, Launch};
use crate::report::ReportRequest;
use crate::text::doc::Tone;
use crate::tui::dialogs::{self, Launches, Picker};
use crate::tui::fetch::Fetch;
use crate::tui::keys::{Command, Dialog, Group};
use crate::tui::screen::{Screen, Ui};

/// Stands in for the picker while its choices are worked out, and keeps the keys that are pressed meanwhile.
pub struct Resume {
    conversation: Version,
    launches: Fetch<Version, Vec<Launch>>,
    early: Vec<Command>,
}

impl Resume {
    pub fn new(conversation: Arc<Conversation>) -> Self {
        Self { conversation: Version(conversation), launches: Fetch::new(launches), early: Vec::new() }
    }
}

/// Only a conversation of this project has a report for a new one to start on.
fn launches(context: &Context, loaded: &Library, Version(conversation): &Version) -> Vec<Launch> {
    let session = &conversation.session;
    let request = ReportRequest { session: Some(session.id.to_string()), ..ReportRequest::at(context.config.level) };
    let report = loaded
        .snapshot
        .conversations
        .of(session.source, &session.id)
        .and_then(|_| report(context, loaded, &request, None).ok());
    let others = report.iter().flat_map(|report| resume::launches(context, &loaded.snapshot, &report.value));
    resume::same_conversation(context, session)
        .into_iter()
        .chain(others.filter(|launch| launch.report.is_some()))
        .collect()
}

impl Screen for Resume {
    fn keys(&self) -> &'static [Group] {
        dialogs::KEYS
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        if command.is(Dialog::Close) { ui.close() } else { self.early.push(command) }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        self.launches.ask(ui, self.conversation.clone());
        let Some(launches) = self.launches.current() else { return };
        if launches.is_empty() {
            ui.tell(Tone::Caution, "It cannot be resumed, since its id is not one that an agent would take.");
            return ui.close();
        }
        let mut picker = Picker::new(Launches(launches.clone()));
        picker.refresh(ui);
        for command in self.early.drain(..) {
            match (command.of(), picker.parts().cursor) {
                (Some(how), Some(cursor)) => _ = cursor.step(how),
                _ => return picker.act(command, ui),
            }
        }
        ui.close();
        ui.open(picker);
    }

    fn is_dialog(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, _: &Ui) {
        frame.buffer_mut().set_style(body, ratatui::style::Style::reset().dim());
    }
}
