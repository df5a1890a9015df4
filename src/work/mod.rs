//! Where the work of a conversation stands, worked out from its turns.

pub mod answer;
mod checks;
pub mod failures;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use self::answer::{announces_a_step, closing_question, end_of, numbered_items, with_lead_up};
use self::failures::{Failure, Failures};
use crate::model::correction::CorrectionId;
use crate::model::job::{Job, Jobs};
use crate::model::message::Arrival;
use crate::model::session::Waiting;
use crate::model::task::{self, Intent};
use crate::model::turn::{CallStatus, Commit, Outcome, ToolAction, ToolCall, Turn, TurnKind};
use crate::text;

/// Of what the agent says while it works, only so many of the latest remarks are kept.
const REMARKS: usize = 4;
/// A reply of this length has something of its own to say.
const POSTSCRIPT_BYTES: usize = 400;
const CURT_BYTES: usize = 300;
/// A reply as short as "are you stuck?" only prods an agent that has not finished.
const NUDGE_BYTES: usize = 25;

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

/// A file that the conversation edited.
pub struct EditedFile<'a> {
    /// As the agent wrote it.
    pub path: &'a str,
    /// The latest job edited or committed it.
    pub is_latest_jobs: bool,
    /// No commit has followed its last edit.
    pub is_uncommitted: bool,
}

/// How the conversation ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Answered,
    /// The agent has done nothing since the last request.
    Unanswered,
    /// Its last act is a tool call, or words that announce one.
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
    /// The one that led to the last edit.
    pub edit_request: Option<Numbered>,
    /// The last message that picked items of the agent's list by number, and those items.
    pub picked: Option<(usize, String)>,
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
    /// The number and the subject of a later `git commit` whose result is not recorded.
    pub unconfirmed_commit: Option<(usize, String)>,
    /// The number and the time of each typed message.
    pub typed: Vec<(usize, Timestamp)>,
    /// The last answer that is known to have ended a turn, unless a request or an edit has followed it.
    closing_answer: Option<Numbered>,
    failures: Failures,
    /// The numbers of the turns that edited each path.
    edits: HashMap<String, Vec<usize>>,
    /// The number of the last commit whose command named each edited path.
    named_by_commit: HashMap<String, usize>,
    /// The line of each request in its transcript, by the request's number.
    request_lines: HashMap<usize, u64>,
    /// The number of the turn after the agent's last words or edit.
    calls_since: usize,
}

impl Work {
    pub fn of(turns: impl IntoIterator<Item = (usize, Turn)>) -> Self {
        let (mut work, mut jobs) = (Self::default(), Jobs::default());
        for (number, turn) in turns {
            jobs.add(number, &turn);
            work.add(number, turn);
        }
        work.jobs = jobs.finish();
        work.note_unfinished_turn();
        // The jobs leave out the agent's drafts of a plan, which change nothing in the project.
        let files: HashSet<&String> = work.jobs.iter().flat_map(|job| &job.files).collect();
        work.edits.retain(|path, _| files.contains(path));
        work.last_edit = work.edits.values().filter_map(|turns| turns.last().copied()).max();
        work
    }

    /// The number of the turn with which the latest job begins.
    pub fn job_start(&self) -> usize {
        self.jobs.last().map_or(0, |job| job.turns.start)
    }

    /// The line of its transcript at which the latest job begins, if another came before it.
    pub fn job_line(&self) -> Option<u64> {
        self.request_lines.get(&self.job_start()).copied().filter(|_| self.jobs.len() > 1)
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
            self.add_commit(number, &call.outcome, &turn.text);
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

    fn add_commit(&mut self, number: usize, outcome: &Outcome, command: &str) {
        let may_have_worked =
            matches!(outcome.status, CallStatus::Succeeded | CallStatus::Unknown) && outcome.failure_line.is_none();
        match (&outcome.commits[..], &outcome.commit_subject) {
            ([_, ..], _) => {
                let waiting = self.edits.iter().filter(|(_, turns)| turns.last().copied() > self.last_commit);
                let is_named =
                    |path: &&String| path.rsplit(['/', '\\']).next().is_some_and(|name| command.contains(name));
                self.named_by_commit
                    .extend(waiting.map(|(path, _)| path).filter(is_named).map(|path| (path.clone(), number)));
                (self.last_commit, self.unconfirmed_commit) = (Some(number), None);
            }
            ([], Some(subject)) if may_have_worked => self.unconfirmed_commit = Some((number, subject.clone())),
            ([], _) => {}
        }
    }

    fn add_answer(&mut self, ends_turn: bool, answer: Numbered) {
        self.failures.note_comment(self.calls_since, &answer.1.text);
        self.calls_since = answer.0 + 1;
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

    /// A transcript that ends on "Now I'll commit:" was cut off, and those words are no answer.
    fn note_unfinished_turn(&mut self) {
        let is_cut_off = self.said().is_some_and(|(_, said)| {
            said.kind == TurnKind::Answer { ends_turn: false } && announces_a_step(&said.text)
        });
        if let Some(last) = self.last.as_mut().filter(|_| is_cut_off && self.ending == Ending::Answered) {
            (last.answer, last.postscript, self.ending) = (self.closing_answer.clone(), None, Ending::Working);
        }
    }

    /// The items of the agent's last answer that `message` picks by their numbers.
    fn items_picked_by(&self, message: &str) -> Option<String> {
        const ITEM_WIDTH: usize = 80;
        let numbers = Some(task::picked_numbers(message)).filter(|numbers| !numbers.is_empty())?;
        let list = numbered_items(&self.last.as_ref()?.answer.as_ref()?.1.text);
        let item = |wanted: u8| match list.iter().filter(|(number, _)| *number == wanted).collect::<Vec<_>>()[..] {
            [(number, words)] => Some(format!("{number}. {}", text::shorten(words, ITEM_WIDTH))),
            _ => None,
        };
        let items: Vec<String> = numbers.into_iter().map(item).collect::<Option<_>>()?;
        Some(items.join("; "))
    }

    /// What a go-ahead agrees to. One that only restarts an agent that had stopped halfway agrees to nothing.
    fn offer(&self) -> Option<String> {
        const OFFER_BYTES: usize = 240;
        let said = self.said().map(|(_, said)| said.text.as_str());
        match self.question() {
            Some(question) => Some(with_lead_up(question, said.unwrap_or_default())),
            None if self.ending == Ending::Answered => Some(end_of(&text::collapse(said?), OFFER_BYTES)),
            None => None,
        }
    }

    fn begin_exchange(&mut self, request: Numbered) {
        self.request_lines.insert(request.0, request.1.line);
        let arrival = if let TurnKind::Typed { arrival, .. } = request.1.kind { arrival } else { Arrival::Turn };
        let picked = self.items_picked_by(&request.1.text);
        let is_reply = request.1.kind != TurnKind::Prompt && Intent::of(&request.1.text) == Intent::Reply;
        let in_reply_to = match arrival {
            Arrival::Answer => self.last_call.as_ref().map(|(_, asked)| text::collapse(&asked.text)),
            _ if picked.is_some() => picked.clone(),
            _ if task::is_go_ahead(&request.1.text) => self.offer(),
            Arrival::Turn if is_reply => self.question(),
            _ => None,
        };
        self.picked = picked.map(|items| (request.0, items)).or(self.picked.take());
        // What is typed while the agent works steers the request under way, and does not replace it.
        let is_nudge = is_reply && request.1.text.len() < NUDGE_BYTES && self.last_real_request.is_some();
        let is_aside = (is_nudge || matches!(arrival, Arrival::Answer | Arrival::Queued | Arrival::Rejection))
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
                self.failures.note(&turn.text, &call.outcome, number, turn.line, self.last_edit);
            }
            // Some agents record no results at all.
            (ToolAction::Edit, CallStatus::Succeeded | CallStatus::Unknown) => {
                for path in turn.text.lines() {
                    self.edits.entry(path.to_owned()).or_default().push(number);
                }
                (self.last_edit, self.closing_answer, self.calls_since) = (Some(number), None, number + 1);
                self.edit_request.clone_from(&self.last_real_request);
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

    /// The heading of the plan on which the conversation ended, if the user did not approve it here.
    pub fn refused_plan(&self) -> Option<&str> {
        let (_, turn) = self.last_call.as_ref().filter(|_| self.ending == Ending::Interrupted)?;
        let call = turn.call()?;
        (call.action == ToolAction::Plan && call.outcome.status == CallStatus::Refused).then_some(&turn.text)
    }

    /// The latest job's first, and then the most edited.
    pub fn edited(&self) -> Vec<EditedFile<'_>> {
        let in_job = |turns: &[usize]| turns.len() - turns.partition_point(|turn| *turn < self.job_start());
        let mut paths: Vec<_> = self.edits.iter().collect();
        paths.sort_by_key(|(path, turns)| (Reverse((in_job(turns), turns.len())), turns[0], *path));
        let committed = self.last_commit.max(self.unconfirmed_commit.as_ref().map(|(turn, _)| *turn));
        let files = paths.into_iter().map(|(path, turns)| EditedFile {
            path,
            is_latest_jobs: in_job(turns) > 0
                || self.named_by_commit.get(path).is_some_and(|turn| *turn >= self.job_start()),
            is_uncommitted: turns.last().copied() > committed,
        });
        files.collect()
    }

    /// What the latest job needs of the user, the most pressing first.
    pub fn waiting(&self) -> Option<Waiting> {
        let has_failure = self.sure_failures().next().is_some();
        let is_unfinished = self.ending != Ending::Answered && self.last.is_some();
        (self.question().map(|_| Waiting::Question))
            .or(has_failure.then_some(Waiting::Failure))
            .or(is_unfinished.then_some(Waiting::Unfinished))
    }

    /// The latest job's, newest first. One that an edit and a related check have followed is probably mended.
    pub fn sure_failures(&self) -> impl Iterator<Item = &Failure> {
        let is_mended = |failure: &Failure| failure.passed_since.is_some() && self.last_edit > Some(failure.turn);
        self.failing().filter(move |failure| failure.turn >= self.job_start() && !is_mended(failure))
    }

    /// The newest first.
    pub fn failing(&self) -> impl Iterator<Item = &Failure> {
        self.failures.standing.iter().rev()
    }
}
