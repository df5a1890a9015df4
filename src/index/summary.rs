//! What lists show of a conversation. It is stored, and worked out again only when the conversation changes.

use std::collections::HashMap;

use jiff::Timestamp;
use rayon::prelude::*;
use rusqlite::{Connection, Result, params};
use serde::{Deserialize, Serialize};

use super::conversation;
use super::layout::{Layout, Said, Stretch, TypedIn};
use super::stored::{self, from_json, to_json};
use crate::model::id::MessageId;
use crate::model::job;
use crate::model::session::Waiting;
use crate::model::turn::{Turn, TurnKind};
use crate::text;
use crate::work::{Numbered, Work};

const LAST_TYPED_WIDTH: usize = 120;
/// A summary is made again at each append, so it reads only the end of a long conversation.
const END_TURNS: usize = 600;
const EARLIER_MESSAGES: usize = 20;
const BATCH_BYTES: usize = 1024 * 1024;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// What its latest job is.
    pub task: Option<String>,
    /// The message that the task quotes, if it quotes one.
    pub task_quotes: Option<MessageId>,
    pub waiting: Option<Waiting>,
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
    /// One for each layout. Their turns are read a batch at a time, and then weighed on all cores.
    pub(super) fn of_each(db: &Connection, layouts: &[Layout]) -> Result<Vec<Self>> {
        let (mut summaries, mut batch, mut bytes) = (Vec::with_capacity(layouts.len()), Vec::new(), 0);
        for (at, layout) in layouts.iter().enumerate() {
            let (summary, end) = Self::read(db, layout)?;
            bytes += end.iter().map(|(_, turn)| turn.text.len()).sum::<usize>();
            batch.push((summary, end, layout));
            if bytes > BATCH_BYTES || at + 1 == layouts.len() {
                summaries.par_extend(batch.par_drain(..).map(|(summary, end, layout)| summary.with_work(end, layout)));
                bytes = 0;
            }
        }
        Ok(summaries)
    }

    fn with_work(self, end: Vec<Numbered>, layout: &Layout) -> Self {
        let work = Work::of(end);
        let (task, task_quotes) = job::latest_task(&work.jobs, conversation::names(&conversation::about(layout)));
        Self { task, task_quotes, waiting: work.waiting(), ..self }
    }

    /// All but what the work tells, and the turns that tell that.
    fn read(db: &Connection, layout: &Layout) -> Result<(Self, Vec<Numbered>)> {
        let subagent_starts = layout.subagent_starts(db)?;
        let stretches = layout.spliced(&subagent_starts);
        let said = layout.said(db, &stretches)?;
        let own = || said.iter().filter(|said| said.typed_in == TypedIn::Here).map(|said| &said.message);
        let copied_turns = match said.iter().position(|said| said.typed_in != TypedIn::Original) {
            Some(first_own @ 1..) => said[first_own].turn,
            None if !said.is_empty() => stretches.iter().map(|stretch| stretch.turns.len()).sum(),
            _ => 0,
        };
        let summary = Self {
            last_typed: said.last().map(|last| text::shorten(&last.message.text, LAST_TYPED_WIDTH)),
            is_interrupted: stored::tally(db, layout.last().id)?.is_interrupted,
            messages: own().count(),
            first_message: said.first().map(|first| first.turn),
            forked_at: own().next().filter(|first| first.position > 0).and_then(|first| first.sighting.time),
            copied_turns,
            subagent_starts,
            ..Self::default()
        };
        Ok((summary, end_of(db, &stretches, &said)?))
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

/// The last turns, after the last messages that came before them. A long job's request is often among those.
fn end_of(db: &Connection, stretches: &[Stretch], said: &[Said]) -> Result<Vec<Numbered>> {
    let first = stretches.iter().map(|stretch| stretch.turns.len()).sum::<usize>().saturating_sub(END_TURNS);
    let earlier = &said[..said.partition_point(|said| said.turn < first)];
    let as_turn = |Said { turn, message, .. }: &Said| {
        let kind = TurnKind::Typed { id: message.id, arrival: message.arrival };
        let (text, time) = (message.text.clone(), message.sighting.time);
        (*turn, Turn { kind, text, time, line: 0, abandoned: message.abandoned, by_subagent: false })
    };
    let mut all: Vec<_> = earlier[earlier.len().saturating_sub(EARLIER_MESSAGES)..].iter().map(as_turn).collect();
    let mut before = 0;
    for Stretch { transcript, turns, is_taken_back } in stretches {
        let skipped = first.saturating_sub(before).min(turns.len());
        let found = stored::turns(db, transcript.id, turns.start + skipped..turns.end)?;
        let found = found.into_iter().map(|turn| Turn { abandoned: turn.abandoned || *is_taken_back, ..turn });
        all.extend((before + skipped..).zip(found));
        before += turns.len();
    }
    Ok(all)
}
