//! Which session the report is about, and which others bear on it.

use std::path::Path;
use std::sync::Arc;

use jiff::SignedDuration;

use super::contents::ReportRequest;
use super::snapshot::Snapshot;
use crate::index::Conversation;
use crate::model::clock::WEEK;
use crate::model::session::{Session, SessionStatus};
use crate::model::source::Source;

/// Below L4, only so many other conversations are searched for unfinished work.
const MOST_ON_BRANCH: usize = 5;
/// Of two conversations that ended closer together than this, either may be the one meant.
const CLOSE: SignedDuration = SignedDuration::from_mins(30);

/// The session to report on where the user has named none.
///
/// `worktree` is the linked worktree that we are in, if any.
pub fn choose<'a>(
    snapshot: &'a Snapshot,
    worktree: Option<&Path>,
    request: &ReportRequest,
) -> Option<&'a Arc<Session>> {
    let sessions = || snapshot.sessions.iter().filter(|session| !request.passes_over(session));
    let latest = sessions().next()?;
    // Undated work cannot be shown to be recent, so it yields to any that is dated.
    let is_fresh = |session: &Session| {
        latest
            .last_active
            .is_none_or(|latest| session.last_active.is_some_and(|own| latest.duration_since(own) <= WEEK))
    };
    let is_under_way = |session: &&Arc<Session>| {
        session.task.is_some()
            && matches!(session.status, SessionStatus::InProgress | SessionStatus::Blocked)
            && is_fresh(session)
    };
    let conversations = || {
        let by_a_person = snapshot.conversations.all.iter().filter(|one| !one.about.is_scripted);
        by_a_person.map(|one| &one.session).filter(|session| !request.passes_over(session))
    };
    let is_here = |session: &&Arc<Session>| {
        worktree.zip(session.folder.as_ref()).is_some_and(|(root, folder)| folder.starts_with(root))
    };
    let is_leading = |session: &&Arc<Session>| session.leads_source && !session.source.is_transcript();
    let latest_with_a_task = || {
        let other = sessions().filter(is_leading).find(|session| session.task.is_some());
        other.into_iter().chain(conversations().next()).max_by_key(|session| session.last_active)
    };
    (sessions().filter(is_leading).filter(is_under_way).find(|session| session.source == Source::Audit))
        .or_else(|| sessions().filter(is_under_way).find(|session| session.source == Source::Plan))
        .or_else(|| conversations().find(is_here))
        .or_else(latest_with_a_task)
        .or_else(|| sessions().find(is_leading))
        .or(Some(latest))
}

/// The conversations in which the current session's work was done, the latest first: itself, or those that ran
/// while a plan or an audit session did.
pub fn own_conversations<'a>(
    snapshot: &'a Snapshot,
    current: &'a Session,
) -> impl Iterator<Item = &'a Arc<Conversation>> {
    snapshot.conversations.all.iter().filter(|one| match current.source {
        Source::Agent(_) => one.session.is(current),
        _ => !one.about.is_scripted && one.session.overlaps(current),
    })
}

/// The other conversations that bear on the current session, the latest first: the one beside a plan or a trail, or
/// those on a conversation's branch.
pub fn neighbours<'a>(
    snapshot: &'a Snapshot,
    current: &'a Session,
    default_branches: impl FnOnce() -> Vec<String>,
    request: &ReportRequest,
) -> Vec<&'a Arc<Conversation>> {
    let own =
        own_conversations(snapshot, current).find(|one| one.session.is(current) || !request.passes_over(&one.session));
    if !current.source.is_transcript() {
        return own.into_iter().collect();
    }
    let Some(branch) = own.and_then(|own| own.branch()) else { return Vec::new() };
    let is_neighbour = |one: &&Arc<Conversation>| {
        let gap = current.last_active.zip(one.session.last_active).map(|(own, theirs)| own.duration_since(theirs));
        one.branch() == Some(branch)
            && gap.is_some_and(|gap| gap <= WEEK)
            && !(one.session.is(current) || one.about.is_scripted || request.passes_over(&one.session))
    };
    let found: Vec<_> = snapshot.conversations.all.iter().filter(is_neighbour).take(MOST_ON_BRANCH).collect();
    // All kinds of work happen on the default branch, so sharing it says nothing.
    if found.is_empty() || default_branches().iter().any(|name| name == branch) { Vec::new() } else { found }
}

/// Says so where another session has as good a claim to be the current one.
pub(super) fn doubt(snapshot: &Snapshot, current: &Session, request: &ReportRequest) -> Option<String> {
    let is_rival = |other: &&Arc<Session>| {
        let gap = other.last_active.zip(current.last_active).map(|(theirs, own)| theirs.duration_since(own));
        let is_later = gap.is_some_and(|gap| gap.is_positive());
        match (current.source.is_transcript(), other.source.is_transcript()) {
            (true, true) => {
                other.folder == current.folder && other.overlaps(current) && gap.is_some_and(|gap| gap.abs() < CLOSE)
            }
            (false, true) => is_later && !other.overlaps(current),
            (_, false) => is_later && other.status == SessionStatus::InProgress,
        }
    };
    let others = snapshot
        .sessions
        .iter()
        .filter(|other| !other.is(current) && other.task.is_some() && !request.passes_over(other));
    let is_scripted = |session: &Session| {
        snapshot.conversations.of(session.source, &session.id).is_some_and(|one| one.about.is_scripted)
    };
    let rival = others.filter(is_rival).find(|rival| !is_scripted(rival))?;
    let when = if rival.last_active > current.last_active { "more recently" } else { "at the same time" };
    Some(format!("The task is uncertain: {} was active {when}.", rival.label()))
}
