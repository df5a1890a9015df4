//! The day-by-day history of L4.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::index::Conversation;
use crate::model::history::Days;
use crate::model::job::Job;
use crate::ops::context::Context;
use crate::ops::library::Library;
use crate::report::Withheld;
use crate::text::count;
use crate::work::Work;
use crate::{plans, text};

/// `works` are those of all the conversations.
pub fn all(context: &Context, loaded: &Library, works: &[(Arc<Conversation>, Work)]) -> Days {
    let (snapshot, clock) = (&loaded.snapshot, &context.clock);
    let mut days = Days::new();
    loaded.audit().add_days(&context.files, &mut days);
    plans::read::add_days(&snapshot.plans, clock, &mut days);
    let withheld = Withheld::of(&snapshot.rules);
    let mut lines = Vec::new();
    for (conversation, work) in works {
        let session = withheld.listed(&conversation.session);
        for job in &work.jobs {
            // A fork's copied turns are older than it, and are told as the original's.
            let typed =
                work.typed.iter().filter(|(turn, time)| job.turns.contains(turn) && Some(*time) >= session.started);
            let dates: BTreeSet<_> = typed.map(|(_, time)| clock.date(*time)).collect();
            let is_latest = job.turns.start == work.job_start();
            let own_task = || withheld.listed_task(job.task().unwrap_or("no task"), job.quotes());
            let task = text::shorten(&session.task.clone().filter(|_| is_latest).unwrap_or_else(own_task), 100);
            let waiting = work.waiting().filter(|_| is_latest).map(|waiting| waiting.label().to_owned());
            for date in &dates {
                let result = match Some(date) == dates.last() {
                    true => text::join([result_of(job)].into_iter().chain(waiting.clone()), ", "),
                    false => "went on another day".to_owned(),
                };
                lines.push((
                    job.started,
                    *date,
                    format!("{}: {task} ({}, {result})", session.label(), session.source.name()),
                ));
            }
        }
    }
    lines.sort();
    for (_, date, line) in lines {
        days.entry(date).or_default().sessions.push(line);
    }
    for time in snapshot.rules.standing().flat_map(|rule| &rule.sightings).filter_map(|seen| seen.time) {
        days.entry(clock.date(time)).and_modify(|day| day.corrections += 1);
    }
    days
}

fn result_of(job: &Job) -> String {
    match (&job.commits[..], job.files.len()) {
        ([], 0) => "no edits".to_owned(),
        ([], files) => format!("{} edited, no commit", count(files, "file")),
        ([only], _) => format!("committed as {}", only.id),
        ([.., last], _) => format!("{}, the last {}", count(job.commits.len(), "commit"), last.id),
    }
}
