//! A plan as a session to recover.

use super::contract::Contract;
use super::journal::LIVE_JOURNAL;
use crate::files::place::Place;
use crate::model::findings::Findings;
use crate::model::session::{COMPLETED, Detail, IN_PROGRESS, Note, Session, Weight};
use crate::model::source::Source;
use crate::plans::event::{Event, Progress};
use crate::plans::plan::{self, Plan, TaskStatus};
use crate::text;

pub fn add(plan: &Plan, contract: &Contract, found: &mut Findings) {
    let times = || plan.events.iter().filter_map(|event| event.time);
    let current = plan.current_task();
    let finished = plan.tasks.iter().filter(|task| task.status == TaskStatus::Completed).count();
    let task_list = Place::new(
        plan.folder.join(if plan.events.is_empty() && contract.id.is_empty() { "state.json" } else { "contract.json" }),
        0,
    );
    let mut session = Session::new(plan.name.as_str().into(), Source::Plan, task_list.clone());
    session.task = contract
        .title
        .clone()
        .or(contract.outcome.clone())
        .or_else(|| Some(plan::name_parts(&plan.name).1.replace('_', " ")));
    session.status = match current.map(|task| task.status) {
        None if plan.is_finished() => COMPLETED,
        Some(TaskStatus::Blocked) => "blocked",
        _ => IN_PROGRESS,
    }
    .to_owned();
    session.started = times().min().or(contract.created);
    session.last_active = times().max().or(contract.updated).or(contract.created);
    session.trails = vec![plan.folder.join(LIVE_JOURNAL)];
    session.details.extend(current.map(|task| {
        Detail::new(
            "Now",
            format!(
                "{} ({}; {finished} of {} finished)",
                plan.task_label(&task.id),
                task.status.label(),
                text::count(plan.tasks.len(), "task")
            ),
        )
    }));
    session.details.extend(
        contract.outcome.as_ref().filter(|_| contract.title.is_some()).map(|outcome| Detail::new("Outcome", outcome)),
    );

    let at = |event: &Event, words: String| Note::of(&session, words, event.time, event.place.clone());
    let undated = |words: String| Note::of(&session, words, None, task_list.clone());
    for task in &plan.tasks {
        let label = plan.task_label(&task.id);
        match (task.status, &task.finished_by) {
            (TaskStatus::Completed, Some(event)) => found.conclusions.push(at(event, format!("Finished {label}"))),
            (TaskStatus::Completed, None) => found.conclusions.push(undated(format!("Finished {label}"))),
            (status, _) => found.open_issues.push(undated(format!("Task {label} ({})", status.label()))),
        }
    }
    for entry in &plan.entries {
        let words = text::safe_line(&format!("{} ({}, {})", entry.lesson.finding, entry.id, entry.lesson.category));
        let time = entry.lesson.seq.and_then(|seq| plan.event(seq)?.time);
        found.conclusions.push(Note::of(&session, words, time, Place::new(plan.learnings_path(), entry.line)));
    }
    let blocker = plan::open_blocker(&plan.events).map(|event| {
        let needs = event.facts.iter().find(|(label, _)| *label == "Needs").map(|(_, needs)| format!("needs: {needs}"));
        at(
            event,
            text::join(
                [
                    format!(
                        "Blocked {}: {}",
                        event.task.as_deref().unwrap_or_default(),
                        event.reason.trim_start_matches("raised ")
                    ),
                    needs.unwrap_or_default(),
                ],
                "; ",
            ),
        )
    });
    found.open_issues.extend(
        blocker
            .or(contract.blocked_by.as_ref().map(|reason| undated(format!("Blocked: {reason}"))))
            .map(|note| Note { weight: Weight::Critical, ..note }),
    );
    for row in plan.friction.iter().filter(|row| row.passed_at.is_none()) {
        let event = row.last();
        match &event.progress {
            Progress::Gate(gate) => found
                .open_issues
                .push(at(event, format!("Gate failing: {} (exit {} at #{})", gate.command, gate.exit, event.seq))),
            Progress::Asked { question, answered: false } if current.is_some() && !question.is_empty() => {
                found.open_issues.push(at(event, format!("No answer recorded: {question}")))
            }
            _ => {}
        }
    }
    found.sessions.push(session);
}
