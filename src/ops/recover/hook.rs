//! What the hook gives an agent that is starting, within a second whatever is slow.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::report::build;
use crate::agents::event::{Inheritance, Moment, StartCause, Verdict};
use crate::delivery::Caller;
use crate::files::homes::Homes;
use crate::index::Conversation;
use crate::model::source::Source;
use crate::ops::context::Context;
use crate::ops::library::{self, Coverage, Library};
use crate::ops::output::Reply;
use crate::report::{self, Audience, Level, ReportRequest};
use crate::rules::rule::{Rule, THE_REPOSITORYS};
use crate::text::doc::Doc;
use crate::text::problem::{Problem, Result};
use crate::text::{count, markdown};

/// With its line end, the whole output stays under 8,000 bytes, which every agent passes on uncut.
const MOST_BYTES: usize = 7998;
const STANDING: &str = "These are the user's own rules. Follow them in all that you do here.";
/// The whole time that the hook has, unless the variable gives another number of milliseconds.
const TIMEOUT: Duration = Duration::from_secs(1);
const TIMEOUT_VARIABLE: &str = "DWP_TUI_HOOK_TIMEOUT_MS";

/// Moments within the hook's time, counted from the start of the process.
#[derive(Clone, Copy, Debug)]
pub struct Deadlines {
    began: Instant,
    timeout: Duration,
}

impl Deadlines {
    const INPUT_ENDS: u32 = 25;
    /// No transcript is begun after this.
    const READING_ENDS: u32 = 48;
    /// The lesser reports are begun.
    const FALLBACK_BEGINS: u32 = 70;
    /// The best report that is ready is given.
    const WAITING_ENDS: u32 = 92;

    pub fn new(began: Instant, homes: &Homes) -> Self {
        let chosen = homes.variable(TIMEOUT_VARIABLE).and_then(|value| value.to_str()?.parse::<u32>().ok());
        Self { began, timeout: chosen.map_or(TIMEOUT, |milliseconds| Duration::from_millis(milliseconds.into())) }
    }

    fn share(self, percent: u32) -> Duration {
        self.timeout * percent / 100
    }

    fn left_until(self, percent: u32) -> Duration {
        self.share(percent).saturating_sub(self.began.elapsed())
    }

    pub fn for_input(self) -> Duration {
        self.share(Self::INPUT_ENDS)
    }

    /// What is left before the lesser reports are begun, less a margin for putting the report into words.
    fn for_git(self) -> Duration {
        self.left_until(Self::FALLBACK_BEGINS - 10).clamp(self.share(5), self.share(35))
    }
}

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
    caller: &Caller,
    deadlines: Deadlines,
) -> Result<Answer> {
    let caller = caller.clone();
    let late = || {
        Problem::new(
            "nothing could be read in time, so the agent starts without a report",
            "`dwp-tui start` prints it.",
        )
    };
    best_in_time(move |effort| attempt(open()?, &caller, effort, deadlines), deadlines).ok_or_else(late)?
}

fn best_in_time<T: Send + 'static>(
    attempt: impl Fn(Effort) -> T + Clone + Send + 'static,
    deadlines: Deadlines,
) -> Option<T> {
    let (answers, inbox) = mpsc::channel();
    let begin = move |effort: Effort| {
        let (attempt, answers) = (attempt.clone(), answers.clone());
        // Nobody listens any more once the deadline has passed.
        std::thread::spawn(move || drop(answers.send((effort, attempt(effort)))));
    };
    let wait_until = |moment: u32| inbox.recv_timeout(deadlines.left_until(moment)).ok();
    begin(Effort::Everything);
    let mut ready: Vec<_> = wait_until(Deadlines::FALLBACK_BEGINS).into_iter().collect();
    if ready.is_empty() {
        [Effort::DecisionsOnly, Effort::TrailsOnly].into_iter().for_each(begin);
        while ready.iter().all(|(effort, _)| *effort != Effort::Everything)
            && let Some(answer) = wait_until(Deadlines::WAITING_ENDS)
        {
            ready.push(answer);
        }
    }
    ready.into_iter().min_by_key(|(effort, _)| *effort).map(|(_, answer)| answer)
}

fn attempt(mut context: Context, caller: &Caller, effort: Effort, deadlines: Deadlines) -> Result<Answer> {
    let event = &caller.event;
    // A subagent gets no report, so no conversation is read for it.
    let effort = if matches!(event.moment, Moment::SubagentStart(_)) { effort.max(Effort::TrailsOnly) } else { effort };
    let coverage = match effort {
        Effort::Everything => Coverage::Until {
            deadline: deadlines.began + deadlines.share(Deadlines::READING_ENDS),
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
    let markdown = match event.moment {
        Moment::Start { cause: StartCause::Resume | StartCause::Fork, seconds_since_last_response } => {
            // An agent that keeps its history has the earlier reports, so it needs only what is new.
            let since = last_ran(&context, own, seconds_since_last_response)
                .filter(|_| !caller.agent.hook().forgetting().at_resume);
            let remark =
                if since.is_some() { "These began to stand after this conversation last ran." } else { STANDING };
            rules(&loaded, caller, remark, |rule| since.is_none() || rule.since > since)
        }
        Moment::SubagentStart(inheritance) => rules(&loaded, caller, STANDING, |rule| {
            inheritance == Inheritance::Nothing || !loads_itself(&loaded, caller, rule)
        }),
        _ => whole_report(&context, &loaded, caller, own, effort, deadlines)?,
    };
    let reply = Reply::new(&context, markdown);
    Ok((context, reply))
}

fn whole_report(
    context: &Context,
    loaded: &Library,
    caller: &Caller,
    own: Option<&Conversation>,
    effort: Effort,
    deadlines: Deadlines,
) -> Result<Option<String>> {
    let (snapshot, own_id) = (&loaded.snapshot, own.map(|own| own.session.id.to_string()));
    let mut request = ReportRequest::at(Level::L2);
    match own.filter(|_| matches!(caller.event.moment, Moment::Start { cause: StartCause::Compact, .. })) {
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
        None => {
            request.audience = Audience::NewConversation(own_id);
            super::inside::pass_over_askers(context, snapshot, &[], &mut request);
        }
    }
    let mut report = build(context, loaded, &request, deadlines.for_git())?;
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
    if printed_bytes(caller, &report.markdown()) > MOST_BYTES {
        report.leave_out_loaded(|rule| loads_itself(loaded, caller, rule));
    }
    Ok(Some(report::capped(report, MOST_BYTES, |markdown| printed_bytes(caller, markdown))?.markdown()))
}

/// Whether the agent finds `rule` in its own instruction files.
fn loads_itself(loaded: &Library, caller: &Caller, rule: &Rule) -> bool {
    let reaches = loaded.snapshot.rule_files.reaches(rule.id, &rule.text);
    reaches.iter().any(|reach| reach.agent == caller.agent && reach.arrives())
}

/// When the agent last had a turn in this conversation, or in the one that it was forked from.
fn last_ran(context: &Context, own: Option<&Conversation>, seconds_ago: Option<f64>) -> Option<Timestamp> {
    const LAST_TURNS: usize = 8;
    let of_turns = own.and_then(|own| {
        let end = own.turn_count();
        context.index.turns(own, end.saturating_sub(LAST_TURNS)..end).iter().filter_map(|turn| turn.time).max()
    });
    let elapsed = seconds_ago.and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok());
    of_turns.or_else(|| context.now().checked_sub(elapsed?).ok())
}

fn printed_bytes(caller: &Caller, markdown: &str) -> usize {
    caller.reply(Verdict::Context(markdown.to_owned())).map_or(0, |reply| reply.len())
}

/// The standing rules that the agent `lacks`, with no report round them.
fn rules(loaded: &Library, caller: &Caller, remark: &str, lacks: impl Fn(&Rule) -> bool) -> Option<String> {
    let all = loaded.snapshot.rules.standing().map(AsRef::as_ref);
    let rules: Vec<&Rule> = all.filter(|rule| lacks(rule)).collect();
    let keeping = |kept: usize| {
        let mut doc = Doc::default();
        doc.heading(report::CORRECTIONS);
        doc.remark(remark);
        if kept < rules.len() {
            doc.remark(format!(
                "{} left out to fit; `dwp-tui recover 2` prints all.",
                count(rules.len() - kept, "correction")
            ));
        }
        for rule in &rules[..kept] {
            doc.bullet(&rule.text).meta(if rule.found.is_the_repositorys { THE_REPOSITORYS } else { "" });
        }
        markdown::render(&doc)
    };
    let counts: Vec<usize> = (1..=rules.len()).collect();
    let kept = counts.partition_point(|&kept| printed_bytes(caller, &keeping(kept)) <= MOST_BYTES);
    (!rules.is_empty()).then(|| keeping(kept))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The answer when the attempts that are better than `first_to_end` never give one, `percent` into a long timeout.
    fn answer_at(percent: u32, first_to_end: Option<Effort>) -> Option<Effort> {
        let timeout = Duration::from_secs(60);
        let attempt = move |effort| match first_to_end.is_some_and(|first| effort >= first) {
            true => effort,
            false => std::panic::resume_unwind(Box::new(())),
        };
        best_in_time(attempt, Deadlines { began: Instant::now() - timeout * percent / 100, timeout })
    }

    #[test]
    fn the_best_report_that_is_ready_is_given() {
        assert_eq!(answer_at(0, Some(Effort::Everything)), Some(Effort::Everything));
        for best in [Some(Effort::Everything), Some(Effort::TrailsOnly), Some(Effort::DecisionsOnly), None] {
            assert_eq!(answer_at(Deadlines::FALLBACK_BEGINS, best), best);
        }
    }

    #[test]
    fn an_attempt_that_never_ends_is_not_waited_for() {
        let stuck = |_| loop {
            std::thread::park();
        };
        assert_eq!(best_in_time::<()>(stuck, Deadlines { began: Instant::now(), timeout: Duration::ZERO }), None);
    }
}
