//! Audit trails, in the harness and the boocode dialect.

pub(super) mod documents;
mod folder;
mod history;
mod record;
pub(super) mod trail;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;
use rayon::prelude::*;

use self::folder::{About, Mentions, Run};
use self::history::DatedReport;
use self::trail::{End, Findings, Whole};
use super::encoding::line_at;
use super::files::{Files, read_text};
use super::json::Json;
use super::jsonl::Reading;
use super::workspace::{Homes, Workspace, resolved};
use crate::domain::correction::{Recorded, Sighting};
use crate::domain::origin::{Place, Source};
use crate::domain::session::{Activity, ActivityKind, IN_PROGRESS, Note, Session, Weight};
use crate::domain::snapshot::{Searched, Yield};

const POINTER: &str = ".current_session";
/// In the order that a flush appends them.
const UNFLUSHED: [&str; 2] = ["audit_buffer.jsonl", "audit_pending.jsonl"];

/// What L4 needs beyond the snapshot.
#[derive(Debug, Default)]
pub struct Audit {
    runs: Vec<Run>,
    reports: Vec<DatedReport>,
}

fn possible_roots(folder: &Path, homes: &Homes) -> Vec<PathBuf> {
    let parents = [".claude", ".codex", ".boo"].map(Path::new).into_iter().chain(homes.audit_dot_folder.as_deref());
    parents.map(|parent| folder.join(parent).join("runs")).chain([folder.join("runs")]).collect()
}

pub fn has_root(folder: &Path, homes: &Homes) -> bool {
    let files = Files::new(TimeZone::UTC, false);
    possible_roots(folder, homes).iter().any(|root| is_root(root, &files.list(root), &files))
}

/// `runs` is a common name, so a root has to show a sign of being one.
fn is_root(root: &Path, names: &[String], files: &Files) -> bool {
    let has_entries = || read_text(&root.join("index.json")).is_ok_and(|index| index.contains("\"entries\""));
    names.iter().any(|name| name == POINTER || UNFLUSHED.contains(&name.as_str()))
        || has_entries()
        || names.iter().any(|name| files.list(&root.join(name)).iter().any(|inner| folder::is_session_file(inner)))
}

pub fn load(workspace: &Workspace, files: &Files, found: &mut Yield) -> Audit {
    let (mut audit, mut mentions) = (Audit::default(), BTreeMap::<String, Mentions>::new());
    let (mut pointed, mut unflushed, mut loose) = (Vec::new(), Vec::new(), Vec::new());
    let mut visited = HashSet::new();
    for root in workspace
        .folders
        .iter()
        .flat_map(|folder| possible_roots(folder, &workspace.homes))
        .filter(|root| visited.insert(resolved(root)))
    {
        let names = files.list(&root);
        if let Some(dialect) = root.parent().filter(|parent| parent.file_name().is_some_and(|name| name == ".boo")) {
            loose.extend(corrections_index(&dialect.join("corrections").join("index.json"), files));
        }
        if is_root(&root, &names, files) {
            mention(&root, &names, files, &mut mentions);
            pointed.extend(files.text(&root.join(POINTER), |id, _| id.trim().to_owned()));
            unflushed.extend(UNFLUSHED.map(|name| root.join(name)));
            audit.reports.extend(DatedReport::all_in(&root, files));
        }
        found.searched.push(Searched { source: Source::Audit, path: root, sessions: 0 });
    }
    audit.reports.sort();
    audit.runs = mentions.par_iter().filter_map(|(id, mentions)| Run::read(id, mentions, files)).collect();
    audit.runs.sort_by(|a, b| (b.session.last_active, &b.session.id).cmp(&(a.session.last_active, &a.session.id)));
    for searched in found.searched.iter_mut().filter(|searched| searched.source == Source::Audit) {
        searched.sessions = audit.runs.iter().filter(|run| run.session.place.file.starts_with(&searched.path)).count();
    }

    let is_pointed = |run: &Run| pointed.iter().any(|id| ***id == *run.session.id) && !is_stub(run, files);
    let position = |wanted: &dyn Fn(&Run) -> bool| audit.runs.iter().position(wanted);
    let current = position(&|run| is_pointed(run) && run.about.task.is_some())
        .or_else(|| position(&is_pointed))
        .or_else(|| position(&|run| run.about.task.is_some()))
        .unwrap_or(0);
    let pending: Vec<Arc<Findings>> =
        unflushed.iter().filter_map(|path| files.follow(path, Findings::default)).collect();
    if let Some(run) = audit.runs.get_mut(current) {
        (run.session.leads_source, run.session.pending) = (true, unflushed);
    }

    let mut gathered = Gathered { found, identities: HashSet::new() };
    for run in &audit.runs {
        run.findings.iter().for_each(|findings| gathered.add(findings, Some(&run.session), false));
        add_notes(run, gathered.found);
    }
    pending.iter().for_each(|findings| gathered.add(findings, audit.runs.get(current).map(|run| &run.session), true));
    loose.iter().for_each(|findings| gathered.add(findings, None, true));
    add_anomalies(&audit.runs, found);
    add_report_issues(&audit.reports, files, found);
    found.sessions.extend(audit.runs.iter().map(|run| run.session.clone()));
    audit
}

/// Ids are only ever matched against the names in a root, never followed as paths.
fn mention(root: &Path, names: &[String], files: &Files, mentions: &mut BTreeMap<String, Mentions>) {
    let index = root.join("index.json");
    let entries = files.json(&index, |root, reading| {
        let entries = listed(root, "entries", reading);
        entries
            .into_iter()
            .filter_map(|entry| Some((entry.get("id").str()?.into_owned(), About::read(entry, reading))))
            .collect::<Vec<_>>()
    });
    for (id, about) in entries.iter().flat_map(|entries| entries.iter()) {
        mentions.entry(id.clone()).or_default().indexed.push((about.clone(), index.clone()));
    }
    for name in names.iter().filter(|name| !["daily", "weekly"].contains(&name.as_str()) && !name.ends_with(".tmp")) {
        mentions.entry(name.clone()).or_default().folders.push(root.join(name));
    }
}

/// The array that an index holds under `key`, or is.
fn listed<'a>(root: Json<'a>, key: &str, reading: &mut Reading) -> Vec<Json<'a>> {
    let list = if root.is_array() { root } else { root.get(key) };
    if root.exists() && !list.is_array() {
        reading.warn(1, format!("it has no `{key}` array, so it is ignored"));
    }
    list.items()
}

fn corrections_index(path: &Path, files: &Files) -> Option<Arc<Findings>> {
    files.json(path, |root, reading| {
        let mut findings = Findings::default();
        for item in listed(root, "corrections", reading) {
            // Being in this file is what makes it a correction.
            let mut record = item.object();
            record.0.push(("action_type".into(), Json("\"user_correction\"")));
            findings.record(&record, line_at(root.0, item.range_in(root.0).start), reading);
        }
        findings
    })
}

/// What the hook leaves behind for the commands that ended a real session.
fn is_stub(run: &Run, files: &Files) -> bool {
    let only_a_few_tools =
        |records: Vec<Activity>| records.len() <= 5 && records.iter().all(|record| record.kind == ActivityKind::Tool);
    run.session.id.starts_with("auto_")
        && run.session.task.is_none()
        && only_a_few_tools(last_records(&run.session, files))
}

struct Gathered<'a> {
    found: &'a mut Yield,
    identities: HashSet<String>,
}

impl Gathered<'_> {
    /// A file that `may_repeat` a trail's records adds only those not seen yet.
    fn add(&mut self, findings: &Findings, session: Option<&Session>, may_repeat: bool) {
        let (id, started) = (session.map(|session| &session.id), session.and_then(|session| session.started));
        for correction in &findings.corrections {
            let scope = if correction.has_own_id { "" } else { id.map_or("", |id| id) };
            if self.identities.insert(format!("{scope} {}", correction.identity))
                || !(may_repeat || correction.has_own_id)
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

fn add_notes(run: &Run, found: &mut Yield) {
    let session = &run.session;
    if session.status == IN_PROGRESS && !session.id.starts_with("auto_") {
        let words = format!("Unfinished session {}: {}", session.id, session.task.as_deref().unwrap_or("no task"));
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
fn add_anomalies(newest_first: &[Run], found: &mut Yield) {
    let mut latest: HashMap<&str, &Run> = HashMap::new();
    for run in newest_first.iter().filter(|run| run.anomalies.is_some() || run.manifest.is_some()) {
        let is_latest =
            std::ptr::eq(*latest.entry(run.about.skill.as_deref().unwrap_or(&run.session.id)).or_insert(run), run);
        for anomaly in run.anomalies.iter().filter(|_| is_latest).flat_map(|all| all.iter()) {
            let (words, weight) = weighed(&anomaly.message, anomaly.critical);
            found.open_issues.push(Note {
                weight,
                ..Note::of(&run.session, words, anomaly.time.or(run.session.last_active), anomaly.place.clone())
            });
        }
    }
}

fn weighed(words: &str, critical: bool) -> (String, Weight) {
    match critical {
        true if words.contains("CRITICAL") => (words.to_owned(), Weight::Critical),
        true => (format!("CRITICAL: {words}"), Weight::Critical),
        false => (words.to_owned(), Weight::Normal),
    }
}

/// From the latest daily report, and from a morning review that is later still.
fn add_report_issues(reports: &[DatedReport], files: &Files, found: &mut Yield) {
    let latest =
        |is_daily: bool| reports.iter().filter(|report| report.is_daily == is_daily).map(|report| report.date).max();
    let (daily, review) = (latest(true), latest(false));
    for report in reports
        .iter()
        .filter(|report| Some(report.date) == if report.is_daily { daily } else { review.filter(|_| review > daily) })
    {
        let elements = report.read(files);
        let time = files.zone.to_timestamp(report.date.at(12, 0, 0, 0)).ok();
        for ((words, line), critical) in
            if report.is_daily { documents::daily_issues(&elements) } else { documents::review_issues(&elements) }
        {
            let (text, weight) = weighed(&words, critical);
            found.open_issues.push(Note {
                text,
                source: Source::Audit,
                session: None,
                time,
                place: Place::new(report.path.as_path(), line),
                weight,
            });
        }
    }
}

pub fn last_records(session: &Session, files: &Files) -> Vec<Activity> {
    session.trails.iter().filter_map(|trail| files.follow(trail, End::default)).flat_map(|end| end.0.clone()).collect()
}

/// The whole trail, then the pending records that are not in it yet.
pub fn all_records(session: &Session, files: &Files) -> Vec<Activity> {
    let read = |paths: &[PathBuf]| {
        paths
            .iter()
            .filter_map(|path| files.follow(path, Whole::default))
            .flat_map(|whole| Arc::unwrap_or_clone(whole).0)
            .collect::<Vec<_>>()
    };
    let (mut records, mut pending) = (read(&session.trails), read(&session.pending));
    let just_flushed: HashSet<_> =
        records.iter().rev().take(pending.len()).map(|record| (record.time, record.text.clone())).collect();
    pending.retain(|record| !just_flushed.contains(&(record.time, record.text.clone())));
    records
        .extend(pending.into_iter().map(|record| Activity { kind: ActivityKind::Pending(record.quotes()), ..record }));
    records
}
