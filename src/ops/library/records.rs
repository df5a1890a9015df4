//! The records of one session, whatever its source.

use std::ops::Range;

use crate::audit;
use crate::files::place::Place;
use crate::index::Conversation;
use crate::model::session::{Activity, ActivityKind, Session};
use crate::model::source::Source;
use crate::model::turn::{CallStatus, Turn, TurnKind};
use crate::ops::context::Context;
use crate::plans::read as plan;
use crate::report::snapshot::Snapshot;
use crate::rules::correction::Correction;
use crate::text;

/// Records shown on each side of a correction.
const CONTEXT_RECORDS: usize = 4;

/// Of a trail or a plan. A conversation has turns instead, which are read a few at a time.
pub fn all_records(context: &Context, snapshot: &Snapshot, session: &Session) -> Vec<Activity> {
    match session.source {
        Source::Audit => audit::all_records(session, &context.files),
        Source::Plan => {
            let own = snapshot.plans.iter().find(|plan| session.place.file.starts_with(&plan.folder));
            own.map(|plan| plan::all_records(plan, &context.files)).unwrap_or_default()
        }
        Source::Agent(_) | Source::Rules | Source::User => Vec::new(),
    }
}

/// The records on either side of the correction's latest sighting.
pub fn around(context: &Context, snapshot: &Snapshot, correction: &Correction) -> Vec<Activity> {
    let seen = correction.latest();
    let Some((id, place)) = seen.session.as_ref().zip(seen.place.as_ref()) else { return Vec::new() };
    let near = |at: usize| at.saturating_sub(CONTEXT_RECORDS)..at + CONTEXT_RECORDS + 1;
    if let Some(conversation) = snapshot.conversations.of(seen.source, id) {
        let turn = conversation.turn_of(correction.id, seen);
        return turn.map(|turn| turn_records(context, conversation, near(turn))).unwrap_or_default();
    }
    let session = snapshot.sessions.iter().find(|session| session.id == *id);
    let records = session.map(|session| all_records(context, snapshot, session)).unwrap_or_default();
    let Some(at) = records.iter().position(|record| record.place == *place) else { return Vec::new() };
    records.into_iter().take(near(at).end).skip(near(at).start).collect()
}

fn turn_records(context: &Context, conversation: &Conversation, numbers: Range<usize>) -> Vec<Activity> {
    let turns = context.index.turns(conversation, numbers.clone());
    let record = |(turn, number): (Turn, usize)| {
        let (words, kind) = describe(&turn);
        let place = Place::new(conversation.file_of(number).clone(), turn.line);
        Activity { time: turn.time, text: words.into(), place, kind }
    };
    turns.into_iter().zip(numbers).map(record).collect()
}

fn describe(turn: &Turn) -> (String, ActivityKind) {
    let (label, kind) = match &turn.kind {
        TurnKind::Typed { id, .. } => ("User".to_owned(), ActivityKind::Said(*id)),
        TurnKind::Prompt => ("Script".to_owned(), ActivityKind::Markdown),
        TurnKind::Answer { .. } => ("Agent".to_owned(), ActivityKind::Markdown),
        TurnKind::Recap => ("Recap".to_owned(), ActivityKind::Markdown),
        TurnKind::Compaction => ("Compacted".to_owned(), ActivityKind::Routine),
        TurnKind::Interruption => ("Interrupted by the user".to_owned(), ActivityKind::Routine),
        TurnKind::Call(call) => match call.outcome.status {
            CallStatus::Failed => (format!("{} (failed)", call.tool), ActivityKind::Routine),
            CallStatus::Refused => (format!("{} (refused)", call.tool), ActivityKind::Routine),
            CallStatus::Succeeded | CallStatus::Unknown => (call.tool.clone(), ActivityKind::Routine),
        },
    };
    (text::join([label, text::collapse(&turn.text)], ": "), kind)
}
