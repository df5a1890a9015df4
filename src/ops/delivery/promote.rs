//! Promoting rules into instruction files, and taking them out again.

use std::sync::Arc;

use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::report::snapshot::Snapshot;
use crate::rules::correction::Correction;
use crate::rules::instructions;
use crate::rules::instructions::promote::{self, RuleChange};
use crate::text;
use crate::text::doc::Doc;
use crate::text::problem::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Promote { ids: Vec<String> },
}

/// What to save in the instruction files, as part of a larger write.
#[derive(Default)]
pub(in crate::ops) struct Edits {
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
}

fn saves(lines: Vec<RuleChange>) -> Vec<Change> {
    lines.into_iter().map(|line| Change::Instructions(instructions::change::Change(line))).collect()
}

fn lines(snapshot: &Snapshot, Request::Promote { ids }: &Request) -> Result<Vec<RuleChange>> {
    let of = |id: &String| promote::promote(&snapshot.rule_files, &*snapshot.correction(id)?);
    Ok(ids.iter().map(of).collect::<Result<Vec<_>>>()?.concat())
}

/// The change as a diff; `None` where the files already say it.
pub fn preview(snapshot: &Snapshot, request: &Request) -> Result<Option<Doc>> {
    let lines = lines(snapshot, request)?;
    Ok((!lines.is_empty()).then(|| promote::preview(&lines, &snapshot.rule_files, &snapshot.root)))
}

/// The lines that go if `correction` is set aside.
pub fn preview_withdrawal(snapshot: &Snapshot, correction: &Correction) -> Option<Doc> {
    let lines = promote::withdraw(correction);
    (!lines.is_empty()).then(|| promote::preview(&lines, &snapshot.rule_files, &snapshot.root))
}

pub(in crate::ops) fn withdrawal(_: &Context, _: &Snapshot, corrections: &[Arc<Correction>]) -> Result<Edits> {
    let changes = saves(corrections.iter().flat_map(|correction| promote::withdraw(correction)).collect());
    let note = "Promoted lines go too; to bring one back, confirm it and promote it again.";
    Ok(Edits { notes: (!changes.is_empty()).then(|| note.to_owned()).into_iter().collect(), changes })
}

pub fn write(context: &Context, snapshot: &Snapshot, request: &Request) -> Result<Done> {
    let diff = preview(snapshot, request)?.map(|doc| text::join(doc.paras.into_iter().map(|para| para.text), "\n"));
    let undo = change::apply(context, saves(lines(snapshot, request)?))?;
    Ok(Done::new(diff.unwrap_or("Already promoted, in these words".to_owned()), undo))
}
