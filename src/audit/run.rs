//! One session of an audit trail, put together from its index entries and its folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::documents::{self, Summary};
use super::time;
use super::trail::TrailFindings;
use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::place::Place;
use crate::model::history::Manifest;
use crate::model::session::{Session, SessionStatus, Weight};
use crate::model::source::Source;
use crate::text;
use crate::text::lines::line_counter;

const TRAILS: [&str; 2] = ["audit_blocks.jsonl", "audit_trail.jsonl"];
/// How far into a manifest its figures are looked for, and how many are compared.
const MANIFEST_DEPTH: usize = 16;
const MANIFEST_FIGURES: usize = 10_000;

/// What an index entry, a `session.json` or a manifest says of its session.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub task: Option<String>,
    pub skill: Option<String>,
    status: Option<String>,
    pub started: Option<Timestamp>,
    last_active: Option<Timestamp>,
}

impl Metadata {
    pub fn read(value: Json, reading: &mut Reading) -> Self {
        if value.exists() && !value.is_object() {
            reading.warn(1, "a session must be described by a JSON object, so this is ignored");
        }
        let object = value.object();
        let times =
            ["start_time", "created", "last_updated", "end_time"].map(|key| time::read(object.get(key), 0, reading));
        Self {
            task: object.get("task").safe_line(),
            skill: object.get("skill").safe_line(),
            // Agents write `In progress` too.
            status: object.get("status").safe_line().map(|status| status.to_lowercase().replace([' ', '-'], "_")),
            started: times[0].or(times[1]),
            last_active: times.into_iter().flatten().max(),
        }
    }

    fn fill_from(&mut self, other: &Self) {
        for (own, theirs) in
            [(&mut self.task, &other.task), (&mut self.skill, &other.skill), (&mut self.status, &other.status)]
        {
            *own = own.take().or_else(|| theirs.clone());
        }
        self.started = self.started.or(other.started);
        self.last_active = self.last_active.max(other.last_active);
    }
}

#[derive(Debug)]
pub struct Anomaly {
    pub rule: String,
    pub message: String,
    pub weight: Weight,
    pub time: Option<Timestamp>,
    pub place: Place,
}

/// The index entries and the folders of one session, in all roots.
#[derive(Debug, Default)]
pub struct Locations {
    pub indexed: Vec<(Metadata, PathBuf)>,
    pub folders: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Run {
    pub session: Session,
    pub metadata: Metadata,
    pub manifest: Option<Arc<(Metadata, Manifest)>>,
    pub anomalies: Option<Arc<Vec<Anomaly>>>,
    pub summary: Option<(Arc<Summary>, PathBuf)>,
    pub findings: Vec<Arc<TrailFindings>>,
}

/// The local time in an id such as `adhoc_20260105_0900`.
pub fn time_in_id(id: &str) -> Option<DateTime> {
    let (_, rest) = id.split_once('_')?;
    let date = jiff::civil::Date::strptime("%Y%m%d", rest.get(..8)?).ok()?;
    Some(date.to_datetime(
        rest.get(9..13).and_then(|clock| jiff::civil::Time::strptime("%H%M", clock).ok()).unwrap_or_default(),
    ))
}

pub fn is_session_file(name: &str) -> bool {
    TRAILS.contains(&name) || ["session.json", "manifest.json"].contains(&name)
}

impl Run {
    /// `None` for a folder that is not a session's.
    pub fn read(id: &str, locations: &Locations, files: &Files) -> Option<Self> {
        let inside =
            |folder: &PathBuf| files.list(folder).into_iter().map(|name| folder.join(name)).collect::<Vec<_>>();
        let present: Vec<PathBuf> = locations.folders.iter().flat_map(inside).collect();
        let named = |name: &'static str| present.iter().filter(move |path| path.ends_with(name));
        let trails: Vec<PathBuf> = TRAILS.into_iter().flat_map(named).cloned().collect();
        let home = named("session.json")
            .chain(named("manifest.json"))
            .chain(&trails)
            .chain(named("session_summary.md"))
            .chain(locations.indexed.iter().map(|(_, index)| index))
            .next()?;

        let mut written: Vec<Arc<Metadata>> =
            named("session.json").filter_map(|path| files.json(path, Metadata::read)).collect();
        // With records split between roots, the copy that /start wrote is the one with the task.
        written.sort_by_key(|metadata| metadata.task.is_none());
        let manifest = named("manifest.json").find_map(|path| {
            files.json(path, |root, reading| (Metadata::read(root, reading), manifest(root, reading)))
        });
        let mut metadata = Metadata::default();
        let indexed = locations.indexed.iter().map(|(entry, _)| entry);
        for other in
            written.iter().map(AsRef::as_ref).chain(indexed).chain(manifest.as_ref().map(|manifest| &manifest.0))
        {
            metadata.fill_from(other);
        }
        let summary = named("session_summary.md")
            .find_map(|path| Some((files.text(path, |source, _| documents::summary(source))?, path.clone())));

        let mut session = Session::new(text::safe_line(id).into(), Source::Audit, Place::new(home.as_path(), 0));
        let named_time = time_in_id(id).and_then(|time| files.zone.to_timestamp(time).ok());
        let skill = metadata.skill.as_deref().map(|skill| skill.strip_prefix("adhoc: ").unwrap_or(skill).to_owned());
        session.task = metadata.task.clone().or(skill).or_else(|| summary.as_ref()?.0.task.clone());
        session.status = metadata.status.as_deref().map(SessionStatus::named).unwrap_or_default();
        (session.started, session.last_active) = (metadata.started.or(named_time), metadata.last_active.or(named_time));
        let findings = trails.iter().filter_map(|trail| files.follow(trail, TrailFindings::default)).collect();
        session.trails.clone_from(&trails);
        Some(Self {
            anomalies: named("anomalies.json").find_map(|path| anomalies(path, files)),
            session,
            metadata,
            manifest,
            summary,
            findings,
        })
    }
}

fn anomalies(path: &Path, files: &Files) -> Option<Arc<Vec<Anomaly>>> {
    files.json(path, |root, reading| {
        let mut line_at = line_counter(root.0);
        let anomaly = |item: Json| {
            let (rule, message) = (item.get("rule_id").safe_line(), item.get("message").safe_line());
            let place = reading.place(line_at(item.range_in(root.0).start));
            let is_critical = item.get("level").text().trim().eq_ignore_ascii_case("critical");
            Some(Anomaly {
                rule: rule.clone().or(message.clone())?,
                message: message.or(rule)?,
                weight: if is_critical { Weight::Critical } else { Weight::Normal },
                time: time::read(item.get("detected_at"), place.line, reading),
                place,
            })
        };
        root.items().into_iter().filter_map(anomaly).collect()
    })
}

fn manifest(root: Json, reading: &mut Reading) -> Manifest {
    let mut manifest = Manifest::default();
    numbers(root, "", MANIFEST_DEPTH, &mut manifest.numbers);
    if manifest.numbers.len() >= MANIFEST_FIGURES {
        reading.warn(1, format!("only its first {} figures are compared", text::thousands(MANIFEST_FIGURES)));
    }
    let environment = root.get("environment").object();
    let maps = environment.0.iter().flat_map(|(_, map)| map.object().0);
    let single = [
        ("prompt template", environment.get("prompt_template_hash")),
        ("input_hash", root.get("input_hash")),
        ("output_hash", root.get("output_hash")),
    ];
    let hashes = maps.chain(single.map(|(name, hash)| (name.into(), hash)));
    manifest.hashes = hashes
        .filter(|(_, hash)| hash.exists())
        .map(|(name, hash)| (text::safe_line(&name), hash.text().into()))
        .collect();
    manifest
}

/// Every numeric leaf, by its dotted path.
fn numbers(value: Json, path: &str, depth: usize, found: &mut BTreeMap<String, f64>) {
    if let Ok(number) = value.0.parse() {
        found.insert(text::safe_line(path), number);
    }
    let elements = if value.is_array() { value.items() } else { Vec::new() };
    let members = value
        .object()
        .0
        .into_iter()
        .chain(elements.into_iter().enumerate().map(|(at, item)| (at.to_string().into(), item)));
    for (key, inner) in members
        .filter(|(key, _)| depth > 0 && !["start_time", "end_time", "snapshot_time", "batch_id"].contains(&&**key))
    {
        if found.len() >= MANIFEST_FIGURES {
            return;
        }
        numbers(inner, &text::join([path, &key], "."), depth - 1, found);
    }
}
