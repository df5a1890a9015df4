//! What the hook gives an agent that is starting.

use crate::model::session::Session;
use crate::ops::context::Context;
use crate::ops::library::{self, Coverage};
use crate::ops::output::Reply;
use crate::report::{Level, Request};
use crate::text::problem::Result;

/// With its line end, the whole output stays under 8,000 bytes, which both agents pass on uncut.
const MOST_BYTES: usize = 7998;

pub fn envelope(markdown: &str) -> String {
    serde_json::json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": markdown } })
        .to_string()
}

pub fn answer(context: &Context, coverage: &Coverage, after_compaction: bool) -> Result<Reply<Option<String>>> {
    let loaded = library::load(context, coverage, &|_, _| {});
    let snapshot = &loaded.snapshot;
    if snapshot.is_empty() {
        return Ok(Reply::new(context, None));
    }
    // What compaction loses is this conversation, so the report has to cover it.
    let is_own = |session: &Session| match coverage {
        Coverage::Until { file, id, .. } => {
            id.as_deref() == Some(&*session.id) || file.as_ref().is_some_and(|file| session.trails.contains(file))
        }
        _ => false,
    };
    let own = snapshot.sessions.iter().find(|session| after_compaction && is_own(session));
    let uncovered = own.filter(|own| {
        !snapshot
            .current_session()
            .is_some_and(|current| snapshot.sessions_of(current).any(|session| session.id == own.id))
    });
    let request = Request {
        level: Level::L2,
        session: uncovered.map(|session| session.id.to_string()),
        candidates: after_compaction,
    };
    let report =
        library::report(context, &loaded, &request)?.capped(MOST_BYTES, |markdown| envelope(markdown).len())?;
    Ok(Reply::new(context, Some(report.markdown())))
}
