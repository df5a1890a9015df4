//! The days of L4, and how each day's manifests differ from the day before.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;

use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::outline::{self, Element};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Day {
    /// What each job, plan or audit session did, in a line.
    pub sessions: Vec<String>,
    pub corrections: usize,
    pub comparisons: Vec<Comparison>,
    pub reports: Vec<Vec<Element>>,
}

pub type Days = BTreeMap<Date, Day>;

/// What a run's manifest and anomalies say, apart from what always differs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    pub numbers: BTreeMap<String, f64>,
    /// By the path or the name of what was hashed.
    pub hashes: BTreeMap<String, String>,
    /// Messages by rule id.
    pub anomalies: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub skill: String,
    /// The earlier day; none for a skill's first.
    pub against: Option<Date>,
    pub lines: Vec<String>,
}

/// Compares each skill's last run of a day with its last on the nearest earlier day.
/// `runs` come oldest first.
pub fn compare(runs: impl IntoIterator<Item = (Date, String, Manifest)>, days: &mut Days) {
    let last_of_day: BTreeMap<(Date, String), Manifest> =
        runs.into_iter().map(|(date, skill, manifest)| ((date, skill), manifest)).collect();
    let mut earlier: HashMap<&str, (Date, &Manifest)> = HashMap::new();
    for ((date, skill), manifest) in &last_of_day {
        let before = earlier.insert(skill, (*date, manifest));
        let lines = before.map_or_else(|| manifest.first_figures(), |(_, old)| manifest.changes_since(old));
        days.entry(*date).or_default().comparisons.push(Comparison {
            skill: skill.clone(),
            against: before.map(|(date, _)| date),
            lines,
        });
    }
}

/// Rounded, so that a difference does not show the error of binary fractions.
fn figure(number: f64) -> f64 {
    format!("{number:.11e}").parse().unwrap_or(number)
}

/// Every key of either map, with its old and its new value.
fn pairs<'a, T>(
    old: &'a BTreeMap<String, T>,
    new: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = (&'a String, Option<&'a T>, Option<&'a T>)> {
    old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().map(|key| (key, old.get(key), new.get(key)))
}

impl Manifest {
    fn first_figures(&self) -> Vec<String> {
        let numbers = self.numbers.iter().map(|(name, number)| format!("{name}: {number}"));
        numbers.chain(self.anomalies.iter().map(|(rule, message)| format!("anomaly {rule}: {message}"))).collect()
    }

    fn changes_since(&self, old: &Self) -> Vec<String> {
        let numbers = pairs(&old.numbers, &self.numbers).map(|(name, old, new)| match (old, new) {
            (Some(old), Some(new)) if old == new => format!("{name}: {old} → {new} (no change)"),
            (Some(old), Some(new)) => format!("{name}: {old} → {new} ({:+})", figure(new - old)),
            (Some(old), None) => format!("{name}: {old} → gone"),
            (None, new) => format!("{name}: new, {}", new.unwrap_or(&0.0)),
        });
        let hashes = pairs(&old.hashes, &self.hashes).filter_map(|(name, old, new)| match (old, new) {
            (Some(_), None) => Some(format!("{name} went")),
            (None, _) => Some(format!("{name} appeared")),
            _ if old != new => Some(format!("{name} changed")),
            _ => matches!(name.as_str(), "input_hash" | "output_hash").then(|| format!("{name} is the same")),
        });
        let anomalies = pairs(&old.anomalies, &self.anomalies).filter_map(|(rule, old, new)| match (old, new) {
            (None, Some(message)) => Some(format!("anomaly gained, {rule}: {message}")),
            (Some(message), None) => Some(format!("anomaly cleared, {rule}: {message}")),
            _ => None,
        });
        numbers.chain(hashes).chain(anomalies).collect()
    }
}

impl Day {
    pub fn describe(&self, date: Date, doc: &mut Doc) {
        doc.subheading(date.to_string()).meta(format!(
            "{}, {}",
            text::count(self.sessions.len(), "job"),
            text::count(self.corrections, "correction")
        ));
        for session in &self.sessions {
            doc.bullet(session);
        }
        for comparison in &self.comparisons {
            let against =
                comparison.against.map_or("first manifest".to_owned(), |date| format!("manifest compared with {date}"));
            doc.bullet(format!("{}: {against}", comparison.skill)).tone(Tone::Strong);
            for line in &comparison.lines {
                doc.bullet(line).depth(1);
            }
        }
        for report in &self.reports {
            outline::quote(report, doc);
        }
    }
}
