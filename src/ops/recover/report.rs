//! Gathering what a report tells, and building it.

use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;

use super::{days, inside, since};
use crate::files::git;
use crate::files::place::Place;
use crate::index::Conversation;
use crate::model::session::{Activity, Session};
use crate::model::source::Source;
use crate::model::turn::{ToolAction, Turn, TurnKind};
use crate::ops::context::Context;
use crate::ops::library::{self, Library};
use crate::ops::output::Reply;
use crate::report::activity;
use crate::report::snapshot::Snapshot;
use crate::report::{self, Level, Material, Report, ReportRequest, current};
use crate::text::problem::Result;
use crate::work::Work;
use crate::{audit, plans, text};

/// Turns are read this many at a time, so that a conversation of any length takes little memory.
const PAGE: usize = 2000;
/// The last things said are looked for among so many turns.
const END_TURNS: usize = 120;
/// A plan may have run through many conversations. Only the latest give candidates.
const MOST_OWN: usize = 20;
/// A conversation that takes over a plan starts within this time of the other's end.
const HANDOVER: SignedDuration = SignedDuration::from_mins(10);

/// `max_tokens` is a hard cap.
pub fn report(
    context: &Context,
    loaded: &Library,
    request: &ReportRequest,
    max_tokens: Option<usize>,
) -> Result<Reply<Report>> {
    let report = build(context, loaded, request, since::TIMEOUT)?;
    let report = match max_tokens {
        Some(cap) => report::capped(report, cap, text::tokens)?,
        None => report,
    };
    Ok(Reply::new(context, report))
}

/// The session that `request` is about.
pub fn current_session<'a>(
    context: &Context,
    snapshot: &'a Snapshot,
    request: &ReportRequest,
) -> Result<Option<&'a Arc<Session>>> {
    let worktree = Some(context.root()).filter(|root| *root != context.workspace.main_checkout());
    match &request.session {
        Some(wanted) => snapshot.session(wanted).map(Some),
        None => Ok(current::choose(snapshot, worktree, request)),
    }
}

pub(super) fn build(
    context: &Context,
    loaded: &Library,
    request: &ReportRequest,
    git_timeout: Duration,
) -> Result<Report> {
    let (snapshot, level) = (&*loaded.snapshot, request.level);
    let current = current_session(context, snapshot, request)?.map(AsRef::as_ref);
    let mut material = Material { checkouts: context.workspace.worktrees(), ..Material::default() };
    material.candidates = context.index.flagged_ids(&snapshot.conversations);
    material.candidates.retain(|id| !snapshot.rules.has_reviewed(*id));
    material.related = inside::related(context, snapshot, request);
    if let Some(current) = current {
        let own = snapshot.conversations.of(current.source, &current.id);
        let others = match level {
            Level::L0 => Vec::new(),
            Level::L4 => {
                let is_other =
                    |one: &&Arc<Conversation>| !one.session.is(current) && !request.passes_over(&one.session);
                snapshot.conversations.all.iter().filter(is_other).collect()
            }
            _ => current::neighbours(snapshot, current, || git::default_branches(context.root()), request),
        };
        let with_work = |one: &Arc<Conversation>| (one.clone(), Work::of(turns(context, one, 0)));
        material.works = own.into_iter().chain(others).map(with_work).collect();
        material.successor =
            own.and(material.works.first()).and_then(|(own, work)| successor(context, snapshot, own, work));
        let said = |one: &Arc<Conversation>| context.index.said(one).into_iter().map(|said| said.message).collect();
        material.said = current::own_conversations(snapshot, current).take(MOST_OWN).map(said).collect();
        material.proposals = plans::learning::notes(&snapshot.plans);
        material.git = own.map(|own| since::since(&own.session, &material.checkouts, git_timeout)).unwrap_or_default();
        material.activity = match own {
            _ if level == Level::L0 => Vec::new(),
            Some(own) if level >= Level::L3 => activity::records(placed(context, own, 0)),
            Some(own) => last_words(context, own),
            None if level >= Level::L3 => library::all_records(context, snapshot, current),
            None => last_records(context, snapshot, current),
        };
    }
    if level == Level::L4 {
        material.days = days::all(context, loaded, &material.works);
    }
    material.warnings = context.files.warnings();
    Ok(report::build(snapshot, current, request, material, &context.clock))
}

/// Claude Code records "clear the context and start on the plan" as a refusal, and opens a new conversation with it.
fn successor(context: &Context, snapshot: &Snapshot, own: &Conversation, work: &Work) -> Option<Arc<Session>> {
    const OPENING_TURNS: usize = 4;
    let (plan, ended) = work.refused_plan().zip(own.session.last_active)?;
    let follows = |one: &&Arc<Conversation>| {
        one.session.started.is_some_and(|started| started.duration_since(ended).abs() < HANDOVER)
    };
    let opens_with_plan = |one: &&Arc<Conversation>| {
        let opening = context.index.turns(one, 0..OPENING_TURNS);
        opening.iter().any(|turn| turn.text == plan && turn.call().is_some_and(|call| call.action == ToolAction::Plan))
    };
    let others = snapshot.conversations.all.iter().filter(|one| !one.session.is(&own.session));
    others.filter(follows).find(opens_with_plan).map(|one| one.session.clone())
}

fn turns<'a>(
    context: &'a Context,
    conversation: &'a Conversation,
    from: usize,
) -> impl Iterator<Item = (usize, Turn)> + 'a {
    let pages = (from..conversation.turn_count()).step_by(PAGE);
    pages.flat_map(|start| (start..).zip(context.index.turns(conversation, start..start + PAGE)))
}

fn placed<'a>(
    context: &'a Context,
    conversation: &'a Conversation,
    from: usize,
) -> impl Iterator<Item = (Turn, Place)> + 'a {
    turns(context, conversation, from).map(|(number, turn)| {
        let place = Place::new(conversation.file_of(number).clone(), turn.line);
        (turn, place)
    })
}

/// The last things said, without the tool calls and what the agent said between them.
fn last_words(context: &Context, conversation: &Conversation) -> Vec<Activity> {
    let end = placed(context, conversation, conversation.turn_count().saturating_sub(END_TURNS));
    let is_answer = |turn: &Turn| matches!(turn.kind, TurnKind::Answer { .. });
    let is_said = |turn: &Turn| is_answer(turn) || matches!(turn.kind, TurnKind::Typed { .. } | TurnKind::Prompt);
    let mut said: Vec<(Turn, Place)> =
        end.filter(|(turn, _)| is_said(turn) && !turn.abandoned && !turn.by_subagent).collect();
    said.reverse();
    said.dedup_by(|earlier, later| is_answer(&earlier.0) && is_answer(&later.0));
    activity::records(said.into_iter().rev())
}

fn last_records(context: &Context, snapshot: &Snapshot, session: &Session) -> Vec<Activity> {
    const EVENTS: usize = 3;
    if session.source == Source::Audit {
        return audit::last_records(session, &context.files);
    }
    let plan = snapshot.plans.iter().find(|plan| session.place.file.starts_with(&plan.folder));
    plan.map(|plan| plans::read::activity(plan, EVENTS)).unwrap_or_default()
}
