//! Gathering what a report quotes.

use std::collections::{BTreeMap, HashMap};

use super::load::Loaded;
use super::records::{all_records, plan_records, turn_records};
use crate::audit;
use crate::model::history::Days;
use crate::model::session::{Activity, ActivityKind, Session, SessionId};
use crate::model::source::Source;
use crate::ops::context::Context;
use crate::plans::read as plan;
use crate::report::{Level, Material, Report, Request};
use crate::text;
use crate::text::problem::Result;

const RECENT: usize = 3;
/// How far back the last things said are looked for.
const RECENT_TURNS: usize = 200;

pub fn report(context: &Context, loaded: &Loaded, request: &Request) -> Result<Report> {
    let snapshot = &loaded.snapshot;
    let current = match &request.session {
        Some(wanted) => Some(snapshot.session(wanted)?),
        None => snapshot.current_session(),
    };
    let activity = match current {
        Some(session) if request.level >= Level::L3 => all_records(context, snapshot, session),
        Some(session) if request.level > Level::L0 => last_records(context, loaded, session),
        _ => Vec::new(),
    };
    let days = if request.level == Level::L4 { days(context, loaded) } else { Days::new() };
    let material = Material { activity, days, warnings: context.files.warnings() };
    Ok(Report::build(snapshot, current, request, material, &context.clock))
}

fn last_records(context: &Context, loaded: &Loaded, session: &Session) -> Vec<Activity> {
    match session.source {
        Source::Audit => audit::last_records(session, &context.files),
        Source::Plan => plan_records(&loaded.snapshot, session, RECENT),
        source => {
            let Some(conversation) = loaded.conversations.of(source, &session.id) else { return Vec::new() };
            let count = conversation.turn_count();
            let mut said = turn_records(context, conversation, count.saturating_sub(RECENT_TURNS)..count);
            said.retain(|record| record.kind != ActivityKind::Tool);
            said.split_off(said.len().saturating_sub(RECENT))
        }
    }
}

fn days(context: &Context, loaded: &Loaded) -> Days {
    let (snapshot, clock, mut days) = (&loaded.snapshot, &context.clock, Days::new());
    loaded.audit().add_days(&context.files, &mut days);
    plan::add_days(&snapshot.plans, clock, &mut days);
    let mut typed: HashMap<&SessionId, BTreeMap<_, usize>> = HashMap::new();
    for seen in snapshot.messages.iter().map(|message| &message.sighting) {
        if let Some((session, time)) = seen.session.as_ref().zip(seen.time) {
            *typed.entry(session).or_default().entry(clock.date(time)).or_default() += 1;
        }
    }
    for session in snapshot.sessions.iter().rev() {
        for (date, count) in typed.remove(&session.id).unwrap_or_default() {
            let task = text::shorten(session.task.as_deref().unwrap_or("no task"), 100);
            let (label, source, messages) = (session.label(), session.source.name(), text::count(count, "message"));
            days.entry(date).or_default().sessions.push(format!("{label}: {task} ({source}, {messages})"));
        }
    }
    let standing = snapshot.corrections.iter().filter(|correction| correction.status.stands());
    for time in standing.flat_map(|correction| &correction.sightings).filter_map(|seen| seen.time) {
        days.entry(clock.date(time)).and_modify(|day| day.corrections += 1);
    }
    days
}
