//! Reading one plan's folder.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::journal::{Journal, LIVE_JOURNAL};
use super::older::{self, OlderPlan};
use super::session::SessionInput;
use super::{contract, log, notes};
use crate::files::cache::Files;
use crate::files::encoding::Encoding;
use crate::files::jsonl::Reading;
use crate::files::place::Place;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::model::correction::Recorded;
use crate::plans::entry::{self, Entry};
use crate::plans::event::Event;
use crate::plans::friction::Friction;
use crate::plans::learnings::document::{Document, HAS_BOM};
use crate::plans::plan::{LearningsFile, Plan, PlanStatus};
use crate::plans::task::{self, TaskStatus};
use crate::plans::{schema, store};
use crate::text;
use crate::text::lines::line_counter;
use crate::text::outline::{self, Kind};

pub fn read(folder: &Path, workspace: &Workspace, files: &Files) -> (Plan, SessionInput) {
    let name = text::safe_line(&folder.file_name().unwrap_or_default().to_string_lossy());
    let names = files.list(folder);
    let mut contracts = contract::read(folder, files);
    let (events, mut directions) = history(folder, &names, files);
    for direction in &mut directions {
        direction.sighting.session = Some(name.as_str().into());
    }
    log::read_failures(&events, folder, &workspace.root, files);
    let mut older = if contracts.has_contract { OlderPlan::default() } else { older::read(folder, &names, files) };
    task::set_statuses(&mut contracts.live.tasks, &events);
    let mut plan = Plan {
        state_key: store::plan_key(&name, &contracts.first_id),
        name,
        folder: folder.to_owned(),
        identity: contracts.identity,
        tasks: std::mem::take(if contracts.has_contract { &mut contracts.live.tasks } else { &mut older.tasks }),
        friction: Friction::of(&events),
        events,
        learnings_switched_on: learnings_switched_on(folder, workspace, files),
        headings: headings(folder, &names, files),
        ..Plan::default()
    };
    (plan.learnings_file, plan.entries) = learnings(&plan.learnings_path(), files);
    plan.curated = curated(&plan);
    add_our_state(&mut plan, &State::of(workspace), files);

    let lists_tasks = |name: &&str| names.iter().any(|own| own == name);
    let task_list = ["contract.json", "README.md", "state.json"].into_iter().find(lists_tasks).unwrap_or("state.json");
    let input = SessionInput {
        contract: contracts.live,
        older,
        notes: markdown(&folder.join("PROGRESS.md"), files, notes::progress),
        handoffs: notes::handoffs(folder, files),
        critical_findings: markdown(&folder.join(notes::SECURITY_REVIEW), files, notes::unresolved_findings),
        task_list: Place::new(folder.join(task_list), 0),
        directions,
    };
    plan.started = input.times(&plan).min().or(input.contract.created);
    plan.status = match (status(&plan, &input), queue_status(&plan, files)) {
        (PlanStatus::Completed, _) => PlanStatus::Completed,
        (own, in_queue) => in_queue.unwrap_or(own),
    };
    if plan.tasks.is_empty() {
        let remedy = match contracts.has_contract {
            true => "its contract should list them under `tasks`",
            false => "list them in its README.md as “- [ ] Task 1: Title”",
        };
        files.warn(folder, 0, format!("no task of this plan could be read, so its progress is not known; {remedy}"));
    }
    (plan, input)
}

/// The events of the archives and of the live journal, and what people said in them.
fn history(folder: &Path, names: &[String], files: &Files) -> (Vec<Arc<Event>>, Vec<Recorded>) {
    let archives = names.iter().filter(|name| name.starts_with("journal-archive-") && name.ends_with(".ndjson"));
    let paths = archives.map(String::as_str).chain([LIVE_JOURNAL]).map(|name| folder.join(name));
    let journals: Vec<Arc<Journal>> = paths.filter_map(|path| files.follow(&path, Journal::default)).collect();
    let mut events: Vec<_> = journals.iter().flat_map(|journal| journal.events.iter().cloned()).collect();
    events.sort_by_key(|event| event.seq);
    // While a journal is being rolled, an event is in both an archive and the live file.
    events.dedup_by(|next, kept| next.seq == kept.seq && next.place.file != kept.place.file);
    let mut seen = HashSet::new();
    let directions = journals.iter().flat_map(|journal| &journal.directions);
    (events, directions.filter(|direction| seen.insert((direction.id, direction.sighting.time))).cloned().collect())
}

fn status(plan: &Plan, input: &SessionInput) -> PlanStatus {
    // An older plan is ticked off by hand, so its checkboxes have the last word.
    let has_finding = !plan.events.is_empty() && !input.critical_findings.is_empty();
    let is_held_open = || has_finding || !input.obstacles(plan).is_empty();
    match (input.older.ended, plan.current_task()) {
        (Some(PlanStatus::Abandoned), _) => PlanStatus::Abandoned,
        (ended, _) if plan.tasks.is_empty() => ended.unwrap_or(PlanStatus::Unknown),
        (_, Some(task)) if task.status == TaskStatus::Blocked || input.older.blocker.is_some() => PlanStatus::Blocked,
        (_, None) if !is_held_open() => PlanStatus::Completed,
        _ => PlanStatus::InProgress,
    }
}

/// What `queue.json` says of a plan that is not under way, though it may have been approved last.
fn queue_status(plan: &Plan, files: &Files) -> Option<PlanStatus> {
    let queue = files.json(&plan.folder.ancestors().nth(2)?.join("queue.json"), |root, reading| {
        let (mut waiting, mut line_at) = (Vec::new(), line_counter(root.0));
        for item in root.get("items").items() {
            let name = item.get("plan").text().trim().to_owned();
            match &*item.get("state").text().trim().to_lowercase() {
                "queued" => waiting.push((name, PlanStatus::Queued)),
                "skipped" => waiting.push((name, PlanStatus::Abandoned)),
                "started" | "done" => {}
                _ => {
                    let why = "this item is ignored, since its `state` is not queued, started, done or skipped";
                    reading.warn(line_at(item.range_in(root.0).start), why);
                }
            }
        }
        waiting
    })?;
    queue.iter().find(|(name, _)| plan.is_called(name)).map(|(_, status)| *status)
}

/// What `parse` makes of a plan's Markdown. A no-break space comes in with pasted text, and looks like any other.
pub(super) fn markdown<T: Clone + Default + Send + Sync + 'static>(
    path: &Path,
    files: &Files,
    parse: fn(&str) -> T,
) -> T {
    files.text(path, |source, _| parse(&source.replace('\u{a0}', " "))).map(Arc::unwrap_or_clone).unwrap_or_default()
}

/// One incident is one decision, so an entry about an adaptation is also about the failure that it answers.
fn curated(plan: &Plan) -> BTreeMap<u64, Vec<usize>> {
    let mut curated: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
    for (at, seq) in plan.entries.iter().enumerate().filter_map(|(at, entry)| Some((at, entry.lesson.seq?))) {
        let answered = plan.friction.row_holding(seq).and_then(|row| row.answers);
        for seq in [seq].into_iter().chain(answered) {
            curated.entry(plan.friction.row_holding(seq).map_or(seq, |row| row.first().seq)).or_default().push(at);
        }
    }
    curated
}

fn add_our_state(plan: &mut Plan, state: &State, files: &Files) {
    let marks = store::marks(state, &plan.state_key).follow(files);
    (plan.dismissed, plan.links, plan.highest_id) = (marks.dismissed, marks.links, marks.highest_id);
    let decisions = store::proposals(state, &plan.state_key).follow(files).proposals;
    for entry in &mut plan.entries {
        entry.decision = decisions.get(&entry.id).cloned();
    }
}

fn learnings(path: &Path, files: &Files) -> (LearningsFile, Vec<Entry>) {
    let parse = |source: &str, reading: &mut Reading| match Document::parse(source) {
        Ok(document) => {
            if Encoding::of_file(path).is_ok_and(|encoding| encoding != Encoding::Utf8) {
                reading.warn(1, HAS_BOM);
            }
            let entries = document.entries();
            for entry in entry::duplicates(&entries) {
                let id = text::safe_start(&entry.id, 20);
                reading.warn(entry.line, format!("the id {id} is used more than once; give one entry a new id"));
            }
            (LearningsFile::Readable, entries)
        }
        Err((line, why)) => {
            reading.warn(line, format!("{why}; nothing is read from it or saved to it until that is mended"));
            (LearningsFile::Broken(format!("line {line}: {why}")), Vec::new())
        }
    };
    files.json_source(path, parse).map(Arc::unwrap_or_clone).unwrap_or_default()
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
