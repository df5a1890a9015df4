//! Audit trails, in the harness and the boocode dialect.

pub(super) mod documents;
mod folder;
mod gather;
mod history;
mod record;
pub(super) mod trail;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;
use rayon::prelude::*;

use self::folder::{About, Mentions, Run};
use self::history::DatedReport;
use self::trail::{End, TrailFindings, Whole};
use crate::files::cache::{Files, read_text};
use crate::files::encoding::line_counter;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::workspace::{Homes, Workspace, resolved};
use crate::model::findings::{Findings, Searched};
use crate::model::session::{Activity, ActivityKind, Session};
use crate::model::source::Source;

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

pub fn load(workspace: &Workspace, files: &Files, found: &mut Findings) -> Audit {
    let (mut audit, mut mentions) = (Audit::default(), BTreeMap::<String, Mentions>::new());
    let (mut pointed, mut unflushed, mut indexed) = (Vec::new(), Vec::new(), Vec::new());
    let mut visited = HashSet::new();
    for root in workspace
        .folders
        .iter()
        .flat_map(|folder| possible_roots(folder, &workspace.homes))
        .filter(|root| visited.insert(resolved(root)))
    {
        let names = files.list(&root);
        if let Some(dialect) = root.parent().filter(|parent| parent.file_name().is_some_and(|name| name == ".boo")) {
            indexed.extend(corrections_index(&dialect.join("corrections").join("index.json"), files));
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
    let pending: Vec<Arc<TrailFindings>> =
        unflushed.iter().filter_map(|path| files.follow(path, TrailFindings::default)).collect();
    if let Some(run) = audit.runs.get_mut(current) {
        (run.session.leads_source, run.session.pending) = (true, unflushed);
    }

    let owner = audit.runs.get(current).map(|run| &run.session);
    let loose =
        pending.iter().map(|findings| (&**findings, owner)).chain(indexed.iter().map(|findings| (&**findings, None)));
    gather::gather(&audit.runs, loose, &audit.reports, files, found);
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

fn corrections_index(path: &Path, files: &Files) -> Option<Arc<TrailFindings>> {
    files.json(path, |root, reading| {
        let (mut findings, mut line_at) = (TrailFindings::default(), line_counter(root.0));
        for item in listed(root, "corrections", reading) {
            // Being in this file is what makes it a correction.
            let mut record = item.object();
            record.0.push(("action_type".into(), Json("\"user_correction\"")));
            findings.record(&record, line_at(item.range_in(root.0).start), reading);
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
