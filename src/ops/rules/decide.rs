//! The user's decisions on corrections and suggestions.

use std::sync::Arc;

use jiff::Timestamp;

use super::{lookup, review};
use crate::model::correction::{CorrectionId, Scope};
use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::delivery;
use crate::ops::library::{self, Coverage};
use crate::report::snapshot::Snapshot;
use crate::rules::change::Change as Decisions;
use crate::rules::correction::Correction;
use crate::rules::decision::Verb;
use crate::rules::suggestion::Suggestion;
use crate::text;
use crate::text::doc::Doc;
use crate::text::problem::{Problem, Result};

/// When a rule goes into the instruction files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promotion {
    Now,
    Later,
}

/// Each id is that of a correction, a message or a suggestion, or the start of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Makes a rule of words that the user wrote.
    Create {
        text: String,
        scope: Option<Scope>,
        promotion: Promotion,
    },
    /// Makes rules of these, whatever their status. New words need a single id.
    Accept {
        ids: Vec<String>,
        words: Option<String>,
        scope: Option<Scope>,
        promotion: Promotion,
    },
    /// Refuses whatever is not a rule yet.
    Promote {
        ids: Vec<String>,
    },
    Decide {
        ids: Vec<String>,
        verb: Verb,
    },
    /// Says that a message does not say a rule, which may be a hand-written one.
    Reject {
        rule: String,
        message: String,
    },
}

/// A request with its ids looked up.
struct Resolved {
    corrections: Vec<Arc<Correction>>,
    /// Never empty.
    verbs: Vec<Verb>,
}

impl Resolved {
    fn of(
        snapshot: &Snapshot,
        request: &Request,
        now: Timestamp,
        suggestions: impl FnOnce() -> Vec<Arc<Suggestion>>,
    ) -> Result<Self> {
        if request.words().is_some_and(|words| text::safe(words).is_empty()) {
            return Err(Problem::new("a correction needs some words", "Nothing was saved."));
        }
        let find = |ids: &[String]| lookup::corrections(snapshot, ids, suggestions);
        match request {
            Request::Create { text, scope, promotion } => {
                let correction = written(snapshot, text, now)?;
                // A rule that was retired everywhere comes back for this project alone.
                let scope = scope.or((!correction.status.stands()).then_some(Scope::Project));
                Ok(Self::accepting(vec![correction], None, scope, *promotion))
            }
            Request::Accept { ids, words: Some(_), .. } if ids.len() > 1 => {
                Err(Problem::new("new words are for one correction", "Nothing was saved. Give a single id."))
            }
            Request::Accept { ids, words, scope, promotion } => {
                Ok(Self::accepting(find(ids)?, words.as_deref(), *scope, *promotion))
            }
            Request::Promote { ids } => {
                let corrections = find(ids)?;
                match corrections.iter().find(|correction| !correction.status.stands()) {
                    Some(other) => Err(Problem::new(
                        format!("{} cannot be promoted: its status is {}", other.id, other.status.name()),
                        "Confirm it first.",
                    )),
                    None => Ok(Self { corrections, verbs: vec![Verb::Promote] }),
                }
            }
            Request::Decide { ids, verb } => Ok(Self { corrections: find(ids)?, verbs: vec![verb.clone()] }),
            Request::Reject { rule, message } => rejecting(snapshot, rule, message, now),
        }
    }

    fn accepting(
        corrections: Vec<Arc<Correction>>,
        words: Option<&str>,
        scope: Option<Scope>,
        promotion: Promotion,
    ) -> Self {
        let new_words = words.filter(|words| corrections.iter().any(|correction| correction.text != text::safe(words)));
        let verbs = [
            new_words.map(|words| Verb::Reword(words.to_owned())),
            scope.map(Verb::Scope),
            Some(Verb::Confirm),
            (promotion == Promotion::Now).then_some(Verb::Promote),
        ];
        Self { corrections, verbs: verbs.into_iter().flatten().collect() }
    }

    /// The corrections whose lines are to be written, as they will be. A promoted rule's lines move with its scope.
    fn to_promote(&self) -> Vec<Arc<Correction>> {
        let after = |before: &Arc<Correction>| {
            let mut after = Correction::clone(before);
            for verb in &self.verbs {
                after.status = verb.status_after(after.status);
                match verb {
                    Verb::Reword(words) => after.text = text::safe(words),
                    Verb::Scope(scope) => after.scope = *scope,
                    _ => {}
                }
            }
            let moves = after.scope != before.scope && !before.promoted.is_empty() && after.status.stands();
            (moves || self.verbs.contains(&Verb::Promote)).then(|| Arc::new(after))
        };
        self.corrections.iter().filter_map(after).collect()
    }

    fn message(&self) -> String {
        let verb = self.verbs.last().expect("a request has a verb");
        match &self.corrections[..] {
            several @ [_, _, _, _, ..] => format!("{} {}", verb.past_tense(), text::count(several.len(), "correction")),
            few => format!("{} {}", verb.past_tense(), text::join(few.iter().map(|one| one.id.to_string()), ", ")),
        }
    }
}

impl Request {
    /// The words that the user wrote for it.
    fn words(&self) -> Option<&str> {
        match self {
            Self::Create { text, .. } | Self::Decide { verb: Verb::Reword(text), .. } => Some(text),
            Self::Accept { words, .. } => words.as_deref(),
            _ => None,
        }
    }
}

/// The correction that says `words` already, or a new one.
fn written(snapshot: &Snapshot, words: &str, now: Timestamp) -> Result<Arc<Correction>> {
    let new = Correction::written(words, now);
    let same_id = snapshot.corrections.iter().find(|known| known.id == new.id);
    // Different secrets look the same once masked, so only words without any can be told to be a twin.
    let is_twin = |known: &&Arc<Correction>| known.status.stands() && known.text == words.trim();
    match snapshot.corrections.iter().find(is_twin).or(same_id) {
        Some(known) if known.original.is_some() && known.text != new.text => Err(Problem::new(
            format!(
                "these are the first words of {}, which now says “{}”",
                known.id,
                text::safe_start(&known.text, 60)
            ),
            "Reword that one to bring them back.",
        )),
        Some(known) => Ok(known.clone()),
        None => Ok(Arc::new(new)),
    }
}

fn rejecting(snapshot: &Snapshot, rule: &str, message: &str, now: Timestamp) -> Result<Resolved> {
    let standing = snapshot.corrections.iter().filter(|correction| correction.status.stands());
    let correction = match lookup::only(rule, standing.map(|correction| (correction.id, correction)))? {
        Some(correction) => correction.clone(),
        None => {
            let item = lookup::hand_written(snapshot, rule)?.ok_or_else(|| lookup::unknown_rule(rule))?;
            Arc::new(Correction { id: item.id, ..Correction::written(&item.words, now) })
        }
    };
    let kept = correction.evidence.iter().map(|quote| quote.id).chain([correction.id]);
    let ids = snapshot.messages.iter().map(|message| message.id).chain(kept);
    let id: CorrectionId = lookup::only(message, ids.map(|id| (id, id)))?.ok_or_else(|| {
        Problem::new(format!("no message has the id {message}"), "The rule's evidence shows their ids.")
    })?;
    Ok(Resolved { corrections: vec![correction], verbs: vec![Verb::Reject(id)] })
}

pub fn write(context: &Context, snapshot: &Snapshot, request: &Request) -> Result<Done> {
    let now = context.now();
    let resolved = Resolved::of(snapshot, request, now, || review::unfiltered(context, snapshot))?;
    let promoted = resolved.to_promote();
    let edits = match resolved.verbs[..] {
        [Verb::Retire | Verb::Dismiss] => delivery::withdrawal(snapshot, &resolved.corrections),
        _ if promoted.is_empty() => Default::default(),
        _ => delivery::promotion(snapshot, &promoted)?,
    };
    let mut done = Done { message: resolved.message(), notes: edits.notes, ..Done::default() };
    let mut decisions = Decisions::deciding(&resolved.corrections, &resolved.verbs, now);
    match request {
        Request::Create { .. } => {
            done.id = Some(resolved.corrections[0].id.to_string());
            done.message =
                if promoted.is_empty() { "Added the rule" } else { "Added and promoted the rule" }.to_owned();
        }
        Request::Promote { .. } if edits.changes.is_empty() => {
            done.message = ALREADY_PROMOTED.to_owned();
            decisions.clear();
        }
        Request::Promote { .. } => done.message = edits.diff,
        _ => {}
    }
    if request.words().is_some_and(|words| !text::mask::secrets(&text::clean(words)).is_empty()) {
        let saved = text::safe_start(request.words().unwrap_or_default(), 200);
        done.notes.push(format!(
            "Its words seem to hold a secret, so they were saved as “{saved}”. If that is no secret, reword it."
        ));
    }
    let is_reworded = resolved.verbs.iter().any(|verb| matches!(verb, Verb::Reword(_)));
    if is_reworded && promoted.is_empty() && resolved.corrections.iter().any(|one| !one.promoted.is_empty()) {
        done.notes.push("Its promoted line keeps the old words until you promote it again.".to_owned());
    }
    done.undo = change::apply(context, decisions.into_iter().map(Change::Rules).chain(edits.changes))?;
    Ok(done)
}

const ALREADY_PROMOTED: &str = "Already promoted, in these words";

/// The lines that `request` would write into the instruction files; `None` where there are none.
pub fn preview(snapshot: &Snapshot, suggestions: &[Arc<Suggestion>], request: &Request) -> Result<Option<Doc>> {
    let promoted = Resolved::of(snapshot, request, Timestamp::UNIX_EPOCH, || suggestions.to_vec())?.to_promote();
    if promoted.is_empty() { Ok(None) } else { Ok(delivery::promotion(snapshot, &promoted)?.preview) }
}

/// What promoting these would say. Nothing is written.
pub fn rehearse_promotion(context: &Context, snapshot: &Snapshot, ids: &[String]) -> Result<Done> {
    let request = Request::Promote { ids: ids.to_vec() };
    let resolved = Resolved::of(snapshot, &request, context.now(), || review::unfiltered(context, snapshot))?;
    let edits = delivery::promotion(snapshot, &resolved.to_promote())?;
    let message = if edits.changes.is_empty() { ALREADY_PROMOTED.to_owned() } else { edits.diff };
    Ok(Done { message, notes: edits.notes, ..Done::default() })
}

/// Makes `words` a confirmed rule, and promotes it.
pub fn promote_words(context: &Context, words: &str) -> Result<Done> {
    let snapshot = library::load(context, &Coverage::None, &|_, _| {}).snapshot;
    write(context, &snapshot, &Request::Create { text: words.to_owned(), scope: None, promotion: Promotion::Now })
}
