//! Putting transcripts together as conversations.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rusqlite::{Connection, Result};

use super::conversation::{Conversation, Stretch, TypedIn, said_in};
use super::copies::Copies;
use super::owner::Owner;
use super::stored::StoredTranscript;
use crate::files::place::Warning;
use crate::model::findings::Searched;
use crate::model::message::Message;
use crate::model::session::Session;
use crate::model::source::Source;

/// The conversations at one moment. What has not changed is shared with the moment before.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversations {
    /// The most recently active first.
    pub all: Vec<Arc<Conversation>>,
    /// Every typed message once, newest first.
    pub messages: Arc<[Arc<Message>]>,
    /// Differs whenever `messages` does.
    pub fingerprint: u64,
    pub warnings: Vec<Warning>,
    /// Not damage: unknown kinds of record, and records still being written.
    pub remarks: Vec<Warning>,
    pub searched: Vec<Searched>,
    /// How many transcripts, of any project, there was no time to look at.
    pub unread: usize,
}

/// Titles that agents keep outside their transcripts, by the conversation's id.
pub type Titles = HashMap<String, String>;

/// What conversations are made from.
pub struct Parts<'a> {
    pub transcripts: Vec<&'a Arc<StoredTranscript>>,
    /// By how their names end. They need not be among `transcripts`.
    pub bases: HashMap<&'a str, &'a Arc<StoredTranscript>>,
    pub titles: &'a Titles,
    pub owner: &'a Owner,
}

impl Conversations {
    pub fn of(&self, source: Source, id: &str) -> Option<&Arc<Conversation>> {
        self.all.iter().find(|one| one.session.source == source && *one.session.id == *id)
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
        let mut by_session: HashMap<(Source, &str), Vec<&Arc<StoredTranscript>>> = HashMap::new();
        for stored in &parts.transcripts {
            by_session.entry((stored.source, &stored.about.id)).or_default().push(stored);
        }
        let mut layouts = Vec::with_capacity(by_session.len());
        for mut transcripts in by_session.into_values() {
            transcripts.sort_by_key(|stored| {
                (stored.about.started, stored.about.last_active, stored.tally.turns, &stored.name)
            });
            layouts.push(stretches(db, &transcripts, &parts.bases)?);
        }
        layouts.retain(|layout| layout.iter().any(|stretch| stretch.transcript.is_conversation()));

        let mut seen = HashSet::new();
        let in_use = layouts.iter().flatten().map(|stretch| &*stretch.transcript);
        let current: Vec<&StoredTranscript> = in_use.filter(|stored| seen.insert(stored.id)).collect();
        let mut superseded: Vec<&StoredTranscript> =
            parts.transcripts.iter().map(|stored| &***stored).filter(|stored| !seen.contains(&stored.id)).collect();
        superseded.sort_by_key(|stored| &stored.name);
        let copies = Copies::among(&current, &superseded);

        let known: HashMap<i64, &Arc<Conversation>> =
            previous.all.iter().map(|one| (last_id(&one.stretches), one)).collect();
        let conversation = |stretches: Vec<Stretch>| {
            let said = said_in(&stretches, &copies);
            let title = parts.titles.get(&stretches[stretches.len() - 1].transcript.about.id);
            let is_same = |old: &&&Arc<Conversation>| {
                let own_title = stretches.iter().rev().find_map(|stretch| stretch.transcript.about.title.as_ref());
                old.stretches == stretches && old.said == said && old.about.title.as_ref() == title.or(own_title)
            };
            match known.get(&last_id(&stretches)).filter(is_same) {
                Some(&old) => old.clone(),
                None => Arc::new(Conversation::new(stretches, said, title, parts.owner)),
            }
        };
        let mut all: Vec<Arc<Conversation>> = layouts.into_iter().map(conversation).collect();
        sort(&mut all);

        let mut messages = distinct_messages(&all);
        for stored in superseded {
            let lost = stored.typed.iter().filter(|typed| copies.original_of(stored, typed).is_none());
            messages.extend(lost.rev().map(|typed| typed.message.clone()));
        }
        messages.sort_by_cached_key(|message| Reverse(message.sighting.time));
        let messages = if messages == *previous.messages { previous.messages.clone() } else { messages.into() };
        Ok(Self { all, fingerprint: fingerprint(&messages), messages, ..Self::default() })
    }

    /// The quick way, for transcripts that [have only grown](StoredTranscript::has_only_grown). It gives none where one of
    /// them does not end its conversation.
    pub(super) fn with_grown(&self, grown: &[Arc<StoredTranscript>], titles: &Titles, owner: &Owner) -> Option<Self> {
        let mut next = self.clone();
        for stored in grown.iter().filter(|stored| stored.is_conversation() || stored.about.base.is_some()) {
            let one = next.all.iter_mut().find(|one| last_id(&one.stretches) == stored.id)?;
            let mut stretches = one.stretches.clone();
            *stretches.last_mut()? = Stretch::whole(stored);
            *one = Arc::new(Conversation::new(stretches, one.said.clone(), titles.get(&stored.about.id), owner));
        }
        sort(&mut next.all);
        Some(next)
    }
}

fn last_id(stretches: &[Stretch]) -> i64 {
    stretches.last().map_or(0, |last| last.transcript.id)
}

fn sort(all: &mut [Arc<Conversation>]) {
    all.sort_by(|a, b| {
        let by_name = || (&b.session.id, b.session.source).cmp(&(&a.session.id, a.session.source));
        b.about.last_active.cmp(&a.about.last_active).then_with(by_name)
    });
}

/// The course of the conversation whose transcripts these are, the latest last.
fn stretches(
    db: &Connection,
    transcripts: &[&Arc<StoredTranscript>],
    bases: &HashMap<&str, &Arc<StoredTranscript>>,
) -> Result<Vec<Stretch>> {
    let Some((&last, earlier)) = transcripts.split_last() else { return Ok(Vec::new()) };
    let mut backwards = vec![Stretch::whole(last)];
    let has = |stretches: &[Stretch], stored: &StoredTranscript| {
        stretches.iter().any(|stretch| stretch.transcript.id == stored.id)
    };
    let mut next = &last.about.base;
    while let Some(base) = next
        && let Some(&stored) = bases.get(base.name_ends.as_str()).filter(|stored| !has(&backwards, stored))
    {
        let kept = stored.turns_up_to(db, base.last_line)?;
        if stored.about.id == last.about.id {
            backwards.push(Stretch { turns: kept..stored.tally.turns, is_taken_back: true, ..Stretch::whole(stored) });
        }
        backwards.push(Stretch { turns: 0..kept, ..Stretch::whole(stored) });
        next = &stored.about.base;
    }
    let opening = |stored: &StoredTranscript| stored.typed.first().map(|typed| typed.message.id);
    for stored in earlier.iter().rev() {
        let is_older_copy = backwards.iter().any(|stretch| opening(&stretch.transcript) == opening(stored));
        if is_older_copy || stored.typed.is_empty() {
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

/// Each conversation's own, and those of the bases that are no conversation of this workspace.
fn distinct_messages(all: &[Arc<Conversation>]) -> Vec<Arc<Message>> {
    let sessions: HashSet<&str> = all.iter().map(|one| &*one.session.id).collect();
    let mut borrowed = HashSet::new();
    let said = all.iter().flat_map(|one| one.said.iter().rev());
    said.filter(|said| match said.typed_in {
        TypedIn::Here => true,
        TypedIn::Original => false,
        TypedIn::Base => {
            let seen = &said.message.sighting;
            seen.session.as_deref().is_some_and(|id| !sessions.contains(id))
                && borrowed.insert((&seen.place, said.message.id))
        }
    })
    .map(|said| said.message.clone())
    .collect()
}

fn fingerprint(messages: &[Arc<Message>]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for message in messages {
        let Message { id, arrival, sighting, position, abandoned, .. } = &**message;
        (id, *arrival as u8, &sighting.session, sighting.time, position, abandoned).hash(&mut hasher);
        (message.after.as_ref().map(String::len), message.reply.as_ref().map(String::len)).hash(&mut hasher);
    }
    hasher.finish()
}
