//! Where the work of a conversation stands, worked out from its turns.

pub mod answer;
pub mod checks;

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use self::answer::{closing_question, end_of};
use self::checks::{Failure, Failures};
use crate::model::correction::CorrectionId;
use crate::model::job::{Job, Jobs};
use crate::model::message::Arrival;
use crate::model::session::Waiting;
use crate::model::task;
use crate::model::turn::{CallStatus, Commit, ToolAction, ToolCall, Turn, TurnKind};
use crate::text;

/// Of what the agent says while it works, only so many of the latest remarks are kept.
const REMARKS: usize = 4;
/// A reply of this length has something of its own to say.
const POSTSCRIPT_BYTES: usize = 400;
const CURT_BYTES: usize = 300;

/// A turn, and its number in the conversation.
pub type Numbered = (usize, Turn);

/// A typed message, and what came of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub request: Numbered,
    /// What the agent had just asked, where the request is a bare go-ahead or a reply.
    pub in_reply_to: Option<String>,
    pub answer: Option<Numbered>,
    /// A briefer reply that followed the answer with nothing typed or edited between, as a late notice draws.
    pub postscript: Option<Numbered>,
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    /// Oldest first.
    pub jobs: Vec<Job>,
    pub last: Option<Exchange>,
    /// The latest before it that was answered, and not curtly.
    pub earlier: Option<Exchange>,
    /// The latest request that was more than a chore, a go-ahead or an aside.
    pub last_real_request: Option<Numbered>,
    pub ending: Ending,
    /// The agent's latest words since the last request, whether or not they end its turn. Oldest first.
    pub remarks: Vec<Numbered>,
    /// Its latest tool call since the last request.
    pub last_call: Option<Numbered>,
    /// Only one that was written after the last request.
    pub recap: Option<Numbered>,
    pub compaction: Option<Numbered>,
    /// Oldest first, each with the number of the turn that opened it.
    pub pull_requests: Vec<(usize, String)>,
    /// The number of the last turn that changed a file.
    pub last_edit: Option<usize>,
    /// The number of the last turn that made a commit.
    pub last_commit: Option<usize>,
    /// The number and the time of each typed message.
    pub typed: Vec<(usize, Timestamp)>,
    /// The last answer that is known to have ended a turn, unless a request or an edit has followed it.
    closing_answer: Option<Numbered>,
    failures: Failures,
    /// The numbers of the turns that edited each path.
    edits: HashMap<String, Vec<usize>>,
}

impl Work {
    pub fn of(turns: impl IntoIterator<Item = (usize, Turn)>) -> Self {
        let (mut work, mut jobs) = (Self::default(), Jobs::default());
        for (number, turn) in turns {
            jobs.add(number, &turn);
            work.add(number, turn);
        }
        Self { jobs: jobs.finish(), ..work }
    }

    /// The number of the turn with which the latest job begins.
    pub fn job_start(&self) -> usize {
        self.jobs.last().map_or(0, |job| job.turns.start)
    }

    /// The latest job's first, and within each job the oldest first.
    pub fn commits(&self) -> impl Iterator<Item = &Commit> {
        self.jobs.iter().rev().flat_map(|job| &job.commits)
    }

    /// Whether the last answer is a mere "Committed.", which leaves an earlier one as the last word on the work.
    pub fn ends_curtly(&self) -> bool {
        self.last.as_ref().is_some_and(|Exchange { request: (turn, request), in_reply_to, answer, .. }| {
            let is_chore = task::is_chore(&request.text) && in_reply_to.is_none();
            let only_committed = self.last_commit > Some(*turn) && self.last_edit < Some(*turn);
            (is_chore || only_committed) && answer.as_ref().is_some_and(|(_, answer)| answer.text.len() < CURT_BYTES)
        })
    }

    /// The agent's very last words since the last request.
    pub fn said(&self) -> Option<&Numbered> {
        self.remarks.last()
    }

    fn add(&mut self, number: usize, turn: Turn) {
        // Taking a turn back does not close its pull request.
        if let TurnKind::Call(call) = &turn.kind {
            self.last_commit = call.outcome.commits.first().map(|_| number).or(self.last_commit);
            self.pull_requests.retain(|(_, known)| !call.outcome.pull_requests.contains(known));
            self.pull_requests.extend(call.outcome.pull_requests.iter().map(|address| (number, address.clone())));
        }
        match &turn.kind {
            _ if turn.abandoned => {}
            kind if turn.by_subagent && !matches!(kind, TurnKind::Call(_)) => {}
            TurnKind::Typed { .. } => {
                self.typed.extend(turn.time.map(|time| (number, time)));
                self.begin_exchange((number, turn));
            }
            // What a timer or a script asks is not the user's request, but it is the work where nobody typed.
            TurnKind::Prompt if self.last.as_ref().is_none_or(|last| last.message_id().is_none()) => {
                self.begin_exchange((number, turn))
            }
            // What follows a slash command answers it, and not the message before.
            TurnKind::Prompt if task::slash_command(&turn.text).is_some() => self.begin_exchange((number, turn)),
            TurnKind::Prompt => {}
            TurnKind::Answer { ends_turn } => self.add_answer(*ends_turn, (number, turn)),
            // Neither the user's own command nor a subagent's shows that the agent is still at work.
            TurnKind::Call(call) if turn.by_subagent || call.tool == "user_shell" => self.add_call(number, call, &turn),
            TurnKind::Call(call) => {
                self.add_call(number, call, &turn);
                // Words before a call were said in passing, unless they had ended a turn.
                if let Some(last) = &mut self.last {
                    (last.answer, last.postscript) = (self.closing_answer.clone(), None);
                }
                (self.last_call, self.ending) = (Some((number, turn)), Ending::Working);
            }
            TurnKind::Interruption => self.ending = Ending::Interrupted,
            TurnKind::Recap => self.recap = Some((number, turn)),
            TurnKind::Compaction if turn.text.is_empty() => {}
            TurnKind::Compaction => self.compaction = Some((number, turn)),
        }
    }

    fn add_answer(&mut self, ends_turn: bool, answer: Numbered) {
        // Not all records say that a turn has ended, but an agent speaks twice running only after one has.
        let before = self.last.as_ref().and_then(|last| last.answer.clone());
        let has_ended = |before: &Turn| !ends_turn || before.kind == TurnKind::Answer { ends_turn: true };
        let is_brief = |before: &Turn| answer.1.text.len() < before.text.len().min(POSTSCRIPT_BYTES);
        let fuller = before.filter(|(_, before)| has_ended(before) && is_brief(before));
        if let Some(last) = &mut self.last {
            last.postscript = fuller.is_some().then(|| answer.clone());
            last.answer = fuller.clone().or(Some(answer.clone()));
        }
        self.closing_answer = fuller.or(ends_turn.then(|| answer.clone()));
        self.remarks.drain(..self.remarks.len().saturating_sub(REMARKS - 1));
        self.remarks.push(answer);
        self.ending = Ending::Answered;
    }

    fn begin_exchange(&mut self, request: Numbered) {
        const OFFER_BYTES: usize = 240;
        let offer = || self.question().or_else(|| Some(end_of(&text::collapse(&self.said()?.1.text), OFFER_BYTES)));
        let arrival = if let TurnKind::Typed { arrival, .. } = request.1.kind { arrival } else { Arrival::Turn };
        let in_reply_to = match arrival {
            Arrival::Answer => self.last_call.as_ref().map(|(_, asked)| text::collapse(&asked.text)),
            _ => task::is_go_ahead(&request.1.text).then(offer).flatten(),
        };
        // What is typed while the agent works steers the request under way, and does not replace it.
        let is_aside = matches!(arrival, Arrival::Answer | Arrival::Queued | Arrival::Rejection)
            && self.ending != Ending::Answered;
        let is_bare_command = request.1.kind == TurnKind::Prompt && task::slash_command(&request.1.text).is_some();
        if !is_aside
            && !is_bare_command
            && !task::is_chore(&request.1.text)
            && !task::asks_for_the_report(&request.1.text)
        {
            self.last_real_request = Some(request.clone());
        }
        let is_worth_keeping = !self.ends_curtly() || self.earlier.is_none();
        let previous = self.last.replace(Exchange { request, in_reply_to, answer: None, postscript: None });
        self.earlier =
            previous.filter(|previous| previous.answer.is_some() && is_worth_keeping).or(self.earlier.take());
        (self.ending, self.last_call, self.recap, self.closing_answer) = (Ending::Unanswered, None, None, None);
        self.remarks.clear();
    }

    fn add_call(&mut self, number: usize, call: &ToolCall, turn: &Turn) {
        match (call.action, call.outcome.status) {
            (ToolAction::Run, CallStatus::Succeeded | CallStatus::Failed) => {
                self.failures.note(&turn.text, &call.outcome, number, turn.line);
            }
            // Some agents record no results at all.
            (ToolAction::Edit, CallStatus::Succeeded | CallStatus::Unknown) => {
                for path in turn.text.lines() {
                    self.edits.entry(path.to_owned()).or_default().push(number);
                }
                (self.last_edit, self.closing_answer) = (Some(number), None);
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
            Ending::Answered => {
                let answer = self.last.as_ref().and_then(|last| last.answer.as_ref());
                self.said().into_iter().chain(answer).find_map(|(_, words)| closing_question(&words.text))
            }
            Ending::Working => self.last_call.as_ref().and_then(pending),
            Ending::Unanswered | Ending::Interrupted => None,
        }
    }

    /// The paths as the agent wrote them, and whether the latest job edited each.
    /// Those that it did come first, and then the most edited.
    pub fn edited(&self) -> Vec<(&str, bool)> {
        let in_job = |turns: &[usize]| turns.len() - turns.partition_point(|turn| *turn < self.job_start());
        let mut paths: Vec<_> = self.edits.iter().collect();
        paths.sort_by_key(|(path, turns)| (Reverse((in_job(turns), turns.len())), turns[0], *path));
        paths.into_iter().map(|(path, turns)| (path.as_str(), in_job(turns) > 0)).collect()
    }

    /// What the latest job needs of the user, the most pressing first.
    pub fn waiting(&self) -> Option<Waiting> {
        let has_failure = self.failing().any(|failure| failure.turn >= self.job_start());
        let is_unfinished = self.ending != Ending::Answered && self.last.is_some();
        (self.question().map(|_| Waiting::Question))
            .or(has_failure.then_some(Waiting::Failure))
            .or(is_unfinished.then_some(Waiting::Unfinished))
    }

    /// The newest first.
    pub fn failing(&self) -> impl Iterator<Item = &Failure> {
        self.failures.0.iter().rev()
    }
}
