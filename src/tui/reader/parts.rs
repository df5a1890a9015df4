//! How a turn looks: who speaks, and what they say. Its parts are each small enough to lay out within a frame.

use std::cell::OnceCell;
use std::collections::HashSet;

use jiff::Timestamp;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::calls;
use super::folds::Folds;
use super::window::Window;
use crate::agents;
use crate::index::Query;
use crate::model::clock::Clock;
use crate::model::id::MessageId;
use crate::model::message::Arrival;
use crate::model::turn::{CallStatus, ToolAction, ToolCall, Turn, TurnKind};
use crate::text::doc::{Para, Shape, Tone};
use crate::text::{self, rendered};
use crate::tui::widgets::theme::span;
use crate::tui::widgets::wrap;

/// A longer paragraph, such as a pasted log, becomes several parts.
const PART_BYTES: usize = 4000;

pub enum Part {
    /// An empty row before a turn.
    Gap,
    /// Words of ours, which no search marks.
    Label(Line<'static>),
    Call(Vec<Line<'static>>),
    /// It is laid out when it first comes into view.
    Prose(Para, OnceCell<Vec<Line<'static>>>),
}

impl Part {
    /// There is one at least. `width` must be the one that the part was made for.
    pub fn rows(&self, width: usize) -> &[Line<'static>] {
        static EMPTY: [Line; 1] = [Line { style: ratatui::style::Style::new(), alignment: None, spans: Vec::new() }];
        match self {
            Self::Gap => &EMPTY,
            Self::Label(row) => std::slice::from_ref(row),
            Self::Call(rows) => rows,
            Self::Prose(para, rows) => rows.get_or_init(|| wrap::para(para, Some(para), width)),
        }
    }

    /// Says without laying it out whether any of the query is in it.
    pub fn holds(&self, query: &Query) -> bool {
        match self {
            Self::Gap | Self::Label(_) => false,
            Self::Call(_) => true,
            Self::Prose(para, _) => [&para.lead, &para.text].iter().any(|words| !query.highlights(words).is_empty()),
        }
    }
}

/// All that the look of a turn depends on.
pub struct Setting<'a> {
    pub window: &'a Window,
    pub folds: &'a Folds,
    /// The messages that stand as corrections.
    pub kept: &'a HashSet<MessageId>,
    pub clock: &'a Clock,
    pub width: usize,
}

impl Setting<'_> {
    /// The turn must be in the window. There is one part at least.
    pub fn parts(&self, number: usize) -> Vec<Part> {
        let turn = &self.window.slice(number..number + 1)[0];
        let heading = self.heading(number, turn);
        // Tool calls stay close to the words that lead to them.
        let has_gap = number > 0 && (heading.is_some() || self.window.run_of(number).is_none());
        let mut parts: Vec<Part> = has_gap.then_some(Part::Gap).into_iter().chain(heading.map(Part::Label)).collect();
        match (&turn.kind, self.window.run_of(number)) {
            (_, Some(run)) => {
                let is_open = self.folds.is_run_open(run.start);
                if run.start == number {
                    parts.push(Part::Label(calls::summary(self.window.slice(run), is_open, self.width)));
                }
                if is_open || self.folds.is_hit(number) {
                    parts.extend(self.unfolded(turn));
                }
            }
            (TurnKind::Call(call), None) => {
                parts.push(Part::Label(span(proposal(call), Tone::Accent).into()));
                parts.extend(self.prose(&turn.text));
            }
            (TurnKind::Compaction, _) if !self.folds.is_summary_open(number) => {}
            (TurnKind::Interruption, _) => {}
            _ => parts.extend(self.prose(&turn.text)),
        }
        if parts.iter().all(|part| matches!(part, Part::Gap)) {
            parts.push(Part::Label(span("(no words)", Tone::Dim).into()));
        }
        parts
    }

    /// A turn of a run that is open: a call, or a subagent's prompt or answer.
    fn unfolded(&self, turn: &Turn) -> Vec<Part> {
        if let Some(call) = turn.call() {
            return vec![Part::Call(calls::rows(
                call,
                &turn.text,
                &self.window.conversation.about.folders,
                self.width,
            ))];
        }
        let mut paras = rendered::markdown(&turn.text, self.width.saturating_sub(calls::INDENT)).paras;
        paras.iter_mut().for_each(|para| para.depth += calls::INDENT as u8 / 2);
        let words = paras.into_iter().flat_map(divided).map(|para| Part::Prose(para, OnceCell::new()));
        std::iter::once(Part::Label(span(format!("  {}", turn.label("You")), Tone::Dim).into())).chain(words).collect()
    }

    /// The agent's answers and calls, and its subagents' work, stand under one heading until someone else speaks.
    fn heading(&self, number: usize, turn: &Turn) -> Option<Line<'static>> {
        let is_agents =
            |turn: &Turn| turn.by_subagent || matches!(turn.kind, TurnKind::Answer { .. } | TurnKind::Call(_));
        let goes_on =
            self.window.before(number).is_some_and(|last| is_agents(last) && last.abandoned == turn.abandoned);
        let agent = agents::of(self.window.conversation.session.source).map_or("Agent", |agent| agent.title());
        let label = turn.label("You");
        let (speaker, note, filler) = match &turn.kind {
            _ if is_agents(turn) && goes_on => return None,
            TurnKind::Recap if !turn.by_subagent => (span(agent, Tone::Title), "recap", " "),
            TurnKind::Typed { arrival, .. } => {
                (Span { style: span("", Tone::Good).style.bold(), content: label.into() }, how(*arrival), "─")
            }
            TurnKind::Prompt if !turn.by_subagent => (span(label, Tone::Strong), "not typed", "─"),
            TurnKind::Interruption if !turn.by_subagent => (span(format!("✗ {label}"), Tone::Bad), "", " "),
            TurnKind::Compaction if !turn.by_subagent && turn.text.is_empty() => {
                (span(label, Tone::Caution), "no summary was recorded", "┄")
            }
            TurnKind::Compaction if !turn.by_subagent => {
                let mark = if self.folds.is_summary_open(number) { "▾" } else { "▸" };
                (span(format!("{mark} {label}"), Tone::Caution), "from here the agent had only a summary", "┄")
            }
            _ => (span(agent, Tone::Title), "", " "),
        };
        let is_kept = matches!(&turn.kind, TurnKind::Typed { id, .. } if self.kept.contains(id));
        let notes = [
            (if turn.abandoned { "taken back" } else { "" }, Tone::Caution),
            (if is_kept { "✓ kept as a correction" } else { "" }, Tone::Good),
            (note, Tone::Dim),
        ];
        let mut row = Line::from(speaker);
        for (words, tone) in notes.into_iter().filter(|(words, _)| !words.is_empty()) {
            if row.width() + 3 + words.width() <= self.width {
                row.extend([span(" · ", Tone::Dim), span(words, tone)]);
            }
        }
        let time = turn.time.map(|time| format!(" {}", moment(time, filler == " ", self.clock))).unwrap_or_default();
        if let Some(room) = self.width.checked_sub(row.width() + 1 + time.width()) {
            row += span(format!(" {}{time}", filler.repeat(room)), Tone::Dim);
        }
        Some(row)
    }

    fn prose(&self, markdown: &str) -> impl Iterator<Item = Part> + use<> {
        let paras = rendered::markdown(markdown, self.width).paras;
        paras.into_iter().flat_map(divided).map(|para| Part::Prose(para, OnceCell::new()))
    }
}

fn how(arrival: Arrival) -> &'static str {
    match arrival {
        Arrival::Turn | Arrival::Interruption | Arrival::Command => "",
        Arrival::Queued => "while the agent worked",
        Arrival::Rejection => "refusing a tool call",
        Arrival::Answer => "answering its question",
    }
}

fn proposal(call: &ToolCall) -> &'static str {
    match (call.action, call.outcome.status) {
        (ToolAction::Plan, CallStatus::Succeeded) => "Proposed a plan, which you approved",
        (ToolAction::Plan, _) => "Proposed a plan",
        _ => "Asked you",
    }
}

/// `4 Oct 09:30`, with its year if that is not this one. A reply follows a message that has the date, so it needs none.
fn moment(time: Timestamp, is_reply: bool, clock: &Clock) -> String {
    let format = match clock.date(time).year() == clock.date(clock.now).year() {
        _ if is_reply => "%H:%M",
        true => "%-d %b %H:%M",
        false => "%-d %b %Y %H:%M",
    };
    clock.zone.to_datetime(time).strftime(format).to_string()
}

/// Cuts a long paragraph at the ends of lines, or else at spaces.
fn divided(mut para: Para) -> Vec<Para> {
    if para.text.len() <= PART_BYTES {
        return vec![para];
    }
    let (whole, styles) = (std::mem::take(&mut para.text), std::mem::take(&mut para.styles));
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < whole.len() {
        let most = &whole[start..whole.floor_char_boundary(start + PART_BYTES)];
        let space = most.rfind('\n').or(most.rfind(' ')).filter(|_| start + most.len() < whole.len());
        let end = start + space.unwrap_or(most.len());
        let within = styles[styles.partition_point(|(bytes, _)| bytes.end <= start)..].iter();
        let within = within.take_while(|(bytes, _)| bytes.start < end);
        let styles = within.map(|(bytes, style)| (bytes.start.max(start) - start..bytes.end.min(end) - start, *style));
        pieces.push(Para { text: whole[start..end].to_owned(), styles: styles.collect(), ..para.clone() });
        start = end + usize::from(space.is_some());
        // The rest of an item hangs under its marker.
        if matches!(para.shape, Shape::Bullet | Shape::Numbered(_)) {
            (para.shape, para.depth) = (Shape::Text, para.depth + 1);
        }
        (para.gap_above, para.lead) = (false, String::new());
    }
    pieces
}

/// The start of `words` on one line, without Markdown's marks.
pub fn first_words(words: &str, width: usize) -> String {
    let start = &words[..words.floor_char_boundary(8 * width)];
    text::shorten(
        &text::collapse(&text::join(rendered::markdown(start, 0).paras.iter().map(|para| &para.text), " ")),
        width,
    )
}
