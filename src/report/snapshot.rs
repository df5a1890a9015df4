//! Everything known about a workspace at one moment, apart from whole trails and logs.

use std::path::PathBuf;
use std::sync::Arc;

use crate::files::place::Warning;
use crate::index::Conversations;
use crate::model::findings::Searched;
use crate::model::session::{Note, Session};
use crate::plans::plan::{self, Plan};
use crate::rules::Rules;
use crate::rules::instructions::Instructions;
use crate::text::problem::{Problem, ProblemKind, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub root: PathBuf,
    /// The most recently active first.
    pub sessions: Vec<Arc<Session>>,
    pub rules: Arc<Rules>,
    pub conversations: Arc<Conversations>,
    pub conclusions: Vec<Note>,
    pub open_issues: Vec<Note>,
    /// Numbered plans by number, then the others by name.
    pub plans: Vec<Arc<Plan>>,
    pub rule_files: Instructions,
    /// The state that says what is retired could not be read.
    pub lacks_decisions: bool,
    pub warnings: Vec<Warning>,
    pub searched: Vec<Searched>,
}

impl Snapshot {
    pub fn name(&self) -> String {
        crate::text::safe_line(&self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy())
    }

    pub fn is_empty(&self) -> bool {
        self.sessions.is_empty() && self.rules.all.is_empty()
    }

    /// The plan as it is now, also where its folder has moved within the workspace.
    pub fn fresh(&self, plan: &Plan) -> Option<&Arc<Plan>> {
        let by_folder = self.plans.iter().find(|fresh| fresh.folder == plan.folder);
        by_folder.or_else(|| self.plans.iter().find(|fresh| fresh.state_key == plan.state_key))
    }

    /// The session whose id is `wanted`, or the plan with that number or slug, or the only session that starts so.
    pub fn session(&self, wanted: &str) -> Result<&Arc<Session>> {
        let with_id = |id: &str| self.sessions.iter().find(|session| *session.id == *id);
        let exact = with_id(wanted).or_else(|| with_id(&plan::choose(&self.plans, Some(wanted)).ok()?.name));
        let starting: Vec<&Arc<Session>> =
            self.sessions.iter().filter(|session| session.id.starts_with(wanted)).collect();

        match (exact, &starting[..]) {
            (Some(session), _) | (None, &[session]) => Ok(session),
            (None, []) => Err(Problem::of(ProblemKind::UnknownSession, format!("no session is called {wanted}"))),
            (None, several) => {
                Err(Problem::of(ProblemKind::UnknownSession, format!("{} sessions start with {wanted}", several.len())))
            }
        }
    }
}
