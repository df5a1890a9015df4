//! The records of one session, whatever its source.

use std::ops::Range;

use crate::audit;
use crate::files::place::Place;
use crate::index::{Conversation, Said};
use crate::model::session::{Activity, Session};
use crate::model::source::Source;
use crate::model::turn::Turn;
use crate::ops::context::Context;
use crate::plans::read as plan;
use crate::report::activity;
use crate::report::snapshot::Snapshot;
use crate::suggest::Correction;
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
        let turn = Said::turn_of(&context.index.said(conversation), correction.message_id(), seen);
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
        let place = Place::new(conversation.file_of(number).clone(), turn.line);
        activity::records(std::iter::once((Turn { text: text::collapse(&turn.text), ..turn }, place)))
    };
    turns.into_iter().zip(numbers).flat_map(record).collect()
}
