//! The days of an audit trail, for L4.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;
use rayon::prelude::*;

use super::run::{Run, time_in_id};
use super::trail::Count;
use crate::files::cache::Files;
use crate::model::history::{self, Days};
use crate::text;
use crate::text::outline::{self, Element};

/// In the order of the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReportKind {
    MorningReview,
    Daily,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DatedReport {
    pub date: Date,
    pub kind: ReportKind,
    pub path: PathBuf,
}

impl DatedReport {
    pub fn all_in(root: &Path, files: &Files) -> Vec<Self> {
        let folder = root.join("daily");
        let report = |name: String| {
            let (date, kind) = match name.split_once('_')? {
                (date, "daily.md") => (date, ReportKind::Daily),
                (date, "morning_review.md") => (date, ReportKind::MorningReview),
                _ => return None,
            };
            Some(Self { date: date.parse().ok()?, kind, path: folder.join(&name) })
        };
        files.list(&folder).into_iter().filter_map(report).collect()
    }

    pub fn read(&self, files: &Files) -> Arc<Vec<Element>> {
        files.text(&self.path, |source, _| outline::parse(source)).unwrap_or_default()
    }
}

/// Adds each day that has a session, a manifest or a report. `reports` come oldest first.
pub fn add(runs: &[Run], reports: &[DatedReport], files: &Files, days: &mut Days) {
    let day_of = |run: &Run| {
        let recorded = run.session.started.or(run.session.last_active);
        time_in_id(&run.session.id).or(recorded.map(|time| files.zone.to_datetime(time))).map(|time| time.date())
    };
    let mut runs: Vec<(Date, &Run)> = runs.iter().filter_map(|run| Some((day_of(run)?, run))).collect();
    runs.sort_by_key(|(date, run)| (*date, run.session.started, &run.session.id));
    let manifests = runs.iter().filter_map(|(date, run)| {
        let mut manifest = run.manifest.as_ref()?.1.clone();
        let anomalies = run.anomalies.iter().flat_map(|all| all.iter());
        manifest.anomalies = anomalies.map(|anomaly| (anomaly.rule.clone(), anomaly.message.clone())).collect();
        Some((*date, run.metadata.skill.clone().unwrap_or_else(|| "Unnamed run".to_owned()), manifest))
    });
    history::compare(manifests, days);
    for report in reports {
        days.entry(report.date).or_default().reports.push(report.read(files).to_vec());
    }
    for (date, line) in runs.par_iter().map(|(date, run)| (*date, describe(run, files))).collect::<Vec<_>>() {
        days.entry(date).or_default().sessions.push(line);
    }
}

fn describe(run: &Run, files: &Files) -> String {
    let session = &run.session;
    let counts = session.trails.iter().filter_map(|trail| files.follow(trail, Count::default));
    let records = text::count(counts.map(|count| count.0).sum(), "record");
    let what = text::join([&session.id, session.task.as_deref().unwrap_or_default()], ": ");
    format!("{what} ({}, {records})", session.status_label())
}
