//! How a conversation and a hit look in the list.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::entry::Entry;
use crate::index::{Conversation, Hit, Projects, Query};
use crate::model::clock::Clock;
use crate::model::session::Waiting;
use crate::model::turn::Role;
use crate::text::doc::Tone;
use crate::text::rendered::without_marks;
use crate::text::{self, count};
use crate::tui::reader::{highlight, task_of};
use crate::tui::widgets::list::Row;
use crate::tui::widgets::theme::span;

/// What the list keeps for its own marks and padding.
const MARGINS: usize = 4;
const GAP: usize = 2;
/// A task keeps this much room before a column is dropped.
const LEAST_TASK: usize = 26;
const SPEAKER_WIDTH: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Waiting,
    Hits,
    Project,
    Branch,
    Agent,
    Date,
}

/// The widest that each column needs to be for a whole list, so that none shifts as it scrolls.
#[derive(Default)]
pub struct Widths([usize; 6]);

impl Widths {
    pub fn of(entries: &[Entry], projects: Projects, clock: &Clock) -> Self {
        let mut widths = [0; 6];
        for entry in entries.iter().filter(|entry| entry.is_conversation()) {
            for column in COLUMNS.into_iter().filter(|column| *column != Column::Project || projects == Projects::All) {
                widths[column as usize] = widths[column as usize].max(cell(column, entry, clock).width());
            }
        }
        Self(widths)
    }

    /// Names are cut before anything is dropped, and then the least telling column goes first.
    fn within(&self, width: usize) -> [usize; 6] {
        let mut widths = self.0;
        widths[Column::Branch as usize] = widths[Column::Branch as usize].min((width / 4).saturating_sub(3).max(12));
        widths[Column::Project as usize] = widths[Column::Project as usize].min((width / 8).max(10));
        for column in [Column::Branch, Column::Agent, Column::Hits, Column::Project, Column::Date, Column::Waiting] {
            if taken(widths) + LEAST_TASK > width {
                widths[column as usize] = 0;
            }
        }
        widths
    }
}

const COLUMNS: [Column; 6] =
    [Column::Waiting, Column::Hits, Column::Project, Column::Branch, Column::Agent, Column::Date];

fn taken(widths: [usize; 6]) -> usize {
    widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum()
}

fn cell(column: Column, entry: &Entry, clock: &Clock) -> String {
    let conversation = entry.conversation();
    match column {
        Column::Waiting => {
            conversation.summary.waiting.filter(|_| entry.hit().is_none()).map_or("", Waiting::label).to_owned()
        }
        Column::Hits => entry.hit().map(|hit| count(hit.matching_turns, "hit")).unwrap_or_default(),
        Column::Project => project_of(conversation),
        Column::Branch => conversation.branch().unwrap_or_default().to_owned(),
        Column::Agent => conversation.session.source.name().to_owned(),
        Column::Date => clock.ago(conversation.session.last_active),
    }
}

fn project_of(conversation: &Conversation) -> String {
    let name = conversation.about.folders.first().and_then(|folder| folder.file_name());
    name.map(|name| text::safe_line(&name.to_string_lossy())).unwrap_or_default()
}

/// The whole row is laid out here, since the list would not mark the matches in its text.
pub fn row(entry: &Entry, query: &Query, widths: &Widths, width: usize, clock: &Clock) -> Row {
    let width = width.saturating_sub(MARGINS);
    let lead = match entry {
        Entry::Hit(hit) => hit_row(hit, query, width),
        Entry::Conversation(conversation, _) => {
            let widths = widths.within(width);
            let tone = match conversation.about.is_scripted || conversation.session.task.is_none() {
                _ if !query.is_empty() => Tone::Strong,
                true => Tone::Dim,
                false => Tone::Plain,
            };
            let mut spans = padded(task_of(conversation), width - taken(widths), tone, query);
            for (column, width) in COLUMNS.into_iter().zip(widths).filter(|(_, width)| *width > 0) {
                let words = cell(column, entry, clock);
                spans.push(" ".repeat(GAP).into());
                match column {
                    Column::Waiting => spans.push(span(format!("{words:>width$}"), Tone::Caution)),
                    Column::Hits | Column::Date => spans.push(span(format!("{words:>width$}"), Tone::Dim)),
                    Column::Branch => spans.extend(padded(&words, width, Tone::Dim, query)),
                    Column::Project | Column::Agent => {
                        spans.extend(padded(&words, width, Tone::Dim, &Query::default()))
                    }
                }
            }
            spans
        }
    };
    Row { lead, ..Row::default() }
}

/// `words` in exactly `width` cells, with their matches marked.
fn padded(words: &str, width: usize, tone: Tone, query: &Query) -> Vec<Span<'static>> {
    let words = text::shorten(words, width);
    let (found, padding) = (query.highlights(&words), " ".repeat(width.saturating_sub(words.width())));
    highlight::highlighted(&Line::from(span(words + &padding, tone)), &found, highlight::hit())
}

fn hit_row(hit: &Hit, query: &Query, width: usize) -> Vec<Span<'static>> {
    let (speaker, passage) =
        (hit.speaker(), if hit.role == Role::Tool { hit.passage.clone() } else { without_marks(&hit.passage) });
    let tone = match hit.role {
        _ if hit.by_subagent => Tone::Dim,
        Role::User => Tone::Good,
        Role::Agent => Tone::Accent,
        Role::Tool => Tone::Dim,
    };
    let width = width.saturating_sub(SPEAKER_WIDTH);
    let mut spans = vec![span(format!("{:SPEAKER_WIDTH$}", format!("  {speaker}")), tone)];
    spans.extend(padded(&from_near_its_match(&passage, query, width), width, Tone::Plain, query));
    spans
}

/// Drops the start of a passage whose first match would lie beyond `width`.
fn from_near_its_match(passage: &str, query: &Query, width: usize) -> String {
    let first = query.highlights(passage).into_iter().next();
    let Some(first) = first.filter(|first| passage[..first.end].width() > width * 3 / 4 && passage.width() > width)
    else {
        return passage.to_owned();
    };
    let start = passage.ceil_char_boundary(first.start.saturating_sub(width / 4));
    let word = passage[start..first.start].find(' ').filter(|_| start > 0).map_or(start, |space| start + space + 1);
    format!("{}{}", if word > 0 { "…" } else { "" }, &passage[word..])
}
