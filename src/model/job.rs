//! The jobs of a conversation. People do several in one, and what they want recovered is the latest.
//!
//! Each request or question, and any message after a commit, opens a tentative job. Once it is known what came of it,
//! it either stands or joins the job before.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::ops::Range;

use jiff::{SignedDuration, Timestamp};

use super::correction::CorrectionId;
use super::message::Arrival;
use super::task::{self, Intent};
use super::turn::{CallStatus, Commit, ToolAction, ToolCall, Turn, TurnKind};
use crate::text;

/// A task is shown on one line or a few, so a long request is cut.
const TASK_WIDTH: usize = 600;
/// Whoever comes back after this long with a request has come for something new.
const BREAK: SignedDuration = SignedDuration::from_hours(1);

/// The message that says best what a job was for.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    pub turn: usize,
    /// On one line.
    pub text: String,
    /// `None` where a program wrote it.
    pub id: Option<CorrectionId>,
    pub intent: Intent,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    pub turns: Range<usize>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub opening: Option<Opening>,
    /// Oldest first.
    pub commits: Vec<Commit>,
    /// The files that it edited, as the agent wrote their paths.
    pub files: HashSet<String>,
    /// The heading of its approved plan.
    plan: Option<String>,
    /// Of its first commit, even one that failed.
    subject: Option<String>,
    topics: HashSet<String>,
    follows_break: bool,
    is_answered: bool,
}

impl Job {
    /// What the job is. An agent words a plan or a commit to be read alone, which few requests are.
    pub fn task(&self) -> Option<&str> {
        let heading = self.plan.as_deref().filter(|heading| !task::is_chore(heading));
        let asked = self.opening.as_ref().map(|opening| opening.text.as_str());
        // "Address the review" says what was done to the work, and not what the work is.
        let is_vague = |subject: &&str| task::answers_a_review(subject) && self.is_asked_for_briefly();
        heading.or(self.subject.as_deref().filter(|subject| !is_vague(subject))).or(asked)
    }

    /// The message whose words [`Self::task`] gives, if it gives a message's.
    pub fn quotes(&self) -> Option<CorrectionId> {
        self.opening.as_ref().filter(|opening| self.task() == Some(&opening.text))?.id
    }

    /// Whether it got as far as a commit, even one whose outcome is not known.
    pub fn reached_a_commit(&self) -> bool {
        self.subject.is_some()
    }

    /// Whether this job is about at least half of what `words` are.
    pub fn takes_up(&self, words: &str) -> bool {
        let topics = task::topics(words);
        2 * topics.intersection(&self.topics).count() >= topics.len().max(1)
    }

    fn is_asked_for_briefly(&self) -> bool {
        self.opening.as_ref().is_some_and(|opening| opening.intent == Intent::Request && opening.text.len() < 100)
    }

    fn intent(&self) -> Intent {
        self.opening.as_ref().map_or(Intent::Chore, |opening| opening.intent)
    }

    /// A commit that is amended or rebased comes again with a new id.
    fn add_commits(&mut self, commits: &[Commit]) {
        for commit in commits {
            self.commits.pop_if(|last| last.subject == commit.subject);
            self.commits.push(commit.clone());
        }
    }

    fn has_work(&self) -> bool {
        !self.files.is_empty() || self.subject.is_some()
    }

    /// Whether `next` only carries this job on.
    fn goes_on_in(&self, next: &Self) -> bool {
        let is_only_talk = !self.has_work() && self.plan.is_none();
        let (intent, shares_topic) = (next.intent(), !self.topics.is_disjoint(&next.topics));
        if is_only_talk && self.intent() <= Intent::Reply {
            return true;
        }
        if next.plan.is_some() {
            // A plan is often revised before any work, and a cleared conversation starts with it again.
            let is_same = self.plan == next.plan;
            return is_same || !self.has_work() && (shares_topic || self.plan.is_some() || intent < Intent::Question);
        }
        if next.follows_break && intent >= Intent::Question {
            return false;
        }
        let shared_files = next.files.intersection(&self.files).count();
        match (&self.subject, &next.subject) {
            (Some(own), Some(later)) => {
                let is_amended = own == later || self.commits.last().is_some_and(|last| last.subject == *later);
                let is_same_work = match intent {
                    Intent::Chore | Intent::Upkeep => shared_files > 0 || next.files.is_empty(),
                    Intent::Reply => shared_files == next.files.len(),
                    Intent::Question | Intent::Request => false,
                };
                is_amended || is_same_work || task::is_upkeep_commit(later) && intent < Intent::Request
            }
            (Some(_), None) => match intent {
                Intent::Chore | Intent::Upkeep => true,
                Intent::Reply => next.files.is_empty() || shared_files > 0,
                Intent::Question => next.files.is_empty() && shares_topic,
                Intent::Request => false,
            },
            (None, _) if intent < Intent::Question => true,
            (None, _) if !next.has_work() => {
                shares_topic || intent == Intent::Question && !(is_only_talk && self.intent() == Intent::Question)
            }
            (None, _) if self.files.is_empty() => self.plan.is_some() || shares_topic || intent == Intent::Question,
            (None, _) => shared_files > 0 || next.files.is_empty(),
        }
    }

    fn absorb(&mut self, next: Self) {
        // Until there is work, a better wording takes over: a request after a question, or the same one typed again.
        let is_better = match next.intent().cmp(&self.intent()) {
            std::cmp::Ordering::Greater => true,
            std::cmp::Ordering::Equal => !self.is_answered || self.intent() == Intent::Question && next.has_work(),
            std::cmp::Ordering::Less => false,
        };
        if next.opening.is_some() && (self.opening.is_none() || is_better && !self.has_work()) {
            self.opening = next.opening;
        }
        self.turns.end = next.turns.end;
        (self.started, self.ended) = (self.started.or(next.started), next.ended.or(self.ended));
        self.plan = next.plan.or(self.plan.take());
        self.subject = self.subject.take().or(next.subject);
        self.add_commits(&next.commits);
        self.files.extend(next.files);
        self.topics.extend(next.topics);
        self.is_answered |= next.is_answered;
    }
}

/// Is given a conversation's turns in order, and cuts them into jobs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Jobs {
    settled: Vec<Job>,
    tentative: Option<Job>,
    /// The agent is in the middle of its turn.
    is_working: bool,
}

impl Jobs {
    pub fn add(&mut self, number: usize, turn: &Turn) {
        match &turn.kind {
            // Taking a turn back does not take back its commits.
            TurnKind::Call(call) if turn.abandoned => self.open(number).add_commits(&call.outcome.commits),
            _ if turn.abandoned => {}
            kind if turn.by_subagent && !matches!(kind, TurnKind::Call(_)) => {}
            TurnKind::Typed { id, arrival } => self.add_message(number, turn, Some(*id), *arrival),
            TurnKind::Prompt if task::slash_command(&turn.text).is_some() => {
                self.add_message(number, turn, None, Arrival::Command);
            }
            // What a script asks names the work only where nobody typed.
            TurnKind::Prompt => {
                let opening = || Opening { turn: number, text: one_line(&turn.text), id: None, intent: Intent::Chore };
                self.open(number).opening.get_or_insert_with(opening);
            }
            TurnKind::Call(call) => self.add_call(number, call, &turn.text),
            TurnKind::Answer { .. } => (self.open(number).is_answered, self.is_working) = (true, false),
            TurnKind::Interruption => self.is_working = false,
            TurnKind::Recap | TurnKind::Compaction => {}
        }
        let job = self.open(number);
        job.turns.end = number + 1;
        (job.started, job.ended) = (job.started.or(turn.time), turn.time.or(job.ended));
    }

    /// Oldest first.
    pub fn finish(mut self) -> Vec<Job> {
        self.settle();
        self.settled
    }

    fn open(&mut self, number: usize) -> &mut Job {
        self.tentative.get_or_insert_with(|| Job { turns: number..number, ..Job::default() })
    }

    fn settle(&mut self) {
        let Some(next) = self.tentative.take() else { return };
        match self.settled.last_mut().filter(|last| last.goes_on_in(&next)) {
            Some(last) => last.absorb(next),
            None => self.settled.push(next),
        }
    }

    fn add_message(&mut self, number: usize, turn: &Turn, id: Option<CorrectionId>, arrival: Arrival) {
        // What is typed while the agent works steers the job under way.
        let is_aside =
            matches!(arrival, Arrival::Answer | Arrival::Rejection) || arrival == Arrival::Queued && self.is_working;
        let intent = Intent::of(&turn.text).min(if is_aside { Intent::Reply } else { Intent::Request });
        let before = self.open(number);
        let follows_break = before.ended.zip(turn.time).is_some_and(|(then, now)| now.duration_since(then) > BREAK);
        if intent >= Intent::Question || before.subject.is_some() && !is_aside {
            self.settle();
            self.open(number).follows_break = follows_break;
        }
        let job = self.open(number);
        let is_weaker = |known: &Opening| match known.intent {
            Intent::Chore => intent > Intent::Chore || known.id.is_none() && id.is_some(),
            _ => false,
        };
        if job.opening.as_ref().is_none_or(|known| is_weaker(known) && job.files.is_empty()) {
            job.opening = Some(Opening { turn: number, text: one_line(&turn.text), id, intent });
        }
        if intent >= Intent::Reply {
            job.topics.extend(task::topics(&turn.text));
        }
    }

    fn add_call(&mut self, number: usize, call: &ToolCall, subject: &str) {
        let outcome = &call.outcome;
        self.is_working = true;
        match (call.action, outcome.status) {
            (ToolAction::Plan, CallStatus::Succeeded) if !subject.is_empty() => {
                if self.open(number).subject.is_some() {
                    self.settle();
                }
                let job = self.open(number);
                job.topics.extend(task::topics(subject));
                job.plan = Some(one_line(subject));
            }
            (ToolAction::Edit, CallStatus::Succeeded | CallStatus::Unknown) => {
                self.open(number).files.extend(subject.lines().filter(|path| !is_a_plan(path)).map(str::to_owned));
            }
            (_, CallStatus::Refused) => {}
            _ => {
                let job = self.open(number);
                let made = outcome.commits.first().map(|commit| &commit.subject);
                let named = made.or(outcome.commit_subject.as_ref()).filter(|subject| !subject.starts_with("Merge "));
                job.subject = job.subject.take().or(named.cloned());
                job.add_commits(&outcome.commits);
            }
        }
    }
}

/// Agents draft a plan in a hidden folder of their own, which is no work on the project yet.
fn is_a_plan(path: &str) -> bool {
    let mut parts = path.rsplit(['/', '\\']).skip(1);
    parts.next() == Some("plans") && parts.next().is_some_and(|folder| folder.starts_with('.'))
}

fn one_line(words: &str) -> String {
    text::shorten(&text::collapse(&words[..words.floor_char_boundary(TASK_WIDTH * 8)]), TASK_WIDTH)
}

/// The jobs of these numbered turns, oldest first.
pub fn split(turns: impl IntoIterator<Item = (usize, impl Borrow<Turn>)>) -> Vec<Job> {
    let mut jobs = Jobs::default();
    for (number, turn) in turns {
        jobs.add(number, turn.borrow());
    }
    jobs.finish()
}

/// What a conversation is called apart from its turns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Names<'a> {
    pub title: Option<&'a str>,
    pub goal: Option<&'a str>,
    /// The task that our own launch prompt handed over.
    pub handed_over: Option<&'a str>,
}

/// What the latest job is, and the message that this quotes. A title is made at the start, so it names only the first.
pub fn latest_task(jobs: &[Job], names: Names) -> (Option<String>, Option<CorrectionId>) {
    let latest = jobs.last();
    let handed_over = names.handed_over.filter(|_| latest.is_none_or(|job| job.intent() < Intent::Request));
    let goal = names.goal.filter(|_| latest.is_none_or(|job| job.plan.is_none()));
    let given = [handed_over, names.title, goal].into_iter().flatten().find(|name| !task::is_chore(name));
    match (given.filter(|_| jobs.len() <= 1), latest.and_then(Job::task)) {
        (None, Some(own)) => (Some(own.to_owned()), latest.and_then(Job::quotes)),
        _ => (given.or(names.title).map(one_line), None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::turn::Outcome;

    /// A step is typed, unless it starts with `edit`, `commit:`, `plan:`, `said` or `queued:`.
    fn turn(step: &str) -> Turn {
        let call = |action, commits| {
            let outcome = Outcome { status: CallStatus::Succeeded, commits, ..Outcome::default() };
            TurnKind::Call(ToolCall { tool: String::new(), action, outcome })
        };
        let typed = |arrival| TurnKind::Typed { id: CorrectionId::of(step), arrival };
        let (kind, text) = match step.split_once(' ').unwrap_or((step, "")) {
            ("edit", path) => (call(ToolAction::Edit, Vec::new()), path),
            ("commit:", subject) => {
                (call(ToolAction::Run, vec![Commit { id: "9f3c2ab".into(), subject: subject.into() }]), "git commit")
            }
            ("plan:", heading) => (call(ToolAction::Plan, Vec::new()), heading),
            ("said", _) => (TurnKind::Answer { ends_turn: true }, "Done."),
            ("queued:", words) => (typed(Arrival::Queued), words),
            _ => (typed(Arrival::Turn), step),
        };
        Turn { kind, text: text.to_owned(), time: None, line: 0, abandoned: false, by_subagent: false }
    }

    fn jobs(story: &str) -> Vec<Job> {
        split(story.split(" | ").map(turn).enumerate())
    }

    fn tasks(story: &str) -> Vec<String> {
        jobs(story).iter().map(|job| job.task().unwrap().to_owned()).collect()
    }

    const MOON: &str = "Show the moon beside each fare | edit fares.rs | said";
    const COMMITTED: &str = "Show the moon beside each fare | edit fares.rs | commit: Add a moon column | said";

    #[test]
    fn a_request_for_other_work_is_a_new_job_with_or_without_a_commit() {
        let berths = "Sort the berths by length";
        assert_eq!(tasks(&format!("{COMMITTED} | {berths}")), ["Add a moon column", berths]);
        assert_eq!(tasks(&format!("{MOON} | {berths} | edit berths.rs")), ["Show the moon beside each fare", berths]);
        assert_eq!(tasks(&format!("Which firm hosts the weather feed? | said | {berths}")).last().unwrap(), berths);
        let offered = "go ahead | edit berths.rs | commit: Sort the berths";
        assert_eq!(tasks(&format!("{COMMITTED} | {offered}")), ["Add a moon column", "Sort the berths"]);
    }

    #[test]
    fn tests_fixes_reviews_and_commits_belong_to_the_job_before() {
        for sequel in [
            "add tests for it | edit tests.rs | commit: Add tests for the column",
            "answer the review comments | edit fares.rs | commit: Rename a field",
            "it still shows last night | edit fares.rs",
            "push and open a PR",
            "How often does the moon data change? | said",
        ] {
            assert_eq!(tasks(&format!("{COMMITTED} | {sequel}")), ["Add a moon column"], "{sequel}");
        }
        for sequel in ["Use grey icons for cloudy nights | edit fares.rs", "edit a.rs | queued: Prefer smaller icons"] {
            assert_eq!(tasks(&format!("{MOON} | {sequel}")), ["Show the moon beside each fare"], "{sequel}");
        }
    }

    #[test]
    fn a_job_has_the_best_name_that_there_is() {
        assert_eq!(tasks("pull main | said | Mend the footer | said | continue"), ["Mend the footer"]);
        assert_eq!(tasks("pull main | said"), ["pull main"]);
        assert_eq!(tasks("Mend the heder links | Mend the header links | said"), ["Mend the header links"]);
        let planned = "Think about fares | edit /h/.agent/plans/a.md | plan: Fare bands | edit a.rs | commit: Step one";
        assert_eq!(tasks(planned), ["Fare bands"]);
    }

    #[test]
    fn a_title_names_only_the_first_job() {
        let task = |story: &str, title| latest_task(&jobs(story), Names { title: Some(title), ..Names::default() }).0;
        assert_eq!(task(COMMITTED, "Moons").unwrap(), "Moons");
        assert_eq!(task(COMMITTED, "Commit changes").unwrap(), "Add a moon column");
        assert_eq!(task(&format!("{COMMITTED} | Mend the footer"), "Moons").unwrap(), "Mend the footer");
    }

    #[test]
    fn an_amended_commit_counts_once() {
        let all = jobs(&format!("{COMMITTED} | amend it | commit: Add a moon column"));
        assert_eq!((all.len(), all[0].commits.len()), (1, 1));
    }

    #[test]
    fn every_turn_is_in_one_job() {
        let all = jobs(&format!("{COMMITTED} | push | Mend the footer | edit footer.rs | said"));
        assert_eq!(all.iter().map(|job| job.turns.clone()).collect::<Vec<_>>(), [0..5, 5..8]);
    }
}
