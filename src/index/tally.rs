//! What is worked out from a transcript's turns as they are read, whichever agent wrote them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::agents::transcript::Found;
use crate::files::place::Place;
use crate::model::correction::Sighting;
use crate::model::message::Message;
use crate::model::source::Source;
use crate::model::turn::{Outcome, Turn, TurnKind};
use crate::text;
use crate::text::hash::quick;

/// Of what came before a message, and of the reply to it.
const CONTEXT_WIDTH: usize = 200;
/// Enough for that width in any script.
const CONTEXT_BYTES: usize = 4 * CONTEXT_WIDTH;

/// Stored with the cursor, so that reading can go on from there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub turns: usize,
    pub messages: usize,
    /// A hash of the first message's id.
    pub first_message: Option<i64>,
    /// A running hash of all that has happened to the messages.
    pub digest: i64,
    /// The start of what the agent last said or did.
    last_action: String,
    /// The turn of the latest message, until the agent replies.
    pub unanswered: Option<usize>,
    has_answer: bool,
    /// Holds until the agent or the user next speaks.
    pub is_interrupted: bool,
    has_prompt: bool,
    pub trouble: Trouble,
}

/// What could not be read. It is kept, since a transcript that has not changed is not read again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    /// By line.
    pub warnings: Vec<(u64, String)>,
    pub unknown_records: usize,
    pub unfinished_line: Option<u64>,
}

/// A message, as its transcript holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub turn: usize,
    /// A message that shares any of these with an earlier one is a copy of it.
    pub copy_keys: Vec<i64>,
    pub message: Message,
}

/// Turns to store, and changes to those that were stored before.
#[derive(Debug, Default)]
pub struct Batch {
    /// Nothing that was stored before still counts.
    pub starts_over: bool,
    /// The number of the first of `turns`.
    pub first: usize,
    pub turns: Vec<Turn>,
    pub bytes: usize,
    pub outcomes: Vec<(usize, Outcome)>,
    pub abandoned: Vec<Range<usize>>,
}

/// One reading of a transcript, from its start or from its cursor.
pub struct Pass {
    source: Source,
    file: Arc<Path>,
    /// The whole transcript is a subagent's.
    pub is_subagent: bool,
    pub tally: Tally,
    /// The messages that are new, after the one that was still unanswered.
    pub typed: Vec<Typed>,
    pub batch: Batch,
}

impl Pass {
    pub fn from_start(source: Source, file: Arc<Path>) -> Self {
        let batch = Batch { starts_over: true, ..Batch::default() };
        Self { source, file, is_subagent: false, tally: Tally::default(), typed: Vec::new(), batch }
    }

    pub fn going_on(source: Source, file: Arc<Path>, tally: Tally, unanswered: Option<Typed>) -> Self {
        let batch = Batch { first: tally.turns, ..Batch::default() };
        Self { source, file, is_subagent: false, tally, typed: unanswered.into_iter().collect(), batch }
    }

    pub fn take_batch(&mut self) -> Batch {
        std::mem::replace(&mut self.batch, Batch { first: self.tally.turns, ..Batch::default() })
    }

    pub fn add(&mut self, found: Found) {
        match found {
            Found::Restart => {
                *self = Self { is_subagent: self.is_subagent, ..Self::from_start(self.source, self.file.clone()) };
            }
            Found::Turn { turn, .. } if self.is_subagent || turn.by_subagent => self.add_subagents_turn(turn),
            Found::Turn { turn, copy_keys } => self.add_turn(turn, &copy_keys),
            Found::Outcome { call, outcome } => self.add_outcome(call, outcome),
            Found::Abandoned(turns) => self.abandon(turns),
        }
    }

    /// A subagent's "user" is another agent, and what it says replies to no message.
    fn add_subagents_turn(&mut self, turn: Turn) {
        let kind = if matches!(turn.kind, TurnKind::Typed { .. }) { TurnKind::Prompt } else { turn.kind };
        self.push(Turn { kind, by_subagent: true, ..turn });
    }

    fn add_turn(&mut self, turn: Turn, copy_keys: &[String]) {
        let (number, tally) = (self.tally.turns, &mut self.tally);
        let was_interrupted = std::mem::take(&mut tally.is_interrupted);
        let start = &turn.text[..turn.text.floor_char_boundary(CONTEXT_BYTES)];
        match &turn.kind {
            TurnKind::Typed { id, arrival } => {
                let place = Some(Place::new(self.file.clone(), turn.line));
                let message = Message {
                    id: *id,
                    text: turn.text.clone(),
                    arrival: *arrival,
                    sighting: Sighting { source: self.source, session: None, time: turn.time, place },
                    position: tally.messages,
                    after: (!tally.last_action.is_empty()).then(|| opening(&tally.last_action)),
                    reply: None,
                    abandoned: turn.abandoned,
                    flag: None,
                };
                tally.first_message.get_or_insert(quick(id) as i64);
                tally.digest = quick((tally.digest, id, *arrival as u8, turn.time, turn.line, &message.after)) as i64;
                let copy_keys = copy_keys.iter().map(|key| quick((self.source.name(), key)) as i64).collect();
                self.typed.push(Typed { turn: number, copy_keys, message });
                (tally.messages, tally.unanswered) = (tally.messages + 1, Some(number));
            }
            TurnKind::Prompt => tally.has_prompt = true,
            TurnKind::Answer { .. } => {
                // Only the latest message is being replied to; earlier ones went unanswered.
                if let Some(typed) = tally.unanswered.take().and(self.typed.last_mut()) {
                    typed.message.reply = Some(opening(start));
                    tally.digest = quick((tally.digest, &typed.message.reply)) as i64;
                }
                tally.has_answer = true;
                start.clone_into(&mut tally.last_action);
            }
            TurnKind::Call(call) => {
                tally.last_action.clear();
                tally.last_action.extend(match start {
                    "" => ["Called", " ", &call.tool],
                    subject => [&call.tool, ": ", subject],
                });
            }
            TurnKind::Interruption => tally.is_interrupted = true,
            TurnKind::Recap | TurnKind::Compaction => tally.is_interrupted = was_interrupted,
        }
        self.push(turn);
    }

    fn push(&mut self, turn: Turn) {
        self.tally.turns += 1;
        self.batch.bytes += turn.text.len() + size_of::<Turn>();
        self.batch.turns.push(turn);
    }

    fn add_outcome(&mut self, number: usize, outcome: Outcome) {
        match number.checked_sub(self.batch.first).map(|at| self.batch.turns.get_mut(at)) {
            Some(Some(Turn { kind: TurnKind::Call(call), .. })) => call.outcome = outcome,
            Some(_) => {}
            None => self.batch.outcomes.push((number, outcome)),
        }
    }

    fn abandon(&mut self, turns: Range<usize>) {
        let first = self.batch.first;
        for turn in
            self.batch.turns.iter_mut().take(turns.end.saturating_sub(first)).skip(turns.start.saturating_sub(first))
        {
            turn.abandoned = true;
        }
        let from = self.typed.partition_point(|typed| typed.turn < turns.start);
        for typed in self.typed[from..].iter_mut().take_while(|typed| typed.turn < turns.end) {
            typed.message.abandoned = true;
        }
        self.tally.digest = quick((self.tally.digest, &turns)) as i64;
        if turns.start < first {
            self.batch.abandoned.push(turns.start..turns.end.min(first));
        }
    }
}

impl Tally {
    pub fn is_conversation(&self) -> bool {
        self.messages > 0 || self.has_prompt || self.has_answer
    }
}

/// `words` are masked already, but joining their lines can bring a secret's name and its value together.
fn opening(words: &str) -> String {
    let line = text::collapse(words);
    let line = if line == words { line.as_str().into() } else { text::mask::mask(&line) };
    text::shorten(&line, CONTEXT_WIDTH).replace("**", "")
}
