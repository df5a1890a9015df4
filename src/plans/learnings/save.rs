//! Changing a learnings file: under its lock, from a fresh read, and touching no other byte.

use std::path::Path;

use super::derived::{self, Strictness};
use super::document::{self, Document};
use crate::files::save::{self, unreadable};
use crate::files::state::State;
use crate::files::whole::read_text;
use crate::files::workspace::Workspace;
use crate::plans::entry::{self, Entry, Lesson};
use crate::plans::plan::Plan;
use crate::plans::store;
use crate::text::problem::{Problem, Result};

/// Puts back an entry's bytes as they were, provided that they are still as they are `now`. `None` is no entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Revert {
    id: String,
    position: usize,
    now: Option<String>,
    was: Option<String>,
}

#[derive(Debug)]
pub enum Added {
    New {
        id: String,
        file: FileChange,
        revert: Revert,
    },
    /// The file has this very entry already.
    Twin {
        id: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileChange {
    Created,
    Updated,
    Unchanged,
}

pub fn add(workspace: &Workspace, plan: &Plan, lesson: &Lesson) -> Result<Added> {
    let state = State::of(workspace);
    let marks = store::marks(&state, &plan.state_key);
    // Each checkout has a file and a lock of its own, so the id is reserved in our state, which they share.
    let mut reserved: Option<(u16, u16)> = None;
    let saved = update(workspace, plan, Strictness::Lenient, |old| {
        let entries = old.entries();
        if let Some(twin) = entries.iter().find(|entry| entry.lesson == *lesson) {
            return Ok((None, (twin.id.clone(), None)));
        }
        // An entry is added only to a file that is valid. The other changes may be mending one.
        if let Some((line, why)) = old.breaches().first() {
            return Err(unreadable(&plan.learnings_path(), *line, why));
        }
        let highest = entry::highest_id(&entries).max(highest_id_in_other_checkouts(workspace, plan));
        let (_, number) = match reserved {
            Some(earlier) if earlier.1 > highest => earlier,
            _ => *reserved.insert(marks.update(|marks| {
                let before = marks.highest_id;
                entry::id_after(before.max(highest))?;
                marks.highest_id = before.max(highest) + 1;
                Ok((before, marks.highest_id))
            })?),
        };
        let id = entry::id_after(number - 1)?;
        let (text, revert) = splice(old, &id, entries.len(), None, Some(old.new_entry(&id, lesson)));
        Ok((Some(text), (id, Some(revert))))
    });
    if let (Err(_), Some((before, number))) = (&saved, reserved) {
        // If this fails too, one id is skipped, which does no harm.
        let _ = marks.update(|marks| {
            marks.highest_id = if marks.highest_id == number { before } else { marks.highest_id };
            Ok(())
        });
    }
    match saved? {
        (_, (id, None)) => Ok(Added::Twin { id }),
        (file, (id, Some(revert))) => Ok(Added::New { id, file, revert: read_back(plan, revert)? }),
    }
}

/// Refused unless the entry still says what the user has `seen`. With no new `lesson`, the entry is removed.
pub fn replace(workspace: &Workspace, plan: &Plan, id: &str, seen: &Lesson, lesson: Option<&Lesson>) -> Result<Revert> {
    change_entry(workspace, plan, id, |old, entries| {
        let at = entry::find(entries, id)?;
        if entries[at].lesson != *seen {
            return Err(changed_since_seen(id));
        }
        let entry = lesson.map(|lesson| old.edited_entry(at, lesson));
        let (text, revert) = splice(old, id, at, Some(old.entry_source(at)), entry);
        let breaches = parse(&text, &plan.learnings_path())?.breaches();
        match breaches.first() {
            Some((line, why)) if breaches.len() > old.breaches().len() => {
                Err(unreadable(&plan.learnings_path(), *line, why))
            }
            _ => Ok((text, revert)),
        }
    })
}

pub fn revert(workspace: &Workspace, plan: &Plan, Revert { id, position, now, was }: &Revert) -> Result<Revert> {
    change_entry(workspace, plan, id, |old, entries| {
        let at = entries.iter().any(|entry| entry.id == *id).then(|| entry::find(entries, id)).transpose()?;
        if at.map(|at| old.entry_source(at)) != now.as_deref() {
            return Err(changed_since_seen(id));
        }
        Ok(splice(old, id, at.unwrap_or(entries.len().min(*position)), now.as_deref(), was.clone()))
    })
}

/// Brings `derived` up to date with the journal.
pub fn sync(workspace: &Workspace, plan: &Plan) -> Result<FileChange> {
    let saved = update(workspace, plan, Strictness::AsTheMethod, |old| {
        let derived = derived::of(plan, Strictness::AsTheMethod, &workspace.trust)?;
        Ok(((!old.has_derived(&derived.events)).then(|| old.with_derived(&derived.events)), ()))
    });
    Ok(saved?.0)
}

/// Gives `change` the file as it is now, or a new one where there is none.
fn update<T>(
    workspace: &Workspace,
    plan: &Plan,
    strictness: Strictness,
    mut change: impl FnMut(&Document) -> Result<(Option<String>, T)>,
) -> Result<(FileChange, T)> {
    plan.writable()?;
    if !plan.folder.is_dir() {
        return Err(Problem::new(
            format!("{} is no longer there", plan.folder.display()),
            "Move the plan back, or copy your text into a form for it where it is now.",
        ));
    }
    let path = plan.learnings_path();
    State::of(workspace).learnings_target(&plan.state_key, &path).update(|source| {
        let Some(source) = source else {
            let fresh = document::new_file(&plan.identity, &derived::of(plan, strictness, &workspace.trust)?.events);
            let (text, outcome) = change(&parse(&fresh, &path)?)?;
            return Ok((Some(text.unwrap_or(fresh)), (FileChange::Created, outcome)));
        };
        let (text, outcome) = change(&parse(source, &path)?)?;
        let file = if text.is_some() { FileChange::Updated } else { FileChange::Unchanged };
        Ok((text, (file, outcome)))
    })
}

fn change_entry(
    workspace: &Workspace,
    plan: &Plan,
    id: &str,
    change: impl Fn(&Document, &[Entry]) -> Result<(String, Revert)>,
) -> Result<Revert> {
    let (_, revert) = update(workspace, plan, Strictness::Lenient, |old| {
        let (text, revert) = change(old, &old.entries())?;
        if revert.now.is_none() {
            // It is noted before the entry goes, so that no crash can free its id.
            store::marks(&State::of(workspace), &plan.state_key).update(|marks| {
                marks.highest_id = marks.highest_id.max(entry::id_number(id).unwrap_or(0));
                Ok(())
            })?;
        }
        Ok((Some(text), revert))
    })?;
    read_back(plan, revert)
}

/// The text with the entry at `position` changed from what it `was` to what it is `now`, and the way back.
fn splice(old: &Document, id: &str, position: usize, was: Option<&str>, now: Option<String>) -> (String, Revert) {
    let text = match (was, &now) {
        (None, Some(entry)) => old.with_inserted(position, entry),
        (Some(_), Some(entry)) => old.with_replaced(position, entry),
        (_, None) => old.without(position),
    };
    (text, Revert { id: id.to_owned(), position, now, was: was.map(str::to_owned) })
}

fn parse<'a>(source: &'a str, path: &Path) -> Result<Document<'a>> {
    Document::parse(source).map_err(|(line, why)| unreadable(path, line, &why))
}

fn changed_since_seen(id: &str) -> Problem {
    Problem::new(format!("{id} has been changed since you saw it"), "It was left as it is now. Look at it again.")
}

/// An agent in another worktree writes its entries by hand, so our state does not know of their ids.
fn highest_id_in_other_checkouts(workspace: &Workspace, plan: &Plan) -> u16 {
    let path = plan.learnings_path();
    let Ok(inside) = path.strip_prefix(&workspace.root) else { return 0 };
    let highest = |checkout: &Path| {
        let file = checkout.join(inside);
        let source = workspace.trust.check(&file).ok().and_then(|()| read_text(&file).ok())?;
        Some(entry::highest_id(&Document::parse(&source).ok()?.entries()))
    };
    let others = workspace.worktrees().into_iter().filter(|checkout| *checkout != workspace.root);
    others.filter_map(|checkout| highest(&checkout)).max().unwrap_or(0)
}

/// The plan's agent honours no lock of ours, and may have written straight after us.
fn read_back(plan: &Plan, revert: Revert) -> Result<Revert> {
    let path = plan.learnings_path();
    let source = read_text(&path).map_err(|error| save::io_problem(&path, &error))?;
    let document = parse(&source, &path)?;
    let at = document.entries().iter().rposition(|entry| entry.id == revert.id);
    let without_returns = |entry: &str| entry.replace('\r', "");
    if at.map(|at| without_returns(document.entry_source(at))) == revert.now.as_deref().map(without_returns) {
        return Ok(revert);
    }
    let cause = format!("another program overwrote {} just as {} was saved", path.display(), revert.id);
    Err(Problem::new(cause, "Try again."))
}
