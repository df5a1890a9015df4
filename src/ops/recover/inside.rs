//! What `/recover` and `/start` need, which run inside the agent that reads their report.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::index::{Conversation, Query};
use crate::model::job;
use crate::model::session::Session;
use crate::model::task::{self, Intent};
use crate::model::turn::{CallStatus, ToolAction, Turn, TurnKind};
use crate::ops::context::Context;
use crate::report::ReportRequest;
use crate::report::snapshot::Snapshot;
use crate::{agents, shell};

/// A conversation that is asking now, or that did no more than ask, is among so many of the latest.
const LATEST: usize = 3;
/// A longer conversation has work of its own, whatever its turns are.
const MOST_TURNS: usize = 500;
const MOST_RELATED: usize = 3;
/// Of a long task, only so many words are looked up.
const MOST_WORDS: usize = 12;

/// Passes over the conversation that is asking, since a report on the request for it would be of no use.
/// One that has edited or compacted has work of its own to recover.
pub fn pass_over_asker(context: &Context, snapshot: &Snapshot, request: &mut ReportRequest) {
    let variables = agents::ALL.iter().filter_map(|agent| context.workspace.homes.variable(agent.session_variable()?));
    pass_over_askers(context, snapshot, &variables.collect::<Vec<_>>(), request);
}

/// `ids` name conversations that are known to be asking. Others are told by their turns.
pub(super) fn pass_over_askers(context: &Context, snapshot: &Snapshot, ids: &[PathBuf], request: &mut ReportRequest) {
    for (age, conversation) in snapshot.conversations.all.iter().enumerate() {
        let is_named = ids.iter().any(|id| id.as_os_str() == &*conversation.session.id);
        if !is_named && (age >= LATEST || conversation.turn_count() > MOST_TURNS) {
            continue;
        }
        let (id, end) = (conversation.session.id.to_string(), conversation.turn_count());
        let turns = context.index.turns(conversation, end.saturating_sub(MOST_TURNS)..end);
        let is_asking = is_named || turns.iter().rev().map_while(pending_command).any(runs_us);
        match end > MOST_TURNS || turns.iter().any(is_own_work) {
            false if is_asking || only_asked(&turns) => request.passed_over.push(id),
            // Another conversation may be more recent, but this one means its own work.
            true if is_named && age > 0 && request.new_task.is_none() => {
                let current = super::report::current_session(context, snapshot, request);
                if current.is_ok_and(|current| current.is_some_and(|current| current.source.is_transcript())) {
                    request.session.get_or_insert(id);
                }
            }
            _ => {}
        }
    }
}

fn is_own_work(turn: &Turn) -> bool {
    match &turn.kind {
        TurnKind::Call(call) => call.action == ToolAction::Edit && call.outcome.status != CallStatus::Refused,
        kind => *kind == TurnKind::Compaction,
    }
}

/// The text of a call that has no result yet.
fn pending_command(turn: &Turn) -> Option<&str> {
    matches!(&turn.kind, TurnKind::Call(call) if call.outcome.status == CallStatus::Unknown).then_some(&turn.text)
}

fn runs_us(line: &str) -> bool {
    line.contains("dwp-tui")
        && shell::parse(line).commands.iter().any(|command| command.program().starts_with("dwp-tui"))
}

/// Whether it fetched a report, and was asked for nothing else.
fn only_asked(turns: &[Turn]) -> bool {
    let fetches = |turn: &Turn| match &turn.kind {
        TurnKind::Call(call) => call.action == ToolAction::Run && runs_us(&turn.text),
        TurnKind::Typed { .. } | TurnKind::Prompt => task::asks_for_the_report(&turn.text),
        _ => false,
    };
    let is_asked_for = |job: &job::Job| job.opening.as_ref().is_some_and(|opening| opening.intent >= Intent::Question);
    turns.iter().any(fetches) && !job::split(turns.iter().enumerate()).iter().any(is_asked_for)
}

/// The conversations that say most about the request's new task. A rare word counts for more than a common one.
pub fn related(context: &Context, snapshot: &Snapshot, request: &ReportRequest) -> Vec<Arc<Session>> {
    let mut words = request.new_task.as_deref().map(task::telling_words).unwrap_or_default();
    words.truncate(MOST_WORDS);
    let total = snapshot.conversations.all.len() as f64;
    let mut scores: HashMap<*const Conversation, (f64, usize)> = HashMap::new();
    for word in &words {
        let query = Query::new(word);
        let found = context.index.matches(&snapshot.conversations, &query);
        let idf = (1.0 + total / found.len() as f64).ln();
        for (conversation, turns) in found {
            let is_in_task = !query.highlights(conversation.session.task_label()).is_empty();
            let (score, held) = scores.entry(Arc::as_ptr(&conversation)).or_default();
            *score += idf * (f64::from(u8::from(is_in_task)) * 3.0 + (turns.len() as f64).ln_1p());
            *held += 1;
        }
    }
    let scored = snapshot.conversations.all.iter().filter_map(|one| {
        let (score, held) = *scores.get(&Arc::as_ptr(one))?;
        (2 * held > words.len() && !request.passes_over(&one.session)).then_some((score, &one.session))
    });
    let mut best: Vec<_> = scored.collect();
    best.sort_by(|one, other| other.0.total_cmp(&one.0));
    best.into_iter().take(MOST_RELATED).map(|(_, session)| session.clone()).collect()
}
