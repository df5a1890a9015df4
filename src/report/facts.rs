//! What a colleague would ask about a conversation, and what it leaves concluded and open.

use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::activity::call_line;
use super::item::{Form, Item};
use super::withheld::Withheld;
use crate::files::place::{Place, innermost, path_label};
use crate::index::Conversation;
use crate::model::job::Job;
use crate::model::session::{Detail, Note, Session, Waiting};
use crate::model::task::{self, Intent};
use crate::model::turn::{Commit, TurnKind};
use crate::text::{self, count, outline};
use crate::work::answer::{end_of, start_and_end, with_lead_up, without_closing_question};
use crate::work::failures::Failure;
use crate::work::{EditedFile, Ending, Exchange, Numbered, Work};

const FILES_NAMED: usize = 4;
const OUTSIDE_PATH_BYTES: usize = 80;
const FAILURES_NAMED: usize = 3;

/// Where the work of a conversation stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "work")]
pub struct WorkStatus {
    pub folder: Option<String>,
    pub branch: Option<String>,
    /// The last typed message.
    pub asked: Option<String>,
    pub answered: bool,
    /// The question that the agent ended on.
    pub question: Option<String>,
    /// Relative to their checkout. The latest job's come first, and then the most edited.
    pub files: Vec<String>,
    /// The latest job's first. Within a job, oldest first.
    pub commits: Vec<Commit>,
    /// Oldest first.
    pub pull_requests: Vec<String>,
    /// Tests, builds, lints, commits and pushes whose last run failed.
    pub failing: Vec<String>,
    /// The jobs before the latest, newest first.
    pub earlier: Vec<EarlierJob>,
    /// Null where git cannot say.
    pub since: Option<Since>,
    /// How many of `files` are the latest job's.
    #[serde(skip)]
    pub job_files: usize,
    /// Those of `files` that no commit has followed.
    #[serde(skip)]
    pub uncommitted: Vec<String>,
    #[serde(skip)]
    pub job_started: Option<Timestamp>,
    #[serde(skip)]
    pub waiting: Option<Waiting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct EarlierJob {
    pub task: String,
    /// Oldest first.
    pub commits: Vec<Commit>,
}

/// What git says has happened since the conversation's last turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Since {
    pub commits: usize,
    /// Files.
    pub uncommitted: usize,
    /// The branch that the checkout is on now.
    #[serde(skip)]
    pub branch: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum GitNews {
    /// There is no checkout to ask.
    #[default]
    None,
    Known(Since),
    /// Git did not answer in time, except perhaps for the branch.
    Late(Option<String>),
}

pub struct Facts<'a> {
    pub conversation: &'a Conversation,
    pub work: &'a Work,
    pub withheld: &'a Withheld,
    pub git: &'a GitNews,
    /// What the latest job is.
    pub task: Option<&'a str>,
    /// The conversation that began with the plan on which this one ended.
    pub successor: Option<&'a Session>,
}

impl Facts<'_> {
    /// `checkouts` are the workspace's worktrees.
    pub fn status(&self, checkouts: &[PathBuf]) -> WorkStatus {
        let (work, session) = (self.work, &self.conversation.session);
        let files = self.files(checkouts);
        let earlier = |job: &Job| EarlierJob { task: self.task_of(job), commits: job.commits.clone() };
        WorkStatus {
            folder: session.folder.as_ref().map(|folder| text::safe_line(&folder.to_string_lossy())),
            branch: self.conversation.branch().map(str::to_owned),
            asked: work.last.as_ref().map(|last| self.quote(&last.request, usize::MAX)),
            answered: work.ending == Ending::Answered,
            question: work.question(),
            files: files.iter().map(|(label, _)| label.clone()).collect(),
            commits: work.commits().cloned().collect(),
            pull_requests: work.pull_requests.iter().map(|(_, address)| address.clone()).collect(),
            failing: work.failing().map(|failure| failure.command.clone()).collect(),
            earlier: work.jobs.iter().rev().skip(1).map(earlier).collect(),
            since: if let GitNews::Known(since) = self.git { Some(since.clone()) } else { None },
            job_files: files.iter().filter(|(_, file)| file.is_latest_jobs).count(),
            uncommitted: files.iter().filter(|(_, file)| file.is_uncommitted).map(|(label, _)| label.clone()).collect(),
            job_started: work.jobs.last().filter(|_| work.jobs.len() > 1).and_then(|job| job.started),
            waiting: work.waiting(),
        }
    }

    pub fn task_of(&self, job: &Job) -> String {
        self.withheld.listed_task(job.task().unwrap_or("no task"), job.quotes())
    }

    /// The edited files, each with its label. Within a job, files outside the project come last, and an agent's own
    /// scratch files and plans not at all.
    fn files(&self, checkouts: &[PathBuf]) -> Vec<(String, EditedFile<'_>)> {
        let mut found = Vec::new();
        for file in self.work.edited() {
            let path = Path::new(file.path);
            let checkout = innermost(checkouts, path);
            let folders = self.conversation.about.folders.iter().filter(|folder| path.starts_with(folder));
            let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
            let is_scratch = path.components().any(is_hidden) || path.iter().take(3).any(|part| part == "tmp");
            // Git has forgotten a worktree that was removed, so one inside the checkout is told by where it lay.
            let is_nested = |folder: &&PathBuf| {
                let above = checkout.and_then(|root| folder.parent()?.strip_prefix(root).ok());
                above.is_some_and(|above| above.iter().any(|part| part.as_encoded_bytes().ends_with(b"worktrees")))
            };
            let length = |folder: &&PathBuf| folder.as_os_str().len();
            let root = folders.clone().filter(is_nested).min_by_key(length).or(checkout);
            let root = root.or(folders.min_by_key(length)).map(PathBuf::as_path);
            let is_outside = root.is_none() && path.has_root();
            if !(is_outside && is_scratch) {
                found.push((is_outside, path_label(path, root.unwrap_or(Path::new(""))), file));
            }
        }
        found.sort_by_key(|(is_outside, _, file)| (!file.is_latest_jobs, *is_outside));
        let mut seen = std::collections::HashSet::new();
        found
            .into_iter()
            .filter(|(_, label, _)| seen.insert(label.clone()))
            .map(|(_, label, file)| (label, file))
            .collect()
    }

    /// People paste a log first and ask last, so a long message keeps its end.
    fn quote(&self, (_, turn): &Numbered, width: usize) -> String {
        let id = if let TurnKind::Typed { id, .. } = turn.kind { Some(id) } else { None };
        self.withheld.in_place_of(id).map_or_else(|| start_and_end(&turn.text, width), str::to_owned)
    }

    fn is_the_task(&self, words: &str) -> bool {
        let words = &text::collapse(words);
        self.task.is_some_and(|task| task.strip_suffix('…').map_or(words == task, |start| words.starts_with(start)))
    }

    /// The lines of Current Task, with what waits for the user first. `root` is the checkout that it is read in.
    pub fn details(&self, status: &WorkStatus, root: &Path, width: usize) -> Vec<Detail> {
        let (session, work) = (&self.conversation.session, self.work);
        let failing = || work.sure_failures().take(FAILURES_NAMED);
        let doubt = if failing().all(Failure::is_called_old) {
            "pre-existing, the agent says"
        } else if failing().all(|failure| failure.passed_since.is_some()) {
            "a related check has passed since"
        } else if failing().all(|failure| work.last_edit > Some(failure.turn)) {
            "not run since the last edit"
        } else {
            ""
        };
        let waiting = |label, words, aside| Detail { aside, needs_attention: true, ..Detail::new(label, words) };
        let mut details = vec![
            waiting("Agent asks", status.question.as_deref().map(asking_sentence).unwrap_or_default(), ""),
            waiting("Failing", text::join(failing().map(|failure| text::shorten(&failure.command, 100)), "; "), doubt),
        ];
        details.extend(self.requests(width));

        let folder = session.folder.as_ref().filter(|folder| *folder != root);
        let folder = folder.map(|folder| format!("in {}", path_label(folder, root)));
        let place = text::join([status.branch.clone(), folder].into_iter().flatten(), ", ");
        let goal = self.conversation.about.goal.as_deref().filter(|goal| !self.is_the_task(goal));
        details.push(Detail::new("Goal", text::shorten(goal.unwrap_or_default(), width * 2 / 3)));
        details.extend(self.changes(status));
        details.extend([
            Detail::new("Where", text::join([place, format!("{} {}", session.source.name(), session.label())], " · ")),
            Detail::new("Since then", since_then(self.git, status.branch.as_deref())),
        ]);
        details.retain(|detail| !detail.text.is_empty());
        details
    }

    /// What was asked last, and what that goes back to.
    fn requests(&self, width: usize) -> Vec<Detail> {
        let work = self.work;
        let Some(last) = &work.last else { return Vec::new() };
        let aside = match work.ending {
            Ending::Answered => "",
            Ending::Unanswered => "not answered",
            Ending::Working => "not finished",
            Ending::Interrupted if self.successor.is_some() => "carried on in another conversation",
            Ending::Interrupted => "interrupted",
        };
        let asked = match self.is_the_task(&last.request.1.text) {
            true => "the task above".to_owned(),
            false => self.quote(&last.request, width),
        };
        let mut details =
            vec![Detail { aside, needs_attention: !aside.is_empty(), ..Detail::new("Last asked", asked) }];
        details.extend(last.in_reply_to.as_ref().map(|offer| Detail::new("In reply to", end_of(offer, 260))));

        let is_news = |turn: usize, words: &str| turn != last.request.0 && !self.is_the_task(words);
        let opening = work.jobs.last().and_then(|job| job.opening.as_ref()).filter(|opening| {
            (opening.intent >= Intent::Question || opening.intent > Intent::Chore && opening.text.contains(' '))
                && is_news(opening.turn, &opening.text)
                && self.withheld.in_place_of(opening.id).is_none()
        });
        let real = work.last_real_request.as_ref().filter(|(turn, real)| {
            *turn >= work.job_start() && is_news(*turn, &real.text) && opening.is_none_or(|one| one.turn != *turn)
        });
        details.extend(real.map(|real| Detail::new("Before that", self.quote(real, width))));
        let picked = work.picked.as_ref().filter(|(turn, _)| (work.job_start()..last.request.0).contains(turn));
        details.extend(picked.map(|(_, items)| Detail::new("Picked", text::shorten(items, width))));
        // Where talk came before and after the edits, none of the other lines says what they were for.
        let for_edits = work.edit_request.as_ref().filter(|(turn, asked)| {
            let is_told = real.is_some_and(|real| real.0 == *turn) || opening.is_some_and(|one| one.turn == *turn);
            *turn >= work.job_start() && work.last_edit > work.last_commit && is_news(*turn, &asked.text) && !is_told
        });
        details.extend(for_edits.map(|asked| Detail::new("Last edit for", self.quote(asked, width))));
        details.extend(opening.map(|opening| Detail::new("Began with", text::shorten(&opening.text, width))));
        details
    }

    /// What was edited, what was committed, and what is still to commit.
    fn changes(&self, status: &WorkStatus) -> [Detail; 4] {
        let work = self.work;
        let is_clean = matches!(self.git, GitNews::Known(Since { uncommitted: 0, .. }));
        let has_repository = self.conversation.about.branch.is_some() || work.last_commit.is_some();
        let left = if has_repository && !is_clean { &status.uncommitted[..] } else { &[] };
        let (named, is_earlier) = match &status.files[..status.job_files] {
            [] => (&status.files[..], true),
            own => (own, false),
        };
        let has_none = work.last_commit.is_none() && work.unconfirmed_commit.is_none();
        let is_all_left = !left.is_empty() && (has_none || left == named && work.last_commit < Some(work.job_start()));
        let aside = match (is_earlier, is_all_left) {
            (true, true) => "in earlier jobs; no commit followed",
            (false, true) => "no commit followed",
            (true, false) => "in earlier jobs",
            (false, false) => "",
        };
        let left = if is_all_left { String::new() } else { some_files(left) };
        let unconfirmed = work.unconfirmed_commit.as_ref().filter(|(turn, _)| *turn >= work.job_start());
        let subject = unconfirmed.map(|(_, subject)| text::shorten(subject, 80)).unwrap_or_default();
        [
            Detail { aside, ..Detail::new("Edited", some_files(named)) },
            self.committed(),
            Detail { aside: "its result is not recorded; see git log", ..Detail::new("Commit run", subject) },
            Detail { aside: "as far as the transcript shows", ..Detail::new("Uncommitted", left) },
        ]
    }

    /// The last commit and the last pull request, whichever job's they are.
    fn committed(&self) -> Detail {
        const EARLIER: &str = " (an earlier job's)";
        let work = self.work;
        let mark = |turn: usize| if turn < work.job_start() { EARLIER } else { "" };
        let commit = work.jobs.iter().rev().find_map(|job| {
            let (last, before) = job.commits.split_last()?;
            let more = if before.is_empty() { String::new() } else { format!(", after {} more", before.len()) };
            Some(format!("{} {}{more}{}", last.id, text::shorten(&last.subject, 80), mark(job.turns.start)))
        });
        let opened = work.pull_requests.last().map(|(turn, address)| format!("pull request {address}{}", mark(*turn)));
        Detail::new("Committed", text::join([commit, opened].into_iter().flatten(), " · "))
    }

    fn item(&self, label: impl Into<String>, words: impl Into<String>, (number, turn): &Numbered, form: Form) -> Item {
        let place = Place::new(self.conversation.file_of(*number).clone(), turn.line);
        Item { label: label.into(), form, ..Note::of(&self.conversation.session, words, turn.time, place).into() }
    }

    /// The most telling first.
    pub fn conclusions(&self) -> Vec<Item> {
        let work = self.work;
        let whole = |label: &str, turn: &Numbered| self.item(label, &turn.1.text, turn, Form::Markdown);
        // An answer to an earlier request says which, so that it cannot pass for the reply to the last one.
        let to_its_request = |exchange: &Exchange| {
            let answer = exchange.answer.as_ref()?;
            let label = format!("Earlier answer, to “{}”", self.quote(&exchange.request, 70));
            Some(self.item(label, without_closing_question(&answer.1.text), answer, Form::Markdown))
        };
        let answer = work.last.as_ref().map_or(work.said(), |last| last.answer.as_ref());
        let is_curt = answer.is_none() || work.ends_curtly();
        let mut items: Vec<Item> = answer.map(|answer| whole("Last answer", answer)).into_iter().collect();
        let postscript = work.last.as_ref().and_then(|last| last.postscript.as_ref());
        items
            .extend(postscript.map(|added| self.item("Added later", outline::prose(&added.1.text), added, Form::Line)));
        // What the agent has found since may overturn an earlier answer, so that is never given alone.
        let since = work.remarks.iter().filter(|(turn, _)| answer.is_none_or(|answer| answer.0 < *turn));
        let finding = since.filter(|_| work.ending != Ending::Answered).max_by_key(|(_, said)| said.text.len());
        items.extend(finding.map(|said| whole("Said while working", said)));
        items.extend(work.recap.as_ref().map(|recap| whole("Recap", recap)));
        let earlier = work.earlier.as_ref().filter(|earlier| is_curt && earlier.request.0 >= work.job_start());
        items.extend(earlier.and_then(to_its_request));
        // A summary ends with the next steps, which are out of date once the work has gone on.
        let gone_on = work.last.as_ref().map(|last| last.request.0).max(answer.map(|answer| answer.0));
        items.extend(work.compaction.as_ref().and_then(|summary| match gone_on.filter(|turn| *turn > summary.0) {
            None => Some(whole("Summary at compaction", summary)),
            Some(_) if summary.0 < work.job_start() || work.last_commit > Some(summary.0) => None,
            Some(_) => {
                Some(self.item("Earlier summary, at compaction", outline::prose(&summary.1.text), summary, Form::Line))
            }
        }));
        items
    }

    /// The most pressing first.
    pub fn open_issues(&self) -> Vec<Item> {
        let (work, session) = (self.work, &self.conversation.session);
        let mut items = Vec::new();
        let asker = if work.ending == Ending::Answered { work.said() } else { work.last_call.as_ref() };
        match (work.question().zip(asker), &work.last) {
            (Some((question, turn)), _) => {
                items.push(self.item("The agent asks", with_lead_up(question, &turn.1.text), turn, Form::KeepsItsEnd))
            }
            (None, Some(last)) => items.extend(self.unfinished(last)),
            (None, None) => {}
        }
        items.extend(work.failing().map(|failure| self.failure(failure)));
        // To-dos are the last transcript's, and lines of different transcripts cannot be compared.
        let job_line = work.job_line().filter(|_| *self.conversation.file_of(work.job_start()) == session.place.file);
        items.extend(self.conversation.about.open_todos.iter().map(|todo| {
            let label = match todo.is_under_way {
                _ if job_line > Some(todo.line) => "Left on an earlier job's to-do list",
                true => "Under way",
                false => "To do",
            };
            let note = Note::of(
                session,
                &todo.subject,
                session.last_active,
                Place::new(session.place.file.clone(), todo.line),
            );
            Item { label: label.to_owned(), ..note.into() }
        }));
        items
    }

    fn failure(&self, failure: &Failure) -> Item {
        let (work, session) = (self.work, &self.conversation.session);
        let cause = failure.cause.as_ref().map(|cause| format!(" (“{}”)", text::shorten(cause, 100).replace('`', "'")));
        let when = match work.last_edit {
            _ if failure.turn < work.job_start() => "; that was in an earlier job",
            Some(edit) if edit > failure.turn => "; files were edited after that run",
            _ => "",
        };
        let code = |command: &str, width| format!("`{}`", text::shorten(command, width).replace('`', "'"));
        let passed = failure.passed_since.as_ref().map(|other| format!("; {} has passed since", code(other, 70)));
        let comment =
            failure.comment.as_ref().map(|said| format!(". The agent then said: “{}”", text::shorten(said, 160)));
        let [cause, passed, comment] = [cause, passed, comment].map(Option::unwrap_or_default);
        let words = format!("{}{cause}{when}{passed}{comment}", code(&failure.command, 140));
        let place = Place::new(self.conversation.file_of(failure.turn).clone(), failure.line);
        let note = Note::of(session, words, session.last_active, place);
        Item { label: "Failed when last run".to_owned(), form: Form::KeepsItsEnd, ..note.into() }
    }

    /// The request that the agent was working on. What is typed meanwhile only steers it.
    fn under_way<'a>(&'a self, last: &'a Exchange) -> &'a Numbered {
        let may_be_aside = self.work.ending == Ending::Working && !task::is_chore(&last.request.1.text);
        self.work.last_real_request.as_ref().filter(|_| may_be_aside).unwrap_or(&last.request)
    }

    fn unfinished(&self, last: &Exchange) -> Option<Item> {
        let work = self.work;
        if let Some((plan, id)) = work.refused_plan().zip(self.successor.map(Session::label)) {
            let words = format!("the plan “{plan}” was started in {id}; see `dwp-tui recover 2 --session {id}`.");
            return Some(self.item("Carried on in another conversation", words, &last.request, Form::KeepsItsEnd));
        }
        let label = match work.ending {
            Ending::Answered => return None,
            Ending::Unanswered => "Not answered",
            Ending::Working => "Not finished",
            Ending::Interrupted => "Interrupted by the user",
        };
        let said = work.said().filter(|_| work.remarks.len() > 1);
        let said = said.map(|(_, said)| format!("The agent last said: “{}”", start_and_end(&said.text, 220)));
        let step = work.last_call.as_ref().and_then(|(_, turn)| match &turn.kind {
            _ if work.refused_plan().is_some() => Some(format!("The plan “{}” was not approved here.", turn.text)),
            TurnKind::Call(call) => Some(format!("Its last step: {}", call_line(call, &turn.text))),
            _ => None,
        });
        // The request is what the next agent has to carry out, so it gets the room that nothing else needs.
        let asked = format!("“{}”.", self.quote(self.under_way(last), if said.is_some() { 240 } else { 440 }));
        Some(self.item(
            label,
            text::join([Some(asked), said, step].into_iter().flatten(), " "),
            &last.request,
            Form::KeepsItsEnd,
        ))
    }

    /// For another conversation's report: one line on what this one left undone, unless a `later` job took it up.
    pub fn left_undone<'a>(&self, mut later: impl Iterator<Item = &'a Job>) -> Option<Item> {
        let (work, todos) = (self.work, &self.conversation.about.open_todos);
        let (last, job) = work.last.as_ref().zip(work.jobs.last())?;
        let request = self.under_way(last);
        let undone = match (work.ending, todos.first()) {
            (Ending::Answered, None) => return None,
            (Ending::Answered, Some(todo)) => todo.subject.clone(),
            // A commit or a push that was cut short is no work to take up.
            _ if task::is_chore(&request.1.text) && last.in_reply_to.is_none() => return None,
            _ if job.reached_a_commit() && work.last_edit < Some(last.request.0) => return None,
            _ if work.unconfirmed_commit.as_ref().is_some_and(|(turn, _)| Some(*turn) > work.last_edit) => return None,
            _ if Intent::of(&request.1.text) < Intent::Question => self.task_of(job),
            _ => self.quote(request, usize::MAX),
        };
        let is_taken_up = later.any(|other| {
            let has_its_plan = work.refused_plan().is_some_and(|plan| other.task() == Some(plan));
            has_its_plan || other.takes_up(&undone) || !other.files.is_disjoint(&job.files)
        });
        let words = format!("“{}”", text::shorten(&undone, 120));
        (!is_taken_up).then(|| self.item("Left unfinished on this branch", words, request, Form::Line))
    }
}

/// The sentence that asks, without what leads up to it or the options after it.
fn asking_sentence(question: &str) -> String {
    let end = question.rfind(['?', '？']).map_or(question.len(), |at| question.ceil_char_boundary(at + 1));
    let start = [". ", "! ", "。"].iter().filter_map(|stop| Some(question[..end].rfind(stop)? + stop.len())).max();
    end_of(&question[start.unwrap_or(0)..end], 160)
}

fn some_files(files: &[String]) -> String {
    let (named, rest) = files.split_at(files.len().min(FILES_NAMED));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    // The way to another checkout says little, and the JSON has it.
    let brief = |file: &String| match file.rmatch_indices('/').nth(2) {
        Some((at, _)) if file.len() > OUTSIDE_PATH_BYTES && file.starts_with('/') => format!("…{}", &file[at..]),
        _ => file.clone(),
    };
    text::join(named.iter().map(brief), ", ") + &more
}

/// A line for each of the `most` latest jobs before the current one.
pub fn earlier_jobs(status: &WorkStatus, most: usize) -> Vec<Detail> {
    let line = |job: &EarlierJob| {
        let commit = job.commits.last().map(|last| match job.commits.len() {
            1 => format!(" ({})", last.id),
            several => format!(" ({}, the last {})", count(several, "commit"), last.id),
        });
        Detail::new("Earlier job", text::shorten(&job.task, 90) + &commit.unwrap_or_default())
    };
    let mut lines: Vec<Detail> = status.earlier.iter().take(most).map(line).collect();
    if let (Some(oldest), more @ 1..) = (lines.last_mut(), status.earlier.len().saturating_sub(most)) {
        oldest.text += &format!("; {more} more before it");
    }
    lines
}

/// `then` is the conversation's branch.
fn since_then(git: &GitNews, then: Option<&str>) -> String {
    let moved = |now: &Option<String>| {
        let now = now.as_deref().filter(|now| then.is_some_and(|then| then != *now))?;
        Some(format!("the checkout is now on {now}"))
    };
    let parts = match git {
        GitNews::None => return String::new(),
        GitNews::Late(branch) => vec![moved(branch), Some("git was too slow to say more; run `git status`".to_owned())],
        GitNews::Known(Since { commits, uncommitted, branch }) => {
            let verb = if *uncommitted == 1 { "is" } else { "are" };
            vec![
                (*commits > 0).then(|| count(*commits, "commit")),
                (*uncommitted > 0).then(|| format!("{} {verb} uncommitted", count(*uncommitted, "file"))),
                moved(branch),
            ]
        }
    };
    match text::join(parts.into_iter().flatten(), "; ") {
        all if all.is_empty() => "no new commit, and nothing is uncommitted".to_owned(),
        all => all,
    }
}
