//! Merging records, messages and decisions into one ordered list of corrections.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::correction::{Correction, Status};
use super::decision::{Decision, Decisions};
use crate::model::correction::{CorrectionId, Recorded, Sighting};
use crate::model::flag::Confidence;
use crate::model::message::Message;
use crate::model::source::Source;
use crate::text;

/// A shorter message ("stop") means something else each time, so only its flagged uses count.
const SELF_CONTAINED_BYTES: usize = 20;

pub fn corrections(
    recorded: Vec<Recorded>,
    messages: &[Arc<Message>],
    decisions: &Decisions,
    exists: impl Fn(&Path) -> bool,
) -> Vec<Arc<Correction>> {
    let mut by_id: HashMap<CorrectionId, Correction> = HashMap::new();
    let (promoted, recorded): (Vec<Recorded>, Vec<Recorded>) =
        recorded.into_iter().partition(|record| record.sighting.source == Source::Rules);
    for record in recorded {
        let correction = by_id
            .entry(record.id)
            .or_insert_with(|| Correction::new(record.id, record.text, Status::Recorded, Vec::new()));
        correction.claim = correction.claim.take().or(record.claim);
        correction.principle = correction.principle.take().or(record.principle);
        correction.is_cut_off |= record.is_cut_off;
        correction.sightings.push(record.sighting);
    }
    add_messages(&mut by_id, messages, decisions);
    for (id, decision) in decisions {
        add_kept_copy(&mut by_id, *id, decision, &exists);
    }
    for line in promoted {
        let correction = by_id.entry(line.id).or_insert_with(|| {
            Correction::new(line.id, line.text.clone(), Status::Recorded, vec![line.sighting.clone()])
        });
        if correction.status == Status::Candidate {
            correction.status = Status::Recorded;
        }
        correction.promoted.extend(line.sighting.place.map(|place| (place, line.text)));
    }
    let mut all: Vec<Arc<Correction>> =
        by_id.into_values().map(|correction| Arc::new(decided(correction, decisions))).collect();
    all.sort_by(|a, b| rank(a).cmp(&rank(b)));
    all
}

/// A message as the correction that it would be.
pub fn from_message(message: &Message) -> Correction {
    let mut correction =
        Correction::new(message.id, message.text.clone(), Status::Candidate, vec![message.sighting.clone()]);
    (correction.flag, correction.after, correction.abandoned) =
        (message.flag.clone(), message.after.clone(), message.abandoned);
    correction
}

fn add_messages(by_id: &mut HashMap<CorrectionId, Correction>, messages: &[Arc<Message>], decisions: &Decisions) {
    let (flagged, plain): (Vec<&Arc<Message>>, Vec<&Arc<Message>>) =
        messages.iter().partition(|message| message.flag.is_some());
    for message in flagged.into_iter().chain(plain) {
        let Some(correction) = by_id.get_mut(&message.id) else {
            if message.flag.is_some() || decisions.contains_key(&message.id) {
                by_id.insert(message.id, from_message(message));
            }
            continue;
        };
        if message.flag.is_some() || message.text.len() >= SELF_CONTAINED_BYTES || decisions.contains_key(&message.id) {
            correction.sightings.push(message.sighting.clone());
            correction.abandoned &= message.abandoned;
        }
        if message.flag.as_ref().is_some_and(|flag| flag.confidence == Confidence::High) {
            (correction.flag, correction.after) = (message.flag.clone(), message.after.clone());
        }
    }
}

fn add_kept_copy(
    by_id: &mut HashMap<CorrectionId, Correction>,
    id: CorrectionId,
    decision: &Decision,
    exists: impl Fn(&Path) -> bool,
) {
    let Some(kept) = decision.kept.as_ref().filter(|kept| !kept.sightings.is_empty()) else { return };
    let correction =
        by_id.entry(id).or_insert_with(|| Correction::new(id, text::safe(&kept.text), Status::Confirmed, Vec::new()));
    if correction.status == Status::Candidate {
        correction.status = Status::Confirmed;
    }
    // A fork's copy takes over once the original is deleted, under another session or time.
    let is_live = |old: &Sighting| {
        correction
            .sightings
            .iter()
            .any(|seen| seen.source == old.source && (seen.time == old.time || seen.session == old.session))
    };
    let gone: Vec<Sighting> = kept.sightings.iter().map(Sighting::from).filter(|old| !is_live(old)).collect();
    correction.source_gone = correction.sightings.is_empty()
        && gone
            .iter()
            .all(|old| old.source.is_transcript() && old.place.as_ref().is_none_or(|place| !exists(&place.file)));
    correction.sightings.extend(gone);
}

fn decided(mut correction: Correction, decisions: &Decisions) -> Correction {
    correction.sightings.sort_by(|a, b| (a.time, &a.place).cmp(&(b.time, &b.place)));
    let undecided = Decision::default();
    let decision = decisions.get(&correction.id).unwrap_or(&undecided);
    correction.pinned = decision.pinned;
    let own = decision.wording.as_ref().unwrap_or(&correction.text);
    let mut lines = correction.promoted.iter().map(|(_, words)| words);
    let edited = lines.find(|words| **words != text::safe_line(own) && !decision.replaced.contains(*words));
    if let Some(wording) = edited.or(decision.wording.as_ref()).filter(|&wording| *wording != correction.text) {
        correction.original = Some(std::mem::replace(&mut correction.text, text::safe(wording)));
    }
    match decision.set_aside.as_ref().map(|aside| aside.status(&correction.sightings)) {
        Some(Some(status)) => correction.status = status,
        Some(None) => correction.returned = true,
        None => {}
    }
    correction
}

/// Standing corrections (pinned, repeated, newest), then candidates (likely rules and repeats,
/// then the surer ones), then those set aside.
fn rank(correction: &Correction) -> impl Ord + '_ {
    let flag = correction.flag.as_ref().filter(|_| correction.status == Status::Candidate);
    let repeated = correction.times_said() > 1 && (flag.is_none() || correction.text.len() >= SELF_CONTAINED_BYTES)
        || flag.is_some_and(|flag| flag.said_before);
    let latest = correction.latest();
    let group = (correction.status.is_set_aside(), !correction.status.stands());
    (
        group,
        Reverse((
            correction.pinned,
            repeated || correction.is_likely_rule(),
            correction.confidence(),
            latest.time,
            &latest.place,
            correction.id,
        )),
    )
}
