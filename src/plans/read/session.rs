//! A plan as a session to recover: where its work stands, what it concluded and what is still open.

use jiff::Timestamp;

use super::contract::Contract;
use super::journal::LIVE_JOURNAL;
use super::notes::ProgressNotes;
use super::older::{Blocker, OlderPlan};
use crate::files::place::Place;
use crate::model::correction::Recorded;
use crate::model::findings::Findings;
use crate::model::session::{Detail, Note, Session, SessionStatus, Weight};
use crate::model::source::Source;
use crate::plans::obstacles::{self, Obstacle};
use crate::plans::plan::{self, Plan, PlanStatus};
use crate::plans::task::{self, TaskStatus};
use crate::text;

/// What was read of a plan that only its session needs.
pub struct Background {
    pub contract: Contract,
    /// Empty for a plan that has a contract.
    pub older: OlderPlan,
    pub notes: ProgressNotes,
    /// The file that lists its tasks.
    pub task_list: Place,
    /// What people told its agent.
    pub directions: Vec<Recorded>,
}

impl Background {
    pub fn times<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = Timestamp> {
        plan.events.iter().filter_map(|event| event.time).chain(self.older.times.iter().copied())
    }
}

pub fn add(plan: &Plan, background: Background, found: &mut Findings) {
    let Background { contract, older, task_list, .. } = &background;
    let mut session = Session::new(plan.name.as_str().into(), Source::Plan, task_list.clone());
    let titles = [&contract.title, &contract.outcome, &older.title];
    session.task =
        titles.into_iter().find_map(Option::clone).or_else(|| Some(plan::name_parts(&plan.name).1.replace('_', " ")));
    session.status = match plan.status {
        PlanStatus::InProgress => SessionStatus::InProgress,
        PlanStatus::Blocked => SessionStatus::Blocked,
        PlanStatus::Completed => SessionStatus::Completed,
        PlanStatus::Abandoned => SessionStatus::Abandoned,
        PlanStatus::Unknown => SessionStatus::Unknown,
    };
    session.started = plan.started;
    session.last_active = background.times(plan).max().or(contract.created);
    session.trails = vec![plan.folder.join(LIVE_JOURNAL)];
    session.details = details(plan, &background);
    found.conclusions.extend(conclusions(plan, &background, &session));
    if plan.status != PlanStatus::Abandoned {
        found.open_issues.extend(open_issues(plan, &background, &session));
    }
    found.recorded.extend(background.directions);
    found.sessions.push(session);
}

/// The open blocker, and where it is recorded.
fn blocker(plan: &Plan, background: &Background) -> Option<(Blocker, Place)> {
    let Some(event) = task::open_blocker(&plan.events) else {
        let stated = background.older.blocker.clone().filter(|_| !plan.is_finished());
        return Some((stated?, Place::new(plan.folder.join("state.json"), 0)));
    };
    let reason = event.reason.trim_start_matches("raised").trim_start().to_owned();
    let needs = event.fact("Needs").map(text::collapse);
    Some((Blocker { task: event.task.clone(), reason, needs, since: event.time }, event.place.clone()))
}

fn details(plan: &Plan, background: &Background) -> Vec<Detail> {
    let Background { contract, older, notes, .. } = background;
    let now = plan.current_task().map(|task| {
        let finished = plan.tasks.iter().filter(|task| task.status == TaskStatus::Completed).count();
        let all = text::count(plan.tasks.len(), "task");
        format!("{} ({}; {finished} of {all} finished)", task.label(), task.status.label())
    });
    let needs = blocker(plan, background).and_then(|(blocker, _)| blocker.needs).or(notes.needs.clone());
    let to_resume = [
        ("Now", now),
        ("Next action", notes.next_action.clone()),
        ("Checkpoint", older.checkpoint.clone()),
        ("Needs", needs),
    ];
    // What a plan that has ended says about resuming it is left over from before.
    let has_ended = matches!(plan.status, PlanStatus::Completed | PlanStatus::Abandoned);
    let outcome = ("Outcome", contract.outcome.clone().filter(|_| contract.title.is_some()));
    let all = to_resume.into_iter().filter(|_| !has_ended).chain([outcome]);
    all.filter_map(|(label, words)| Some(Detail::new(label, words?))).collect()
}

fn conclusions(plan: &Plan, background: &Background, session: &Session) -> Vec<Note> {
    let mut notes = Vec::new();
    // A decision has no time of its own, and still stood when the plan was last worked on.
    for (line, decision) in &background.notes.key_decisions {
        notes.push(Note::of(
            session,
            decision,
            session.last_active,
            Place::new(plan.folder.join("PROGRESS.md"), *line),
        ));
    }
    for task in plan.tasks.iter().filter(|task| task.status == TaskStatus::Completed) {
        let event = task.finished_by.as_deref();
        let place = event.map_or(&background.task_list, |event| &event.place).clone();
        notes.push(Note::of(session, format!("Finished {}", task.label()), event.and_then(|event| event.time), place));
    }
    for entry in &plan.entries {
        let lesson = &entry.lesson;
        let words = text::safe_line(&format!("{} ({}, {})", lesson.finding, entry.id, lesson.category.name()));
        let time = lesson.seq.and_then(|seq| plan.event(seq)?.time);
        notes.push(Note::of(session, words, time, Place::new(plan.learnings_path(), entry.line)));
    }
    notes
}

fn open_issues(plan: &Plan, background: &Background, session: &Session) -> Vec<Note> {
    let note = |Obstacle { text, event }: Obstacle| {
        let place = event.map_or(&background.task_list, |event| &event.place).clone();
        Note::of(session, text, event.and_then(|event| event.time), place)
    };
    let mut notes = Vec::new();
    if let Some((Blocker { task, reason, needs, since }, place)) = blocker(plan, background) {
        let what = text::join([text::join(["Blocked", &task.unwrap_or_default()], " "), reason], ": ");
        let words = text::join([what, needs.map(|needs| format!("needs: {needs}")).unwrap_or_default()], "; ");
        notes.push(Note { weight: Weight::Critical, ..Note::of(session, words, since, place) });
    }
    for obstacle in obstacles::holding_open(&plan.tasks, &background.contract.invariants, &plan.events) {
        let weight = if obstacle.event.is_some() { Weight::Critical } else { Weight::Normal };
        notes.push(Note { weight, ..note(obstacle) });
    }
    notes.extend(obstacles::failing_gates(&plan.tasks, &plan.events).into_iter().map(note));
    if !plan.is_finished() {
        notes.extend(obstacles::unanswered_questions(&plan.events).into_iter().map(note));
    }
    for task in plan.tasks.iter().filter(|task| !task.status.is_closed()) {
        notes.push(note(Obstacle { text: format!("Task {} ({})", task.label(), task.status.label()), event: None }));
    }
    notes
}
