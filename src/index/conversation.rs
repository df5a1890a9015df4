//! One conversation, which may run through several transcripts.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, Result};

use super::copies::Copies;
use super::owner::Owner;
use super::stored::{self, StoredTranscript};
use crate::agents::transcript::About;
use crate::files::place::Place;
use crate::model::correction::{CorrectionId, Sighting};
use crate::model::message::Message;
use crate::model::session::{Session, SessionStatus};
use crate::model::task;
use crate::model::turn::Turn;

/// Some turns of one transcript.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub transcript: Arc<StoredTranscript>,
    pub turns: Range<usize>,
    /// A revert went back to before these.
    pub is_taken_back: bool,
}

impl Stretch {
    pub fn whole(transcript: &Arc<StoredTranscript>) -> Self {
        Self { transcript: transcript.clone(), turns: 0..transcript.tally.turns, is_taken_back: false }
    }
}

impl PartialEq for Stretch {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.transcript, &other.transcript)
            && (&self.turns, self.is_taken_back) == (&other.turns, other.is_taken_back)
    }
}

/// A message, and where it stands in a conversation.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    pub turn: usize,
    pub message: Arc<Message>,
    pub typed_in: TypedIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypedIn {
    /// This conversation.
    Here,
    /// The conversation that this one goes on from.
    Base,
    /// Another conversation, from which it was copied.
    Original,
}

/// All that is known of a conversation without its turns, which are numbered from 0 and read on demand.
#[derive(Clone, Debug, PartialEq)]
pub struct Conversation {
    pub session: Arc<Session>,
    pub about: About,
    /// Every typed message, oldest first.
    pub said: Vec<Said>,
    pub is_interrupted: bool,
    /// Never empty.
    pub(super) stretches: Vec<Stretch>,
}

/// The messages of these stretches, each once.
pub fn said_in(stretches: &[Stretch], copies: &Copies) -> Vec<Said> {
    let (mut said, mut before) = (Vec::new(), 0);
    let own_id = stretches.last().map(|last| &last.transcript.about.id);
    for Stretch { transcript, turns, is_taken_back } in stretches {
        for typed in transcript.typed.iter().filter(|typed| turns.contains(&typed.turn)) {
            let typed_in = match copies.original_of(transcript, typed) {
                Some(original) if stretches.iter().any(|stretch| stretch.transcript.id == original) => continue,
                Some(_) => TypedIn::Original,
                None if Some(&transcript.about.id) == own_id => TypedIn::Here,
                None => TypedIn::Base,
            };
            let (mut message, abandoned) = (typed.message.clone(), typed.message.abandoned || *is_taken_back);
            if (message.position, message.abandoned) != (said.len(), abandoned) {
                message = Arc::new(Message { position: said.len(), abandoned, ..Message::clone(&message) });
            }
            said.push(Said { turn: before + typed.turn - turns.start, message, typed_in });
        }
        before += turns.len();
    }
    said
}

impl Conversation {
    /// `given_title` is one that its agent keeps outside the transcript.
    pub(super) fn new(stretches: Vec<Stretch>, said: Vec<Said>, given_title: Option<&String>, owner: &Owner) -> Self {
        let last = &stretches[stretches.len() - 1].transcript;
        let mut about = last.about.clone();
        for earlier in stretches.iter().rev().skip(1).map(|stretch| &stretch.transcript.about) {
            about.branch = about.branch.or_else(|| earlier.branch.clone());
            if earlier.id == about.id {
                about.title = about.title.or_else(|| earlier.title.clone());
                about.goal = about.goal.or_else(|| earlier.goal.clone());
                about.handed_over = about.handed_over.or_else(|| earlier.handed_over.clone());
                about.started = earlier.started.or(about.started);
            }
        }
        about.title = given_title.cloned().or(about.title);
        about.is_scripted &= said.is_empty();
        // A fork begins with its own first message, whatever the times on those that it copied.
        if let Some(first) =
            said.iter().find(|said| said.typed_in == TypedIn::Here).filter(|first| first.message.position > 0)
        {
            about.started = first.message.sighting.time.or(about.started);
        }

        let is_interrupted = last.tally.is_interrupted;
        let mut session = Session::new(about.id.as_str().into(), last.source, Place::new(last.file.clone(), 0));
        (session.task, session.task_quotes) = task_of(&about, &said, &stretches);
        session.status = match &about.open_todos[..] {
            _ if is_interrupted => SessionStatus::Interrupted,
            [] => SessionStatus::Idle,
            _ => SessionStatus::InProgress,
        };
        (session.started, session.last_active) = (about.started, about.last_active);
        session.folder = owner.resume_in(&about.folders, about.last_folder.as_deref());
        session.trails = stretches.iter().map(|stretch| stretch.transcript.file.to_path_buf()).collect();
        session.trails.dedup();
        Self { session: Arc::new(session), about, said, is_interrupted, stretches }
    }

    /// The messages that were first typed here, oldest first.
    pub fn own_messages(&self) -> impl DoubleEndedIterator<Item = &Arc<Message>> {
        self.said.iter().filter(|said| said.typed_in == TypedIn::Here).map(|said| &said.message)
    }

    pub fn turn_count(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.turns.len()).sum()
    }

    /// The number of the turn in which a message was typed. Of several with the same words, `seen` tells which.
    pub fn turn_of(&self, id: CorrectionId, seen: &Sighting) -> Option<usize> {
        let closeness = |said: &&Said| {
            let own = &said.message.sighting;
            (own.place == seen.place, own.time == seen.time)
        };
        self.said.iter().filter(|said| said.message.id == id).max_by_key(closeness).map(|said| said.turn)
    }

    /// The transcript that holds a turn. The turn knows its line.
    pub fn file_of(&self, turn: usize) -> &Arc<Path> {
        let holder = self.pieces().find(|(before, stretch)| turn < before + stretch.turns.len());
        holder.map_or(&self.session.place.file, |(_, stretch)| &stretch.transcript.file)
    }

    /// Each stretch, after the number of turns that come before it.
    fn pieces(&self) -> impl Iterator<Item = (usize, &Stretch)> {
        self.stretches.iter().scan(0, |before, stretch| {
            *before += stretch.turns.len();
            Some((*before - stretch.turns.len(), stretch))
        })
    }

    /// The number here of a transcript's turn.
    pub(super) fn number_of(&self, transcript: i64, turn: usize) -> Option<usize> {
        self.pieces()
            .find(|(_, stretch)| stretch.transcript.id == transcript && stretch.turns.contains(&turn))
            .map(|(before, stretch)| before + turn - stretch.turns.start)
    }

    /// How many turns at its start are copies of another conversation's.
    pub(super) fn copied_turns(&self) -> usize {
        match self.said.iter().position(|said| said.typed_in != TypedIn::Original) {
            Some(0) => 0,
            Some(first_own) => self.said[first_own].turn,
            None if self.said.is_empty() => 0,
            None => self.turn_count(),
        }
    }

    pub(super) fn turns(&self, db: &Connection, numbers: Range<usize>) -> Result<Vec<Turn>> {
        let mut all = Vec::new();
        for (before, Stretch { transcript, turns, is_taken_back }) in self.pieces() {
            let within = |number: usize| turns.start + number.saturating_sub(before).min(turns.len());
            let wanted = within(numbers.start)..within(numbers.end);
            if !wanted.is_empty()
                && let Some(id) = stored::transcript_id(db, &transcript.name)?
            {
                let found = stored::turns(db, id, wanted)?;
                all.extend(found.into_iter().map(|turn| Turn { abandoned: turn.abandoned || *is_taken_back, ..turn }));
            }
        }
        Ok(all)
    }
}

/// Also gives the message that the task quotes, if it quotes one.
fn task_of(about: &About, said: &[Said], stretches: &[Stretch]) -> (Option<String>, Option<CorrectionId>) {
    let mut said: Vec<&Said> = said.iter().collect();
    said.sort_by_key(|said| (said.message.abandoned, said.typed_in != TypedIn::Here));
    let typed: Vec<&str> = said.iter().map(|said| said.message.text.as_str()).collect();
    let tallies = || stretches.iter().map(|stretch| &stretch.transcript.tally);
    let plan = tallies().rev().find_map(|tally| Some(tally.approved_plan.as_ref()?.heading.as_str()));
    let prompt = tallies().find_map(|tally| tally.prompt.as_deref());
    let (title, plan) = (about.title.as_deref().or(about.handed_over.as_deref()), plan.or(about.goal.as_deref()));
    let chosen = task::choose(title, plan, &typed, prompt);
    let is_given = (title.is_some() || plan.is_some()) && chosen == task::choose(title, plan, &[], None);
    let quoted = if is_given { None } else { said.get(task::opening(&typed).unwrap_or(0)) };
    (chosen, quoted.map(|said| said.message.id))
}
