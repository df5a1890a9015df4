//! The turns near the place being read. No more of a conversation than these is ever in memory.

use std::ops::Range;
use std::sync::Arc;

use crate::index::Conversation;
use crate::model::turn::{ToolAction, ToolCall, Turn, TurnKind};
use crate::ops::library::Library;

/// A window reaches this many rows each way, which is a few pages of the tallest terminal.
const REACH_ROWS: usize = 400;
/// Folded tool calls take no rows, so something else has to end a window on them.
const REACH_TURNS: usize = 20_000;
/// More than any row holds, so that rows are never overcounted.
const ROW_BYTES: usize = 200;
/// Turns are read in batches that grow to this, since any one of them may be huge.
const LARGEST_BATCH: usize = 64;

/// A conversation as it stood at one moment. Two are compared by identity, which costs nothing.
#[derive(Clone)]
pub struct Version(pub Arc<Conversation>);

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

pub struct Window {
    pub conversation: Arc<Conversation>,
    first: usize,
    turns: Vec<Turn>,
    /// The numbers of the turns in each run of tool calls, and in each errand of a subagent, in order.
    runs: Vec<Range<usize>>,
}

/// A question or a plan put to the user is part of the talk, and is never folded away.
pub fn foldable_call(turn: &Turn) -> Option<&ToolCall> {
    match &turn.kind {
        TurnKind::Call(call) if !matches!(call.action, ToolAction::Ask | ToolAction::Plan) => Some(call),
        _ => None,
    }
}

impl Window {
    /// One that holds no turn yet.
    pub fn empty(conversation: Arc<Conversation>) -> Self {
        Self { conversation, first: 0, turns: Vec::new(), runs: Vec::new() }
    }

    pub fn read(library: &Library, conversation: &Arc<Conversation>, around: usize) -> Self {
        let read = |numbers: Range<usize>| library.turns(conversation, numbers);
        let before = reach(|done, batch| {
            let end = around - done;
            read(end.saturating_sub(batch)..end).into_iter().rev().collect()
        });
        let after = reach(|done, batch| read(around + 1 + done..around + 1 + done + batch));
        let first = around - before.len();
        let turns: Vec<Turn> = before.into_iter().rev().chain(read(around..around + 1)).chain(after).collect();

        let is_one_run = |a: &Turn, b: &Turn| match (a.by_subagent, b.by_subagent) {
            (true, true) => b.kind != TurnKind::Prompt || a.kind == TurnKind::Prompt,
            (false, false) => foldable_call(a).and(foldable_call(b)).is_some() && a.abandoned == b.abandoned,
            _ => false,
        };
        let (mut runs, mut start) = (Vec::new(), first);
        for run in turns.chunk_by(is_one_run) {
            if run[0].by_subagent || foldable_call(&run[0]).is_some() {
                runs.push(start..start + run.len());
            }
            start += run.len();
        }
        Self { conversation: conversation.clone(), first, turns, runs }
    }

    pub fn numbers(&self) -> Range<usize> {
        self.first..self.first + self.turns.len()
    }

    pub fn get(&self, number: usize) -> Option<&Turn> {
        self.turns.get(number.checked_sub(self.first)?)
    }

    /// The turn before that one.
    pub fn before(&self, number: usize) -> Option<&Turn> {
        self.get(number.checked_sub(1)?)
    }

    /// The run of tool calls, or the errand, that a turn belongs to.
    pub fn run_of(&self, number: usize) -> Option<Range<usize>> {
        let run = self.runs.get(self.runs.partition_point(|run| run.end <= number))?;
        run.contains(&number).then(|| run.clone())
    }

    /// `numbers` must lie within it.
    pub fn slice(&self, numbers: Range<usize>) -> &[Turn] {
        &self.turns[numbers.start - self.first..numbers.end - self.first]
    }
}

/// The turns on one side, nearest first. `read` is told how many have been read, and how many more to read.
fn reach(read: impl Fn(usize, usize) -> Vec<Turn>) -> Vec<Turn> {
    let (mut turns, mut rows) = (Vec::new(), 0);
    while rows < REACH_ROWS && turns.len() < REACH_TURNS {
        let batch = read(turns.len(), turns.len().clamp(1, LARGEST_BATCH));
        if batch.is_empty() {
            break;
        }
        rows += batch.iter().map(fewest_rows).sum::<usize>();
        turns.extend(batch);
    }
    turns
}

fn fewest_rows(turn: &Turn) -> usize {
    match turn.kind {
        _ if turn.by_subagent => 0,
        TurnKind::Call(_) => 0,
        TurnKind::Compaction => 2,
        _ => 2 + turn.text.len() / ROW_BYTES,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reached(kind: TurnKind, bytes: usize) -> usize {
        let turn = Turn { kind, text: "x".repeat(bytes), time: None, line: 0, abandoned: false, by_subagent: false };
        reach(|_, batch| vec![turn.clone(); batch]).len()
    }

    #[test]
    fn a_window_on_an_endless_conversation_holds_little() {
        let answer = TurnKind::Answer { ends_turn: true };
        assert_eq!(reached(answer.clone(), 1 << 20), 1);
        assert!((REACH_ROWS / 2..REACH_ROWS).contains(&reached(answer, 10)));
        let call = ToolCall { tool: String::new(), action: ToolAction::Run, outcome: Default::default() };
        assert!(reached(TurnKind::Call(call), 10) <= REACH_TURNS + LARGEST_BATCH);
    }
}
