//! Finding turns by their words, best first.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use pulldown_cmark::{Event, Options, Tag, TagEnd};
use rusqlite::{Connection, Result, params};

use super::conversation::Conversation;
use super::conversations::Conversations;
use super::stored::{self, END, turn_id};
use super::words::{self, Query};
use crate::files::place::relative_paths;
use crate::model::turn::{Role, Turn};
use crate::text;
use crate::text::markdown;

// A hit's score is its turn's weight, from 0 to 7, and then these.
const WHOLE_WORDS: f32 = 4.0;
const IN_A_ROW: f32 = 6.0;
const IN_TASK_OR_BRANCH: f32 = 3.0;
/// Times the logarithm of the matches in its conversation: what is discussed comes before what is mentioned.
const DISCUSSED: f32 = 1.5;
/// Times the logarithm of its rank in its conversation, taken off, so that one conversation does not fill the page.
const CROWDING: f32 = 2.0;
/// For a query that is a conversation's id or its branch, and nothing else.
const NAMED: f32 = 100.0;

/// A shorter beginning of an id is more likely a word.
const ID_LETTERS: usize = 4;
/// At least so many hits are read and weighed again, so that a lower limit does not change which come first.
const WEIGHED: usize = 50;
const PASSAGE_BYTES: usize = 240;
/// How much of a passage comes before its first match.
const LEAD_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub hits: usize,
    pub per_conversation: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hits {
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many there are without a limit, and in how many conversations.
    pub total: usize,
    pub conversations: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub conversation: Arc<Conversation>,
    /// How many turns of that conversation match. With none, its id, branch or task does, and this is its first message.
    pub matching_turns: usize,
    pub turn: usize,
    pub role: Role,
    pub time: Option<Timestamp>,
    /// The words around the match, on one line.
    pub passage: String,
    /// In bytes of the passage.
    pub highlights: Vec<Range<usize>>,
}

struct Scored {
    /// Its place among the conversations, where the latest comes first.
    conversation: usize,
    turn: usize,
    score: f32,
}

fn best_first(a: &Scored, b: &Scored) -> std::cmp::Ordering {
    b.score.total_cmp(&a.score).then((a.conversation, a.turn).cmp(&(b.conversation, b.turn)))
}

/// The ids of the matching rows, in order.
fn rows(db: &Connection, expression: &str, turn_ids: Range<i64>) -> Result<Vec<i64>> {
    let (from, to) = (words::first_row_id(turn_ids.start), words::first_row_id(turn_ids.end));
    db.prepare_cached("SELECT rowid FROM words WHERE words MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid")?
        .query_map(params![expression, from, to], |row| row.get(0))?
        .collect()
}

pub fn search(db: &Connection, conversations: &Conversations, query: &Query, limit: Limit) -> Result<Hits> {
    if query.is_empty() {
        return Ok(Hits::default());
    }
    let mut by_conversation = matches(db, conversations, query)?;
    let counts: Vec<usize> = by_conversation.iter().map(Vec::len).collect();
    let (mut found, mut best) = (Hits::default(), Vec::new());
    for (at, (one, scored)) in conversations.all.iter().zip(&mut by_conversation).enumerate() {
        let bonus = name_bonus(one, query);
        if scored.is_empty() && bonus > 0.0 {
            scored.push(Scored { conversation: at, turn: one.said.first().map_or(0, |said| said.turn), score: 0.0 });
        }
        found.total += scored.len();
        found.conversations += usize::from(!scored.is_empty());
        let bonus = bonus + DISCUSSED * (counts[at].max(1) as f32).ln();
        scored.sort_unstable_by(best_first);
        for (rank, hit) in scored.drain(..).take(limit.per_conversation).enumerate() {
            best.push(Scored { score: hit.score + bonus - CROWDING * (rank as f32).ln_1p(), ..hit });
        }
    }
    let wanted = limit.hits.max(WEIGHED);
    if best.len() > wanted {
        best.select_nth_unstable_by(wanted, best_first);
        best.truncate(wanted);
    }

    let (mut hits, snapshot) = (Vec::with_capacity(best.len()), db.unchecked_transaction()?);
    for mut scored in best {
        let conversation = conversations.all[scored.conversation].clone();
        let Some(read) = conversation.turns(db, scored.turn..scored.turn + 1)?.pop() else { continue };
        let (words, occurrences) = readable(&read, conversation.about.folders.first(), query);
        scored.score += (occurrences.len() as f32).ln_1p() - (words.len() as f32).ln_1p() / 4.0;
        let passage = passage(&words, &occurrences);
        let (matching_turns, turn, highlights) = (counts[scored.conversation], scored.turn, query.highlights(&passage));
        hits.push((
            scored,
            Hit { conversation, matching_turns, turn, role: read.role(), time: read.time, passage, highlights },
        ));
    }
    snapshot.commit()?;
    hits.sort_by(|a, b| best_first(&a.0, &b.0));
    found.hits = hits.into_iter().take(limit.hits).map(|(_, hit)| hit).collect();
    Ok(found)
}

/// The matching turns of each conversation. A turn that several share counts for the one in which it happened.
fn matches(db: &Connection, conversations: &Conversations, query: &Query) -> Result<Vec<Vec<Scored>>> {
    let mut holders: HashMap<i64, usize> = HashMap::with_capacity(conversations.all.len());
    for (at, one) in conversations.all.iter().enumerate() {
        for transcript in one.stretches.iter().map(|stretch| &stretch.transcript) {
            let holder = holders.entry(transcript.id).or_insert(at);
            if transcript.about.id == one.about.id {
                *holder = at;
            }
        }
    }
    let ids = holders.keys().copied();
    let span = turn_id(ids.clone().min().unwrap_or(0), 0)..turn_id(ids.max().unwrap_or(0), END);
    let all = rows(db, &query.expression(), span.clone())?;
    let narrowed = |expression: Option<String>| {
        expression.filter(|_| !all.is_empty()).map_or(Ok(Vec::new()), |expression| rows(db, &expression, span.clone()))
    };
    let bonuses = [(narrowed(query.whole_words())?, WHOLE_WORDS), (narrowed(query.in_a_row())?, IN_A_ROW)];

    let mut found: Vec<Vec<Scored>> = conversations.all.iter().map(|_| Vec::new()).collect();
    let transcript_of = |row: i64| stored::split(words::split(row).0).0;
    for same_transcript in all.chunk_by(|a, b| transcript_of(*a) == transcript_of(*b)) {
        let Some(&conversation) = holders.get(&transcript_of(same_transcript[0])) else { continue };
        let one = &conversations.all[conversation];
        let copied = one.copied_turns();
        for &row in same_transcript {
            let (id, weight) = words::split(row);
            let (transcript, turn) = stored::split(id);
            if let Some(turn) = one.number_of(transcript, turn).filter(|&turn| turn >= copied) {
                let earned = bonuses.iter().filter(|(rows, _)| rows.binary_search(&row).is_ok());
                let score = f32::from(weight) + earned.map(|(_, bonus)| bonus).sum::<f32>();
                found[conversation].push(Scored { conversation, turn, score });
            }
        }
    }
    Ok(found)
}

/// What a conversation earns by what it is called.
fn name_bonus(one: &Conversation, query: &Query) -> f32 {
    let (typed, branch) = (query.typed(), one.about.branch.as_deref().unwrap_or_default());
    let begins_id = one.about.id.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed));
    // A branch of one plain word, such as `main`, is no more than that word.
    let is_branch = typed == branch && !branch.chars().all(char::is_alphabetic);
    if begins_id && (typed.len() >= ID_LETTERS || typed == one.about.id) || is_branch {
        NAMED
    } else if query.matches(branch) || one.session.task.as_ref().is_some_and(|task| query.matches(task)) {
        IN_TASK_OR_BRANCH
    } else {
        0.0
    }
}

/// The numbers of all the turns of one conversation that match, in order.
pub fn matching_turns(db: &Connection, conversation: &Conversation, query: &Query) -> Result<Vec<usize>> {
    let mut numbers = Vec::new();
    for stretch in conversation.stretches.iter().filter(|_| !query.is_empty()) {
        let Some(id) = stored::transcript_id(db, &stretch.transcript.name)? else { continue };
        let found = rows(db, &query.expression(), turn_id(id, stretch.turns.start)..turn_id(id, stretch.turns.end))?;
        let turns = found.into_iter().map(|row| stored::split(words::split(row).0).1);
        numbers.extend(turns.filter_map(|turn| conversation.number_of(stretch.transcript.id, turn)));
    }
    Ok(numbers)
}

/// A turn's words and where the query is in them. The agent's lose their Markdown, and a call's its project's folder,
/// unless the match goes with it.
fn readable<'a>(turn: &'a Turn, folder: Option<&PathBuf>, query: &Query) -> (Cow<'a, str>, Vec<(Range<usize>, usize)>) {
    if turn.role() == Role::Agent {
        let mut plain = String::with_capacity(turn.text.len());
        for (event, _) in markdown::events(&turn.text, Options::ENABLE_TABLES) {
            match event {
                Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                    plain.push_str(&words)
                }
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
                Event::End(TagEnd::TableCell) => plain.push(' '),
                Event::End(_)
                | Event::SoftBreak
                | Event::HardBreak
                | Event::Start(Tag::List(_) | Tag::CodeBlock(_)) => plain.push('\n'),
                _ => {}
            }
        }
        // Markdown can spell a control character as an entity.
        let plain = if turn.text.contains('&') { text::clean(&plain).into_owned() } else { plain };
        let occurrences = query.occurrences(&plain);
        if !occurrences.is_empty() {
            return (plain.into(), occurrences);
        }
    }
    if let Some(folder) = folder.filter(|_| turn.role() == Role::Tool) {
        let short = relative_paths(&turn.text, folder);
        let occurrences = query.occurrences(&short);
        if !occurrences.is_empty() {
            return (short.into(), occurrences);
        }
    }
    (turn.text.as_str().into(), query.occurrences(&turn.text))
}

/// The part of `whole` that holds the most of the query, cut between words.
fn passage(whole: &str, occurrences: &[(Range<usize>, usize)]) -> String {
    if whole.len() <= PASSAGE_BYTES {
        return text::collapse(whole);
    }
    let variety = |at: usize| {
        let reach = occurrences[at].0.start + PASSAGE_BYTES - LEAD_BYTES;
        let near = occurrences[at..].iter().take_while(|(bytes, _)| bytes.end <= reach);
        near.fold(0_u64, |phrases, (_, phrase)| phrases | 1 << (phrase % 64)).count_ones()
    };
    let best = (0..occurrences.len()).rev().max_by_key(|&at| variety(at)).map_or(0..0, |at| occurrences[at].0.clone());
    let mut start = whole.floor_char_boundary(best.start.saturating_sub(LEAD_BYTES));
    match whole[start..best.start].rfind('\n') {
        Some(line_end) => start += line_end + 1,
        None if start > 0 => start += whole[start..best.start].find(' ').unwrap_or(0),
        None => {}
    }
    let mut end = whole.floor_char_boundary(start + PASSAGE_BYTES);
    if end < whole.len() && best.end < end {
        end = whole[best.end..end].rfind([' ', '\n']).map_or(end, |space| best.end + space);
    }
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    [mark(start > 0), &text::collapse(&whole[start..end]), mark(end < whole.len())].concat()
}

/// The hits of each conversation. The one with the best hit comes first.
pub fn by_conversation(hits: &[Hit]) -> Vec<Vec<&Hit>> {
    let mut groups: Vec<Vec<&Hit>> = Vec::new();
    for hit in hits {
        match groups.iter_mut().find(|group| Arc::ptr_eq(&group[0].conversation, &hit.conversation)) {
            Some(group) => group.push(hit),
            None => groups.push(vec![hit]),
        }
    }
    groups
}
