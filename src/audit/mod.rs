//! Audit trails, in the harness and the boocode dialect: reading a workspace's into sessions and findings.

mod activity;
mod days;
pub mod documents;
mod gather;
mod record;
mod roots;
mod run;
mod time;
pub mod trail;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::activity::{all_records, last_records};
use self::days::DatedReport;
pub use self::roots::has_root;
use self::roots::{POINTER, UNFLUSHED};
use self::run::{Locations, Metadata, Run};
use self::trail::TrailFindings;
use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::workspace::Workspace;
use crate::model::findings::{Findings, Searched};
use crate::model::history::Days;
use crate::model::source::Source;
use crate::text::lines::line_counter;

/// What L4 needs beyond the snapshot.
#[derive(Debug, Default)]
pub struct Audit {
    runs: Vec<Run>,
    reports: Vec<DatedReport>,
}

impl Audit {
    pub fn add_days(&self, files: &Files, days: &mut Days) {
        days::add(&self.runs, &self.reports, files, days);
    }
}

pub fn load(workspace: &Workspace, files: &Files, found: &mut Findings) -> Audit {
    let (mut audit, mut locations) = (Audit::default(), BTreeMap::<String, Locations>::new());
    let (mut pointed, mut unflushed, mut indexed) = (Vec::new(), Vec::new(), Vec::new());
    for root in roots::candidates(workspace) {
        let names = files.list(&root);
        if let Some(dialect) = root.parent().filter(|parent| parent.file_name().is_some_and(|name| name == ".boo")) {
            indexed.extend(corrections_index(&dialect.join("corrections").join("index.json"), files));
        }
        if roots::is_root(&root, &names, files) {
            locate_sessions(&root, &names, files, &mut locations);
            pointed.extend(files.text(&root.join(POINTER), |id, _| id.trim().to_owned()));
            unflushed.extend(UNFLUSHED.map(|name| root.join(name)));
            audit.reports.extend(DatedReport::all_in(&root, files));
        }
        found.searched.push(Searched { source: Source::Audit, path: root, sessions: 0 });
    }
    audit.reports.sort();
    audit.runs = locations.par_iter().filter_map(|(id, locations)| Run::read(id, locations, files)).collect();
    audit.runs.sort_by(|a, b| (b.session.last_active, &b.session.id).cmp(&(a.session.last_active, &a.session.id)));
    for searched in found.searched.iter_mut().filter(|searched| searched.source == Source::Audit) {
        searched.sessions = audit.runs.iter().filter(|run| run.session.place.file.starts_with(&searched.path)).count();
    }

    let current = current(&audit.runs, &pointed, files);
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

/// The session that a pointer names, else the latest that has a task, else the latest.
fn current(newest_first: &[Run], pointed: &[Arc<String>], files: &Files) -> usize {
    let is_pointed = |run: &Run| pointed.iter().any(|id| ***id == *run.session.id);
    let has_task = |run: &Run| run.metadata.task.is_some();
    let position = |wanted: &dyn Fn(&Run) -> bool| newest_first.iter().position(wanted);
    position(&|run| is_pointed(run) && has_task(run))
        .or_else(|| position(&|run| is_pointed(run) && !activity::is_stub(&run.session, files)))
        .or_else(|| position(&has_task))
        .unwrap_or(0)
}

/// Ids are only ever matched against the names in a root, never followed as paths.
fn locate_sessions(root: &Path, names: &[String], files: &Files, locations: &mut BTreeMap<String, Locations>) {
    let index = root.join("index.json");
    let entries = files.json(&index, |root, reading| {
        let entries = index_items(root, "entries", reading);
        entries
            .into_iter()
            .filter_map(|entry| Some((entry.get("id").str()?.into_owned(), Metadata::read(entry, reading))))
            .collect::<Vec<_>>()
    });
    for (id, metadata) in entries.iter().flat_map(|entries| entries.iter()) {
        locations.entry(id.clone()).or_default().indexed.push((metadata.clone(), index.clone()));
    }
    for name in names.iter().filter(|name| !["daily", "weekly"].contains(&name.as_str()) && !name.ends_with(".tmp")) {
        locations.entry(name.clone()).or_default().folders.push(root.join(name));
    }
}

/// The array that an index holds under `key`, or is.
fn index_items<'a>(root: Json<'a>, key: &str, reading: &mut Reading) -> Vec<Json<'a>> {
    let list = if root.is_array() { root } else { root.get(key) };
    if root.exists() && !list.is_array() {
        reading.warn(1, format!("it has no `{key}` array, so it is ignored"));
    }
    list.items()
}

fn corrections_index(path: &Path, files: &Files) -> Option<Arc<TrailFindings>> {
    files.json(path, |root, reading| {
        let (mut findings, mut line_at) = (TrailFindings::default(), line_counter(root.0));
        for item in index_items(root, "corrections", reading) {
            // Being in this file is what makes it a correction.
            let mut record = item.object();
            record.0.push(("action_type".into(), Json("\"user_correction\"")));
            findings.record(&record, line_at(item.range_in(root.0).start), reading);
        }
        findings
    })
}
