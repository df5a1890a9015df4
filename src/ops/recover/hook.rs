//! What the hook gives an agent that is starting, within a second whatever is slow.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::report::build;
use crate::agents::setup::StartSource;
use crate::index::Conversation;
use crate::model::source::Source;
use crate::ops::context::Context;
use crate::ops::delivery::Start;
use crate::ops::library::{self, Coverage, Loaded};
use crate::ops::output::Reply;
use crate::report::{self, Audience, Level, Request};
use crate::rules::correction::Correction;
use crate::text::problem::{Problem, Result};

/// With its line end, the whole output stays under 8,000 bytes, which every agent passes on uncut.
const MOST_BYTES: usize = 7998;
/// Counted from the start of the process: no transcript is begun after the first, lesser reports are begun at the
/// second, and at the third the best one that is ready is given.
const READING_ENDS: Duration = Duration::from_millis(480);
const FALLBACK_BEGINS: Duration = Duration::from_millis(700);
const DEADLINE: Duration = Duration::from_millis(920);
const GIT_PATIENCE: Duration = Duration::from_millis(120);

/// How much is read, from the best to the quickest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Effort {
    Everything,
    TrailsOnly,
    /// Our own state and the instruction files.
    DecisionsOnly,
}

/// The Markdown to hand over, if there is anything to say, and the context that it was read in.
pub type Answer = (Context, Reply<Option<String>>);

/// `open` is called once for each attempt, on its own thread, since a slow one cannot be stopped.
pub fn answer(
    open: impl Fn() -> Result<Context> + Clone + Send + 'static,
    start: &Start,
    began: Instant,
) -> Result<Answer> {
    let (answers, inbox) = mpsc::channel();
    let attempt = |effort: Effort| {
        let (open, start, answers) = (open.clone(), start.clone(), answers.clone());
        std::thread::spawn(move || {
            // Nobody listens any more once the deadline has passed.
            let _ = answers.send((effort, open().and_then(|context| attempt(context, &start, effort, began))));
        });
    };
    let wait_until = |time: Duration| inbox.recv_timeout(time.saturating_sub(began.elapsed())).ok();
    attempt(Effort::Everything);
    let mut ready: Vec<_> = wait_until(FALLBACK_BEGINS).into_iter().collect();
    if ready.is_empty() {
        attempt(Effort::DecisionsOnly);
        attempt(Effort::TrailsOnly);
        while ready.iter().all(|(effort, _)| *effort != Effort::Everything)
            && let Some(answer) = wait_until(DEADLINE)
        {
            ready.push(answer);
        }
    }
    let late = || {
        Problem::new(
            "nothing could be read in time, so the agent starts without a report",
            "`dwp-tui start` prints it.",
        )
    };
    ready.into_iter().min_by_key(|(effort, _)| *effort).ok_or_else(late)?.1
}

fn attempt(mut context: Context, start: &Start, effort: Effort, began: Instant) -> Result<Answer> {
    if start.is_duplicate(&context) {
        return Ok((context, Reply { value: None, warnings: Vec::new(), notes: Vec::new() }));
    }
    let event = &start.event;
    let coverage = match effort {
        Effort::Everything => Coverage::Until {
            deadline: began + READING_ENDS,
            file: event.transcript.clone(),
            id: event.session.clone(),
        },
        Effort::TrailsOnly | Effort::DecisionsOnly => {
            context.config.sources.retain(|source| effort == Effort::TrailsOnly && *source == Source::Audit);
            Coverage::None
        }
    };
    let loaded = std::mem::ManuallyDrop::new(library::load(&context, &coverage, &|_, _| {}));
    let is_own = |one: &Conversation| {
        event.session.as_deref() == Some(&one.session.id)
            || event.transcript.as_deref() == Some(&one.session.place.file)
    };
    let own = loaded.snapshot.conversations.all.iter().map(AsRef::as_ref).find(|one| is_own(one));
    let markdown = match event.source {
        StartSource::Resume | StartSource::Fork => newer_corrections(&loaded, last_ran(&context, start, own), start),
        StartSource::Startup | StartSource::Clear | StartSource::Compact => {
            whole_report(&context, &loaded, start, own, effort)?
        }
    };
    let reply = Reply::new(&context, markdown);
    Ok((context, reply))
}

fn whole_report(
    context: &Context,
    loaded: &Loaded,
    start: &Start,
    own: Option<&Conversation>,
    effort: Effort,
) -> Result<Option<String>> {
    let (snapshot, own_id) = (&loaded.snapshot, own.map(|own| own.session.id.to_string()));
    let mut request = Request::at(Level::L2);
    match own.filter(|_| start.event.source == StartSource::Compact) {
        // What compaction loses is this conversation, so the report has to cover it.
        Some(own) => {
            let current = super::report::current_session(context, snapshot, &request)?;
            let is_covered = current.is_some_and(|current| {
                report::current::own_conversations(snapshot, current)
                    .next()
                    .is_some_and(|one| one.session.is(&own.session))
            });
            request.session = own_id.filter(|_| !is_covered || current.is_some_and(|current| current.is(&own.session)));
        }
        None => request.audience = Audience::NewConversation(own_id),
    }
    let mut report = build(context, loaded, &request, GIT_PATIENCE)?;
    if report.current.is_none() && report.corrections.is_empty() && effort == Effort::Everything {
        return Ok(None);
    }
    let unread = match effort {
        Effort::Everything => (snapshot.conversations.unread > 0).then_some("older conversations"),
        Effort::TrailsOnly => Some("plans and conversations"),
        Effort::DecisionsOnly => Some("audit trails, plans and conversations"),
    };
    report
        .cautions
        .extend(unread.map(|unread| format!("There was no time to read {unread}; `dwp-tui start` reads everything.")));
    Ok(Some(report::capped(report, MOST_BYTES, |markdown| start.envelope(markdown).len())?.markdown()))
}

/// When the agent last had a turn in this conversation, or in the one that it was forked from.
fn last_ran(context: &Context, start: &Start, own: Option<&Conversation>) -> Option<Timestamp> {
    const LAST_TURNS: usize = 8;
    let of_turns = own.and_then(|own| {
        let end = own.turn_count();
        context.index.turns(own, end.saturating_sub(LAST_TURNS)..end).iter().filter_map(|turn| turn.time).max()
    });
    let elapsed =
        start.event.seconds_since_last_response.and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok());
    of_turns.or_else(|| context.now().checked_sub(elapsed?).ok())
}

/// The agent still has its history, earlier reports included, so it needs only what is new.
fn newer_corrections(loaded: &Loaded, last_ran: Option<Timestamp>, start: &Start) -> Option<String> {
    let last_ran = last_ran?;
    let is_newer =
        |correction: &&Correction| correction.status.stands() && correction.since.is_some_and(|since| since > last_ran);
    let newer: Vec<&Correction> = loaded.snapshot.corrections.iter().map(AsRef::as_ref).filter(is_newer).collect();
    let keeping = |kept: usize| report::newer_corrections(&newer[..kept], newer.len() - kept);
    let counts: Vec<usize> = (1..=newer.len()).collect();
    let kept = counts.partition_point(|&kept| start.envelope(&keeping(kept)).len() <= MOST_BYTES);
    (!newer.is_empty()).then(|| keeping(kept))
}
