//! Our own state: versioned JSON files in the user's data folder.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cache::Files;
use super::encoding;
use super::json::{self, Json};
use super::save::{self, Target};
use super::workspace::Workspace;
use crate::text::hash::fingerprint;
use crate::text::problem::Result;

const VERSION: u64 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drafts<T> {
    /// By origin.
    pub drafts: BTreeMap<String, T>,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u64,
    #[serde(flatten)]
    content: &'a T,
}

#[derive(Clone, Debug)]
pub struct State {
    pub folder: PathBuf,
    workspace_folder: PathBuf,
}

pub struct StateFile<'a, T> {
    state: &'a State,
    pub path: PathBuf,
    content: PhantomData<T>,
}

fn workspace_folder(state: &Path, identity: &Path) -> PathBuf {
    state.join("workspaces").join(fingerprint(identity.as_os_str().as_encoded_bytes()))
}

impl State {
    pub fn of(workspace: &Workspace) -> Self {
        let folder = workspace.homes.state.clone();
        Self { workspace_folder: workspace_folder(&folder, workspace.identity()), folder }
    }

    fn file<T>(&self, path: PathBuf) -> StateFile<'_, T> {
        StateFile { state: self, path, content: PhantomData }
    }

    /// A file that all worktrees of this workspace share.
    pub fn workspace_file<T>(&self, name: &str) -> StateFile<'_, T> {
        self.file(self.workspace_folder.join(name))
    }

    /// The same file of the workspace whose [`Workspace::identity`] is `identity`.
    pub fn other_workspace_file<T>(&self, identity: &Path, name: &str) -> StateFile<'_, T> {
        self.file(workspace_folder(&self.folder, identity).join(name))
    }

    pub fn plan_file<T>(&self, key: &str, name: &str) -> StateFile<'_, T> {
        self.file(self.plan_folder(key).join(name))
    }

    fn plan_folder(&self, key: &str) -> PathBuf {
        self.folder.join("plans").join(key)
    }

    pub fn reports_folder(&self) -> PathBuf {
        self.workspace_folder.join("reports")
    }

    pub fn save_report(&self, path: &Path, markdown: &str) -> Result<()> {
        save::write_private(path, markdown.as_bytes()).map_err(|error| save::io_problem(path, &error))
    }

    pub fn learnings_target<'a>(&'a self, key: &str, path: &'a Path) -> Target<'a> {
        Target { path, state: &self.folder, versions: Some(self.plan_folder(key).join("versions")), private: true }
    }

    /// For an instruction file or an agent's settings.
    pub fn project_target<'a>(&'a self, path: &'a Path) -> Target<'a> {
        Target { path, state: &self.folder, versions: Some(self.workspace_folder.join("versions")), private: false }
    }
}

fn parse<T: DeserializeOwned>(source: &str) -> std::result::Result<T, (u64, String)> {
    let root = Json::parse(source).map_err(|error| json::explain(source, &error))?;
    match root.get("version").count() {
        Some(VERSION) => serde_json::from_str(source).map_err(|error| json::explain(source, &error)),
        Some(newer) if newer > VERSION => {
            Err((1, format!("it was written by a newer dwp-tui (state version {newer}), so upgrade this one")))
        }
        _ => Err((1, "it has no state version".to_owned())),
    }
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> StateFile<'_, T> {
    /// For showing: a file that cannot be read is a warning, and counts as empty.
    pub fn follow(&self, files: &Files) -> T {
        let state = files.text(&self.path, |source, reading| {
            parse::<T>(source).map_err(|(line, why)| reading.warn(line, why)).unwrap_or_default()
        });
        state.map(|state| T::clone(&state)).unwrap_or_default()
    }

    pub fn read(&self) -> Result<T> {
        let bytes =
            save::read_if_present(&self.path).map_err(|error| save::unreadable(&self.path, 1, &error.to_string()))?;
        self.parse(bytes.map(|bytes| encoding::decode(&bytes)).as_deref())
    }

    fn parse(&self, source: Option<&str>) -> Result<T> {
        source.map_or_else(
            || Ok(T::default()),
            |source| parse(source).map_err(|(line, why)| save::unreadable(&self.path, line, &why)),
        )
    }

    pub fn update<R>(&self, change: impl Fn(&mut T) -> Result<R>) -> Result<R> {
        Target { path: &self.path, state: &self.state.folder, versions: None, private: true }.update(|source| {
            let old = self.parse(source)?;
            let mut new = old.clone();
            let outcome = change(&mut new)?;
            let json = serde_json::to_string_pretty(&Versioned { version: VERSION, content: &new })
                .map_err(|error| save::io_problem(&self.path, &error.into()))?;
            Ok(((new != old).then(|| json + "\n"), outcome))
        })
    }
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> StateFile<'_, Drafts<T>> {
    /// Sets or clears one draft, and gives the one that it replaces.
    pub fn set(&self, origin: &str, draft: Option<T>) -> Result<Option<T>> {
        self.update(|state| {
            Ok(match &draft {
                Some(draft) => state.drafts.insert(origin.to_owned(), draft.clone()),
                None => state.drafts.remove(origin),
            })
        })
    }
}
