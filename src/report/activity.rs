//! A conversation as records to list: every message and answer whole, and each run of tool calls as one line.

use std::sync::Arc;

use crate::files::place::Place;
use crate::model::session::{Activity, ActivityKind};
use crate::model::turn::{CallStatus, ToolAction, ToolCall, Turn, TurnKind};
use crate::text;

const CALLS_NAMED: usize = 4;
const SUBJECT_WIDTH: usize = 70;

/// `turns` come in order, each with the place where it is recorded.
pub fn records(turns: impl Iterator<Item = (Turn, Place)>) -> Vec<Activity> {
    let mut records = Vec::new();
    // Of a subagent, only what it did is the conversation's.
    let mut turns = turns.filter(|(turn, _)| !turn.by_subagent || turn.call().is_some()).peekable();
    while let Some((turn, place)) = turns.next() {
        let taken_back = if turn.abandoned { " (taken back)" } else { "" };
        let spoken = || format!("{}{taken_back}: {}", turn.label("User"), turn.text);
        let (words, kind) = match &turn.kind {
            TurnKind::Typed { id, .. } => (spoken(), ActivityKind::Said(*id)),
            TurnKind::Compaction if turn.text.is_empty() => {
                ("Conversation compacted".to_owned(), ActivityKind::Routine)
            }
            TurnKind::Prompt | TurnKind::Answer { .. } | TurnKind::Recap | TurnKind::Compaction => {
                (spoken(), ActivityKind::Markdown)
            }
            TurnKind::Interruption => ("Interrupted by the user".to_owned(), ActivityKind::Routine),
            TurnKind::Call(_) => {
                let more = std::iter::from_fn(|| turns.next_if(|(next, _)| matches!(next.kind, TurnKind::Call(_))));
                (
                    folded(&std::iter::once(turn.clone()).chain(more.map(|(call, _)| call)).collect::<Vec<_>>()),
                    ActivityKind::Routine,
                )
            }
        };
        records.push(Activity { time: turn.time, text: Arc::from(words), place, kind });
    }
    records
}

/// `Bash: cargo test (failed)`.
pub fn call_line(call: &ToolCall, subject: &str) -> String {
    let status = match call.outcome.status {
        CallStatus::Failed => " (failed)",
        CallStatus::Refused => " (refused)",
        _ if call.outcome.failure_line.is_some() && call.outcome.commits.is_empty() => {
            " (its output tells of a failure)"
        }
        CallStatus::Succeeded | CallStatus::Unknown => "",
    };
    let subject = match call.action {
        ToolAction::Edit => text::join(subject.lines().filter_map(|path| path.rsplit(['/', '\\']).next()), ", "),
        _ => text::collapse(&subject[..subject.floor_char_boundary(SUBJECT_WIDTH * 8)]),
    };
    text::join([&call.tool, &text::shorten(&subject, SUBJECT_WIDTH)], ": ") + status
}

/// In a long run, the calls that changed or ran something say more than those that only looked.
fn folded(run: &[Turn]) -> String {
    let calls: Vec<(&ToolCall, &str)> = run
        .iter()
        .filter_map(|turn| if let TurnKind::Call(call) = &turn.kind { Some((call, &*turn.text)) } else { None })
        .collect();
    if let [(call, subject)] = calls[..] {
        return call_line(call, subject);
    }
    let acts = |call: &ToolCall| call.action != ToolAction::Other || call.outcome.status == CallStatus::Refused;
    let any_acts = calls.iter().any(|(call, _)| acts(call));
    let mut lines: Vec<String> = calls
        .iter()
        .filter(|(call, _)| acts(call) || !any_acts)
        .map(|(call, subject)| call_line(call, subject))
        .collect();
    lines.dedup();
    let earlier = lines.len().saturating_sub(CALLS_NAMED);
    let named = text::join(&lines[earlier..], "; ");
    format!("{}, {} {named}", text::count(calls.len(), "tool call"), if earlier > 0 { "ending with" } else { "with" })
}
