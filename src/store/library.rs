//! All of a workspace's sources, read together.

use std::path::Path;
use std::sync::Arc;

use super::audit::{self, Audit};
use super::files::Files;
use super::state::State;
use super::transcript::{self, Transcripts, Wanted};
pub use super::transcript::{Coverage, Progress};
use super::workspace::Workspace;
use super::{plan, rules};
use crate::domain::correction::Correction;
use crate::domain::evidence::{LogPath, LogTail};
use crate::domain::history::Days;
use crate::domain::origin::Source;
use crate::domain::plan::Plan;
use crate::domain::problem::Result;
use crate::domain::ranking;
use crate::domain::report::{Level, Material, Report, Request};
use crate::domain::session::{Activity, Session};
use crate::domain::snapshot::{Snapshot, Yield};
use crate::domain::time::Clock;

/// Records shown on each side of a correction.
const CONTEXT_RECORDS: usize = 4;

pub struct Library {
    pub workspace: Workspace,
    pub sources: Vec<Source>,
    pub files: Files,
}

/// A snapshot, with what is needed to go deeper into it.
pub struct Loaded {
    pub snapshot: Arc<Snapshot>,
    pub has_transcripts: bool,
    audit: Audit,
    transcripts: Transcripts,
}

impl Library {
    pub fn load(&self, coverage: &Coverage, progress: Progress) -> Loaded {
        let (workspace, files, state) = (&self.workspace, &self.files, State::of(&self.workspace));
        let kept = state.workspace().follow(files);
        let mut found = Yield::default();
        let audit = if self.sources.contains(&Source::Audit) {
            audit::load(workspace, files, &mut found)
        } else {
            Audit::default()
        };
        let plans =
            if self.sources.contains(&Source::Plan) { plan::load(workspace, files, &mut found) } else { Vec::new() };
        let wanted = Wanted {
            coverage,
            sources: &self.sources,
            former_paths: kept.former_paths.into_iter().collect(),
            progress,
        };
        let (transcripts, messages) = transcript::load(workspace, wanted, files, &mut found);
        let (promoted, rule_files) = rules::load(&workspace.root, files);
        found.recorded.extend(promoted);
        found.sessions.sort_by(|a, b| (b.last_active, &b.id).cmp(&(a.last_active, &a.id)));
        let (wordings, warnings) = (state.wordings().follow(files).drafts, files.warnings());
        let snapshot = Snapshot {
            root: workspace.root.clone(),
            sessions: found.sessions.into_iter().map(Arc::new).collect(),
            corrections: ranking::corrections(found.recorded, &messages, &kept.decisions, Path::exists),
            conclusions: found.conclusions,
            open_issues: found.open_issues,
            wordings,
            lacks_decisions: warnings.iter().any(|warning| *warning.place.file == state.workspace().path),
            warnings,
            searched: found.searched,
            messages,
            plans,
            rule_files,
        };
        Loaded {
            snapshot: Arc::new(snapshot),
            has_transcripts: !matches!(coverage, Coverage::None),
            audit,
            transcripts,
        }
    }

    /// The plans alone, for work that needs nothing else.
    pub fn plans(&self) -> Vec<Arc<Plan>> {
        self.plans_of(&self.workspace)
    }

    pub fn plans_of(&self, workspace: &Workspace) -> Vec<Arc<Plan>> {
        plan::load(workspace, &self.files, &mut Yield::default())
    }

    /// The plan whose learnings file is `path`, if it lies in one.
    pub fn plan_holding(&self, path: &Path) -> Option<Plan> {
        let folder = path.parent().filter(|folder| folder.ends_with("analysis_results"))?.parent()?;
        folder.join("contract.json").exists().then(|| plan::open(folder, &self.workspace, &self.files))
    }

    pub fn report(&self, loaded: &Loaded, request: &Request, clock: &Clock) -> Result<Report> {
        let snapshot = &loaded.snapshot;
        let current = match &request.session {
            Some(wanted) => Some(snapshot.session(wanted)?),
            None => snapshot.current_session(),
        };
        let activity = match current {
            Some(session) if request.level >= Level::L3 => self.all_records(snapshot, session),
            Some(session) if request.level > Level::L0 => self.last_records(loaded, session),
            _ => Vec::new(),
        };
        let days = if request.level == Level::L4 { self.days(loaded, clock) } else { Days::new() };
        Ok(Report::build(
            snapshot,
            current,
            request,
            Material { activity, days, warnings: self.files.warnings() },
            clock,
        ))
    }

    fn last_records(&self, loaded: &Loaded, session: &Session) -> Vec<Activity> {
        match session.source {
            Source::Audit => audit::last_records(session, &self.files),
            Source::Plan => plan_records(&loaded.snapshot, session, 3),
            _ => loaded.transcripts.last_records(session),
        }
    }

    pub fn all_records(&self, snapshot: &Snapshot, session: &Session) -> Vec<Activity> {
        match session.source {
            Source::Audit => audit::all_records(session, &self.files),
            Source::Plan => plan_records(snapshot, session, usize::MAX),
            _ => transcript::all_records(&session.trails, &self.files),
        }
    }

    fn days(&self, loaded: &Loaded, clock: &Clock) -> Days {
        let mut days = Days::new();
        loaded.audit.add_days(&self.files, &mut days);
        plan::add_days(&loaded.snapshot, clock, &mut days);
        transcript::add_days(&loaded.snapshot, clock, &mut days);
        let standing = loaded.snapshot.corrections.iter().filter(|correction| correction.status.stands());
        for time in standing.flat_map(|correction| &correction.sightings).filter_map(|seen| seen.time) {
            days.entry(clock.date(time)).and_modify(|day| day.corrections += 1);
        }
        days
    }

    /// The records on either side of the correction's latest sighting.
    pub fn around(&self, snapshot: &Snapshot, correction: &Correction) -> Vec<Activity> {
        let seen = correction.latest();
        let session = snapshot.sessions.iter().find(|session| Some(&session.id) == seen.session.as_ref());
        let Some((session, place)) = session.zip(seen.place.as_ref()) else { return Vec::new() };
        let records = if seen.source.is_transcript() {
            transcript::all_records(&[place.file.to_path_buf()], &self.files)
        } else {
            self.all_records(snapshot, session)
        };
        let Some(at) = records.iter().position(|record| record.place == *place) else { return Vec::new() };
        records.into_iter().take(at + CONTEXT_RECORDS + 1).skip(at.saturating_sub(CONTEXT_RECORDS)).collect()
    }

    pub fn log_tail(&self, path: &LogPath) -> LogTail {
        plan::log::tail(&path.written, &path.plan_folder, &self.workspace.root)
    }
}

fn plan_records(snapshot: &Snapshot, session: &Session, most: usize) -> Vec<Activity> {
    snapshot
        .plans
        .iter()
        .find(|plan| session.place.file.parent() == Some(&plan.folder))
        .map(|plan| plan::activity(plan, most))
        .unwrap_or_default()
}
