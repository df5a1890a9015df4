//! The user's own folders.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use directories::{BaseDirs, ProjectDirs};

use super::place::resolved;
use crate::text::problem::{Problem, Result};

/// What the environment says about where things are.
#[derive(Clone, Debug, Default)]
pub struct Homes {
    pub home: PathBuf,
    pub state: PathBuf,
    pub config: PathBuf,
    pub cache: PathBuf,
    /// The environment, in which each agent looks for its own variables.
    pub variables: HashMap<OsString, OsString>,
    pub dwp: Option<PathBuf>,
    pub audit_dot_folder: Option<PathBuf>,
    /// This machine's name, and this user's name and home, which a learning must not hold.
    pub private_names: Vec<String>,
}

impl Homes {
    /// The path in a variable that is set and not empty.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    pub fn from_environment() -> Result<Self> {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let (base, own) = BaseDirs::new()
            .zip(ProjectDirs::from("", "", "dwp-tui"))
            .ok_or_else(|| Problem::new("your home folder is not known", "Set HOME."))?;
        let home = base.home_dir();
        let names = ["USER", "LOGNAME", "USERNAME", "HOSTNAME", "COMPUTERNAME"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok());
        Ok(Self {
            state: own.data_local_dir().to_owned(),
            config: own.config_dir().join("config.toml"),
            cache: own.cache_dir().to_owned(),
            variables: std::env::vars_os().collect(),
            dwp: variable("DWP_DIR"),
            audit_dot_folder: variable("AUDIT_DOT_DIR"),
            private_names: names
                .chain(home.file_name().map(|name| name.to_string_lossy().into_owned()))
                .chain(host_name())
                .chain(home.to_str().map(str::to_owned))
                .collect(),
            home: resolved(home),
        })
    }
}

#[cfg(unix)]
fn host_name() -> Option<String> {
    rustix::system::uname().nodename().to_str().ok().map(str::to_owned)
}

/// Elsewhere the name is in `COMPUTERNAME`.
#[cfg(not(unix))]
fn host_name() -> Option<String> {
    None
}
