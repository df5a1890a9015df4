//! A list of things to decide on, with the keys that Recover and Rules share.

use super::context::InContext;
use super::decide::{self, Decide};
use super::messages::Messages;
use super::subject::Subject;
use super::{drafting, hook};
use crate::model::id::RuleId;
use crate::ops::request::Request;
use crate::ops::rules::RuleRequest;
use crate::rules::Verb;
use crate::text::doc::Tone;
use crate::tui::keys::{Command, actions};
use crate::tui::screen::{Event, Loading, Offer, Ui};
use crate::tui::widgets::list::{Identity, List};

actions! {
    pub enum Agents "Your agents, on Recover and Rules" {
        Draft "draft-rules"  "W" "ask my agent" 5 "have your own agent word rules from what you typed, after asking; or stop it";
        Hook  "install-hook" "H" ""             4 "see whether the hook runs here, and install it";
    }
}

#[derive(Default)]
pub struct DecisionList {
    pub list: List<Subject>,
}

impl DecisionList {
    /// The marked rows that are listed, or else the selected one.
    fn subjects(&self) -> Vec<&Subject> {
        let mut subjects = self.list.marked();
        subjects.extend(self.list.selected().filter(|_| subjects.is_empty()));
        subjects
    }

    pub fn offer(&self, command: Command, ui: &Ui) -> Offer {
        match (command.of(), command.of()) {
            (Some(Decide::Mark), _) => decide::offer(Decide::Mark, self.list.selected().as_slice(), ui),
            (Some(action), _) => decide::offer(action, &self.subjects(), ui),
            (_, Some(Agents::Draft)) if ui.drafting.is_some() => Offer::Urged("stop drafting"),
            (_, Some(Agents::Draft)) if ui.review.unsent > 0 => Offer::Yes,
            (_, Some(Agents::Draft)) if ui.is_reviewing || ui.loading != Loading::Done => Offer::Yes,
            (_, Some(Agents::Draft)) if ui.review.has_drafted => {
                Offer::No("You have typed nothing new since the last draft.")
            }
            (_, Some(Agents::Draft)) => Offer::No("You have typed nothing to an agent here yet."),
            (_, Some(Agents::Hook)) if hook::is_lacking(ui) && !ui.review.rules.is_empty() => Offer::As("install hook"),
            _ => Offer::Yes,
        }
    }

    pub fn act(&mut self, command: Command, ui: &mut Ui) {
        match (command.of(), command.of()) {
            (Some(Decide::Mark), _) => self.list.toggle_mark(),
            (Some(action), _) => decide::act(action, &self.subjects(), ui),
            (_, Some(Agents::Draft)) => drafting::start_or_stop(ui),
            (_, Some(Agents::Hook)) => hook::open(ui),
            (None, None) => {}
        }
    }

    /// Shows what the selected row rests on. This never makes a rule.
    pub fn open_selected(&self, ui: &mut Ui) {
        match self.list.selected() {
            Some(subject) if !subject.messages().is_empty() => ui.open(Messages::of(subject.clone())),
            Some(subject) if subject.status().is_none() => {
                ui.tell(Tone::Plain, "No message of yours seems to say this rule.")
            }
            Some(subject) => ui.open(InContext::new(subject.fresh(ui).correction())),
            None => {}
        }
    }

    pub fn hear(&mut self, event: &Event, ui: &mut Ui) {
        use RuleRequest::{Accept, Create, Decide};
        match event {
            Event::Written(Request::Rules(request), Ok(done)) => {
                match request {
                    Decide { verb: Verb::Pin | Verb::Unpin, .. } => self.list.cursor.marked.clear(),
                    Accept { ids, .. } | Decide { ids, .. } => self.move_past(ids),
                    _ => self.follow(done.id.as_ref()),
                }
                let keeps = matches!(request, Accept { .. } | Create { .. } | Decide { verb: Verb::Confirm, .. });
                if keeps && hook::is_lacking(ui) {
                    let key = ui.key(Agents::Hook);
                    ui.notice.push((
                        format!("Press {key} to install the hook, which starts each conversation with your rules."),
                        Tone::Accent,
                    ));
                }
            }
            Event::Undone(Request::Rules(Accept { ids, .. } | Decide { ids, .. })) => self.follow(ids.first()),
            _ => {}
        }
    }

    fn follow(&mut self, id: Option<&String>) {
        if let Some(id) = id.and_then(|id| id.parse::<RuleId>().ok()) {
            self.list.select_once_listed(Identity::of(id));
        }
    }

    /// A row that has been decided on moves away. The cursor keeps its place, so that reviewing takes a key a row.
    fn move_past(&mut self, ids: &[String]) {
        self.list.cursor.marked.clear();
        let is_left = |subject: &Subject| subject.is_undecided() && !ids.contains(&subject.id().to_string());
        if self.list.selected().is_some_and(|selected| selected.is_undecided() && !is_left(selected)) {
            self.list.select_nearest(is_left);
        }
    }
}
