//! Deep Work Plans.

mod contract;
pub mod journal;
pub mod log;
mod session;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use self::journal::{Journal, LIVE_JOURNAL};
use super::event::Event;
use super::learning::{Entry, is_duplicated};
use super::learnings::document::{Document, MARKED};
use super::plan::{self, LearningsFile, Plan};
use super::{friction, schema};
use crate::files::cache::Files;
use crate::files::encoding::Encoding;
use crate::files::state::State;
use crate::files::workspace::{Workspace, resolved};
use crate::model::clock::Clock;
use crate::model::correction::Recorded;
use crate::model::findings::{Findings, Searched};
use crate::model::history::Days;
use crate::model::session::{Activity, ActivityKind};
use crate::model::source::Source;
use crate::text;
use crate::text::outline::{self, Kind};

pub fn load(workspace: &Workspace, files: &Files, found: &mut Findings) -> Vec<Arc<Plan>> {
    let mut homes: Vec<PathBuf> = match &workspace.homes.dwp {
        Some(dwp) => vec![workspace.root.join(dwp).join("plans")],
        None => workspace.folders.iter().map(|folder| folder.join(".dwp").join("plans")).collect(),
    };
    homes.dedup_by_key(|home| resolved(home));
    let mut folders: Vec<PathBuf> = Vec::new();
    for home in homes {
        let known = folders.len();
        folders.extend(
            files
                .list(&home)
                .into_iter()
                .filter(|name| name.starts_with("PLAN_"))
                .map(|name| home.join(name))
                .filter(|folder| folder.is_dir()),
        );
        found.searched.push(Searched { source: Source::Plan, path: home, sessions: folders.len() - known });
    }
    let mut read: Vec<_> = folders.par_iter().map(|folder| read(folder, workspace, files)).collect();
    read.sort_by_cached_key(|(plan, ..)| (plan::name_parts(&plan.name).0.unwrap_or(u64::MAX), plan.name.clone()));
    let first = found.sessions.len();
    for (plan, contract, directions) in &mut read {
        session::add(plan, contract, found);
        found.recorded.append(directions);
    }
    if let Some(latest) = found.sessions[first..].iter_mut().max_by_key(|session| session.last_active) {
        latest.leads_source = true;
    }
    read.into_iter().map(|(plan, ..)| Arc::new(plan)).collect()
}

/// The plan in `folder`, wherever that is.
pub fn open(folder: &Path, workspace: &Workspace, files: &Files) -> Plan {
    read(folder, workspace, files).0
}

fn read(folder: &Path, workspace: &Workspace, files: &Files) -> (Plan, contract::Contract, Vec<Recorded>) {
    let name = text::safe_line(&folder.file_name().unwrap_or_default().to_string_lossy());
    let names = files.list(folder);
    let terms = contract::read(folder, files);
    let archives = names
        .iter()
        .filter(|name| name.starts_with("journal-archive-") && name.ends_with(".ndjson"))
        .map(String::as_str);
    let journals: Vec<Arc<Journal>> =
        archives.chain([LIVE_JOURNAL]).filter_map(|name| files.follow(&folder.join(name), Journal::default)).collect();
    let mut events: Vec<_> = journals.iter().flat_map(|journal| journal.events.iter().cloned()).collect();
    events.sort_by_key(|event| event.seq);
    // While a journal is being rolled, an event is in both an archive and the live file.
    events.dedup_by(|next, kept| next.seq == kept.seq && next.place.file != kept.place.file);
    let mut seen = HashSet::new();
    let mut directions: Vec<Recorded> = journals
        .iter()
        .flat_map(|journal| &journal.directions)
        .filter(|direction| seen.insert((direction.id, direction.sighting.time)))
        .cloned()
        .collect();
    directions.iter_mut().for_each(|direction| direction.sighting.session = Some(name.as_str().into()));
    let mut tasks = terms.live.tasks.clone();
    if !terms.is_legacy {
        plan::settle(&mut tasks, &events);
    }
    let (state, state_key) = (State::of(workspace), crate::plans::store::plan_key(&name, &terms.first_id));
    let marks = crate::plans::store::marks(&state, &state_key).follow(files);
    let mut plan = Plan {
        folder: folder.to_owned(),
        identity: terms.identity,
        friction: friction::rows(&events),
        learnings_switched_on: learnings_switched_on(folder, workspace, files),
        headings: headings(folder, &names, files),
        dismissed: marks.dismissed,
        highest_removed_id: marks.highest_removed_id,
        drafts: crate::plans::store::drafts(&state, &state_key).follow(files).drafts,
        name,
        state_key,
        tasks,
        events,
        ..Plan::default()
    };
    (plan.learnings_file, plan.entries) = learnings(&plan.learnings_path(), files);
    plan.curated = plan.entries.iter().filter_map(|entry| entry.lesson.seq).collect();
    (plan, terms.live, directions)
}

fn learnings(path: &Path, files: &Files) -> (LearningsFile, Vec<Entry>) {
    let read = files.text(path, |source, reading| match Document::parse(source).map(|document| document.entries()) {
        Ok(entries) => {
            if Encoding::of_file(path).is_ok_and(|encoding| encoding != Encoding::Utf8) {
                reading.warn(1, MARKED);
            }
            for entry in entries.iter().filter(|entry| is_duplicated(&entries, &entry.id)) {
                reading.warn(
                    entry.line,
                    format!(
                        "the id {} is used more than once; give one entry a new id",
                        text::safe_start(&entry.id, 20)
                    ),
                );
            }
            (LearningsFile::Readable, entries)
        }
        Err((line, why)) => {
            reading.warn(line, format!("{why}; nothing is read from it or saved to it until that is mended"));
            (LearningsFile::Broken(format!("line {line}: {why}")), Vec::new())
        }
    });
    read.map(Arc::unwrap_or_clone).unwrap_or_default()
}

/// The first config that has a `benchmark` key decides.
fn learnings_switched_on(plan: &Path, workspace: &Workspace, files: &Files) -> bool {
    let folders = plan.ancestors().nth(2).map(Path::to_owned).into_iter().chain([workspace.homes.home.join(".dwp")]);
    let mut verdicts = folders.filter_map(|folder| {
        files.json(&folder.join("config.json"), |root, _| {
            Some(root.get("benchmark"))
                .filter(|flags| flags.exists())
                .map(|flags| flags.get("enabled").is_true() && flags.get("learnings").is_true())
        })
    });
    verdicts.find_map(|verdict| *verdict).unwrap_or(false)
}

/// The headings of the task files, bare of number and parenthesis. A Lite plan's are in its README.
fn headings(folder: &Path, names: &[String], files: &Files) -> Vec<String> {
    struct Headings(Vec<String>);
    let task_files: Vec<&String> =
        names.iter().filter(|name| name.contains(".task_") && name.ends_with(".md")).collect();
    let (sources, level) = if task_files.is_empty() {
        (names.iter().filter(|name| *name == "README.md").collect(), 3)
    } else {
        (task_files, 2)
    };
    let bare = |heading: &str| {
        heading
            .trim_start_matches(|c: char| c.is_ascii_digit() || ". ".contains(c))
            .split(" (")
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let parse = |source: &str, _: &mut _| {
        let marked: String = source
            .lines()
            .filter(|line| line.starts_with('#') || line.starts_with("```"))
            .flat_map(|line| [line, "\n"])
            .collect();
        Headings(
            outline::parse(&marked)
                .iter()
                .filter(|element| element.kind == Kind::Heading(level))
                .map(|element| bare(&element.text))
                .collect(),
        )
    };
    let all: BTreeSet<String> = sources
        .into_iter()
        .filter_map(|name| files.text(&folder.join(name), parse))
        .flat_map(|headings| headings.0.clone())
        .collect();
    all.into_iter().filter(|heading| schema::is_section(heading)).collect()
}

/// The last `most` events, as records of the plan's trail.
pub fn activity(plan: &Plan, most: usize) -> Vec<Activity> {
    let record = |event: &Arc<Event>| {
        let kind = if event.is_friction { ActivityKind::Remark } else { ActivityKind::Tool };
        Activity {
            time: event.time,
            text: format!("#{} {}", event.seq, event.summary()).into(),
            place: event.place.clone(),
            kind,
        }
    };
    plan.events[plan.events.len().saturating_sub(most)..].iter().map(record).collect()
}

pub fn add_days(plans: &[Arc<Plan>], clock: &Clock, days: &mut Days) {
    for plan in plans {
        let mut tally: BTreeMap<_, (usize, usize)> = BTreeMap::new();
        for (event, time) in plan.events.iter().filter_map(|event| Some((event, event.time?))) {
            let (events, friction) = tally.entry(clock.date(time)).or_default();
            *events += 1;
            *friction += usize::from(event.is_friction);
        }
        for (date, (events, friction)) in tally {
            days.entry(date).or_default().sessions.push(format!(
                "{}: {}, {friction} of them friction",
                plan.name,
                text::count(events, "event")
            ));
        }
    }
}
