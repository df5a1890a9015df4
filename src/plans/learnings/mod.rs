//! A plan's `learnings.json`.

pub mod check;
mod derived;
pub mod document;

use std::path::Path;

use self::document::Document;
use super::learning::{self, Lesson};
use super::plan::Plan;
use super::validate::{self, validate};
use crate::files::encoding;
use crate::files::save::{self, unreadable};
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::plans::learning::LearningChange;
use crate::text::problem::{Problem, Result};

/// Makes the change, and gives its inverse.
pub(super) fn apply(
    workspace: &Workspace,
    state: &State,
    plan: &Plan,
    change: &LearningChange,
) -> Result<Option<LearningChange>> {
    plan.writable()?;
    if !plan.folder.is_dir() {
        return Err(Problem::new(
            format!("{} is no longer there", plan.folder.display()),
            "Move the plan back, or copy your text into a form for it where it is now.",
        ));
    }
    if let LearningChange::Add(lesson) | LearningChange::Edit { lesson, .. } = change {
        validate(&lesson.to_draft(), Some(plan), &workspace.homes.private_names)
            .map_err(|faults| validate::refusal(&faults))?;
    }
    let path = plan.learnings_path();
    let inverse = state.learnings_target(&plan.state_key, &path).update(|source| {
        let fresh = if source.is_none() {
            document::new_file(&plan.identity, &derived::of(plan, *change == LearningChange::Sync)?)
        } else {
            String::new()
        };
        let old = parse(source.unwrap_or(&fresh), &path)?;
        let (text, inverse) = changed(&old, state, plan, change)?;
        // An entry is added only to a file that is valid; the other changes may be mending one.
        let tolerated = if matches!(change, LearningChange::Add(_)) { 0 } else { old.breaches().len() };
        match parse(&text, &path)?.breaches() {
            breaches if breaches.len() > tolerated && !matches!(change, LearningChange::Revert { .. }) => {
                let (line, why) = old.breaches().into_iter().chain(breaches).next().unwrap_or_default();
                Err(unreadable(&path, line, &why))
            }
            _ => Ok((Some(text), inverse)),
        }
    })?;
    if let Some(LearningChange::Revert { id, now, .. }) = &inverse {
        read_back(&path, id, now.as_deref())?;
    }
    Ok(inverse)
}

fn parse<'a>(source: &'a str, path: &Path) -> Result<Document<'a>> {
    Document::parse(source).map_err(|(line, why)| unreadable(path, line, &why))
}

fn changed(
    old: &Document,
    state: &State,
    plan: &Plan,
    change: &LearningChange,
) -> Result<(String, Option<LearningChange>)> {
    let entries = old.entries();
    let marks = crate::plans::store::marks(state, &plan.state_key);
    let stale = |id: &str| {
        Problem::new(format!("{id} has been changed since you saw it"), "It was left as it is now. Look at it again.")
    };
    let as_seen = |id: &str, seen: &Lesson| {
        learning::find(&entries, id).and_then(|at| if entries[at].lesson == *seen { Ok(at) } else { Err(stale(id)) })
    };
    let (id, position, was, now) = match change {
        LearningChange::Sync => return Ok((old.with_derived(&derived::of(plan, true)?), None)),
        LearningChange::Add(lesson) => {
            let id = learning::next_id(&entries, marks.read()?.highest_removed_id)?;
            (id.clone(), entries.len(), None, Some(old.new_entry(&id, lesson)))
        }
        LearningChange::Edit { id, seen, lesson } => as_seen(id, seen)
            .map(|at| (id.clone(), at, Some(old.entry_source(at)), Some(old.edited_entry(at, lesson))))?,
        LearningChange::Remove { id, seen } => {
            as_seen(id, seen).map(|at| (id.clone(), at, Some(old.entry_source(at)), None))?
        }
        LearningChange::Revert { id, position, now, was } => {
            let at = entries.iter().any(|entry| entry.id == *id).then(|| learning::find(&entries, id)).transpose()?;
            if at.map(|at| old.entry_source(at)) != now.as_deref() {
                return Err(stale(id));
            }
            (id.clone(), at.unwrap_or(entries.len().min(*position)), now.as_deref(), was.clone())
        }
    };
    let text = match (was, &now) {
        (None, Some(entry)) => old.with_inserted(position, entry),
        (Some(_), Some(entry)) => old.with_replaced(position, entry),
        (_, None) => {
            // Noted before the entry goes, so that no crash can free its id.
            marks.update(|marks| {
                marks.highest_removed_id = marks.highest_removed_id.max(learning::id_number(&id).unwrap_or(0));
                Ok(())
            })?;
            old.without(position)
        }
    };
    Ok((text, Some(LearningChange::Revert { id, position, now, was: was.map(str::to_owned) })))
}

/// The plan's agent honours no lock of ours, and may have written straight after us.
fn read_back(path: &Path, id: &str, expected: Option<&str>) -> Result<()> {
    let source = encoding::decode(
        &save::read_if_present(path).map_err(|error| save::io_problem(path, &error))?.unwrap_or_default(),
    );
    let document = parse(&source, path)?;
    let found = document
        .entries()
        .iter()
        .rposition(|entry| entry.id == id)
        .map(|at| document.entry_source(at).replace('\r', ""));
    if found == expected.map(|entry| entry.replace('\r', "")) {
        return Ok(());
    }
    Err(Problem::new(format!("another program overwrote {} just as {id} was saved", path.display()), "Try again."))
}
