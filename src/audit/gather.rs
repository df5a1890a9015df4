//! Gathering the corrections, conclusions and open issues of all sessions.

use std::collections::{HashMap, HashSet};

use super::days::{DatedReport, ReportKind};
use super::documents;
use super::run::Run;
use super::trail::TrailFindings;
use crate::files::cache::Files;
use crate::files::place::Place;
use crate::model::correction::{Recorded, Sighting};
use crate::model::findings::Findings;
use crate::model::session::{Note, Session, SessionStatus, Weight};
use crate::model::source::Source;

/// `loose` findings come from pending files and indexes, each with the session that it belongs to, if one is known.
pub(super) fn gather<'a>(
    newest_first: &[Run],
    loose: impl Iterator<Item = (&'a TrailFindings, Option<&'a Session>)>,
    reports: &[DatedReport],
    files: &Files,
    found: &mut Findings,
) {
    let mut gathered = Gathered { found, identities: HashSet::new() };
    for run in newest_first {
        for findings in &run.findings {
            gathered.add(findings, Some(&run.session), Origin::Trail);
        }
        add_summary(run, gathered.found);
    }
    for (findings, session) in loose {
        gathered.add(findings, session, Origin::Loose);
    }
    add_anomalies(newest_first, found);
    add_report_issues(reports, files, found);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Trail,
    /// A pending file or an index, which may repeat a trail's records and so adds only those not seen yet.
    Loose,
}

struct Gathered<'a> {
    found: &'a mut Findings,
    identities: HashSet<String>,
}

impl Gathered<'_> {
    fn add(&mut self, findings: &TrailFindings, session: Option<&Session>, origin: Origin) {
        let (id, started) = (session.map(|session| &session.id), session.and_then(|session| session.started));
        for correction in &findings.corrections {
            let scope = if correction.has_own_id { "" } else { id.map_or("", |id| id) };
            if self.identities.insert(format!("{scope} {}", correction.identity))
                || origin == Origin::Trail && !correction.has_own_id
            {
                let mut recorded = correction.recorded.clone();
                (recorded.sighting.session, recorded.sighting.time) = (id.cloned(), recorded.sighting.time.or(started));
                self.found.recorded.push(recorded);
            }
        }
        for (words, time, place) in findings.conclusions.iter().rev() {
            self.found.conclusions.push(Note {
                text: words.clone(),
                source: Source::Audit,
                session: id.cloned(),
                time: time.or(started),
                place: place.clone(),
                weight: Weight::Normal,
            });
        }
    }
}

fn add_summary(run: &Run, found: &mut Findings) {
    let session = &run.session;
    if session.status == SessionStatus::InProgress && !session.id.starts_with("auto_") {
        let words = format!("Unfinished session {}: {}", session.id, session.task_label());
        found.open_issues.push(Note {
            weight: Weight::Reminder,
            ..Note::of(session, words, session.last_active, session.place.clone())
        });
    }
    let Some((summary, path)) = &run.summary else { return };
    let note = |(words, line): &documents::Item| {
        Note::of(session, words, session.last_active, Place::new(path.as_path(), *line))
    };
    found.conclusions.extend(summary.conclusions.iter().map(note));
    found.open_issues.extend(summary.open_issues.iter().map(note));
    // A summary retells corrections in other words, so it stands in only for a trail that is gone.
    for retold in summary.corrections.iter().filter(|_| session.trails.is_empty()).map(note) {
        found.recorded.push(Recorded::new(
            &retold.text,
            Sighting {
                source: Source::Audit,
                session: retold.session,
                time: session.started,
                place: Some(retold.place),
            },
        ));
    }
}

/// Only each skill's latest run counts: nothing ever marks an anomaly as resolved.
fn add_anomalies(newest_first: &[Run], found: &mut Findings) {
    let mut latest: HashMap<&str, &Run> = HashMap::new();
    for run in newest_first.iter().filter(|run| run.anomalies.is_some() || run.manifest.is_some()) {
        let is_latest =
            std::ptr::eq(*latest.entry(run.metadata.skill.as_deref().unwrap_or(&run.session.id)).or_insert(run), run);
        for anomaly in run.anomalies.iter().filter(|_| is_latest).flat_map(|all| all.iter()) {
            let (words, time) = (labelled(&anomaly.message, anomaly.weight), anomaly.time.or(run.session.last_active));
            let note = Note::of(&run.session, words, time, anomaly.place.clone());
            found.open_issues.push(Note { weight: anomaly.weight, ..note });
        }
    }
}

fn labelled(words: &str, weight: Weight) -> String {
    let needs_label = weight == Weight::Critical && !words.contains("CRITICAL");
    if needs_label { format!("CRITICAL: {words}") } else { words.to_owned() }
}

/// From the latest daily report, and from a morning review that is later still.
fn add_report_issues(reports: &[DatedReport], files: &Files, found: &mut Findings) {
    let latest = |kind: ReportKind| reports.iter().filter(|report| report.kind == kind).map(|report| report.date).max();
    let (daily, review) = (latest(ReportKind::Daily), latest(ReportKind::MorningReview));
    for report in reports {
        let issues = match report.kind {
            ReportKind::Daily if Some(report.date) == daily => documents::daily_issues(&report.read(files)),
            ReportKind::MorningReview if Some(report.date) == review && review > daily => {
                documents::review_issues(&report.read(files))
            }
            _ => continue,
        };
        let time = files.zone.to_timestamp(report.date.at(12, 0, 0, 0)).ok();
        found.open_issues.extend(issues.into_iter().map(|((words, line), weight)| Note {
            text: labelled(&words, weight),
            source: Source::Audit,
            session: None,
            time,
            place: Place::new(report.path.as_path(), line),
            weight,
        }));
    }
}
