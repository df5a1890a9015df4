//! How tool calls look: a run of them in one row, and each by itself.

use std::path::PathBuf;

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::window::foldable_call;
use crate::files::place::relative_paths;
use crate::model::turn::{CallStatus, ToolAction, ToolCall, Turn, TurnKind};
use crate::text::doc::Tone;
use crate::text::{self, count};
use crate::tui::widgets::theme::{self, span};
use crate::tui::widgets::wrap;

pub const INDENT: usize = 4;
const NAME_WIDTH: usize = 32;
const ERRAND_WIDTH: usize = 36;

/// `▸ 5 tool calls · Read ×3, Edit, Bash · edited tides.rs · 1 failed`. A subagent's errand is named by its prompt.
pub fn summary(run: &[Turn], is_open: bool, width: usize) -> Line<'static> {
    let calls = || run.iter().filter_map(foldable_call);
    let tools = tally(calls().map(|call| &*call.tool));
    let tools =
        tools.iter().map(|(tool, times)| if *times > 1 { format!("{tool} ×{times}") } else { tool.to_string() });
    let changes_files = |call: &ToolCall| {
        call.action == ToolAction::Edit && !matches!(call.outcome.status, CallStatus::Failed | CallStatus::Refused)
    };
    let edits = run.iter().filter(|turn| foldable_call(turn).is_some_and(changes_files));
    let files = tally(edits.flat_map(|turn| turn.text.lines()).filter_map(|path| path.rsplit(['/', '\\']).next()));
    let commits = calls().flat_map(|call| &call.outcome.commits).map(|commit| &commit.id);
    let after = |verb: &str, things: String| if things.is_empty() { things } else { format!("{verb} {things}") };
    let calls_made = count(calls().count(), "tool call");
    let name = match run[0].kind {
        _ if !run[0].by_subagent => calls_made.clone(),
        TurnKind::Prompt => format!("Subagent “{}”", text::safe_start(&run[0].text, ERRAND_WIDTH)),
        _ => "Subagent".to_owned(),
    };
    let words = [
        format!("{} {name}", if is_open { "▾" } else { "▸" }),
        if run[0].by_subagent { calls_made } else { text::join(tools, ", ") },
        after("committed", text::join(commits, ", ")),
        after("edited", text::join(files.iter().map(|(file, _)| file), ", ")),
    ];
    let trouble =
        [(CallStatus::Failed, "failed"), (CallStatus::Refused, "refused")].map(|(status, word)| {
            match calls().filter(|call| call.outcome.status == status).count() {
                0 => String::new(),
                times => format!(" · {times} {word}"),
            }
        });
    let trouble = trouble.concat();
    let words = text::shorten(&text::join(words, " · "), width.saturating_sub(trouble.width()));
    Line::from(vec![span(words, Tone::Dim), span(trouble, Tone::Bad)])
}

/// Each name once, in order of first use, with how often it came. Only as many as could fit a row are kept.
fn tally<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(&'a str, usize)> {
    const KEPT: usize = 40;
    let mut tally: Vec<(&str, usize)> = Vec::new();
    for name in names {
        match tally.iter().position(|(known, _)| *known == name) {
            Some(at) => tally[at].1 += 1,
            None if tally.len() < KEPT => tally.push((name, 1)),
            None => {}
        }
    }
    tally
}

/// One call, with its whole command. Paths in `folders` are made relative to them.
pub fn rows(call: &ToolCall, subject: &str, folders: &[PathBuf], width: usize) -> Vec<Line<'static>> {
    let (mark, fate) = match call.outcome.status {
        CallStatus::Succeeded => (span("✓", Tone::Good), ""),
        CallStatus::Failed => (span("✗", Tone::Bad), "  failed"),
        CallStatus::Refused => (span("✗", Tone::Bad), "  refused"),
        CallStatus::Unknown => (span("·", Tone::Dim), ""),
    };
    let subject = folders.first().map_or(subject.to_owned(), |folder| relative_paths(subject, folder));
    let commits = call.outcome.commits.iter().map(|commit| format!("\ncommitted {} {}", commit.id, commit.subject));
    let opened = call.outcome.pull_requests.iter().map(|address| format!("\nopened {address}"));
    let (name, results) = (text::shorten(&call.tool, NAME_WIDTH) + " ", commits.chain(opened).collect::<String>());
    let error = call.outcome.error.as_ref().map(|error| format!("\n{error}")).unwrap_or_default();
    let parts = [
        (&*name, Tone::Strong),
        (subject.trim(), Tone::Plain),
        (fate, Tone::Bad),
        (&error, Tone::Dim),
        (&results, Tone::Good),
    ];
    let mut rows = wrap::flow(&parts.map(|(words, tone)| (words, theme::style(tone))), width.saturating_sub(INDENT));
    for (at, row) in rows.iter_mut().enumerate() {
        let margin = if at == 0 { mark.clone() } else { Span::from(" ") };
        row.spans.splice(0..0, ["  ".into(), margin, " ".into()]);
    }
    rows
}
