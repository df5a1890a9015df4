//! A plan as a session to recover: where its work stands, what it concluded and what is still open.

use jiff::Timestamp;

use super::contract::Contract;
use super::journal::LIVE_JOURNAL;
use super::notes::{Handoff, ProgressNotes, SECURITY_REVIEW};
use super::older::{Blocker, OlderPlan};
use super::readme::task_number;
use crate::files::place::Place;
use crate::model::correction::Recorded;
use crate::model::findings::Findings;
use crate::model::session::{Detail, Note, Session, SessionStatus, Weight};
use crate::model::source::Source;
use crate::plans::obstacles::{self, Obstacle};
use crate::plans::plan::{self, Plan, PlanStatus};
use crate::plans::task::{self, Task, TaskStatus};
use crate::text;

/// What was read of a plan that only its session needs.
pub struct SessionInput {
    pub contract: Contract,
    /// Empty for a plan that has a contract.
    pub older: OlderPlan,
    pub notes: ProgressNotes,
    pub handoffs: Vec<Handoff>,
    /// What its security review leaves unresolved, each with its line.
    pub critical_findings: Vec<(u64, String)>,
    /// The file that lists its tasks.
    pub task_list: Place,
    /// What people told its agent.
    pub directions: Vec<Recorded>,
}

impl SessionInput {
    pub fn times<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = Timestamp> {
        plan.events.iter().filter_map(|event| event.time).chain(self.older.times.iter().copied())
    }

    /// What its journal says keeps the plan open, even once every gate has passed.
    pub fn obstacles<'a>(&self, plan: &'a Plan) -> Vec<Obstacle<'a>> {
        obstacles::holding_open(&plan.tasks, &self.contract.invariants, &self.contract.enforced_limits, &plan.events)
    }

    /// A packet is out of date once its task is closed.
    fn open_handoffs<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = &'a Handoff> {
        self.handoffs.iter().filter(|handoff| {
            let is_its_task = |task: &&Task| match task.id.starts_with("T-") {
                true => task.id == handoff.task,
                false => task_number(&task.id) == task_number(&handoff.task),
            };
            plan.tasks.iter().find(is_its_task).or(plan.current_task()).is_some_and(|task| !task.status.is_closed())
        })
    }
}

pub fn add(plan: &Plan, input: SessionInput, found: &mut Findings) {
    let SessionInput { contract, older, task_list, .. } = &input;
    let mut session = Session::new(plan.name.as_str().into(), Source::Plan, task_list.clone());
    let titles = [&contract.title, &contract.outcome, &older.title];
    session.task =
        titles.into_iter().find_map(Option::clone).or_else(|| Some(plan::name_parts(&plan.name).1.replace('_', " ")));
    session.status = match plan.status {
        PlanStatus::InProgress => SessionStatus::InProgress,
        PlanStatus::Blocked => SessionStatus::Blocked,
        PlanStatus::Completed => SessionStatus::Completed,
        PlanStatus::Queued => SessionStatus::Other("queued".to_owned()),
        PlanStatus::Abandoned => SessionStatus::Abandoned,
        PlanStatus::Unknown => SessionStatus::Unknown,
    };
    session.started = plan.started;
    let handed_over = input.handoffs.iter().filter_map(|handoff| handoff.time);
    session.last_active = input.times(plan).chain(handed_over).max().or(contract.created);
    session.trails = vec![plan.folder.join(LIVE_JOURNAL)];
    session.details = details(plan, &input);
    found.conclusions.extend(conclusions(plan, &input, &session));
    if !matches!(plan.status, PlanStatus::Abandoned | PlanStatus::Queued) {
        found.open_issues.extend(open_issues(plan, &input, &session));
    }
    found.recorded.extend(input.directions);
    found.sessions.push(session);
}

/// The open blocker, and where it is recorded.
fn blocker(plan: &Plan, input: &SessionInput) -> Option<(Blocker, Place)> {
    let Some(event) = task::open_blocker(&plan.events) else {
        let stated = input.older.blocker.clone().filter(|_| !plan.is_finished());
        return Some((stated?, Place::new(plan.folder.join("state.json"), 0)));
    };
    let (reason, needs) = (event.reason.clone(), event.fact("Needs").map(text::collapse));
    Some((Blocker { task: event.task.clone(), reason, needs, since: event.time }, event.place.clone()))
}

fn details(plan: &Plan, input: &SessionInput) -> Vec<Detail> {
    let SessionInput { contract, older, notes, .. } = input;
    let now = plan.current_task().map(|task| {
        let finished = plan.tasks.iter().filter(|task| task.status == TaskStatus::Completed).count();
        let all = text::count(plan.tasks.len(), "task");
        format!("{} ({}; {finished} of {all} finished)", task.label(), task.status.label())
    });
    let needs = blocker(plan, input).and_then(|(blocker, _)| blocker.needs).or(notes.needs.clone());
    let steps = |handoff: &Handoff| text::join([&handoff.task, &handoff.next.join("; ")], ": ");
    let handoffs = input.open_handoffs(plan).filter(|handoff| !handoff.next.is_empty());
    let to_resume = [
        ("Now", now),
        ("Next action", notes.next_action.clone()),
        ("Handoff", Some(text::join(handoffs.map(steps), ". ")).filter(|steps| !steps.is_empty())),
        ("Checkpoint", older.checkpoint.clone()),
        ("Needs", needs),
    ];
    // What a plan that has ended says about resuming it is left over from before.
    let has_ended = matches!(plan.status, PlanStatus::Completed | PlanStatus::Abandoned);
    let outcome = ("Outcome", contract.outcome.clone().filter(|_| contract.title.is_some()));
    let all = to_resume.into_iter().filter(|_| !has_ended).chain([outcome]);
    all.filter_map(|(label, words)| Some(Detail::new(label, words?))).collect()
}

fn conclusions(plan: &Plan, input: &SessionInput, session: &Session) -> Vec<Note> {
    let mut notes = Vec::new();
    // A decision has no time of its own, and still stood when the plan was last worked on.
    for (line, decision) in &input.notes.key_decisions {
        notes.push(Note::of(
            session,
            decision,
            session.last_active,
            Place::new(plan.folder.join("PROGRESS.md"), *line),
        ));
    }
    for task in plan.tasks.iter().filter(|task| task.status == TaskStatus::Completed) {
        let event = task.finished_by.as_deref();
        let place = event.map_or(&input.task_list, |event| &event.place).clone();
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

fn open_issues(plan: &Plan, input: &SessionInput, session: &Session) -> Vec<Note> {
    let note = |Obstacle { text, event }: Obstacle| {
        let place = event.map_or(&input.task_list, |event| &event.place).clone();
        Note::of(session, text, event.and_then(|event| event.time), place)
    };
    let mut notes = Vec::new();
    if let Some((Blocker { task, reason, needs, since }, place)) = blocker(plan, input) {
        let what = text::join([text::join(["Blocked", &task.unwrap_or_default()], " "), reason], ": ");
        let words = text::join([what, needs.map(|needs| format!("needs: {needs}")).unwrap_or_default()], "; ");
        notes.push(Note { weight: Weight::Critical, ..Note::of(session, words, since, place) });
    }
    for obstacle in input.obstacles(plan) {
        let weight = if obstacle.event.is_some() { Weight::Critical } else { Weight::Normal };
        notes.push(Note { weight, ..note(obstacle) });
    }
    for (line, finding) in &input.critical_findings {
        let (words, place) =
            (format!("Security review: {finding}"), Place::new(plan.folder.join(SECURITY_REVIEW), *line));
        notes.push(Note { weight: Weight::Critical, ..Note::of(session, words, session.last_active, place) });
    }
    notes.extend(obstacles::failing_gates(&plan.tasks, &plan.events).into_iter().map(note));
    for handoff in input.open_handoffs(plan).filter(|handoff| !handoff.not_verified.is_empty()) {
        let what = text::join(["Not verified at the handoff", &handoff.task], " of ");
        let words = format!("{what}: {}", handoff.not_verified.join("; "));
        notes.push(Note::of(session, words, handoff.time, handoff.place.clone()));
    }
    if !plan.is_finished() {
        notes.extend(obstacles::unanswered_questions(&plan.events).into_iter().map(note));
    }
    for task in plan.tasks.iter().filter(|task| !task.status.is_closed()) {
        notes.push(note(Obstacle { text: format!("Task {} ({})", task.label(), task.status.label()), event: None }));
    }
    notes
}
