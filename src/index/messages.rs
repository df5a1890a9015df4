//! Queries for the messages that were typed in a set of conversations.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rusqlite::{Connection, Error, Params, Result};

use super::conversations::Conversations;
use super::layout::Stretch;
use super::stored::{self, turn_id};
use crate::model::id::MessageId;
use crate::model::message::Message;

/// Which messages to read. All but `All` go by an index, so they cost only what they find.
#[derive(Clone, Copy, Debug)]
pub enum Select<'a> {
    All,
    /// Every time that these words were typed.
    Ids(&'a [MessageId]),
    /// Those whose id starts with these digits.
    IdPrefix(&'a str),
    /// The newest so many.
    Newest(usize),
}

/// Each message once, newest first. A copy that a fork or a resume made is left out.
pub fn select(db: &Connection, conversations: &Conversations, select: Select) -> Result<Vec<Arc<Message>>> {
    let snapshot = db.unchecked_transaction()?;
    let chosen = chosen_turns(db, conversations, select)?;
    if chosen.as_ref().is_some_and(HashMap::is_empty) {
        return Ok(Vec::new());
    }
    let (mut messages, mut seen) = (Vec::new(), HashSet::new());
    for (Stretch { transcript, turns, is_taken_back }, follows_others) in listed_stretches(conversations) {
        let wanted: Vec<_> = match &chosen {
            None => vec![turns],
            Some(chosen) => {
                let within = chosen.get(&transcript.id).into_iter().flatten().filter(|turn| turns.contains(turn));
                within.map(|&turn| turn..turn + 1).collect()
            }
        };
        for turns in wanted.into_iter().rev() {
            for typed in stored::messages(db, &transcript, turns)?.into_iter().rev() {
                let id = turn_id(transcript.id, typed.turn);
                if conversations.copies.original_of(id).is_none() && seen.insert(id) {
                    let position = typed.message.position + usize::from(follows_others);
                    let abandoned = typed.message.abandoned || is_taken_back;
                    messages.push(Arc::new(Message { position, abandoned, ..typed.message }));
                }
            }
        }
    }
    messages.sort_by_key(|message| Reverse(message.sighting.time));
    snapshot.commit().map(|()| messages)
}

/// The ids of the messages that the detector flagged, without reading the messages.
pub fn flagged_ids(db: &Connection, conversations: &Conversations) -> Result<HashSet<MessageId>> {
    let (is_listed, mut ids) = (is_listed_in(conversations), HashSet::new());
    let mut query = db.prepare_cached("SELECT id, message_id FROM messages WHERE flag IS NOT NULL")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        if is_listed(row.get(0)?) {
            ids.insert(row.get_ref(1)?.as_str()?.parse().map_err(|_| Error::InvalidQuery)?);
        }
    }
    Ok(ids)
}

/// Tells by the id of its turn whether a message counts in these conversations.
fn is_listed_in(conversations: &Conversations) -> impl Fn(i64) -> bool {
    // The listed stretches of a transcript always make up its beginning.
    let mut ends: HashMap<i64, usize> = HashMap::with_capacity(conversations.all.len());
    for (Stretch { transcript, turns, .. }, _) in listed_stretches(conversations) {
        ends.entry(transcript.id).and_modify(|end| *end = turns.end.max(*end)).or_insert(turns.end);
    }
    move |id| {
        let (transcript, turn) = stored::split(id);
        ends.get(&transcript).is_some_and(|end| turn < *end) && conversations.copies.original_of(id).is_none()
    }
}

/// The numbers of the chosen turns in order, by transcript and of any project. None stands for all.
fn chosen_turns(
    db: &Connection,
    conversations: &Conversations,
    select: Select,
) -> Result<Option<HashMap<i64, Vec<usize>>>> {
    fn ids(db: &Connection, condition: &str, values: impl Params) -> Result<Vec<i64>> {
        let mut query = db.prepare_cached(&format!("SELECT id FROM messages WHERE {condition}"))?;
        query.query_map(values, |row| row.get(0))?.collect()
    }
    let mut found = match select {
        Select::All => return Ok(None),
        Select::Ids(wanted) => ids(db, "message_id IN (SELECT value FROM json_each(?))", [stored::to_json(&wanted)?])?,
        // No hex digit sorts after `g`.
        Select::IdPrefix(digits) => ids(db, "message_id >= ?1 AND message_id < ?1 || 'g'", [digits.to_lowercase()])?,
        Select::Newest(most) if most >= conversations.message_count => return Ok(None),
        Select::Newest(most) => {
            let is_listed = is_listed_in(conversations);
            let mut query = db.prepare_cached("SELECT id FROM messages ORDER BY time DESC")?;
            let newest =
                query.query_map([], |row| row.get(0))?.filter(|id| id.as_ref().map_or(true, |id| is_listed(*id)));
            newest.take(most).collect::<Result<_>>()?
        }
    };
    found.sort_unstable();
    let mut by_transcript: HashMap<i64, Vec<usize>> = HashMap::new();
    for (transcript, turn) in found.into_iter().map(stored::split) {
        by_transcript.entry(transcript).or_default().push(turn);
    }
    Ok(Some(by_transcript))
}

/// The stretches whose messages count, the latest first, each with whether other transcripts come before it: every
/// conversation's own, those of the bases that are no conversation of this workspace, and the superseded transcripts.
fn listed_stretches(conversations: &Conversations) -> impl Iterator<Item = (Stretch, bool)> {
    let current = conversations.all.iter().flat_map(move |one| {
        let stretches = &one.layout.stretches;
        let counts = move |stretch: &&Stretch| {
            let (source, id) = (stretch.transcript.source, &stretch.transcript.about.id);
            *id == one.about.id || conversations.of(source, id).is_none()
        };
        let placed = |stretch: &Stretch| (stretch.clone(), stretch.transcript.id != stretches[0].transcript.id);
        stretches.iter().rev().filter(counts).map(placed)
    });
    current.chain(conversations.superseded.iter().map(|stored| (Stretch::whole(stored), false)))
}
