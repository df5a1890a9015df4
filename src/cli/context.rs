//! What every command starts from: the workspace, the config and the clock.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::args::Global;
use super::output;
use crate::app::keys::Keymap;
use crate::domain::change::{Applied, Change};
use crate::domain::config::Config;
use crate::domain::plan::{self, Plan};
use crate::domain::problem::{Problem, Result};
use crate::domain::time::Clock;
use crate::store::demo::Demo;
use crate::store::files::Files;
use crate::store::library::{Coverage, Library, Loaded};
use crate::store::workspace::{Homes, Workspace, resolved};
use crate::store::{self, config};

pub struct Context {
    pub library: Library,
    pub coverage: Coverage,
    pub config: Config,
    pub keymap: Keymap,
    pub clock: Clock,
    pub demo: Option<Demo>,
    pub json: bool,
    /// What paths on the command line are relative to.
    start: PathBuf,
}

impl Context {
    /// `rereads` is for whoever will load more than once.
    pub fn new(global: &Global, rereads: bool) -> Result<Self> {
        let (context, config_mistake) = Self::despite_config(global, rereads)?;
        config_mistake.map_or(Ok(context), Err)
    }

    /// With the default settings in place of a config that has a mistake, which is given back.
    pub fn despite_config(global: &Global, rereads: bool) -> Result<(Self, Option<Problem>)> {
        let start = global.directory.clone().unwrap_or_else(|| ".".into());
        let demo = global.demo.then(Demo::unpack).transpose()?;
        let (workspace, clock) = match &demo {
            Some(demo) => (demo.workspace.clone(), demo.clock.clone()),
            None => (
                Workspace::find(&start, Homes::from_environment()?)?,
                Clock { now: Timestamp::now(), zone: TimeZone::system() },
            ),
        };
        let settings =
            config::load(&workspace.homes.config).and_then(|config| Ok((Keymap::with(&config.keys)?, config)));
        let mistake = settings.as_ref().err().cloned();
        let (keymap, config) = settings.unwrap_or_default();
        let named: Vec<PathBuf> = global.transcript.iter().map(|path| resolved(&start.join(path))).collect();
        if let Some(missing) = named.iter().find(|path| !path.exists()) {
            return Err(Problem::new(
                format!("there is no transcript at {}", missing.display()),
                "Give --transcript a *.jsonl file, or a folder of them.",
            ));
        }
        let library =
            Library { sources: config.sources.clone(), files: Files::new(clock.zone.clone(), rereads), workspace };
        Ok((
            Self { coverage: Coverage::All { named }, json: global.json, keymap, library, config, clock, demo, start },
            mistake,
        ))
    }

    pub fn root(&self) -> &Path {
        &self.library.workspace.root
    }

    pub fn path(&self, given: &Path) -> PathBuf {
        resolved(&self.start).join(given)
    }

    /// The process ends soon after, so freeing it piece by piece would only take time.
    pub fn load(&self) -> ManuallyDrop<Loaded> {
        ManuallyDrop::new(self.library.load(&self.coverage, &|_, _| {}))
    }

    pub fn plans(&self, wanted: Option<&str>) -> Result<Vec<Arc<Plan>>> {
        plan::narrow(self.library.plans(), wanted)
    }

    pub fn apply(&self, changes: &[Change]) -> Result<Applied> {
        store::apply::apply(&self.library.workspace, changes)
    }

    /// Prints data in the form asked for, after the warnings met in reading it.
    pub fn print(&self, as_json: impl FnOnce() -> Value, as_text: impl FnOnce() -> String) -> Result<()> {
        output::warnings(&self.library.files.warnings(), self.root());
        if self.json { output::json(&as_json()) } else { output::text(&as_text()) }
    }

    /// Says what a command changed. One that made something prints only its `id`, for scripts.
    pub fn done(&self, id: Option<&str>, message: &str) -> Result<()> {
        if self.json {
            output::json(&json!({ "id": id, "message": message }))
        } else {
            output::text(&format!("{}\n", id.unwrap_or(message)))
        }
    }
}
