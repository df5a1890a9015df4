//! Trying a guard on past conversations.
//!
//! The index keeps only the start of a command and none of an edit, so the steps come from the transcripts themselves.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::judge::{Armed, Memory, Setting, Step, judge};
use crate::agents::transcript::{Deed, Found};
use crate::files::jsonl::Reading;
use crate::files::trust;
use crate::index::{Conversation, Part};
use crate::model::source::Source;
use crate::model::turn::{CallStatus, TurnKind};
use crate::rules::guard::Spec;
use crate::text;
use crate::text::problem::Result;

/// One past conversation, as guards would have seen it. Nothing in it is masked, so it is never stored.
#[derive(Clone, Debug)]
pub struct Past {
    pub source: Source,
    pub session: String,
    /// The checkouts that it worked in.
    pub roots: Vec<PathBuf>,
    pub steps: Vec<PastStep>,
}

#[derive(Clone, Debug)]
pub struct PastStep {
    pub step: Step,
    pub turn: usize,
    pub time: Option<Timestamp>,
    /// False for a call that the user or a hook refused.
    pub was_taken: bool,
    pub branch: Option<String>,
    pub subagent: String,
}

/// What a guard would have done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "replay")]
pub struct Replay {
    /// How many were replayed.
    pub conversations: usize,
    /// How many typed messages they have.
    pub turns: usize,
    /// In how many of those it would have fired.
    pub conversations_hit: usize,
    pub turns_hit: usize,
    /// Newest first.
    pub hits: Vec<Hit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Hit {
    pub source: Source,
    pub session: String,
    #[schemars(with = "Option<String>")]
    pub time: Option<Timestamp>,
    /// The command or the file, or the start of the answer at a stop. It is masked.
    pub text: String,
    /// Its number in the conversation, from 0.
    pub turn: usize,
    /// How many messages came before it.
    #[serde(skip)]
    messages: usize,
}

impl Replay {
    pub fn sentence(&self) -> String {
        let of = |part: usize, whole: usize, noun: &str| format!("{part} of {}", text::count(whole, noun));
        match self.hits.len() {
            0 => format!("It would not have fired in {}.", text::count(self.conversations, "conversation")),
            hits => format!(
                "It would have fired {}: in {}, and {}.",
                text::times(hits),
                of(self.conversations_hit, self.conversations, "conversation"),
                of(self.turns_hit, self.turns.max(self.turns_hit), "turn"),
            ),
        }
    }
}

pub fn replay(history: &[Past], spec: &Spec) -> Result<Replay> {
    spec.check()?;
    let guards = [Armed::new("", spec)?];
    let mut hits: Vec<Hit> = history.par_iter().flat_map_iter(|past| hits_in(past, &guards)).collect();
    // A fork or a resumed conversation repeats its original's calls.
    let mut seen = HashMap::new();
    hits.retain(|hit| {
        hit.time.is_none() || *seen.entry((hit.time, hit.text.clone())).or_insert(hit.session.clone()) == hit.session
    });
    hits.sort_by_key(|hit| Reverse((hit.time, hit.turn)));
    Ok(Replay {
        conversations: history.len(),
        turns: history.iter().flat_map(|past| &past.steps).filter(|past| past.step == Step::Message).count(),
        conversations_hit: hits.iter().map(|hit| &hit.session).collect::<HashSet<_>>().len(),
        turns_hit: hits.iter().map(|hit| (&hit.session, hit.messages)).collect::<HashSet<_>>().len(),
        hits,
    })
}

fn hits_in(past: &Past, guards: &[Armed]) -> Vec<Hit> {
    let (mut memory, mut hits, mut messages) = (Memory::default(), Vec::new(), 0);
    for PastStep { step, turn, time, was_taken, branch, subagent } in &past.steps {
        messages += usize::from(*step == Step::Message);
        // The records name only the branch of the conversation's own checkout.
        let is_own = |folder: &Path| past.roots.iter().any(|root| folder.starts_with(root)) || trust::is_plain(folder);
        let branch_in = |folder: &Path| branch.clone().filter(|_| is_own(folder));
        let ruling = judge(guards, &memory, step, &Setting { subagent, branch_in: &branch_in });
        hits.extend(ruling.firings.into_iter().map(|firing| Hit {
            source: past.source,
            session: past.session.clone(),
            time: *time,
            text: firing.text,
            turn: *turn,
            messages,
        }));
        memory = if *was_taken { ruling.if_taken } else { ruling.if_stopped };
    }
    hits
}

/// `roots` are the workspace's checkouts.
pub fn history(conversations: &[Arc<Conversation>], roots: &[PathBuf], zone: &TimeZone) -> Vec<Past> {
    let past = |conversation: &Arc<Conversation>| {
        // A conversation from another machine or a removed worktree had a checkout that is not here.
        let top = conversation.about.folders.iter().min_by_key(|folder| folder.as_os_str().len());
        let elsewhere = top.filter(|folder| !roots.iter().any(|root| folder.starts_with(root)));
        let roots: Vec<PathBuf> = roots.iter().chain(elsewhere).cloned().collect();
        let (session, steps) = (&conversation.session, steps_of(conversation, &roots, zone));
        Past { source: session.source, session: session.id.to_string(), roots, steps }
    };
    conversations.par_iter().with_max_len(1).map(past).collect()
}

/// What a replay needs of a turn.
struct Recorded {
    kind: TurnKind,
    time: Option<Timestamp>,
    by_subagent: bool,
    /// The start of an answer.
    text: String,
    deed: Option<Box<Deed>>,
}

fn steps_of(conversation: &Conversation, roots: &[PathBuf], zone: &TimeZone) -> Vec<PastStep> {
    let (mut steps, mut transcripts) = (Vec::<PastStep>::new(), HashMap::new());
    let (mut stop, mut branch): (Option<PastStep>, Option<String>) = (None, None);
    for part in conversation.parts() {
        let turns = transcripts.entry(part.id).or_insert_with(|| read(&part, zone));
        for (turn, recorded) in (part.first_turn..).zip(turns.get_mut(part.turns.clone()).unwrap_or_default()) {
            let is_own = !part.is_subagent && !recorded.by_subagent;
            let subagent = if is_own { String::new() } else { part.id.to_string() };
            let past =
                |step, was_taken, branch| PastStep { step, turn, time: recorded.time, was_taken, branch, subagent };
            match (&recorded.kind, recorded.deed.take()) {
                (TurnKind::Call(call), Some(deed)) => {
                    (stop, branch) = (stop.filter(|_| !is_own), deed.branch);
                    let step = Step::of(deed.action, deed.folder.as_deref().unwrap_or(Path::new("")), roots);
                    steps.push(past(step, call.outcome.status != CallStatus::Refused, branch.clone()));
                }
                _ if !is_own => {}
                (TurnKind::Typed { .. }, _) => {
                    steps.extend(stop.take().into_iter().chain([past(Step::Message, true, None)]))
                }
                (TurnKind::Prompt, _) => steps.extend(stop.take()),
                (TurnKind::Answer { .. }, _) => {
                    stop = Some(past(Step::Stop { answer: std::mem::take(&mut recorded.text) }, true, branch.clone()));
                }
                (TurnKind::Call(_) | TurnKind::Interruption, _) => stop = None,
                _ => {}
            }
        }
    }
    steps.extend(stop);
    steps
}

/// A transcript that cannot be read has no steps. The index has warned of it already.
fn read(part: &Part, zone: &TimeZone) -> Vec<Recorded> {
    let (mut turns, mut reading) = (Vec::<Recorded>::new(), Reading::of(&part.transcript.file, zone));
    reading.wants_deeds = true;
    let read = part.agent.read(&part.transcript, None, &mut reading, &mut |found| match found {
        Found::Restart => turns.clear(),
        Found::Turn { turn, .. } => {
            let text = if matches!(turn.kind, TurnKind::Answer { .. }) {
                text::safe_start(&turn.text, 200)
            } else {
                String::new()
            };
            turns.push(Recorded { kind: turn.kind, time: turn.time, by_subagent: turn.by_subagent, text, deed: None });
        }
        Found::Outcome { call, outcome } => {
            if let Some(Recorded { kind: TurnKind::Call(call), .. }) = turns.get_mut(call) {
                call.outcome = outcome;
            }
        }
        Found::Abandoned(_) => {}
    });
    for deed in read.map(|read| read.deeds).unwrap_or_default() {
        if let Some(turn) = turns.get_mut(deed.turn) {
            turn.deed = Some(deed.into());
        }
    }
    turns
}
