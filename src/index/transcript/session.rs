//! A conversation as a session to recover.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::Transcripts;
use super::claude::PASTED;
use super::conversation::{At, Words};
use super::marks::Agent;
use super::reader::Scan;
use crate::files::place::Place;
use crate::model::findings::Findings;
use crate::model::message::Message;
use crate::model::session::{Detail, IN_PROGRESS, Note, Session, SessionId, Weight};
use crate::text;

/// A shorter message ("yes", "commit it") does not say what the work is.
const TELLING_BYTES: usize = 24;
/// A longer one is a pasted log more often than a request.
const PASTED_BYTES: usize = 500;

pub fn add_all(
    transcripts: &Transcripts,
    newest_first: &[Arc<Message>],
    titles: &HashMap<String, String>,
    found: &mut Findings,
) {
    let mut own: HashMap<&SessionId, Vec<&Message>> = HashMap::new();
    for message in newest_first.iter().rev() {
        message.sighting.session.iter().for_each(|id| own.entry(id).or_default().push(message));
    }
    let describe = |(id, files): (&SessionId, &Vec<_>)| {
        session(id, files, own.get(id).map_or(&[], Vec::as_slice), titles.get(&**id))
    };
    let mut described: Vec<(Findings, bool)> = transcripts.0.par_iter().filter_map(describe).collect();
    described.sort_by(|a, b| b.0.sessions[0].id.cmp(&a.0.sessions[0].id));
    for agent in Agent::ALL {
        let by_a_person =
            described.iter_mut().filter(|(one, is_scripted)| !is_scripted && one.sessions[0].source == agent.source());
        by_a_person
            .map(|(one, _)| &mut one.sessions[0])
            .rev()
            .max_by_key(|session| session.last_active)
            .into_iter()
            .for_each(|latest| latest.leads_source = true);
    }
    for (one, _) in described {
        found.sessions.extend(one.sessions);
        found.conclusions.extend(one.conclusions);
        found.open_issues.extend(one.open_issues);
    }
}

/// `messages` are those first typed in this session, not copied into it. Also says whether a
/// program drove it.
fn session(
    id: &SessionId,
    files: &[(PathBuf, Arc<Scan>)],
    messages: &[&Message],
    given_title: Option<&String>,
) -> Option<(Findings, bool)> {
    let (path, scan) = files.last()?;
    let talk = &scan.conversation;
    let mut session = Session::new(id.clone(), talk.agent?.source(), Place::new(path.as_path(), 0));
    let all_typed = || talk.typed.iter().map(|typed| &*typed.message);
    let is_telling = |message: &&Message| message.text.replace(PASTED, "").trim().len() >= TELLING_BYTES;
    let opening = messages
        .iter()
        .copied()
        .find(|message| message.text != PASTED)
        .or(messages.first().copied())
        .or(all_typed().next());
    let title =
        given_title.or(talk.title.as_ref().filter(|(rank, _)| *rank > 0 || opening.is_none()).map(|(_, title)| title));
    session.task = title.cloned().or(opening.map(|message| text::shorten(&text::collapse(&message.text), 600)));
    session.task_quotes = opening.filter(|_| title.is_none()).map(|message| message.id);
    session.started = messages
        .first()
        .filter(|_| messages.len() < talk.typed.len())
        .map_or(files[0].1.conversation.started, |first| first.sighting.time);
    session.last_active = talk.last_active;
    session.folder = talk.folders.first().cloned();
    session.trails =
        files[if talk.continues { 0 } else { files.len() - 1 }..].iter().map(|(path, _)| path.clone()).collect();

    let quote = |label: &'static str, message: &Message| Detail {
        quotes: Some(message.id),
        ..Detail::new(label, text::shorten(&text::collapse(&message.text), 2000))
    };
    let latest = all_typed()
        .rev()
        .filter(|message| !message.abandoned && message.text.len() <= PASTED_BYTES)
        .find(is_telling)
        .filter(|latest| opening.is_none_or(|opening| opening.id != latest.id));
    session.details.extend(opening.filter(|_| title.is_some()).map(|message| quote("Began with", message)));
    session.details.extend(latest.map(|message| quote("Last asked", message)));
    session.details.extend(
        talk.goal
            .as_ref()
            .filter(|goal| opening.is_none_or(|opening| text::collapse(&opening.text) != **goal))
            .map(|goal| Detail::new("Goal", goal)),
    );
    session
        .details
        .extend(talk.branch.as_ref().filter(|branch| *branch != "HEAD").map(|branch| Detail::new("Branch", branch)));

    let mut found = Findings::default();
    let passing = |words: String, at: &At| Note {
        weight: Weight::Passing,
        ..Note::of(&session, words, at.time, at.place.clone())
    };
    let note = |label: &str, words: &Words| passing(format!("{label}: {}", words.prose()), &words.at);
    // A recap is written while the user is away, and is stale once they type again.
    let last_typed = all_typed().next_back().and_then(|message| message.sighting.time);
    found
        .conclusions
        .extend(talk.recap.as_ref().filter(|recap| recap.at.time >= last_typed).map(|recap| note("Recap", recap)));
    found.conclusions.extend(talk.answer.as_ref().map(|(answer, _)| note("Last answer", answer)));
    found.conclusions.extend(talk.compaction.as_ref().map(|summary| note("Summary at compaction", summary)));
    for todo in talk.todos.open() {
        let label = if todo.status.as_deref() == Some(IN_PROGRESS) { "Under way" } else { "To do" };
        found.open_issues.push(Note::of(
            &session,
            format!("{label}: {}", todo.subject.unwrap_or_default()),
            talk.last_active,
            todo.place,
        ));
    }
    let status = match &talk.interrupted {
        Some(_) => "interrupted",
        None if found.open_issues.is_empty() => "idle",
        None => IN_PROGRESS,
    };
    found.open_issues.extend(
        talk.interrupted
            .as_ref()
            .map(|at| passing(format!("The last turn of {} was interrupted", session.label()), at)),
    );
    session.status = status.to_owned();
    found.sessions.push(session);
    Some((found, talk.is_scripted && messages.is_empty()))
}
