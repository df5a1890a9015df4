//! The day-by-day history of L4.

use std::collections::BTreeMap;

use crate::model::history::Days;
use crate::ops::context::Context;
use crate::ops::library::Loaded;
use crate::report::Withheld;
use crate::{plans, text};

pub fn all(context: &Context, loaded: &Loaded) -> Days {
    let (snapshot, clock) = (&loaded.snapshot, &context.clock);
    let mut days = Days::new();
    loaded.audit().add_days(&context.files, &mut days);
    plans::read::add_days(&snapshot.plans, clock, &mut days);
    let withheld = Withheld::of(&snapshot.corrections);
    for conversation in snapshot.conversations.all.iter().rev() {
        let mut typed: BTreeMap<_, usize> = BTreeMap::new();
        for time in conversation.own_messages().filter_map(|message| message.sighting.time) {
            *typed.entry(clock.date(time)).or_default() += 1;
        }
        let session = withheld.session(&conversation.session);
        let task = text::shorten(session.task_label(), 100);
        for (date, messages) in typed {
            let line = format!(
                "{}: {task} ({}, {})",
                session.label(),
                session.source.name(),
                text::count(messages, "message")
            );
            days.entry(date).or_default().sessions.push(line);
        }
    }
    let standing = snapshot.corrections.iter().filter(|correction| correction.status.stands());
    for time in standing.flat_map(|correction| &correction.sightings).filter_map(|seen| seen.time) {
        days.entry(clock.date(time)).and_modify(|day| day.corrections += 1);
    }
    days
}
