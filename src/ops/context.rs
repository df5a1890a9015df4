//! What every operation starts from: the workspace, the config, the clock and the files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::config::{self, Config};
use super::demo::Demo;
use crate::agents::setup::Site;
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::place::resolved;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::index::Index;
use crate::model::clock::Clock;
use crate::suggest::detect;
use crate::text::mask;
use crate::text::problem::{Problem, Result};
use crate::{audit, plans};

/// Where to work.
#[derive(Clone, Debug)]
pub enum Location {
    /// The workspace that holds this folder.
    Folder(PathBuf),
    Demo,
}

/// How long the context is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// Each file is read once.
    Command,
    /// What was read is remembered, so that a reload reads only what has changed.
    App,
}

/// Its clones share the files and the index.
#[derive(Clone)]
pub struct Context {
    pub workspace: Workspace,
    pub config: Config,
    /// The time at which it was opened.
    pub clock: Clock,
    pub files: Arc<Files>,
    pub index: Arc<Index>,
    /// Files and folders to read as transcripts, wherever they were recorded.
    pub named_transcripts: Vec<PathBuf>,
    /// Why `config` holds the defaults in place of the user's settings.
    pub config_mistake: Option<Problem>,
    /// The demo starts none.
    pub starts_agents: bool,
    demo: Option<Arc<Demo>>,
    /// What the user's paths are relative to.
    start: PathBuf,
}

impl Context {
    pub fn open(location: &Location, transcripts: &[PathBuf], lifetime: Lifetime) -> Result<Self> {
        mask::prepare();
        let (demo, start) = match location {
            Location::Demo => (Some(Arc::new(Demo::unpack()?)), Path::new(".")),
            Location::Folder(folder) => (None, folder.as_path()),
        };
        let (workspace, clock) = match &demo {
            Some(demo) => (demo.workspace.clone(), demo.clock.clone()),
            None => (
                find_workspace(start, Homes::from_environment()?)?,
                Clock { now: Timestamp::now(), zone: TimeZone::system() },
            ),
        };
        let named_transcripts: Vec<PathBuf> = transcripts.iter().map(|path| resolved(&start.join(path))).collect();
        if let Some(missing) = named_transcripts.iter().find(|path| !path.exists()) {
            return Err(Problem::new(
                format!("there is no transcript at {}", missing.display()),
                "Give --transcript an agent's transcript, or a folder of them.",
            ));
        }
        let config = config::load(&workspace.homes.config);
        Ok(Self {
            files: Arc::new(match lifetime {
                Lifetime::Command => Files::once(clock.zone.clone()).within(&workspace.trust),
                Lifetime::App => Files::remembering(clock.zone.clone()).within(&workspace.trust),
            }),
            index: Arc::new(Index::new(workspace.homes.cache.clone(), &clock.zone, detect::assess)),
            config_mistake: config.as_ref().err().cloned(),
            config: config.unwrap_or_default(),
            start: resolved(start),
            workspace,
            clock,
            named_transcripts,
            starts_agents: demo.is_none(),
            demo,
        })
    }

    /// Refuses to go on with the defaults where the config has a mistake.
    pub fn configured(self) -> Result<Self> {
        self.config_mistake.clone().map_or(Ok(self), Err)
    }

    pub fn root(&self) -> &Path {
        &self.workspace.root
    }

    /// Where an agent that starts here would look for its settings and instructions.
    pub fn site(&self) -> Site<'_> {
        Site::here(&self.workspace, &self.files)
    }

    pub fn state(&self) -> State {
        State::of(&self.workspace)
    }

    pub fn path(&self, given: &Path) -> PathBuf {
        self.start.join(given)
    }

    pub fn is_demo(&self) -> bool {
        self.demo.is_some()
    }

    /// The time to record with a write. It stands still in the demo.
    pub fn now(&self) -> Timestamp {
        if self.is_demo() { self.clock.now } else { Timestamp::now() }
    }
}

pub fn find_workspace(start: &Path, homes: Homes) -> Result<Workspace> {
    Workspace::find(start, homes, |folder, homes| plans::read::holds_plans(folder) || audit::has_root(folder, homes))
}
