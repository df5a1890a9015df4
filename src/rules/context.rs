//! A correction in its context.

use std::path::Path;

use super::correction::{Correction, Status};
use crate::files::place::relative_paths;
use crate::model::clock::Clock;
use crate::model::correction::Scope;
use crate::model::session::ActivityKind;
use crate::model::session::{Activity, session_label};
use crate::model::source::Source;
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};
use crate::text::rendered::without_marks;

/// `around` holds the records on either side of its latest sighting.
pub fn describe(correction: &Correction, around: &[Activity], clock: &Clock, root: &Path) -> Doc {
    let mut doc = Doc::default();
    doc.text(&correction.text).tone(Tone::Strong);
    doc.subheading("About it");
    let confidence =
        correction.confidence().map(|confidence| format!("{} confidence", confidence.name())).unwrap_or_default();
    doc.field(
        "Status",
        text::join([correction.status.name(), &confidence].into_iter().chain(correction.marks()), " · "),
    )
    .meta(correction.id.to_string());
    doc.field_if("Holds in", (correction.scope == Scope::User).then_some("all your projects"));
    doc.field_if("Since", Some(clock.minute(correction.since)));
    doc.field_if("First said", correction.original.as_ref());
    doc.field_if("Claimed", correction.claim.as_ref());
    doc.field_if("Principle", correction.principle.as_ref());
    doc.field_if("After", after(correction, root));
    doc.field_if("Flagged", correction.flag.as_ref().map(|flag| flag.reasons.join("; ")));
    if !correction.promoted.is_empty() {
        let lines = text::join(correction.promoted.iter().map(|(place, _)| place.label(root)), ", ");
        doc.field("Promoted", lines).meta(clock.day(correction.promoted_at));
    }
    if correction.status == Status::Candidate {
        doc.field("Lasts", "only as long as its transcript, unless you confirm it").tone(Tone::Dim);
    }
    if !around.is_empty() {
        doc.subheading("Around it");
    }
    for record in around {
        let is_it = correction.latest().place.as_ref() == Some(&record.place);
        let tone = match record.kind {
            _ if is_it => Tone::Accent,
            ActivityKind::Routine => Tone::Dim,
            _ => Tone::Plain,
        };
        let words = relative_paths(&main_words(record, correction.latest().source), root);
        doc.push(Shape::Field(18), text::shorten(&words, 300)).lead(clock.minute(record.time)).tone(tone);
    }
    doc.subheading(format!("Seen {}", text::times(correction.sightings.len())));
    for seen in correction.sightings.iter().rev() {
        let session = seen.session.as_ref().map(|id| session_label(seen.source, id)).unwrap_or_default();
        let place = seen.place.as_ref().map(|place| place.label(root)).unwrap_or_default();
        doc.bullet(text::join([&clock.minute(seen.time), seen.source.name(), &session], " · ")).meta(place);
    }
    doc
}

/// What the agent had just said or done, fit to show.
pub fn after(correction: &Correction, root: &Path) -> Option<String> {
    correction.after.as_ref().map(|after| without_marks(&relative_paths(after, root)))
}

/// Without an answer's Markdown, or the further fields of a trail's record, which would bury what happened.
fn main_words(record: &Activity, source: Source) -> String {
    match (record.kind, source) {
        (ActivityKind::Markdown, _) => without_marks(&record.text),
        (_, Source::Audit) => record.text.split(" · ").next().unwrap_or_default().to_owned(),
        _ => record.text.to_string(),
    }
}
