//! What a colleague would ask about a conversation, and what it leaves concluded and open.

use std::path::{Component, Path, PathBuf};

use super::activity::call_line;
use super::answer::{end_of, start_and_end, with_lead_up};
use super::work::{Ending, Exchange, Numbered, Since, Work};
use crate::files::place::innermost;
use crate::files::place::{Place, path_label};
use crate::index::Conversation;
use crate::model::session::{Detail, Note};
use crate::model::task;
use crate::model::turn::{Commit, TurnKind};
use crate::report::item::{Form, Item};
use crate::report::withheld::Withheld;
use crate::text::{self, count, outline};

const FILES_NAMED: usize = 4;
const FAILURES_NAMED: usize = 3;
/// An answer this short ("Committed.") leaves the one before it as the last word on the work.
const CURT_BYTES: usize = 300;

/// Where the work of a conversation stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkStatus {
    pub folder: Option<PathBuf>,
    pub branch: Option<String>,
    pub asked: Option<String>,
    pub answered: bool,
    pub question: Option<String>,
    /// Relative to their checkout, the most edited first.
    pub files: Vec<String>,
    pub commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    pub failing: Vec<String>,
    pub since: Option<Since>,
}

pub struct Facts<'a> {
    pub conversation: &'a Conversation,
    pub work: &'a Work,
    pub withheld: &'a Withheld,
}

/// A detached checkout has no branch.
pub fn branch_of(conversation: &Conversation) -> Option<&str> {
    conversation.about.branch.as_deref().filter(|branch| *branch != "HEAD")
}

impl Facts<'_> {
    /// `checkouts` are the workspace's worktrees.
    pub fn status(&self, checkouts: &[PathBuf], since: Option<Since>) -> WorkStatus {
        let work = self.work;
        WorkStatus {
            folder: self.conversation.session.folder.clone(),
            branch: branch_of(self.conversation).map(str::to_owned),
            asked: work.last.as_ref().map(|last| self.quote(&last.request, usize::MAX)),
            answered: work.ending == Ending::Answered,
            question: work.question(),
            files: self.files(checkouts),
            commits: work.commits.clone(),
            pull_requests: work.pull_requests.clone(),
            failing: work.failing().map(|failure| failure.command.clone()).collect(),
            since,
        }
    }

    /// Files elsewhere come last, and an agent's own scratch files and plans not at all.
    fn files(&self, checkouts: &[PathBuf]) -> Vec<String> {
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for path in self.work.edited().into_iter().map(Path::new) {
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
            match folders.clone().filter(is_nested).min_by_key(length).or(checkout).or(folders.min_by_key(length)) {
                Some(root) => inside.push(path_label(path, root)),
                None if !path.has_root() => inside.push(path_label(path, Path::new(""))),
                None if is_scratch => {}
                None => outside.push(path_label(path, Path::new(""))),
            }
        }
        let mut seen = std::collections::HashSet::new();
        inside.into_iter().chain(outside).filter(|file| seen.insert(file.clone())).collect()
    }

    /// People paste a log first and ask last, so a long message keeps its end.
    fn quote(&self, (_, turn): &Numbered, width: usize) -> String {
        let id = if let TurnKind::Typed { id, .. } = turn.kind { Some(id) } else { None };
        self.withheld.in_place_of(id).map_or_else(|| start_and_end(&turn.text, width), str::to_owned)
    }

    /// The lines of Current Task. `root` is the checkout that the report is read in.
    pub fn details(&self, status: &WorkStatus, root: &Path, width: usize) -> Vec<Detail> {
        let (session, work) = (&self.conversation.session, self.work);
        let folder = status
            .folder
            .as_ref()
            .filter(|folder| *folder != root)
            .map(|folder| format!("in {}", path_label(folder, root)));
        let place = text::join([status.branch.clone(), folder].into_iter().flatten(), ", ");
        let mut details = vec![Detail::new(
            "Where",
            text::join([place, format!("{} {}", session.source.name(), session.label())], " · "),
        )];
        let is_the_task = |words: &str| {
            let words = &text::collapse(words);
            session
                .task
                .as_ref()
                .is_some_and(|task| task.strip_suffix('…').map_or(words == task, |start| words.starts_with(start)))
        };
        if let Some(last) = &work.last {
            let real = work.last_real_request.as_ref().filter(|real| real.0 != last.request.0);
            let aside = match work.ending {
                Ending::Answered => "",
                Ending::Unanswered => "not answered",
                Ending::Working => "not finished",
                Ending::Interrupted => "interrupted",
            };
            let asked = if is_the_task(&last.request.1.text) {
                "the task above".to_owned()
            } else {
                self.quote(&last.request, width)
            };
            details.push(Detail { aside, needs_attention: !aside.is_empty(), ..Detail::new("Last asked", asked) });
            details.extend(last.in_reply_to.as_ref().map(|offer| Detail::new("In reply to", end_of(offer, 260))));
            let real = real.filter(|real| !is_the_task(&real.1.text)).map(|real| self.quote(real, width));
            details.extend(real.map(|real| Detail::new("Before that", real)));
        }
        details.extend(
            status.question.as_ref().map(|question| Detail {
                needs_attention: true,
                ..Detail::new("Agent asks", asking_sentence(question))
            }),
        );
        let failing = &status.failing[..status.failing.len().min(FAILURES_NAMED)];
        let lines = [
            ("Edited", some_of(&status.files, FILES_NAMED)),
            ("Committed", committed(status)),
            ("Failing", text::join(failing, "; ")),
            ("Since then", status.since.as_ref().map(|since| since_then(since, status)).unwrap_or_default()),
        ];
        details.extend(
            lines
                .into_iter()
                .filter(|(_, words)| !words.is_empty())
                .map(|(label, words)| Detail { needs_attention: label == "Failing", ..Detail::new(label, words) }),
        );

        let own: Vec<_> = self.conversation.own_messages().filter(|message| !message.abandoned).collect();
        let opening = own
            .iter()
            .find(|message| !task::is_chore(&message.text))
            .filter(|message| self.withheld.in_place_of(Some(message.id)).is_none());
        let goal = self.conversation.about.goal.clone();
        for (label, words) in [("Began with", opening.map(|message| message.text.clone())), ("Goal", goal)] {
            let is_new = |words: &String| {
                !is_the_task(words) && details.iter().all(|detail| detail.text != start_and_end(words, width))
            };
            details.extend(
                words
                    .filter(is_new)
                    .map(|words| Detail::new(label, text::shorten(&text::collapse(&words), width * 2 / 3))),
            );
        }
        details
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
            Some(whole(
                &format!("Earlier answer, to “{}”", self.quote(&exchange.request, 70)),
                exchange.answer.as_ref()?,
            ))
        };
        let answer = work.last.as_ref().map_or(work.said.as_ref(), |last| last.answer.as_ref());
        let is_chore =
            work.last.as_ref().is_some_and(|last| task::is_chore(&last.request.1.text) && last.in_reply_to.is_none());
        let is_curt = answer.is_none_or(|(_, answer)| is_chore && answer.text.len() < CURT_BYTES);
        let mut items: Vec<Item> = answer.map(|answer| whole("Last answer", answer)).into_iter().collect();
        items.extend(work.recap.as_ref().map(|recap| whole("Recap", recap)));
        items.extend(work.earlier.as_ref().filter(|_| is_curt).and_then(to_its_request));
        // A summary ends with the next steps, which are out of date once the work has gone on.
        items.extend(work.compaction.as_ref().map(|summary| match answer.filter(|answer| answer.0 > summary.0) {
            Some(_) => {
                self.item("Earlier summary, at compaction", outline::prose(&summary.1.text), summary, Form::Line)
            }
            None => whole("Summary at compaction", summary),
        }));
        items
    }

    /// The most pressing first.
    pub fn open_issues(&self) -> Vec<Item> {
        let (work, session) = (self.work, &self.conversation.session);
        let mut items = Vec::new();
        let asker = if work.ending == Ending::Answered { &work.said } else { &work.last_call };
        match (work.question().zip(asker.as_ref()), &work.last) {
            (Some((question, turn)), _) => {
                items.push(self.item("The agent asks", with_lead_up(question, &turn.1.text), turn, Form::KeepsItsEnd))
            }
            (None, Some(last)) => items.extend(self.unfinished(last)),
            (None, None) => {}
        }
        for failure in work.failing() {
            let is_stale = work.last_edit.is_some_and(|edit| edit > failure.turn);
            let words = format!(
                "`{}`{}",
                failure.command.replace('`', "'"),
                if is_stale { "; files were edited after that run" } else { "" }
            );
            let place = Place::new(self.conversation.file_of(failure.turn).clone(), failure.line);
            items.push(Item {
                label: "Failed when last run".to_owned(),
                ..Note::of(session, words, session.last_active, place).into()
            });
        }
        items.extend(self.conversation.about.open_todos.iter().map(|todo| {
            let note = Note::of(
                session,
                &todo.subject,
                session.last_active,
                Place::new(session.place.file.clone(), todo.line),
            );
            Item { label: if todo.is_under_way { "Under way" } else { "To do" }.to_owned(), ..note.into() }
        }));
        items
    }

    fn unfinished(&self, last: &Exchange) -> Option<Item> {
        let work = self.work;
        let label = match work.ending {
            Ending::Answered => return None,
            Ending::Unanswered => "Not answered",
            Ending::Working => "Not finished",
            Ending::Interrupted => "Interrupted by the user",
        };
        let may_be_aside = work.ending == Ending::Working && !task::is_chore(&last.request.1.text);
        let request = work.last_real_request.as_ref().filter(|_| may_be_aside).unwrap_or(&last.request);
        let said =
            work.said.as_ref().map(|(_, said)| format!("The agent last said: “{}”", start_and_end(&said.text, 220)));
        let step = work.last_call.as_ref().and_then(|(_, turn)| match &turn.kind {
            TurnKind::Call(call) => Some(format!("Its last step: {}", call_line(call, &turn.text))),
            _ => None,
        });
        let words =
            text::join([Some(format!("“{}”.", self.quote(request, 160))), said, step].into_iter().flatten(), " ");
        Some(self.item(label, words, &last.request, Form::KeepsItsEnd))
    }
}

/// The sentence that asks, without what leads up to it or the options after it.
fn asking_sentence(question: &str) -> String {
    let end = question.rfind(['?', '？']).map_or(question.len(), |at| question.ceil_char_boundary(at + 1));
    let start = [". ", "! ", "。"].iter().filter_map(|stop| Some(question[..end].rfind(stop)? + stop.len())).max();
    end_of(&question[start.unwrap_or(0)..end], 160)
}

fn some_of(names: &[String], most: usize) -> String {
    match names.len().checked_sub(most) {
        Some(more @ 1..) => format!("{} and {more} more", text::join(&names[..most], ", ")),
        _ => text::join(names, ", "),
    }
}

fn committed(status: &WorkStatus) -> String {
    let commit = status.commits.split_last().map(|(last, earlier)| {
        let more = if earlier.is_empty() { String::new() } else { format!(", after {} more", earlier.len()) };
        format!("{} {}{more}", last.id, text::shorten(&last.subject, 80))
    });
    let pull_request = status.pull_requests.last().map(|address| format!("pull request {address}"));
    text::join([commit, pull_request].into_iter().flatten(), " · ")
}

fn since_then(since: &Since, status: &WorkStatus) -> String {
    let moved = since.branch.as_ref().filter(|now| status.branch.as_ref().is_some_and(|then| then != *now));
    let parts = [
        (since.commits > 0).then(|| count(since.commits, "commit")),
        (since.uncommitted > 0).then(|| {
            format!(
                "{} {} uncommitted",
                count(since.uncommitted, "file"),
                if since.uncommitted == 1 { "is" } else { "are" }
            )
        }),
        moved.map(|now| format!("the checkout is now on {now}")),
    ];
    Some(text::join(parts.into_iter().flatten(), "; "))
        .filter(|all| !all.is_empty())
        .unwrap_or("no new commit, and nothing is uncommitted".to_owned())
}
