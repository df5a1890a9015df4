//! What a conversation's turns add up to.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::answer::{closing_question, end_of};
use super::checks::{Failure, Failures};
use crate::model::correction::CorrectionId;
use crate::model::message::Arrival;
use crate::model::task;
use crate::model::turn::{CallStatus, Commit, ToolAction, ToolCall, Turn, TurnKind};
use crate::text;

/// A turn, and its number in the conversation.
pub type Numbered = (usize, Turn);

/// A typed message, and what came of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub request: Numbered,
    /// What the agent had just asked, where the request is a bare go-ahead or a reply.
    pub in_reply_to: Option<String>,
    pub answer: Option<Numbered>,
}

impl Exchange {
    pub fn message_id(&self) -> Option<CorrectionId> {
        if let TurnKind::Typed { id, .. } = self.request.1.kind { Some(id) } else { None }
    }
}

/// How the conversation ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Answered,
    /// The agent has done nothing since the last request.
    Unanswered,
    /// Its last act is a tool call.
    Working,
    Interrupted,
}

/// What git says has happened since the conversation's last turn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Since {
    pub commits: usize,
    pub uncommitted: usize,
    /// The branch that the checkout is on now.
    pub branch: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    pub last: Option<Exchange>,
    /// The latest before it that was answered.
    pub earlier: Option<Exchange>,
    /// The latest request that was more than a chore, a go-ahead or an aside.
    pub last_real_request: Option<Numbered>,
    pub ending: Ending,
    /// The agent's latest words since the last request, whether or not they end its turn.
    pub said: Option<Numbered>,
    /// Its latest tool call since the last request.
    pub last_call: Option<Numbered>,
    /// Only one that was written after the last request.
    pub recap: Option<Numbered>,
    pub compaction: Option<Numbered>,
    /// Oldest first, as are the pull requests.
    pub commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    /// The number of the last turn that changed a file.
    pub last_edit: Option<usize>,
    failures: Failures,
    /// For each path: how often it was edited, and how many other paths had been by the first time.
    edits: HashMap<String, (usize, usize)>,
}

/// An agent tries things in a repository that it makes for the purpose, and its commits there are not the work's.
fn is_an_experiment(command: &str) -> bool {
    let before_commit = command.split(" commit").next().unwrap_or(command);
    ["git init", "mktemp", "cd /tmp/", "-C /tmp/"].iter().any(|sign| before_commit.contains(sign))
        && before_commit.len() < command.len()
}

fn is_slash_command(words: &str) -> bool {
    words.starts_with('/') && !words.contains(char::is_whitespace)
}

impl Work {
    pub fn add(&mut self, number: usize, turn: Turn) {
        // Taking a turn back does not take back its commits.
        if let TurnKind::Call(call) = &turn.kind
            && !is_an_experiment(&turn.text)
        {
            self.commits.extend(
                call.outcome.commits.iter().filter(|new| !self.commits.contains(new)).cloned().collect::<Vec<_>>(),
            );
            self.pull_requests.retain(|known| !call.outcome.pull_requests.contains(known));
            self.pull_requests.extend_from_slice(&call.outcome.pull_requests);
        }
        match &turn.kind {
            _ if turn.abandoned => {}
            TurnKind::Typed { .. } => self.begin_exchange((number, turn)),
            // What a timer or a script asks is not the user's request, but it is the work where nobody typed.
            TurnKind::Prompt if self.last.as_ref().is_none_or(|last| last.message_id().is_none()) => {
                self.begin_exchange((number, turn))
            }
            // What follows a slash command answers it, and not the message before.
            TurnKind::Prompt if is_slash_command(&turn.text) => self.begin_exchange((number, turn)),
            TurnKind::Prompt => {}
            TurnKind::Answer { .. } => {
                self.last.iter_mut().for_each(|last| last.answer = Some((number, turn.clone())));
                (self.said, self.ending) = (Some((number, turn)), Ending::Answered);
            }
            TurnKind::Call(call) => {
                self.add_call(number, call, &turn);
                // Words before a call were said in passing, unless they had ended a turn.
                if let Some(last) = &mut self.last {
                    last.answer.take_if(|(_, answer)| answer.kind != TurnKind::Answer { ends_turn: true });
                }
                (self.last_call, self.ending) = (Some((number, turn)), Ending::Working);
            }
            TurnKind::Interruption => self.ending = Ending::Interrupted,
            TurnKind::Recap => self.recap = Some((number, turn)),
            TurnKind::Compaction if turn.text.is_empty() => {}
            TurnKind::Compaction => self.compaction = Some((number, turn)),
        }
    }

    fn begin_exchange(&mut self, request: Numbered) {
        const OFFER_BYTES: usize = 240;
        let offer =
            || self.question().or_else(|| Some(end_of(&text::collapse(&self.said.as_ref()?.1.text), OFFER_BYTES)));
        let arrival = if let TurnKind::Typed { arrival, .. } = request.1.kind { arrival } else { Arrival::Turn };
        let in_reply_to = match arrival {
            Arrival::Answer => self.last_call.as_ref().map(|(_, asked)| text::collapse(&asked.text)),
            _ => task::is_go_ahead(&request.1.text).then(offer).flatten(),
        };
        // What is typed while the agent works steers the request under way, and does not replace it.
        let is_aside = matches!(arrival, Arrival::Answer | Arrival::Queued | Arrival::Rejection)
            && self.ending != Ending::Answered;
        if !is_aside && !task::is_chore(&request.1.text) && !is_slash_command(&request.1.text) {
            self.last_real_request = Some(request.clone());
        }
        let previous = self.last.replace(Exchange { request, in_reply_to, answer: None });
        self.earlier = previous.filter(|previous| previous.answer.is_some()).or(self.earlier.take());
        (self.ending, self.said, self.last_call, self.recap) = (Ending::Unanswered, None, None, None);
    }

    fn add_call(&mut self, number: usize, call: &ToolCall, turn: &Turn) {
        let subject = &turn.text;
        match (call.action, call.outcome.status) {
            (ToolAction::Run, CallStatus::Succeeded) => self.failures.note_success(subject),
            (ToolAction::Run, CallStatus::Failed) => self.failures.note_failure(subject, number, turn.line),
            // Some agents record no results at all.
            (ToolAction::Edit, CallStatus::Succeeded | CallStatus::Unknown) => {
                for path in subject.lines() {
                    let order = self.edits.len();
                    self.edits.entry(path.to_owned()).or_insert((0, order)).0 += 1;
                }
                self.last_edit = Some(number);
            }
            _ => {}
        }
    }

    /// What the agent is waiting to be told.
    pub fn question(&self) -> Option<String> {
        let pending = |(_, turn): &Numbered| match &turn.kind {
            TurnKind::Call(call) if call.outcome.status == CallStatus::Succeeded => None,
            TurnKind::Call(ToolCall { action: ToolAction::Ask, .. }) => Some(text::collapse(&turn.text)),
            TurnKind::Call(ToolCall { action: ToolAction::Plan, .. }) => {
                Some(format!("Is the plan “{}” approved?", turn.text))
            }
            _ => None,
        };
        match self.ending {
            Ending::Answered => closing_question(&self.said.as_ref()?.1.text),
            Ending::Working => self.last_call.as_ref().and_then(pending),
            Ending::Unanswered | Ending::Interrupted => None,
        }
    }

    /// As the agent wrote them, the most edited first.
    pub fn edited(&self) -> Vec<&str> {
        let mut paths: Vec<_> = self.edits.iter().collect();
        paths.sort_by_key(|(_, (count, order))| (Reverse(*count), *order));
        paths.into_iter().map(|(path, _)| path.as_str()).collect()
    }

    /// The newest first.
    pub fn failing(&self) -> impl Iterator<Item = &Failure> {
        self.failures.0.iter().rev()
    }
}
