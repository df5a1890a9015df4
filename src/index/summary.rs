//! What lists show of a conversation. It is stored, and worked out again only when the conversation changes.

use std::collections::HashMap;

use jiff::Timestamp;
use rusqlite::{Connection, Result, params};
use serde::{Deserialize, Serialize};

use super::layout::{Layout, Said, TypedIn};
use super::stored::{self, from_json, to_json};
use super::tally::Tally;
use crate::agents::transcript::About;
use crate::model::correction::CorrectionId;
use crate::model::task;
use crate::text;

const LAST_TYPED_WIDTH: usize = 120;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub task: Option<String>,
    /// The message that the task quotes, if it quotes one.
    pub task_quotes: Option<CorrectionId>,
    /// The start of the latest message.
    pub last_typed: Option<String>,
    pub is_interrupted: bool,
    /// How many messages were first typed here.
    pub messages: usize,
    /// The turn of the first message, wherever that was typed.
    pub(super) first_message: Option<usize>,
    /// When a fork's first message of its own was typed.
    pub(super) forked_at: Option<Timestamp>,
    /// How many turns at its start are copies of another conversation's.
    pub(super) copied_turns: usize,
    pub(super) subagent_starts: Vec<usize>,
}

impl Summary {
    pub(super) fn of(db: &Connection, layout: &Layout, about: &About) -> Result<Self> {
        let subagent_starts = layout.subagent_starts(db)?;
        let stretches = layout.spliced(&subagent_starts);
        let said = layout.said(db, &stretches)?;
        let tallies = layout.stretches.iter().map(|stretch| stored::tally(db, stretch.transcript.id));
        let tallies: Vec<Tally> = tallies.collect::<Result<_>>()?;

        let (task, task_quotes) = task_of(about, &said, &tallies);
        let own = || said.iter().filter(|said| said.typed_in == TypedIn::Here).map(|said| &said.message);
        let copied_turns = match said.iter().position(|said| said.typed_in != TypedIn::Original) {
            Some(first_own @ 1..) => said[first_own].turn,
            None if !said.is_empty() => stretches.iter().map(|stretch| stretch.turns.len()).sum(),
            _ => 0,
        };
        Ok(Self {
            task,
            task_quotes,
            last_typed: said.last().map(|last| text::shorten(&last.message.text, LAST_TYPED_WIDTH)),
            is_interrupted: tallies.last().is_some_and(|tally| tally.is_interrupted),
            messages: own().count(),
            first_message: said.first().map(|first| first.turn),
            forked_at: own().next().filter(|first| first.position > 0).and_then(|first| first.sighting.time),
            copied_turns,
            subagent_starts,
        })
    }

    pub(super) fn store(&self, db: &Connection, layout: &Layout) -> Result<()> {
        let transcripts: Vec<i64> = layout.transcripts().map(|stored| stored.id).collect();
        let values = params![layout.last().id, layout.signature(), to_json(&transcripts)?, to_json(self)?];
        db.prepare_cached("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?)")?.execute(values).map(drop)
    }
}

/// Takes from `layouts`, which are by the id of their last transcript, those whose stored summary still holds.
pub fn take_stored(
    db: &Connection,
    layouts: &mut HashMap<i64, Layout>,
    mut each: impl FnMut(Layout, Summary),
) -> Result<()> {
    let mut query = db.prepare_cached("SELECT id, signature, summary FROM summaries")?;
    let mut rows = query.query([])?;
    while !layouts.is_empty()
        && let Some(row) = rows.next()?
    {
        if let std::collections::hash_map::Entry::Occupied(layout) = layouts.entry(row.get(0)?)
            && layout.get().signature() == row.get::<_, i64>(1)?
        {
            each(layout.remove(), from_json(row, 2)?);
        }
    }
    Ok(())
}

/// `tallies` are those of the conversation's stretches, the latest last.
fn task_of(about: &About, said: &[Said], tallies: &[Tally]) -> (Option<String>, Option<CorrectionId>) {
    let mut said: Vec<&Said> = said.iter().collect();
    said.sort_by_key(|said| (said.message.abandoned, said.typed_in != TypedIn::Here));
    let typed: Vec<&str> = said.iter().map(|said| said.message.text.as_str()).collect();
    let plan = tallies.iter().rev().find_map(|tally| Some(tally.approved_plan.as_ref()?.heading.as_str()));
    let prompt = tallies.iter().find_map(|tally| tally.prompt.as_deref());
    let (title, plan) = (about.title.as_deref().or(about.handed_over.as_deref()), plan.or(about.goal.as_deref()));
    let chosen = task::choose(title, plan, &typed, prompt);
    let is_given = (title.is_some() || plan.is_some()) && chosen == task::choose(title, plan, &[], None);
    let quoted = if is_given { None } else { said.get(task::opening(&typed).unwrap_or(0)) };
    (chosen, quoted.map(|said| said.message.id))
}
