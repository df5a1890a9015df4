//! Choosing what a report of each level holds.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::snapshot::Snapshot;
use super::withheld::Withheld;
use super::{Fit, Level, Report, Totals};
use crate::files::place::Warning;
use crate::model::clock::{Clock, WEEK};
use crate::model::flag::Confidence;
use crate::model::history::Days;
use crate::model::session::{Activity, IN_PROGRESS, Note, Session, SessionId, Weight};
use crate::model::source::Source;
use crate::rules::correction::{Correction, Status};
use crate::text;

const SESSIONS: usize = 5;
/// Corrections below L2, and the least of each other list from L1 on.
const TOP: usize = 3;
/// The most conclusions, and open issues, below L4 that are not the current session's.
const MOST_NOTES: usize = 6;
const OTHER_ENDINGS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub level: Level,
    pub session: Option<String>,
    /// Off for a new conversation, which unreviewed candidates must not reach.
    pub candidates: bool,
}

impl Request {
    pub fn at(level: Level) -> Self {
        Self { level, session: None, candidates: true }
    }
}

/// What a level needs beyond the snapshot.
#[derive(Debug, Default)]
pub struct Material {
    /// The current session's records: the last few, or all of them from L3 on.
    pub activity: Vec<Activity>,
    pub days: Days,
    pub warnings: Vec<Warning>,
}

impl Report {
    pub fn build(
        snapshot: &Snapshot,
        current: Option<&Arc<Session>>,
        request: &Request,
        material: Material,
        clock: &Clock,
    ) -> Self {
        let level = request.level;
        let own: HashSet<&SessionId> =
            current.iter().flat_map(|current| snapshot.sessions_of(current)).map(|session| &session.id).collect();
        let withheld = Withheld::of(snapshot, request);
        let [conclusions, open_issues] =
            [&snapshot.conclusions, &snapshot.open_issues].map(|notes| ranked(notes, current, &own, &withheld));
        let of_index = current.is_some_and(|current| current.source == Source::Audit);
        let sessions: Vec<Arc<Session>> = snapshot
            .sessions
            .iter()
            .filter(|session| !of_index || session.source == Source::Audit)
            .take(SESSIONS)
            .map(|session| withheld.session(session))
            .collect();
        let activity = activity(material.activity, level, &withheld);
        let with_status = |wanted: fn(Status) -> bool| {
            snapshot.corrections.iter().filter(move |correction| wanted(correction.status))
        };
        let mut report = Self {
            level,
            workspace: snapshot.name(),
            clock: clock.clone(),
            totals: Totals {
                standing: with_status(Status::stands).count(),
                candidates: with_status(|status| status == Status::Candidate).count(),
                dismissed: with_status(|status| status == Status::Dismissed).count(),
                retired: with_status(|status| status == Status::Retired).count(),
                conclusions: conclusions.len(),
                open_issues: open_issues.len(),
                sessions: sessions.len(),
                activity: activity.len(),
                days: material.days.len(),
            },
            corrections: with_status(Status::stands)
                .take(if level < Level::L2 { TOP } else { usize::MAX })
                .cloned()
                .collect(),
            doubt: current.filter(|_| request.session.is_none()).and_then(|current| doubt(snapshot, current)),
            current: current.map(|current| withheld.session(current)),
            sessions,
            conclusions: Vec::new(),
            open_issues: Vec::new(),
            activity,
            days: material.days.into_iter().map(|(date, day)| (date, withheld.day(day))).collect(),
            lacks_decisions: snapshot.lacks_decisions,
            warnings: material.warnings.into(),
            fit: Fit::Whole,
        };
        if request.candidates {
            report.add_candidates(snapshot, &own);
        }
        report.add_notes(conclusions, open_issues, &own);
        report
    }

    /// The current session's newest sure candidates, whole, in at most half of the level's size.
    fn add_candidates(&mut self, snapshot: &Snapshot, own: &HashSet<&SessionId>) {
        let said_here = |correction: &Correction| {
            correction
                .sightings
                .iter()
                .rfind(|seen| seen.session.as_ref().is_some_and(|id| own.contains(id)))
                .map(|seen| (seen.time, seen.place.clone()))
        };
        let mut sure: Vec<&Arc<Correction>> = snapshot
            .corrections
            .iter()
            .filter(|correction| correction.confidence() == Some(Confidence::High) && said_here(correction).is_some())
            .collect();
        sure.sort_by_cached_key(|correction| Reverse(said_here(correction)));
        if self.level < Level::L2 {
            return self.corrections.extend(sure.into_iter().take(TOP - self.corrections.len()).cloned());
        }
        let mut room = self.level.size() / 2;
        for candidate in sure {
            if let Some(left) =
                room.checked_sub(text::tokens(&candidate.text) + crate::report::wording::CANDIDATE_OVERHEAD)
            {
                room = left;
                self.corrections.push(candidate.clone());
            }
        }
    }

    /// Below L4, another conversation counts only if it is of the same week, and few endings do.
    fn relevant<'a>(&self, mut notes: Vec<&'a Note>, is_own: impl Fn(&Note) -> bool) -> Vec<&'a Note> {
        let active = self.current.as_ref().and_then(|current| current.last_active);
        let mut endings = HashSet::new();
        notes.retain(|note| {
            if self.level == Level::L4 || !note.source.is_transcript() || is_own(note) {
                return true;
            }
            let is_near = active.zip(note.time).is_none_or(|(active, time)| active.duration_since(time).abs() <= WEEK);
            is_near
                && (note.weight != Weight::Passing || endings.len() < OTHER_ENDINGS && endings.insert(&note.session))
        });
        notes
    }

    /// Takes conclusions and open issues in turn while the level has room.
    fn add_notes(&mut self, conclusions: Vec<&Note>, open_issues: Vec<&Note>, own: &HashSet<&SessionId>) {
        let level = self.level;
        let is_own = |note: &Note| note.session.as_ref().is_some_and(|id| own.contains(id));
        let [conclusions, open_issues] = [conclusions, open_issues].map(|notes| self.relevant(notes, is_own));
        let mut room = if matches!(level, Level::L1 | Level::L2) {
            level.size().saturating_sub(self.tokens())
        } else {
            usize::MAX
        };
        for at in 0..conclusions.len().max(open_issues.len()) {
            for (all, chosen) in [(&open_issues, &mut self.open_issues), (&conclusions, &mut self.conclusions)] {
                let Some(&note) = all.get(at).filter(|_| chosen.len() == at) else { continue };
                let (most, width) = match level {
                    Level::L0 => (0, 0),
                    Level::L1 => (TOP, 140),
                    Level::L2 => (MOST_NOTES, if is_own(note) && at < 2 { 600 } else { 160 }),
                    Level::L3 if !is_own(note) => (MOST_NOTES, 600),
                    Level::L3 | Level::L4 => (usize::MAX, usize::MAX),
                };
                if at >= most {
                    continue;
                }
                let text = text::shorten(&note.text, width);
                let cost = text::tokens(&text) + crate::report::wording::NOTE_OVERHEAD;
                if cost <= room || at < if level == Level::L1 { 1 } else { TOP } {
                    room = room.saturating_sub(cost);
                    chosen.push(Note { text, ..note.clone() });
                }
            }
        }
    }
}

/// The current session's first, then the critical, then the newest; equal texts once.
fn ranked<'a>(
    notes: &'a [Note],
    current: Option<&Arc<Session>>,
    own: &HashSet<&SessionId>,
    withheld: &Withheld,
) -> Vec<&'a Note> {
    let is_current = |note: &Note| current.is_some_and(|current| note.session.as_ref() == Some(&current.id));
    let mut notes: Vec<&Note> = notes
        .iter()
        .filter(|note| {
            !(note.weight == Weight::Reminder && is_current(note)) && withheld.reason(None, &note.text).is_none()
        })
        .collect();
    notes.sort_by_key(|note| {
        (!is_current(note), !note.session.as_ref().is_some_and(|id| own.contains(id)), note.weight, Reverse(note.time))
    });
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert(text::collapse(&note.text)));
    notes
}

fn activity(mut records: Vec<Activity>, level: Level, withheld: &Withheld) -> Vec<Activity> {
    if level < Level::L3 {
        records.drain(..records.len().saturating_sub(if level == Level::L0 { 0 } else { TOP }));
    }
    for record in &mut records {
        if let Some(reason) = withheld.reason(record.quotes(), &record.text) {
            record.text = reason.into();
        } else if level < Level::L3 {
            record.text = text::shorten(&record.text, 110).into();
        }
    }
    records
}

fn doubt(snapshot: &Snapshot, current: &Session) -> Option<String> {
    let mut others = snapshot.sessions.iter().filter(|other| other.id != current.id && other.task.is_some());
    let rival = others.find(|other| {
        let beside = other.source.is_transcript() && other.overlaps(current);
        if beside {
            current.source.is_transcript()
        } else {
            other.last_active > current.last_active && (other.source.is_transcript() || other.status == IN_PROGRESS)
        }
    })?;
    let when = if rival.last_active > current.last_active { "more recently" } else { "at the same time" };
    Some(format!("The task is uncertain: {} was active {when}.", rival.label()))
}
