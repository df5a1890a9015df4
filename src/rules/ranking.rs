//! Merging records, messages and decisions into one ordered list of corrections.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::correction::{Correction, Status};
use super::decision::{Decision, Decisions, Kept};
use crate::model::correction::{CorrectionId, Recorded, Scope, Sighting};
use crate::model::flag::Confidence;
use crate::model::message::Message;
use crate::text;

/// A shorter message ("stop") means something else each time, so only its flagged uses count.
const SELF_CONTAINED_BYTES: usize = 20;

/// All that is known under one id.
#[derive(Default)]
struct Parts<'a> {
    records: Vec<Recorded>,
    /// The flagged ones first, and each kind newest first.
    messages: Vec<&'a Message>,
    lines: Vec<(Recorded, Scope)>,
    decision: Option<&'a Decision>,
}

/// `lines` are those of our blocks in the instruction files.
pub(super) fn gather(
    recorded: Vec<Recorded>,
    lines: Vec<(Recorded, Scope)>,
    messages: &[Arc<Message>],
    decisions: &Decisions,
    previous: &[Arc<Correction>],
) -> Vec<Arc<Correction>> {
    let mut by_id: HashMap<CorrectionId, Parts> = HashMap::with_capacity(previous.len());
    for record in recorded {
        by_id.entry(record.id).or_default().records.push(record);
    }
    for line in lines {
        by_id.entry(line.0.id).or_default().lines.push(line);
    }
    for (id, decision) in decisions {
        by_id.entry(*id).or_default().decision = Some(decision);
    }
    add_messages(&mut by_id, messages, decisions);

    // Most are candidates that have not changed. Taking them in their old order also leaves little to sort.
    let mut all = Vec::with_capacity(by_id.len());
    for old in previous {
        match by_id.remove(&old.id) {
            Some(parts) if parts.would_make(old) => all.push(old.clone()),
            Some(parts) => all.extend(parts.into_correction(old.id).map(Arc::new)),
            None => {}
        }
    }
    all.extend(by_id.into_iter().filter_map(|(id, parts)| parts.into_correction(id)).map(Arc::new));
    let mut ranked: Vec<_> = all.iter().map(|correction| (rank(correction), correction)).collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    ranked.into_iter().map(|(_, correction)| correction.clone()).collect()
}

fn add_messages<'a>(by_id: &mut HashMap<CorrectionId, Parts<'a>>, messages: &'a [Arc<Message>], decisions: &Decisions) {
    // A message that an accepted suggestion rests on has been reviewed with it.
    let confirmed = decisions.values().filter(|decision| decision.status == Some(Status::Confirmed));
    let reviewed: HashSet<CorrectionId> = confirmed.flat_map(|rule| &rule.evidence).map(|quote| quote.id).collect();
    for message in messages.iter().filter(|message| message.flag.is_some()) {
        if !reviewed.contains(&message.id) || by_id.contains_key(&message.id) {
            by_id.entry(message.id).or_default().messages.push(message);
        }
    }
    for message in messages.iter().filter(|message| message.flag.is_none()) {
        let Some(parts) = by_id.get_mut(&message.id) else { continue };
        let is_listed = !(parts.records.is_empty() && parts.messages.is_empty() && parts.lines.is_empty());
        let is_decided = parts.decision.is_some_and(|decision| decision.status.is_some());
        if is_decided || is_listed && message.text.len() >= SELF_CONTAINED_BYTES {
            parts.messages.push(message);
        }
    }
}

impl Parts<'_> {
    /// Whether `old` is a candidate of one message, and nothing about it has changed.
    fn would_make(&self, old: &Correction) -> bool {
        let ([message], [sighting]) = (&self.messages[..], &old.sightings[..]) else { return false };
        let is_undecided = self.records.is_empty() && self.lines.is_empty() && self.decision.is_none();
        let was_undecided = old.status == Status::Candidate && !old.returned && old.scope == Scope::Project;
        is_undecided
            && was_undecided
            && (&message.sighting, &message.flag, message.abandoned) == (sighting, &old.flag, old.abandoned)
            && message.after == old.after
    }

    /// `None` for a decision on something that is gone, and of which we kept no copy.
    fn into_correction(self, id: CorrectionId) -> Option<Correction> {
        let Self { records, messages, lines, decision } = self;
        let kept = decision.and_then(|decision| decision.kept.as_ref()).filter(|kept| !kept.sightings.is_empty());
        let new = |text: &str, status| Correction::new(id, text.to_owned(), status, Vec::new());
        let mut correction = match (records.first(), messages.first(), kept, lines.first()) {
            (Some(record), ..) => new(&record.text, Status::Recorded),
            (_, Some(message), ..) => Correction { sightings: Vec::new(), ..Correction::typed(message) },
            (.., Some(kept), _) => new(&text::safe(&kept.text), Status::Candidate),
            (.., Some((line, _))) => {
                Correction { sightings: vec![line.sighting.clone()], ..new(&line.text, Status::Recorded) }
            }
            _ => return None,
        };
        correction.since = records.iter().filter_map(|record| record.sighting.time).min();
        for record in records {
            correction.claim = correction.claim.take().or(record.claim);
            correction.principle = correction.principle.take().or(record.principle);
            correction.is_cut_off |= record.is_cut_off;
            correction.undated_records += usize::from(record.is_undated);
            correction.sightings.push(record.sighting);
        }
        for message in messages {
            correction.sightings.push(message.sighting.clone());
            correction.abandoned &= message.abandoned;
            if message.flag.as_ref().is_some_and(|flag| flag.confidence == Confidence::High) {
                (correction.flag, correction.after) = (message.flag.clone(), message.after.clone());
            }
        }
        let is_recorded = correction.has_record();
        if let Some(kept) = kept {
            add_kept_sightings(&mut correction, kept);
        }
        correction.sightings.sort_by(|a, b| (a.time, &a.place).cmp(&(b.time, &b.place)));
        // A line in the project's files makes it the project's, even if the user's own files have it too.
        correction.scope = lines.iter().map(|(_, scope)| *scope).min().unwrap_or_default();
        for (line, _) in lines {
            correction.status = Status::Recorded;
            correction.promoted.extend(line.sighting.place.map(|place| (place, line.text)));
        }
        set_wording(&mut correction, decision);
        if let Some(decision) = decision {
            follow_decision(&mut correction, decision);
        }
        if is_recorded && correction.status == Status::Confirmed {
            correction.status = Status::Recorded;
        }
        correction.since = correction.since.filter(|_| correction.status.stands());
        Some(correction)
    }
}

fn add_kept_sightings(correction: &mut Correction, kept: &Kept) {
    // A fork's copy takes over once the original is deleted, under another session or time.
    let is_live = |old: &Sighting| {
        let is_same =
            |seen: &Sighting| seen.source == old.source && (seen.time == old.time || seen.session == old.session);
        correction.sightings.iter().any(is_same)
    };
    let others: Vec<Sighting> = kept.sightings.iter().map(Sighting::from).filter(|old| !is_live(old)).collect();
    let is_gone =
        |old: &Sighting| old.source.is_transcript() && old.place.as_ref().is_none_or(|place| !place.file.exists());
    correction.source_gone = correction.sightings.is_empty() && others.iter().all(is_gone);
    correction.sightings.extend(others);
}

/// A team-mate's edit of a promoted line comes before the user's own rewording.
fn set_wording(correction: &mut Correction, decision: Option<&Decision>) {
    let wording = decision.and_then(|decision| decision.wording.as_ref());
    let is_ours = |words: &String| {
        *words == text::safe_line(wording.unwrap_or(&correction.text))
            || decision.is_some_and(|decision| decision.replaced.contains(words))
    };
    let edited = correction.promoted.iter().map(|(_, words)| words).find(|words| !is_ours(words));
    if let Some(wording) = edited.or(wording).filter(|&wording| *wording != correction.text) {
        correction.original = Some(std::mem::replace(&mut correction.text, text::safe(wording)));
    }
}

fn follow_decision(correction: &mut Correction, decision: &Decision) {
    (correction.scope, correction.pinned) = (decision.scope, decision.pinned);
    (correction.promoted_at, correction.evidence) = (decision.promoted, decision.evidence.clone());
    match decision.retired.as_ref().filter(|retired| retired.is_overtaken(correction)) {
        Some(retired) => {
            (correction.returned, correction.since) = (true, retired.first_repeat(correction));
            correction.status = retired.was.unwrap_or(correction.status);
        }
        None => {
            correction.since = decision.confirmed.or(correction.since);
            correction.status = decision.status.unwrap_or(correction.status);
        }
    }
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
