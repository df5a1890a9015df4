//! The user's decisions on corrections.

use std::sync::Arc;

use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::delivery;
use crate::report::snapshot::Snapshot;
use crate::rules::change::Change::Decide;
use crate::rules::correction::Correction;
use crate::rules::decision::Verb;
use crate::text;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Add {
        text: String,
    },
    /// Each id is a correction's or a message's, or the start of one.
    Decide {
        ids: Vec<String>,
        verb: Verb,
    },
}

pub fn write(context: &Context, snapshot: &Snapshot, request: &Request) -> Result<Done> {
    match request {
        Request::Add { text } | Request::Decide { verb: Verb::Reword(text), .. } if text::safe(text).is_empty() => {
            Err(Problem::new("a correction needs some words", "Nothing was saved."))
        }
        Request::Add { text } => {
            let correction = Arc::new(Correction::written(text, context.now()));
            let undo = change::apply(context, [Change::Rules(Decide(correction.clone(), Verb::Add))])?;
            Ok(Done { id: Some(correction.id.to_string()), ..Done::new("Added the correction", undo) })
        }
        Request::Decide { ids, verb } => decide(context, snapshot, ids, verb),
    }
}

fn decide(context: &Context, snapshot: &Snapshot, ids: &[String], verb: &Verb) -> Result<Done> {
    let corrections: Vec<Arc<Correction>> = ids.iter().map(|id| snapshot.correction(id)).collect::<Result<_>>()?;
    let sets_aside = matches!(verb, Verb::Retire | Verb::Dismiss);
    let withdrawn =
        if sets_aside { delivery::withdrawal(context, snapshot, &corrections)? } else { Default::default() };
    let decisions = corrections.iter().map(|correction| Change::Rules(Decide(correction.clone(), verb.clone())));
    let undo = change::apply(context, decisions.chain(withdrawn.changes))?;
    let mut notes = withdrawn.notes;
    if matches!(verb, Verb::Reword(_)) && !corrections[0].promoted.is_empty() {
        notes.push("Its promoted line keeps the old words until you promote it again.".to_owned());
    }
    let ids = text::join(corrections.iter().map(|correction| correction.id.to_string()), ", ");
    Ok(Done { notes, ..Done::new(format!("{} {ids}", verb.past_tense()), undo) })
}
