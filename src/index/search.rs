//! Finding turns by their words, best first.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{Connection, Result, params};

use super::conversation::Conversation;
use super::conversations::Conversations;
use super::query::{Filters, Query};
use super::stored::{self, END, turn_id};
use super::words::{self, RowId, Speaker};
use crate::files::place::relative_paths;
use crate::model::turn::{Role, Turn};
use crate::text::{self, rendered};

// A hit's score is its turn's `weight`, and then these.
const WHOLE_WORDS: f32 = 4.0;
const IN_A_ROW: f32 = 6.0;
const IN_TASK_OR_BRANCH: f32 = 3.0;
/// The call that made a commit comes before any mention of its hash.
const MADE_THE_COMMIT: f32 = 20.0;
/// Times the logarithm of the matches in its conversation: what is discussed comes before what is mentioned.
const DISCUSSED: f32 = 1.5;
/// Times the logarithm of its rank in its conversation, taken off, so that one conversation does not fill the page.
const CROWDING: f32 = 2.0;
/// For a query that is a conversation's id or its branch, and nothing else.
const NAMED: f32 = 100.0;

/// A shorter beginning of an id is more likely a word.
const ID_LETTERS: usize = 4;
/// At least this many hits are read and weighed again, so that a lower limit does not change which come first.
const WEIGHED: usize = 50;
const PASSAGE_BYTES: usize = 240;
/// How much of a passage comes before its first match.
const LEAD_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub hits: usize,
    pub per_conversation: usize,
    /// Conversations get more hits each while all of them, with a row for each name, fit into this many rows.
    pub rows: usize,
}

/// How the hits differ from what was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Likeness {
    #[default]
    Exact,
    Respelled,
    /// The words are in one conversation, but not in one turn. They may be respelled too.
    Apart,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hits {
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many there are without a limit, and in how many conversations.
    pub total: usize,
    pub conversations: usize,
    /// The query that they match.
    pub query: Query,
    pub likeness: Likeness,
}

impl Hits {
    /// Says what these are, where they are not what `asked` asked for.
    pub fn substitution(&self, asked: &Query) -> Option<String> {
        let (asked, given) = (asked.typed(), self.query.typed());
        match self.likeness {
            Likeness::Exact => None,
            Likeness::Respelled => Some(format!("nothing matches “{asked}”; these match “{given}”")),
            Likeness::Apart => Some(format!("no one turn holds all of “{given}”; these conversations do")),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub conversation: Arc<Conversation>,
    /// How many turns of that conversation match. With none, its id, branch or task does, and this is its first message.
    pub matching_turns: usize,
    pub turn: usize,
    pub role: Role,
    pub by_subagent: bool,
    pub time: Option<Timestamp>,
    /// The words around the match, on one line.
    pub passage: String,
}

impl Hit {
    /// Whose words they are, in five letters at most.
    pub fn speaker(&self) -> &'static str {
        if self.by_subagent { "sub" } else { self.role.word() }
    }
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

fn weight(row: &RowId) -> f32 {
    let speaker = match row.speaker {
        Speaker::User => 5,
        Speaker::Agent => 3,
        Speaker::Aside | Speaker::Tool | Speaker::Program => 0,
    };
    f32::from(speaker + row.brevity)
}

impl Filters {
    /// Whether any turn of it could pass.
    pub fn admits(&self, one: &Conversation) -> bool {
        self.agent.is_none_or(|agent| one.session.source == agent)
            && (self.branch.is_none() || one.about.branch == self.branch)
            && one.session.last_active >= self.since
    }

    fn admits_speaker(&self, speaker: Speaker) -> bool {
        self.from.is_none_or(|from| match from {
            Role::User => speaker == Speaker::User,
            Role::Agent => matches!(speaker, Speaker::Agent | Speaker::Aside),
            Role::Tool => speaker == Speaker::Tool,
        })
    }
}

/// The ids of the matching rows, in order.
fn rows(db: &Connection, expression: &str, turn_ids: [i64; 2]) -> Result<Vec<i64>> {
    let [from, to] = turn_ids.map(words::first_row_id);
    db.prepare_cached("SELECT rowid FROM words WHERE words MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid")?
        .query_map(params![expression, from, to], |row| row.get(0))?
        .collect()
}

/// Checks a row for what its words cannot tell: who spoke, when, and with which accents.
fn passes(db: &Connection, row: &RowId, one: &Conversation, query: &Query) -> Result<bool> {
    if !query.filters.admits_speaker(row.speaker) {
        return Ok(false);
    }
    let (transcript, number) = stored::split(row.turn_id);
    if let Some(since) =
        query.filters.since.filter(|since| one.layout.stretches[0].transcript.about.started < Some(*since))
        && stored::times(db, transcript, number..number + 1)?.pop().flatten().is_some_and(|time| time < since)
    {
        return Ok(false);
    }
    let matches = |turn: &Turn| query.matches(&words::searchable(turn));
    Ok(!query.has_accents() || stored::turns(db, transcript, number..number + 1)?.iter().any(matches))
}

/// Searches one set of conversations.
struct Searcher<'a> {
    db: &'a Connection,
    conversations: &'a Conversations,
    /// By transcript. A turn that several conversations share counts for the one in which it happened.
    holders: HashMap<i64, usize>,
    turn_ids: [i64; 2],
}

/// A row that matches, in the conversation with this place.
struct Match {
    row: i64,
    conversation: usize,
    turn: usize,
}

impl<'a> Searcher<'a> {
    fn new(db: &'a Connection, conversations: &'a Conversations) -> Self {
        let mut holders: HashMap<i64, usize> = HashMap::with_capacity(conversations.all.len());
        for (at, one) in conversations.all.iter().enumerate() {
            for transcript in one.layout.transcripts() {
                let holder = holders.entry(transcript.id).or_insert(at);
                if transcript.about.id == one.about.id {
                    *holder = at;
                }
            }
        }
        let ids = holders.keys().copied();
        let turn_ids = [turn_id(ids.clone().min().unwrap_or(0), 0), turn_id(ids.max().unwrap_or(0), END)];
        Self { db, conversations, holders, turn_ids }
    }

    fn matches_of(&self, expression: &str, query: &Query) -> Result<Vec<Match>> {
        let (rows, mut found) = (rows(self.db, expression, self.turn_ids)?, Vec::new());
        let transcript_of = |row: i64| stored::split(RowId::from(row).turn_id).0;
        for same_transcript in rows.chunk_by(|a, b| transcript_of(*a) == transcript_of(*b)) {
            let Some(&conversation) = self.holders.get(&transcript_of(same_transcript[0])) else { continue };
            let one = &self.conversations.all[conversation];
            for &row in same_transcript.iter().filter(|_| query.filters.admits(one)) {
                if let Some(turn) = one.number_of(RowId::from(row).turn_id)
                    && turn >= one.summary.copied_turns
                    && passes(self.db, &row.into(), one, query)?
                {
                    found.push(Match { row, conversation, turn });
                }
            }
        }
        Ok(found)
    }

    fn matches(&self, query: &Query) -> Result<Vec<Match>> {
        let mut found = if query.is_empty() { Vec::new() } else { self.matches_of(&query.expression(), query)? };
        for phrase in query.phrases.iter().filter(|_| query.may_lie_apart) {
            let own = self.matches_of(&phrase.expression(), query)?;
            let holding: HashSet<usize> = own.iter().map(|own| own.conversation).collect();
            found.retain(|one| holding.contains(&one.conversation));
        }
        Ok(found)
    }

    /// The matching turns of each conversation.
    fn scored(&self, query: &Query) -> Result<Vec<Vec<Scored>>> {
        let matches = self.matches(query)?;
        let narrowed = |expression: Option<String>| match expression.filter(|_| !matches.is_empty()) {
            Some(expression) => rows(self.db, &expression, self.turn_ids),
            None => Ok(Vec::new()),
        };
        let bonuses = [(narrowed(query.whole_words())?, WHOLE_WORDS), (narrowed(query.in_a_row())?, IN_A_ROW)];
        let mut found: Vec<Vec<Scored>> = self.conversations.all.iter().map(|_| Vec::new()).collect();
        for Match { row, conversation, turn } in matches {
            let earned = bonuses.iter().filter(|(rows, _)| rows.binary_search(&row).is_ok());
            let score = weight(&row.into()) + earned.map(|(_, bonus)| bonus).sum::<f32>();
            found[conversation].push(Scored { conversation, turn, score });
        }
        Ok(found)
    }
}

pub fn search(db: &Connection, conversations: &Conversations, query: &Query, limit: Limit) -> Result<Hits> {
    let mut found = Hits { query: query.clone(), ..Hits::default() };
    if query.is_empty() {
        return Ok(found);
    }
    let snapshot = db.unchecked_transaction()?;
    let mut by_conversation = Searcher::new(db, conversations).scored(query)?;
    let counts: Vec<usize> = by_conversation.iter().map(Vec::len).collect();
    let (per_conversation, mut best) = (per_conversation(&counts, limit), Vec::new());
    for (at, (one, scored)) in conversations.all.iter().zip(&mut by_conversation).enumerate() {
        let bonus = name_bonus(one, query);
        if scored.is_empty() && bonus > 0.0 && query.filters.from.is_none() && query.filters.admits(one) {
            scored.push(Scored { conversation: at, turn: one.summary.first_message.unwrap_or(0), score: 0.0 });
        }
        found.total += scored.len();
        found.conversations += usize::from(!scored.is_empty());
        let bonus = bonus + DISCUSSED * (counts[at].max(1) as f32).ln();
        scored.sort_unstable_by(best_first);
        for (rank, hit) in scored.drain(..).take(per_conversation).enumerate() {
            best.push(Scored { score: hit.score + bonus - CROWDING * (rank as f32).ln_1p(), ..hit });
        }
    }
    let wanted = limit.hits.max(WEIGHED);
    if best.len() > wanted {
        best.select_nth_unstable_by(wanted, best_first);
        best.truncate(wanted);
    }

    let mut hits = Vec::with_capacity(best.len());
    for mut scored in best {
        let conversation = conversations.all[scored.conversation].clone();
        let Some(read) = conversation.read_turns(db, scored.turn..scored.turn + 1)?.pop() else { continue };
        let (words, occurrences) = readable(&read, conversation.about.folders.first(), query);
        scored.score += (occurrences.len() as f32).ln_1p() - (words.len() as f32).ln_1p() / 4.0;
        if read.call().is_some_and(|call| call.outcome.commits.iter().any(|commit| query.matches(&commit.id))) {
            scored.score += MADE_THE_COMMIT;
        }
        let (matching_turns, turn, passage) = (counts[scored.conversation], scored.turn, passage(&words, &occurrences));
        let (role, by_subagent, time) = (read.role(), read.by_subagent, read.time);
        hits.push((scored, Hit { conversation, matching_turns, turn, role, by_subagent, time, passage }));
    }
    snapshot.commit()?;
    hits.sort_by(|a, b| best_first(&a.0, &b.0));
    found.hits = hits.into_iter().take(limit.hits).map(|(_, hit)| hit).collect();
    Ok(found)
}

/// How many hits a conversation may have, given how many each has.
fn per_conversation(counts: &[usize], limit: Limit) -> usize {
    let counts: Vec<usize> = counts.iter().copied().filter(|count| *count > 0).collect();
    let leaves_room = |most: &usize| counts.iter().map(|count| 1 + count.min(most)).sum::<usize>() < limit.rows;
    (limit.per_conversation..limit.rows)
        .find(|most| !leaves_room(most))
        .unwrap_or(limit.rows.max(limit.per_conversation))
}

/// What a conversation earns by what it is called.
fn name_bonus(one: &Conversation, query: &Query) -> f32 {
    let (typed, branch) = (query.typed(), one.about.branch.as_deref().unwrap_or_default());
    let begins_id = one.about.id.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed));
    // A branch of one plain word, such as `main`, is no more than that word.
    let is_branch = typed == branch && !branch.chars().all(char::is_alphabetic);
    if query.may_lie_apart {
        0.0
    } else if begins_id && (typed.len() >= ID_LETTERS || typed == one.about.id) || is_branch {
        NAMED
    } else if query.matches(branch) || one.session.task.as_ref().is_some_and(|task| query.matches(task)) {
        IN_TASK_OR_BRANCH
    } else {
        0.0
    }
}

/// The conversations that have matching turns, the latest first, each with the numbers of those turns in order.
pub fn all_matches(
    db: &Connection,
    among: &Conversations,
    query: &Query,
) -> Result<Vec<(Arc<Conversation>, Vec<usize>)>> {
    let mut found = Searcher::new(db, among).matches(query)?;
    found.sort_unstable_by_key(|one| (one.conversation, one.turn));
    let grouped = |same: &[Match]| (among.all[same[0].conversation].clone(), same.iter().map(|one| one.turn).collect());
    Ok(found.chunk_by(|a, b| a.conversation == b.conversation).map(grouped).collect())
}

/// The numbers of all the turns of one conversation that match, in order.
pub fn matching_turns(db: &Connection, conversation: &Conversation, query: &Query) -> Result<Vec<usize>> {
    let mut numbers = Vec::new();
    for (before, stretch) in conversation.numbered_stretches().filter(|_| !query.is_empty()) {
        for row in rows(db, &query.expression(), stored::turn_ids(stretch.transcript.id, stretch.turns.clone()))? {
            let row = RowId::from(row);
            if passes(db, &row, conversation, query)? {
                numbers.push(before + stored::split(row.turn_id).1 - stretch.turns.start);
            }
        }
    }
    Ok(numbers)
}

/// A turn's words and where the query is in them. The agent's are as the reader shows them, and a call's lose its
/// project's folder, unless the match would go with what is lost.
fn readable<'a>(turn: &'a Turn, folder: Option<&PathBuf>, query: &Query) -> (Cow<'a, str>, Vec<(Range<usize>, usize)>) {
    let whole = words::searchable(turn);
    let tidied = match turn.role() {
        Role::Agent => {
            let paras = rendered::markdown(&whole, usize::MAX).paras;
            Some(text::join(paras.iter().map(|para| &para.text).filter(|line| !line.starts_with('─')), "\n"))
        }
        Role::Tool => folder.map(|folder| relative_paths(&whole, folder)),
        Role::User => None,
    };
    let found = tidied.map(|words| (query.occurrences(&words), words)).filter(|(found, _)| !found.is_empty());
    match found {
        Some((occurrences, words)) => (words.into(), occurrences),
        None => {
            let occurrences = query.occurrences(&whole);
            (whole, occurrences)
        }
    }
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
