//! All of a workspace's sources, read together.

use std::path::Path;
use std::sync::Arc;

use super::context::Context;
use crate::audit::{self, Audit};
use crate::files::state::State;
use crate::index::transcript::{self, Transcripts, Wanted};
pub use crate::index::transcript::{Coverage, Progress};
use crate::model::clock::Clock;
use crate::model::findings::Findings;
use crate::model::history::Days;
use crate::model::session::{Activity, Session};
use crate::model::source::Source;
use crate::plans::read as plan;
use crate::report::snapshot::Snapshot;
use crate::report::{Level, Material, Report, Request};
use crate::rules::correction::Correction;
use crate::rules::instructions::block as rules;
use crate::rules::ranking;
use crate::text::problem::Result;

/// Records shown on each side of a correction.
const CONTEXT_RECORDS: usize = 4;

/// A snapshot, with what is needed to go deeper into it.
pub struct Loaded {
    pub snapshot: Arc<Snapshot>,
    pub has_transcripts: bool,
    audit: Audit,
    transcripts: Transcripts,
}

/// All that there is. The process ends soon after, so freeing it piece by piece would only take time.
pub fn load_all(context: &Context) -> std::mem::ManuallyDrop<Loaded> {
    std::mem::ManuallyDrop::new(load(context, &Coverage::All { named: context.named_transcripts.clone() }, &|_, _| {}))
}

pub fn load(context: &Context, coverage: &Coverage, progress: Progress) -> Loaded {
    let (workspace, files, state) = (&context.workspace, &context.files, State::of(&context.workspace));
    let kept = crate::rules::store::decisions(&state).follow(files);
    let mut found = Findings::default();
    let audit = if context.config.sources.contains(&Source::Audit) {
        audit::load(workspace, files, &mut found)
    } else {
        Audit::default()
    };
    let plans = if context.config.sources.contains(&Source::Plan) {
        plan::load(workspace, files, &mut found)
    } else {
        Vec::new()
    };
    let wanted = Wanted {
        coverage,
        sources: &context.config.sources,
        former_paths: kept.former_paths.into_iter().collect(),
        progress,
    };
    let (transcripts, messages) = transcript::load(workspace, wanted, files, &mut found);
    let (promoted, rule_files) = rules::load(&workspace.root, files);
    found.recorded.extend(promoted);
    found.sessions.sort_by(|a, b| (b.last_active, &b.id).cmp(&(a.last_active, &a.id)));
    let (wordings, warnings) = (super::drafts::wordings(&state).follow(files).drafts, files.warnings());
    let snapshot = Snapshot {
        root: workspace.root.clone(),
        sessions: found.sessions.into_iter().map(Arc::new).collect(),
        corrections: ranking::corrections(found.recorded, &messages, &kept.decisions, Path::exists),
        conclusions: found.conclusions,
        open_issues: found.open_issues,
        wordings,
        lacks_decisions: warnings
            .iter()
            .any(|warning| *warning.place.file == crate::rules::store::decisions(&state).path),
        warnings,
        searched: found.searched,
        messages,
        plans,
        rule_files,
    };
    Loaded { snapshot: Arc::new(snapshot), has_transcripts: !matches!(coverage, Coverage::None), audit, transcripts }
}

pub fn report(context: &Context, loaded: &Loaded, request: &Request) -> Result<Report> {
    let clock = &context.clock;
    let snapshot = &loaded.snapshot;
    let current = match &request.session {
        Some(wanted) => Some(snapshot.session(wanted)?),
        None => snapshot.current_session(),
    };
    let activity = match current {
        Some(session) if request.level >= Level::L3 => all_records(context, snapshot, session),
        Some(session) if request.level > Level::L0 => last_records(context, loaded, session),
        _ => Vec::new(),
    };
    let days = if request.level == Level::L4 { days(context, loaded, clock) } else { Days::new() };
    Ok(Report::build(
        snapshot,
        current,
        request,
        Material { activity, days, warnings: context.files.warnings() },
        clock,
    ))
}

fn last_records(context: &Context, loaded: &Loaded, session: &Session) -> Vec<Activity> {
    match session.source {
        Source::Audit => audit::last_records(session, &context.files),
        Source::Plan => plan_records(&loaded.snapshot, session, 3),
        _ => loaded.transcripts.last_records(session),
    }
}

pub fn all_records(context: &Context, snapshot: &Snapshot, session: &Session) -> Vec<Activity> {
    match session.source {
        Source::Audit => audit::all_records(session, &context.files),
        Source::Plan => plan_records(snapshot, session, usize::MAX),
        _ => transcript::all_records(&session.trails, &context.files),
    }
}

fn days(context: &Context, loaded: &Loaded, clock: &Clock) -> Days {
    let mut days = Days::new();
    loaded.audit.add_days(&context.files, &mut days);
    plan::add_days(&loaded.snapshot.plans, clock, &mut days);
    transcript::add_days(&loaded.snapshot.sessions, &loaded.snapshot.messages, clock, &mut days);
    let standing = loaded.snapshot.corrections.iter().filter(|correction| correction.status.stands());
    for time in standing.flat_map(|correction| &correction.sightings).filter_map(|seen| seen.time) {
        days.entry(clock.date(time)).and_modify(|day| day.corrections += 1);
    }
    days
}

/// The records on either side of the correction's latest sighting.
pub fn around(context: &Context, snapshot: &Snapshot, correction: &Correction) -> Vec<Activity> {
    let seen = correction.latest();
    let session = snapshot.sessions.iter().find(|session| Some(&session.id) == seen.session.as_ref());
    let Some((session, place)) = session.zip(seen.place.as_ref()) else { return Vec::new() };
    let records = if seen.source.is_transcript() {
        transcript::all_records(&[place.file.to_path_buf()], &context.files)
    } else {
        all_records(context, snapshot, session)
    };
    let Some(at) = records.iter().position(|record| record.place == *place) else { return Vec::new() };
    records.into_iter().take(at + CONTEXT_RECORDS + 1).skip(at.saturating_sub(CONTEXT_RECORDS)).collect()
}

fn plan_records(snapshot: &Snapshot, session: &Session, most: usize) -> Vec<Activity> {
    snapshot
        .plans
        .iter()
        .find(|plan| session.place.file.parent() == Some(&plan.folder))
        .map(|plan| plan::activity(plan, most))
        .unwrap_or_default()
}
