//! Putting transcripts together as conversations.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rusqlite::{Connection, Result};

use super::conversation::Conversation;
use super::database;
use super::layout::{self, Copies, Layout, MOST_GENERATIONS, Stretch};
use super::owner::Owner;
use super::stored::Stored;
use super::summary::{self, Summary};
use crate::files::place::Warning;
use crate::model::findings::Searched;
use crate::model::session::{Session, SessionId};
use crate::model::source::Source;
use crate::text::hash;

/// How long past a deadline the transcripts that were read in time are still summarised.
const SUMMARY_GRACE: Duration = Duration::from_millis(120);
/// Summaries are stored this many to a transaction. The first ones are made whatever the deadline.
const SUMMARIES_AT_ONCE: usize = 100;

/// The conversations at one moment. What has not changed is shared with the moment before.
#[derive(Clone, Debug, Default)]
pub struct Conversations {
    /// The most recently active first.
    pub all: Vec<Arc<Conversation>>,
    /// How many messages were typed in them.
    pub message_count: usize,
    /// Differs whenever the messages do.
    pub fingerprint: u64,
    pub warnings: Vec<Warning>,
    /// Not damage: unknown kinds of record, and records still being written.
    pub remarks: Vec<Warning>,
    pub searched: Vec<Searched>,
    /// How many transcripts, of any project, there was no time to look at.
    pub unread: usize,
    /// Older copies of transcripts. They are part of no conversation, but may hold messages that the newer ones lost.
    pub(super) superseded: Vec<Arc<Stored>>,
    pub(super) copies: Arc<Copies>,
    /// Where each is in `all`. Most commands look up one or two, which is quicker without.
    pub(super) positions: OnceLock<HashMap<(Source, SessionId), usize>>,
}

impl PartialEq for Conversations {
    fn eq(&self, other: &Self) -> bool {
        (&self.all, self.fingerprint, self.unread) == (&other.all, other.fingerprint, other.unread)
    }
}

/// Titles that agents keep outside their transcripts, by the conversation's id.
pub type Titles = HashMap<String, String>;

/// What conversations are made from.
pub struct Parts<'a> {
    pub transcripts: Vec<&'a Arc<Stored>>,
    /// By how their names end. They need not be among `transcripts`.
    pub bases: HashMap<&'a str, &'a Arc<Stored>>,
    pub titles: &'a Titles,
    pub owner: &'a Owner,
    pub deadline: Option<Instant>,
}

impl Conversations {
    pub fn of(&self, source: Source, id: &str) -> Option<&Arc<Conversation>> {
        const RECENT: usize = 16;
        let mut recent = self.all.iter().take(RECENT);
        recent.find(|one| one.session.source == source && *one.session.id == *id).or_else(|| {
            let keys = self.all.iter().map(|one| (one.session.source, one.session.id.clone()));
            let positions = self.positions.get_or_init(|| keys.zip(0..).collect());
            Some(&self.all[*positions.get(&(source, id.into()))?])
        })
    }

    /// The most recently active first. Of each agent, the latest that a person drove leads.
    pub fn sessions(&self) -> impl Iterator<Item = Arc<Session>> {
        let mut led = Vec::new();
        self.all.iter().map(move |one| {
            if one.about.is_scripted || led.contains(&one.session.source) {
                return one.session.clone();
            }
            led.push(one.session.source);
            Arc::new(Session { leads_source: true, ..Session::clone(&one.session) })
        })
    }

    pub(super) fn gather(db: &Connection, parts: Parts, previous: &Self) -> Result<Self> {
        let Parts { transcripts, bases, titles, owner, deadline } = parts;
        let (subagents, mut transcripts): (Vec<_>, Vec<_>) =
            transcripts.into_iter().partition(|stored| stored.parent.is_some());
        let mut subagents = by_conversation(subagents);
        transcripts.sort_unstable_by_key(|&stored| {
            let about = &stored.about;
            (&about.id, stored.source, about.started, about.last_active, stored.turns, &stored.file)
        });
        let mut layouts: HashMap<i64, Layout> = HashMap::with_capacity(transcripts.len());
        for same in transcripts.chunk_by(|a, b| (a.source, &a.about.id) == (b.source, &b.about.id)) {
            let (stretches, id) = (layout::stretches(db, same, &bases)?, same[0].about.id.as_str());
            if stretches.iter().any(|stretch| stretch.transcript.is_conversation) {
                let subagents = subagents.remove(&(same[0].source, id)).unwrap_or_default();
                let layout = Layout { stretches, subagents, copies: Copies::default(), title: titles.get(id).cloned() };
                layouts.insert(layout.last().id, layout);
            }
        }

        let current = layouts.values().flat_map(Layout::transcripts);
        let in_use: HashSet<i64> = current.clone().map(|stored| stored.id).collect();
        let superseded: Vec<_> =
            transcripts.into_iter().filter(|stored| !in_use.contains(&stored.id)).cloned().collect();
        let copies = Copies::among(db, current, &superseded)?;
        for layout in layouts.values_mut() {
            layout.copies = copies.within(layout.transcripts());
        }

        let mut all = Vec::with_capacity(layouts.len());
        for old in &previous.all {
            let id = old.layout.last().id;
            if layouts.get(&id).is_some_and(|layout| layout.signature() == old.layout.signature()) {
                layouts.remove(&id);
                all.push(old.clone());
            }
        }
        summary::take_stored(db, &mut layouts, |layout, summary| {
            all.push(Arc::new(Conversation::new(layout, summary, owner)));
        })?;
        let mut stale: Vec<Layout> = layouts.into_values().collect();
        stale.sort_by_key(|layout| layout.last().about.last_active);
        while !stale.is_empty() {
            all.extend(summarise(db, stale.split_off(stale.len().saturating_sub(SUMMARIES_AT_ONCE)), owner)?);
            if deadline.is_some_and(|deadline| Instant::now() > deadline + SUMMARY_GRACE) {
                break;
            }
        }
        Ok(Self { all, superseded, copies: Arc::new(copies), unread: stale.len(), ..Self::default() }.totalled())
    }

    /// The quick way, for transcripts that [have only grown](Stored::has_only_grown). It gives none where one of
    /// them does not end its conversation, or now holds a copy.
    pub(super) fn with_grown(&self, db: &Connection, grown: &[Arc<Stored>], owner: &Owner) -> Result<Option<Self>> {
        let mut next = Self { positions: OnceLock::new(), ..self.clone() };
        for stored in grown {
            let mut holders = next.all.iter_mut().filter(|one| one.layout.transcripts().any(|own| own.id == stored.id));
            let (Some(one), None) = (holders.next(), holders.next()) else { return Ok(None) };
            let mut layout = one.layout.clone();
            match (layout.subagents.iter_mut().find(|own| own.id == stored.id), layout.stretches.last_mut()) {
                (Some(subagent), _) => *subagent = stored.clone(),
                (_, Some(last)) if last.transcript.id == stored.id => *last = Stretch::whole(stored),
                _ => return Ok(None),
            }
            *one = summarise(db, vec![layout], owner)?.remove(0);
        }
        let next = next.totalled();
        let current = || next.all.iter().flat_map(|one| one.layout.transcripts());
        let has_same_copies =
            next.fingerprint == self.fingerprint || Copies::among(db, current(), &next.superseded)? == *next.copies;
        Ok(has_same_copies.then_some(next))
    }

    /// Puts them in order, and works out what is known of them all together.
    fn totalled(mut self) -> Self {
        self.all.sort_by_key(|one| Reverse(one.about.last_active));
        for tied in self.all.chunk_by_mut(|a, b| a.about.last_active == b.about.last_active) {
            tied.sort_by(|a, b| (&b.session.id, b.session.source).cmp(&(&a.session.id, a.session.source)));
        }
        let superseded = self.superseded.iter().map(|stored| stored.messages).sum::<usize>();
        let lost = superseded.saturating_sub(self.copies.within(self.superseded.iter()).count());
        self.message_count = self.all.iter().map(|one| one.summary.messages).sum::<usize>() + lost;
        let transcripts = self.all.iter().flat_map(|one| one.layout.transcripts()).chain(&self.superseded);
        let digests =
            transcripts.filter(|stored| stored.messages > 0).map(|stored| hash::quick((stored.id, stored.digest)));
        self.fingerprint = digests.fold(0, u64::wrapping_add);
        self
    }
}

/// The subagents of each conversation, the earliest first. Those that a subagent started count as its own.
fn by_conversation(mut subagents: Vec<&Arc<Stored>>) -> HashMap<(Source, &str), Vec<Arc<Stored>>> {
    subagents.retain(|stored| stored.turns > 0);
    subagents
        .sort_by_key(|&stored| (stored.about.started.is_none(), stored.about.started, &stored.file, &stored.about.id));
    let parents: HashMap<&str, &str> =
        subagents.iter().filter_map(|&stored| Some((&*stored.about.id, stored.parent.as_deref()?))).collect();
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    for stored in subagents {
        let ancestors = std::iter::successors(stored.parent.as_deref(), |id| parents.get(id).copied());
        let root = ancestors.take(MOST_GENERATIONS).last().unwrap_or_default();
        all.entry((stored.source, root)).or_default().push(stored.clone());
    }
    all
}

/// Summaries are stored only if nobody else has written since they were read, so that erased text cannot come back.
fn summarise(db: &Connection, layouts: Vec<Layout>, owner: &Owner) -> Result<Vec<Arc<Conversation>>> {
    let transaction = db.unchecked_transaction()?;
    let summaries = Summary::of_each(db, &layouts)?;
    match summaries.iter().zip(&layouts).try_for_each(|(summary, layout)| summary.store(db, layout)) {
        Err(error) if database::is_busy(&error) => drop(transaction),
        stored => stored.and_then(|()| transaction.commit())?,
    }
    let conversation = |(layout, summary)| Arc::new(Conversation::new(layout, summary, owner));
    Ok(layouts.into_iter().zip(summaries).map(conversation).collect())
}
