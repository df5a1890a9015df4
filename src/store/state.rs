//! Our own state: versioned JSON files in the user's data folder.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::encoding;
use super::files::Files;
use super::json::{self, Json};
use super::save::{self, Target};
use super::workspace::{Workspace, resolved};
use crate::domain::decision::Decisions;
use crate::domain::hash::fingerprint;
use crate::domain::learning::Draft;
use crate::domain::problem::{Problem, Result};

const VERSION: u64 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkspaceState {
    /// Where the workspace used to be. Conversations held there count as its own.
    pub former_paths: BTreeSet<PathBuf>,
    pub decisions: Decisions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanState {
    pub dismissed: BTreeSet<u64>,
    pub highest_removed_id: u16,
}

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

pub fn plan_key(name: &str, first_contract_id: &str) -> String {
    fingerprint(format!("{name}\n{first_contract_id}").as_bytes())
}

impl State {
    pub fn of(workspace: &Workspace) -> Self {
        let folder = workspace.homes.state.clone();
        Self { workspace_folder: workspace_folder(&folder, workspace.identity()), folder }
    }

    fn file<T>(&self, path: PathBuf) -> StateFile<'_, T> {
        StateFile { state: self, path, content: PhantomData }
    }

    pub fn workspace(&self) -> StateFile<'_, WorkspaceState> {
        self.file(self.workspace_folder.join("corrections.json"))
    }

    pub fn wordings(&self) -> StateFile<'_, Drafts<String>> {
        self.file(self.workspace_folder.join("drafts.json"))
    }

    pub fn plan(&self, key: &str) -> StateFile<'_, PlanState> {
        self.file(self.plan_folder(key).join("marks.json"))
    }

    pub fn drafts(&self, key: &str) -> StateFile<'_, Drafts<Draft>> {
        self.file(self.plan_folder(key).join("drafts.json"))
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

    pub(super) fn learnings_target<'a>(&'a self, key: &str, path: &'a Path) -> Target<'a> {
        Target { path, state: &self.folder, versions: Some(self.plan_folder(key).join("versions")), private: true }
    }

    /// For an instruction file or an agent's settings.
    pub(super) fn project_target<'a>(&'a self, path: &'a Path) -> Target<'a> {
        Target { path, state: &self.folder, versions: Some(self.workspace_folder.join("versions")), private: false }
    }

    /// Takes over the decisions kept for a former path, and says how many were new here.
    pub fn adopt(&self, former: &Path, root: &Path) -> Result<usize> {
        let former = std::path::absolute(former).map_err(|error| {
            Problem::new(
                format!("{} is not a path: {error}", former.display()),
                "Give the folder where the workspace used to be.",
            )
        })?;
        let former = former
            .parent()
            .zip(former.file_name())
            .map_or(former.clone(), |(parent, name)| resolved(parent).join(name));
        if root.starts_with(resolved(&former)) {
            return Err(Problem::new(
                format!("{} holds this workspace", former.display()),
                "Give the folder that the workspace itself used to be.",
            ));
        }
        let mut inherited = Vec::new();
        for identity in [former.join(".git"), former.clone()] {
            inherited.push(
                self.file::<WorkspaceState>(workspace_folder(&self.folder, &identity).join("corrections.json"))
                    .read()?,
            );
        }
        self.workspace().update(|state| {
            let known = state.decisions.len();
            for old in &inherited {
                state.former_paths.extend(old.former_paths.iter().cloned());
                for (id, decision) in &old.decisions {
                    state.decisions.entry(*id).or_insert_with(|| decision.clone());
                }
            }
            state.former_paths.insert(former.clone());
            Ok(state.decisions.len() - known)
        })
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
