//! One conversation, which may run through several transcripts.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Result};

use super::layout::{Layout, Said, Stretch};
use super::owner::Owner;
use super::stored;
use super::summary::Summary;
use crate::agents::transcript::{About, Transcript};
use crate::agents::{self, Agent};
use crate::files::place::Place;
use crate::model::correction::CorrectionId;
use crate::model::job::{self, Job, Names};
use crate::model::session::{Session, SessionStatus};
use crate::model::turn::Turn;

/// All that is known of a conversation without its turns and messages, which the index gives on demand.
/// Turns are numbered from 0, and a subagent's are among them.
#[derive(Clone, Debug, PartialEq)]
pub struct Conversation {
    pub session: Arc<Session>,
    pub about: Arc<About>,
    pub summary: Summary,
    pub(super) layout: Layout,
    /// The layout's stretches with the subagents' among them. Empty where it has no subagents.
    spliced: Vec<Stretch>,
}

/// Some of a conversation's turns, for reading them again from their transcript.
pub struct Part {
    pub agent: &'static dyn Agent,
    pub transcript: Transcript,
    /// Differs for each transcript.
    pub id: i64,
    /// As the transcript numbers them.
    pub turns: Range<usize>,
    /// The conversation's number for the first of them.
    pub first_turn: usize,
    pub is_subagent: bool,
}

/// What the transcripts say of the conversation, where the later ones know best.
pub fn about(layout: &Layout) -> Arc<About> {
    let mut about = layout.last().about.clone();
    for earlier in layout.stretches.iter().rev().skip(1).map(|stretch| &stretch.transcript.about) {
        let about = Arc::make_mut(&mut about);
        about.branch = about.branch.take().or_else(|| earlier.branch.clone());
        if earlier.id == about.id {
            about.title = about.title.take().or_else(|| earlier.title.clone());
            about.goal = about.goal.take().or_else(|| earlier.goal.clone());
            about.handed_over = about.handed_over.take().or_else(|| earlier.handed_over.clone());
            about.started = earlier.started.or(about.started);
        }
    }
    if layout.title.is_some() {
        Arc::make_mut(&mut about).title.clone_from(&layout.title);
    }
    about
}

pub(super) fn names(about: &About) -> Names<'_> {
    Names { title: about.title.as_deref(), goal: about.goal.as_deref(), handed_over: about.handed_over.as_deref() }
}

impl Conversation {
    /// What the latest of its `jobs` is, and the message that this quotes.
    pub fn task(&self, jobs: &[Job]) -> (Option<String>, Option<CorrectionId>) {
        job::latest_task(jobs, names(&self.about))
    }

    pub(super) fn new(layout: Layout, summary: Summary, owner: &Owner) -> Self {
        let mut about = about(&layout);
        if about.is_scripted && summary.first_message.is_some() {
            Arc::make_mut(&mut about).is_scripted = false;
        }
        // A fork begins with its own first message, whatever the times on those that it copied.
        if summary.forked_at.is_some() {
            Arc::make_mut(&mut about).started = summary.forked_at;
        }
        let last = layout.last();
        // A wrong clock must not keep a conversation the latest for ever.
        if about.last_active > Some(Timestamp::now() + SignedDuration::from_hours(24)) {
            let about = Arc::make_mut(&mut about);
            about.last_active = Transcript::in_file(last.file.to_path_buf()).and_then(|file| file.modified);
            about.started = about.started.min(about.last_active);
        }
        let mut session = Session::new(about.id.as_str().into(), last.source, Place::new(last.file.clone(), 0));
        (session.task, session.task_quotes) = (summary.task.clone(), summary.task_quotes);
        session.status = match &about.open_todos[..] {
            _ if summary.is_interrupted => SessionStatus::Interrupted,
            [] => SessionStatus::Idle,
            _ => SessionStatus::InProgress,
        };
        (session.started, session.last_active) = (about.started, about.last_active);
        session.folder = owner.resume_in(&about.folders, about.last_folder.as_deref());
        let spliced = if layout.subagents.is_empty() { Vec::new() } else { layout.spliced(&summary.subagent_starts) };
        Self { session: Arc::new(session), about, summary, layout, spliced }
    }

    /// A detached checkout has none.
    pub fn branch(&self) -> Option<&str> {
        self.about.branch.as_deref().filter(|branch| *branch != "HEAD")
    }

    pub(super) fn stretches(&self) -> &[Stretch] {
        if self.spliced.is_empty() { &self.layout.stretches } else { &self.spliced }
    }

    pub fn turn_count(&self) -> usize {
        self.stretches().iter().map(|stretch| stretch.turns.len()).sum()
    }

    /// The transcript that holds a turn. The turn knows its line.
    pub fn file_of(&self, turn: usize) -> &Arc<Path> {
        let holder = self.numbered_stretches().find(|(before, stretch)| turn < before + stretch.turns.len());
        holder.map_or(&self.session.place.file, |(_, stretch)| &stretch.transcript.file)
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        self.numbered_stretches().filter_map(|(first_turn, Stretch { transcript: stored, turns, .. })| {
            Some(Part {
                agent: agents::of(stored.source)?,
                transcript: Transcript {
                    part: stored.part.to_string(),
                    ..Transcript::in_file(stored.file.to_path_buf())?
                },
                id: stored.id,
                turns: turns.clone(),
                first_turn,
                is_subagent: stored.parent.is_some(),
            })
        })
    }

    /// Each stretch, after the number of turns that come before it.
    pub(super) fn numbered_stretches(&self) -> impl Iterator<Item = (usize, &Stretch)> {
        self.stretches().iter().scan(0, |before, stretch| {
            *before += stretch.turns.len();
            Some((*before - stretch.turns.len(), stretch))
        })
    }

    /// The number here of a transcript's turn.
    pub(super) fn number_of(&self, turn_id: i64) -> Option<usize> {
        let (transcript, turn) = stored::split(turn_id);
        self.numbered_stretches()
            .find(|(_, stretch)| stretch.transcript.id == transcript && stretch.turns.contains(&turn))
            .map(|(before, stretch)| before + turn - stretch.turns.start)
    }

    pub(super) fn read_turns(&self, db: &Connection, numbers: Range<usize>) -> Result<Vec<Turn>> {
        let mut all = Vec::new();
        for (before, Stretch { transcript, turns, is_taken_back }) in self.numbered_stretches() {
            let within = |number: usize| turns.start + number.saturating_sub(before).min(turns.len());
            let wanted = within(numbers.start)..within(numbers.end);
            if !wanted.is_empty() {
                let found = stored::turns(db, transcript.id, wanted)?;
                all.extend(found.into_iter().map(|turn| Turn { abandoned: turn.abandoned || *is_taken_back, ..turn }));
            }
        }
        Ok(all)
    }

    pub(super) fn read_said(&self, db: &Connection) -> Result<Vec<Said>> {
        self.layout.said(db, self.stretches())
    }
}
