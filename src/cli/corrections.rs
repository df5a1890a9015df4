//! `corrections` and `messages`.

use std::sync::Arc;

use serde_json::json;

use super::args::{CorrectionsCommand, Ids};
use super::context::Context;
use super::{json, output};
use crate::domain::change::{self, Change};
use crate::domain::correction::Correction;
use crate::domain::decision::Verb;
use crate::domain::problem::{Problem, Result};
use crate::domain::query::Query;
use crate::domain::snapshot::Snapshot;
use crate::domain::text;
use crate::domain::{context as in_context, markdown, rules};

/// A candidate may be a long message; `--json` and `corrections show` give it whole.
const CANDIDATE_WIDTH: usize = 200;

pub fn list(context: &Context, all: bool) -> Result<()> {
    let snapshot = &context.load().snapshot;
    let listed = || snapshot.corrections.iter().filter(|correction| all || !correction.status.is_set_aside());
    let rows = listed().map(|correction| {
        let (latest, times) = (correction.latest(), correction.times_said());
        let words = if correction.status.stands() {
            correction.text.clone()
        } else {
            text::shorten(&correction.text, CANDIDATE_WIDTH)
        };
        let reasons = correction
            .flag
            .iter()
            .filter(|_| correction.confidence().is_some())
            .flat_map(|flag| flag.reasons.iter().copied());
        let repeats = if times > 1 { format!("×{times}") } else { String::new() };
        let notes = text::join([repeats.as_str()].into_iter().chain(correction.marks()).chain(reasons), "; ");
        let status = text::join(
            [correction.status.name(), correction.confidence().map_or("", |confidence| confidence.name())],
            " ",
        );
        [
            correction.id.to_string(),
            status,
            latest.source.name().to_owned(),
            context.clock.day(latest.time),
            if notes.is_empty() { words } else { format!("{words} [{notes}]") },
        ]
    });
    context.print(
        || json::all(listed(), |correction| json::correction(correction)),
        || output::table(rows, "No corrections yet; `dwp-tui corrections add TEXT` writes one."),
    )
}

pub fn messages(context: &Context, query: &str) -> Result<()> {
    let (snapshot, query) = (&context.load().snapshot, Query::new(query));
    let found = || snapshot.messages.iter().filter(|message| query.matches(&[&message.text]));
    let rows = found().map(|message| {
        [
            message.id.to_string(),
            context.clock.minute(message.sighting.time),
            message.sighting.source.name().to_owned(),
            message.arrival.name().to_owned(),
            message.text.clone(),
        ]
    });
    context.print(
        || json::all(found(), |message| json::message(message)),
        || output::table(rows, "No messages were found."),
    )
}

pub fn change(context: &Context, command: CorrectionsCommand) -> Result<()> {
    use CorrectionsCommand as C;
    let (ids, verb) = match command {
        C::Add { text } | C::Reword { text, .. } if text::safe(&text).is_empty() => {
            return Err(Problem::new("a correction needs some words", "Nothing was saved."));
        }
        C::Add { text } => {
            let correction = Arc::new(Correction::written(&text, context.clock.now));
            context.apply(&[Change::Decide(correction.clone(), Verb::Add)])?;
            return context.done(Some(&correction.id.to_string()), "Added the correction");
        }
        C::Show { id } => return show(context, &id),
        C::Promote { ids, dry_run } => return promote(context, &ids.ids, dry_run),
        C::Reword { id, text } => (vec![id], Verb::Reword(text)),
        C::Confirm(Ids { ids }) => (ids, Verb::Confirm),
        C::Dismiss(Ids { ids }) => (ids, Verb::Dismiss),
        C::Retire(Ids { ids }) => (ids, Verb::Retire),
        C::Pin(Ids { ids }) => (ids, Verb::Pin),
        C::Unpin(Ids { ids }) => (ids, Verb::Unpin),
    };
    let corrections = find(&context.load().snapshot, &ids)?;
    if matches!(verb, Verb::Retire | Verb::Dismiss)
        && corrections.iter().any(|correction| !correction.promoted.is_empty())
    {
        output::to_stderr("note: promoted lines go too; to bring one back, confirm it and promote it again");
    }
    context.apply(
        &corrections.iter().flat_map(|correction| change::decide(correction, verb.clone())).collect::<Vec<_>>(),
    )?;
    if matches!(verb, Verb::Reword(_)) && !corrections[0].promoted.is_empty() {
        output::to_stderr("note: its promoted line keeps the old words until you promote it again");
    }
    context.done(
        None,
        &format!(
            "{} {}",
            verb.past_tense(),
            text::join(corrections.iter().map(|correction| correction.id.to_string()), ", ")
        ),
    )
}

/// All are looked up before any is changed.
fn find(snapshot: &Snapshot, ids: &[String]) -> Result<Vec<Arc<Correction>>> {
    ids.iter().map(|id| snapshot.correction(id)).collect()
}

fn show(context: &Context, id: &str) -> Result<()> {
    let snapshot = &context.load().snapshot;
    let correction = snapshot.correction(id)?;
    let around = context.library.around(snapshot, &correction);
    context.print(
        || json!({ "correction": json::correction(&correction), "around": json::all(&around, json::activity) }),
        || markdown::render(&in_context::describe(&correction, &around, &context.clock, context.root())),
    )
}

fn promote(context: &Context, ids: &[String], dry_run: bool) -> Result<()> {
    let snapshot = &context.load().snapshot;
    let changes = find(snapshot, ids)?
        .iter()
        .map(|correction| rules::promote(snapshot, correction))
        .collect::<Result<Vec<_>>>()?
        .concat();
    if !dry_run {
        context.apply(&changes)?;
    }
    let diff = text::join(rules::preview(&changes, snapshot).paras.into_iter().map(|para| para.text), "\n");
    context.done(None, if changes.is_empty() { "Already promoted, in these words" } else { &diff })
}
