//! The shapes of `--json`. `schema/output.v1.json` describes them; keys may be added, never removed.

use std::path::Path;

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::domain::correction::{Correction, Sighting};
use crate::domain::digest::{Digest, Learning};
use crate::domain::doc::Doc;
use crate::domain::history::Day;
use crate::domain::journal::Event;
use crate::domain::message::Message;
use crate::domain::origin::{Place, Warning};
use crate::domain::plan::Plan;
use crate::domain::report::Report;
use crate::domain::session::{Activity, ActivityKind, Note, Session};
use crate::domain::{markdown, outline, text};

pub fn path(path: &Path) -> Value {
    path.to_string_lossy().into()
}

fn time(time: Option<Timestamp>) -> Value {
    time.map(|time| time.to_string()).into()
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

fn placed(object: Value, place: Option<&Place>) -> Value {
    merged(object, json!({ "file": place.map(|place| path(&place.file)), "line": place.map_or(0, |place| place.line) }))
}

pub fn all<T>(items: impl IntoIterator<Item = T>, shape: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(shape).collect()
}

pub fn warning(warning: &Warning) -> Value {
    placed(json!({ "message": warning.message }), Some(&warning.place))
}

fn sighting(seen: &Sighting) -> Value {
    placed(json!({ "source": seen.source, "session": seen.session, "time": time(seen.time) }), seen.place.as_ref())
}

pub fn correction(correction: &Correction) -> Value {
    json!({
        "id": correction.id,
        "text": correction.text,
        "claim": correction.claim,
        "principle": correction.principle,
        "status": correction.status.name(),
        "confidence": correction.confidence().map(|confidence| confidence.name()),
        "reasons": correction.flag.as_ref().map_or(&[][..], |flag| &flag.reasons),
        "after": correction.after,
        "pinned": correction.pinned,
        "promoted": !correction.promoted.is_empty(),
        "marks": correction.marks(),
        "sightings": all(&correction.sightings, sighting),
    })
}

pub fn message(message: &Message) -> Value {
    merged(
        json!({ "id": message.id, "text": message.text, "arrival": message.arrival.name(), "abandoned": message.abandoned }),
        sighting(&message.sighting),
    )
}

pub fn session(session: &Session) -> Value {
    json!({ "id": session.id, "source": session.source, "task": session.task, "status": session.status, "started": time(session.started), "last_active": time(session.last_active), "file": path(&session.place.file) })
}

fn note(note: &Note) -> Value {
    placed(
        json!({ "text": note.text, "source": note.source, "session": note.session, "time": time(note.time) }),
        Some(&note.place),
    )
}

pub fn activity(record: &Activity) -> Value {
    placed(
        json!({ "time": time(record.time), "text": record.text, "pending": matches!(record.kind, ActivityKind::Pending(_)) }),
        Some(&record.place),
    )
}

fn day((date, day): &(jiff::civil::Date, Day)) -> Value {
    let quoted = |report: &Vec<outline::Element>| {
        let mut doc = Doc::default();
        outline::quote(report, &mut doc);
        markdown::render(&doc).into()
    };
    json!({
        "date": date,
        "sessions": day.sessions,
        "corrections": day.corrections,
        "manifests": all(&day.comparisons, |comparison| json!({ "skill": comparison.skill, "compared_with": comparison.against, "changes": comparison.lines })),
        "reports": all(&day.reports, quoted),
    })
}

pub fn report(report: &Report) -> Value {
    let details =
        |current: &Session| all(&current.details, |detail| json!({ "label": detail.label, "text": detail.text }));
    json!({
        "level": report.level.number(),
        "tokens": report.tokens(),
        "corrections": all(&report.corrections, |each| correction(each)),
        "current": report.current.as_ref().map(|current| merged(session(current), json!({ "details": details(current) }))),
        "sessions": all(&report.sessions, |each| session(each)),
        "conclusions": all(&report.conclusions, note),
        "open_issues": all(&report.open_issues, note),
        "activity": all(&report.activity, activity),
        "days": all(&report.days, day),
        "warnings": all(&*report.warnings, warning),
    })
}

pub fn event(plan: &Plan, event: &Event) -> Value {
    let status = plan.event_mark(event.seq).name();
    placed(
        json!({ "plan": plan.name, "seq": event.seq, "event_type": event.event_type, "reason": event.reason, "task": event.task, "status": status, "friction": event.is_friction, "time": time(event.time) }),
        Some(&event.place),
    )
}

pub fn learning(learning: Learning) -> Value {
    let lesson = learning.entry.lesson.masked();
    json!({ "id": text::safe(&learning.entry.id), "category": lesson.category, "anchor": lesson.anchor(), "finding": lesson.finding, "proposal": lesson.proposal, "plan": learning.plan.name })
}

pub fn digest(digest: &Digest) -> Value {
    json!({
        "plans": digest.plans,
        "entries": digest.all.len(),
        "categories": digest.categories.iter().filter(|(_, count)| *count > 0).map(|(name, count)| ((*name).to_owned(), json!(count))).collect::<Map<_, _>>(),
        "sections": digest.sections.iter().map(|(name, count)| (name.clone(), json!(count))).collect::<Map<_, _>>(),
        "unanchored": digest.unanchored.len(),
        "recurring": all(&digest.recurring, |group| all(group.iter().copied(), learning)),
        "unanchored_entries": all(digest.unanchored.iter().copied(), learning),
    })
}
