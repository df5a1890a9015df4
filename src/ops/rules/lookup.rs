//! Finding what an id names.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use crate::model::correction::CorrectionId;
use crate::report::snapshot::Snapshot;
use crate::rules::correction::Correction;
use crate::rules::instructions::HandWritten;
use crate::rules::suggestion::Suggestion;
use crate::text::problem::{Problem, ProblemKind, Result};

/// The corrections, messages or suggestions with these ids, each once. `suggestions` is called only if it is needed.
pub fn corrections(
    snapshot: &Snapshot,
    ids: &[String],
    suggestions: impl FnOnce() -> Vec<Arc<Suggestion>>,
) -> Result<Vec<Arc<Correction>>> {
    let suggestions = LazyCell::new(suggestions);
    let find = |wanted: &String| {
        if let Some(known) = said(snapshot, wanted)? {
            return Ok(known);
        }
        if let Some(item) = hand_written(snapshot, wanted)? {
            return Err(Problem::new(
                format!("{} is written by hand, at {}", item.id, item.place.label(&snapshot.root)),
                "Such rules are only watched, so change it in that file.",
            ));
        }
        let suggestion = only(wanted, suggestions.iter().map(|suggestion| (suggestion.id, suggestion)))?;
        suggestion.map(|suggestion| Arc::new(suggestion.correction())).ok_or_else(|| {
            Problem::of(ProblemKind::UnknownCorrection, format!("no correction or message has the id {wanted}"))
        })
    };
    let mut found: Vec<Arc<Correction>> = ids.iter().map(find).collect::<Result<_>>()?;
    let mut seen = HashSet::new();
    found.retain(|correction| seen.insert(correction.id));
    Ok(found)
}

/// The correction or, failing that, the typed message.
pub fn said(snapshot: &Snapshot, wanted: &str) -> Result<Option<Arc<Correction>>> {
    let corrections = snapshot.corrections.iter().map(|correction| correction.id);
    let ids = corrections.chain(snapshot.messages.iter().map(|message| message.id));
    let id = match wanted.parse() {
        Ok(whole) => Some(whole),
        Err(_) => only(wanted, ids.map(|id| (id, id)))?,
    };
    let known = snapshot.corrections.iter().find(|correction| Some(correction.id) == id).cloned();
    Ok(known.or_else(|| {
        let mut messages = snapshot.messages.iter().filter(|message| Some(message.id) == id);
        let mut correction = Correction::typed(messages.next()?);
        correction.sightings.extend(messages.map(|message| message.sighting.clone()));
        correction.sightings.reverse();
        Some(Arc::new(correction))
    }))
}

pub fn hand_written(snapshot: &Snapshot, wanted: &str) -> Result<Option<HandWritten>> {
    only(wanted, snapshot.rule_files.hand_written().into_iter().map(|item| (item.id, item)))
}

/// The first item whose id starts with `wanted`, provided that no other id does.
pub fn only<T>(wanted: &str, items: impl Iterator<Item = (CorrectionId, T)>) -> Result<Option<T>> {
    let found: Vec<(CorrectionId, T)> = items.filter(|(id, _)| id.starts_with(wanted)).collect();
    match found.iter().map(|(id, _)| *id).collect::<HashSet<_>>().len() {
        ..2 => Ok(found.into_iter().next().map(|(_, item)| item)),
        several => Err(Problem::new(format!("{several} ids start with {wanted}"), "Give more of the id.")),
    }
}

pub fn unknown_rule(id: &str) -> Problem {
    Problem::new(format!("no rule has the id {id}"), "The list of rules shows their ids.")
}
