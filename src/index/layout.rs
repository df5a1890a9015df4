//! Which turns of which transcripts make up a conversation, and which of its messages are copies.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use rusqlite::{Connection, Result};

use super::stored::{self, END, Stored, turn_id};
use crate::model::correction::Sighting;
use crate::model::id::MessageId;
use crate::model::message::Message;

/// Ends the search for a first ancestor, should the records form a loop.
pub const MOST_GENERATIONS: usize = 64;

/// Some turns of one transcript.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub transcript: Arc<Stored>,
    pub turns: Range<usize>,
    /// A revert went back to before these.
    pub is_taken_back: bool,
}

impl Stretch {
    pub fn whole(transcript: &Arc<Stored>) -> Self {
        Self { transcript: transcript.clone(), turns: 0..transcript.turns, is_taken_back: false }
    }
}

/// A message, and where it stands in a conversation.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    pub turn: usize,
    pub message: Arc<Message>,
    pub typed_in: TypedIn,
}

impl Said {
    /// The turn among `all` in which a message was typed. Of several with the same words, `seen` tells which.
    pub fn turn_of(all: &[Self], id: MessageId, seen: &Sighting) -> Option<usize> {
        let closeness = |said: &&Self| {
            let own = &said.message.sighting;
            (own.place == seen.place, own.time == seen.time)
        };
        all.iter().filter(|said| said.message.id == id).max_by_key(closeness).map(|said| said.turn)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypedIn {
    /// This conversation.
    Here,
    /// The conversation that this one goes on from.
    Base,
    /// Another conversation, from which it was copied.
    Original,
}

/// All that a conversation is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// Never empty, and without the subagents.
    pub stretches: Vec<Stretch>,
    /// The earliest first.
    pub subagents: Vec<Arc<Stored>>,
    pub copies: Copies,
    /// A title that the agent keeps outside the transcript.
    pub title: Option<String>,
}

impl Layout {
    pub fn last(&self) -> &Arc<Stored> {
        &self.stretches[self.stretches.len() - 1].transcript
    }

    pub fn transcripts(&self) -> impl Iterator<Item = &Arc<Stored>> + Clone {
        self.stretches.iter().map(|stretch| &stretch.transcript).chain(&self.subagents)
    }

    /// Differs whenever the conversation would.
    pub fn signature(&self) -> i64 {
        let mut hasher = DefaultHasher::new();
        self.transcripts().for_each(|stored| (stored.id, stored.revision).hash(&mut hasher));
        self.stretches.iter().for_each(|stretch| (&stretch.turns, stretch.is_taken_back).hash(&mut hasher));
        (&self.copies.0, &self.title).hash(&mut hasher);
        hasher.finish() as i64
    }

    /// For each subagent, how many of the conversation's own turns came before it started.
    pub fn subagent_starts(&self, db: &Connection) -> Result<Vec<usize>> {
        let (mut times, mut before) = (Vec::new(), 0);
        for stretch in self.stretches.iter().filter(|_| !self.subagents.is_empty()) {
            times.extend(stored::times(db, stretch.transcript.id, stretch.turns.clone())?);
        }
        let start = |subagent: &Arc<Stored>| {
            let started = subagent.about.started;
            before += times[before..].iter().take_while(|time| started.is_none() || **time <= started).count();
            before
        };
        Ok(self.subagents.iter().map(start).collect())
    }

    /// The stretches, with each subagent's turns put in whole at its [start](Self::subagent_starts).
    pub fn spliced(&self, starts: &[usize]) -> Vec<Stretch> {
        let (mut all, mut before) = (Vec::new(), 0);
        let mut subagents = self.subagents.iter().zip(starts).peekable();
        for stretch in &self.stretches {
            let (Range { start: first, end }, mut from) = (stretch.turns.clone(), stretch.turns.start);
            while let Some((subagent, start)) = subagents.next_if(|(_, start)| **start <= before + end - first) {
                let to = first + start - before;
                all.push(Stretch { turns: from..to, ..stretch.clone() });
                all.push(Stretch { is_taken_back: stretch.is_taken_back, ..Stretch::whole(subagent) });
                from = to;
            }
            all.push(Stretch { turns: from..end, ..stretch.clone() });
            before += end - first;
        }
        all
    }

    /// The messages of `stretches`, which are this layout's with the subagents', each once and oldest first.
    pub fn said(&self, db: &Connection, stretches: &[Stretch]) -> Result<Vec<Said>> {
        let (mut said, mut before) = (Vec::new(), 0);
        for Stretch { transcript, turns, is_taken_back } in stretches {
            for typed in stored::messages(db, transcript, turns.clone())? {
                let typed_in = match self.copies.original_of(turn_id(transcript.id, typed.turn)) {
                    Some(original) if self.transcripts().any(|stored| stored.id == original) => continue,
                    Some(_) => TypedIn::Original,
                    None if transcript.about.id == self.last().about.id => TypedIn::Here,
                    None => TypedIn::Base,
                };
                let abandoned = typed.message.abandoned || *is_taken_back;
                let message = Arc::new(Message { position: said.len(), abandoned, ..typed.message });
                said.push(Said { turn: before + typed.turn - turns.start, message, typed_in });
            }
            before += turns.len();
        }
        Ok(said)
    }
}

/// The stretches of the conversation whose transcripts these are, the latest last. `bases` are by how their names end.
pub fn stretches(
    db: &Connection,
    transcripts: &[&Arc<Stored>],
    bases: &HashMap<&str, &Arc<Stored>>,
) -> Result<Vec<Stretch>> {
    let Some((&last, earlier)) = transcripts.split_last() else { return Ok(Vec::new()) };
    let mut backwards = vec![Stretch::whole(last)];
    let has =
        |stretches: &[Stretch], stored: &Stored| stretches.iter().any(|stretch| stretch.transcript.id == stored.id);
    let mut next = &last.about.base;
    while let Some(base) = next
        && let Some(&stored) = bases.get(base.name_ends.as_str()).filter(|stored| !has(&backwards, stored))
    {
        let kept = stored.turns_up_to(db, base.last_line)?;
        if stored.about.id == last.about.id {
            backwards.push(Stretch { turns: kept..stored.turns, is_taken_back: true, ..Stretch::whole(stored) });
        }
        backwards.push(Stretch { turns: 0..kept, ..Stretch::whole(stored) });
        next = &stored.about.base;
    }
    for stored in earlier.iter().rev() {
        let is_older_copy = backwards.iter().any(|stretch| stretch.transcript.first_message == stored.first_message);
        if is_older_copy || stored.messages == 0 {
            continue;
        }
        match stored.about.base {
            // A later revert went back to before this one.
            Some(_) => backwards.insert(1, Stretch { is_taken_back: true, ..Stretch::whole(stored) }),
            None => backwards.push(Stretch::whole(stored)),
        }
    }
    backwards.reverse();
    Ok(backwards)
}

/// The messages that a fork or a resume copied: by the id of each one's turn, the transcript in which it was typed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Copies(BTreeMap<i64, i64>);

impl Copies {
    /// `current` are the transcripts that conversations run through, and `superseded` the older copies of those.
    pub fn among<'a>(
        db: &Connection,
        current: impl Iterator<Item = &'a Arc<Stored>> + Clone,
        superseded: &'a [Arc<Stored>],
    ) -> Result<Self> {
        let mut shared: HashMap<i64, Vec<(i64, Vec<i64>)>> = HashMap::new();
        let mut query = db.prepare_cached("SELECT id, copy_keys FROM messages WHERE shares_a_key ORDER BY id")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let id = row.get(0)?;
            shared.entry(stored::split(id).0).or_default().push((id, stored::copy_keys(row, 1)?));
        }

        let forks =
            current.clone().filter_map(|stored| Some((&*stored.about.id, stored.about.forked_from.as_deref()?)));
        let parents: HashMap<&str, &str> = forks.collect();
        let ancestors = |id| std::iter::successors(Some(id), |id| parents.get(id).copied()).take(MOST_GENERATIONS);
        // Originals come before their forks, so that a message keeps its first time and place.
        let mut ordered: Vec<&Arc<Stored>> = current.filter(|stored| shared.contains_key(&stored.id)).collect();
        ordered.sort_by_cached_key(|&stored| {
            let about = &stored.about;
            (ancestors(&*about.id).count(), about.started, about.last_active, &stored.file, &about.id)
        });

        let (mut copies, mut typed_in) = (BTreeMap::new(), HashMap::new());
        for stored in ordered.into_iter().chain(superseded) {
            for (id, keys) in shared.remove(&stored.id).unwrap_or_default() {
                let original = keys.iter().find_map(|key| typed_in.get(key).copied());
                copies.extend(original.map(|original| (id, original)));
                typed_in.extend(keys.into_iter().map(|key| (key, original.unwrap_or(stored.id))));
            }
        }
        Ok(Self(copies))
    }

    pub fn original_of(&self, turn_id: i64) -> Option<i64> {
        self.0.get(&turn_id).copied()
    }

    /// Only those that lie in these transcripts.
    pub fn within<'a>(&self, transcripts: impl Iterator<Item = &'a Arc<Stored>>) -> Self {
        let copies = transcripts.flat_map(|stored| self.0.range(turn_id(stored.id, 0)..turn_id(stored.id, END)));
        Self(copies.map(|(copy, original)| (*copy, *original)).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
