//! The days of an audit trail.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;
use rayon::prelude::*;

use super::Audit;
use super::folder::{Run, time_in_id};
use super::trail::Count;
use crate::files::cache::Files;
use crate::model::history::{self, Days};
use crate::text;
use crate::text::outline::{self, Element};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DatedReport {
    pub date: Date,
    /// A day's report supersedes its morning review.
    pub is_daily: bool,
    pub path: PathBuf,
}

impl DatedReport {
    pub fn all_in(root: &Path, files: &Files) -> Vec<Self> {
        let folder = root.join("daily");
        let report = |name: String| {
            let (date, kind) =
                name.split_once('_').filter(|(_, kind)| ["daily.md", "morning_review.md"].contains(kind))?;
            Some(Self { date: date.parse().ok()?, is_daily: kind == "daily.md", path: folder.join(&name) })
        };
        files.list(&folder).into_iter().filter_map(report).collect()
    }

    pub fn read(&self, files: &Files) -> Arc<Vec<Element>> {
        files.text(&self.path, |source, _| outline::parse(source)).unwrap_or_default()
    }
}

impl Audit {
    pub fn add_days(&self, files: &Files, days: &mut Days) {
        let day_of = |run: &Run| {
            time_in_id(&run.session.id)
                .or(run.session.started.map(|time| files.zone.to_datetime(time)))
                .map(|time| time.date())
        };
        let mut runs: Vec<(Date, &Run)> = self.runs.iter().filter_map(|run| Some((day_of(run)?, run))).collect();
        runs.sort_by_key(|(date, run)| (*date, run.session.started, &run.session.id));
        let manifests = runs.iter().filter_map(|(date, run)| {
            let mut manifest = run.manifest.as_ref()?.1.clone();
            manifest.anomalies = run
                .anomalies
                .iter()
                .flat_map(|all| all.iter())
                .map(|anomaly| (anomaly.rule.clone(), anomaly.message.clone()))
                .collect();
            Some((*date, run.about.skill.clone().unwrap_or_else(|| "Unnamed run".to_owned()), manifest))
        });
        history::compare(manifests, days);
        for report in self.reports.iter().filter(|report| report.is_daily) {
            days.entry(report.date).or_default().reports.push(report.read(files).to_vec());
        }
        for review in self.reports.iter().filter(|report| !report.is_daily) {
            days.entry(review.date).and_modify(|day| day.reports.insert(0, review.read(files).to_vec()));
        }
        // Manifests and reports make the days. Without any, the sessions do.
        if !days.is_empty() {
            runs.retain(|(date, _)| days.contains_key(date));
        }
        let records = |run: &Run| {
            run.session
                .trails
                .iter()
                .filter_map(|trail| files.follow(trail, Count::default))
                .map(|count| count.0)
                .sum::<usize>()
        };
        for (date, run, records) in runs.par_iter().map(|(date, run)| (date, run, records(run))).collect::<Vec<_>>() {
            let what = text::join([&run.session.id, run.session.task.as_deref().unwrap_or_default()], ": ");
            days.entry(*date).or_default().sessions.push(format!(
                "{what} ({}, {})",
                run.session.status_label(),
                text::count(records, "record")
            ));
        }
    }
}
