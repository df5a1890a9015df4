//! Our own state: versioned JSON files in the user's data folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cache::Files;
use super::encoding;
use super::json::{self, Json};
use super::save::{self, Target};
use super::trust::Trust;
use super::whole;
use super::workspace::Workspace;
use crate::text::hash::fingerprint;
use crate::text::problem::{Problem, Result};

const VERSION: u64 = 3;

/// Brings the content of a file up to date from the version given.
pub type Upgrade = fn(u64, &mut Value);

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
    /// The folder that the workspace had before `git init`, or before its `.git` went.
    twin_folder: PathBuf,
    trust: Arc<Trust>,
}

pub struct StateFile<'a, T> {
    state: &'a State,
    pub path: PathBuf,
    upgrade: Upgrade,
    content: PhantomData<T>,
}

fn workspace_folder(state: &Path, identity: &Path) -> PathBuf {
    state.join("workspaces").join(fingerprint(identity.as_os_str().as_encoded_bytes()))
}

impl State {
    pub fn of(workspace: &Workspace) -> Self {
        let folder = workspace.homes.state.clone();
        let twin = if workspace.git.is_some() { workspace.main_checkout().into() } else { workspace.root.join(".git") };
        Self {
            workspace_folder: workspace_folder(&folder, workspace.identity()),
            twin_folder: workspace_folder(&folder, &twin),
            folder,
            trust: workspace.trust.clone(),
        }
    }

    /// The state of the workspace whose [`Workspace::identity`] is `identity`, and of that alone.
    pub fn of_other(&self, identity: &Path) -> Self {
        let folder = workspace_folder(&self.folder, identity);
        Self { workspace_folder: folder.clone(), twin_folder: folder, ..self.clone() }
    }

    /// Held from reading the rules until every file is saved. All workspaces share it, as they do the user's own rules.
    pub fn lock_rules(&self) -> Result<File> {
        save::lock(&self.folder.join("locks/rules"), "the rules")
    }

    fn file<T>(&self, path: PathBuf) -> StateFile<'_, T> {
        StateFile { state: self, path, upgrade: |_, _| {}, content: PhantomData }
    }

    /// A file that all worktrees of this workspace share. It stays where it was first saved.
    pub fn workspace_file<T>(&self, name: &str) -> StateFile<'_, T> {
        let [own, twin] = [&self.workspace_folder, &self.twin_folder].map(|folder| folder.join(name));
        self.file(if !own.exists() && twin.exists() { twin } else { own })
    }

    pub fn workspace_file_names(&self) -> BTreeSet<String> {
        let entries = fs::read_dir(&self.workspace_folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| name.split_once('.').is_some_and(|(_, extension)| extension == "json")).collect()
    }

    /// A file that all workspaces share.
    pub fn user_file<T>(&self, name: &str) -> StateFile<'_, T> {
        self.file(self.folder.join("user").join(name))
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
        save::write_among_newest(path, markdown.as_bytes()).map_err(|error| save::io_problem(path, &error))
    }

    pub fn learnings_target<'a>(&'a self, key: &str, path: &'a Path) -> Target<'a> {
        Target {
            path,
            trust: &self.trust,
            state: &self.folder,
            versions: Some(self.plan_folder(key).join("versions")),
            private: true,
        }
    }

    /// For an instruction file or an agent's settings.
    pub fn project_target<'a>(&'a self, path: &'a Path) -> Target<'a> {
        Target {
            path,
            trust: &self.trust,
            state: &self.folder,
            versions: Some(self.workspace_folder.join("versions")),
            private: false,
        }
    }
}

/// A line of a file, and what is wrong there.
type Fault = (u64, String);

const NEWER: &str = "it was written by a newer dwp-tui";

fn version_of(source: &str) -> std::result::Result<u64, Fault> {
    match Json::parse(source).map_err(|error| json::explain(source, &error))?.get("version").count() {
        Some(known @ 1..=VERSION) => Ok(known),
        Some(newer @ 1..) => Err((1, format!("{NEWER} (state version {newer}), so upgrade this one"))),
        _ => Err((1, "it has no state version".to_owned())),
    }
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> StateFile<'_, T> {
    /// For a file whose layout was different in an earlier version.
    pub fn upgraded_by(self, upgrade: Upgrade) -> Self {
        Self { upgrade, ..self }
    }

    /// For showing: a file that cannot be read is a warning, and counts as empty.
    pub fn follow(&self, files: &Files) -> T {
        let state = files.json_source(&self.path, |source, reading| {
            self.content(source).map_err(|fault| reading.warn(fault.0, self.with_remedy(fault).1)).unwrap_or_default()
        });
        state.map(|state| T::clone(&state)).unwrap_or_default()
    }

    pub fn read(&self) -> Result<T> {
        let bytes = whole::read_if_present(&self.path).map_err(|error| self.unreadable((1, error.to_string())))?;
        let content = bytes.map(|bytes| self.content(&encoding::decode(&bytes)));
        Ok(content.transpose().map_err(|fault| self.unreadable(fault))?.unwrap_or_default())
    }

    /// Saves what `change` makes of the content, and a copy of that among its versions.
    pub fn update<R>(&self, change: impl Fn(&mut T) -> Result<R>) -> Result<R> {
        let (saved, outcome) = self.save(change)?;
        if let Some(saved) = saved {
            // The change has been made, so a copy that fails must not report that it was not.
            let _ = self.keep_version(&saved);
        }
        Ok(outcome)
    }

    /// Gives the new text too, if there is any.
    fn save<R>(&self, change: impl Fn(&mut T) -> Result<R>) -> Result<(Option<String>, R)> {
        let (path, State { trust, folder, .. }) = (&self.path, self.state);
        Target { path, trust, state: folder, versions: None, private: true }.update(|source| {
            let old = source.map(|source| self.content(source)).transpose().map_err(|fault| self.unreadable(fault))?;
            let old = old.unwrap_or_default();
            let mut new = old.clone();
            let outcome = change(&mut new)?;
            if new == old {
                return Ok((None, (None, outcome)));
            }
            if let Some(older) = source.filter(|source| version_of(source) != Ok(VERSION)) {
                self.keep_version(older).map_err(|error| save::io_problem(path, &error))?;
            }
            let saved = serde_json::to_string_pretty(&Versioned { version: VERSION, content: &new })
                .map_err(|error| save::io_problem(path, &error.into()))?
                + "\n";
            Ok((Some(saved.clone()), (Some(saved), outcome)))
        })
    }

    fn content(&self, source: &str) -> std::result::Result<T, Fault> {
        let explain = |error| json::explain(source, &error);
        match version_of(source)? {
            VERSION => serde_json::from_str(source).map_err(explain),
            older => {
                let mut stored = serde_json::from_str(source).map_err(explain)?;
                (self.upgrade)(older, &mut stored);
                serde_json::from_value(stored).map_err(|error| (1, error.to_string()))
            }
        }
    }

    fn versions_folder(&self) -> PathBuf {
        self.path.with_file_name("versions").join(self.path.file_stem().unwrap_or_default())
    }

    fn keep_version(&self, source: &str) -> std::io::Result<()> {
        let stamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        save::write_among_newest(&self.versions_folder().join(format!("{stamp:017}.json")), source.as_bytes())
    }

    /// Names the newest version that can be read. Going back is no remedy for what a newer release wrote.
    fn with_remedy(&self, (line, why): Fault) -> Fault {
        let entries = fs::read_dir(self.versions_folder()).into_iter().flatten().flatten();
        let versions: BTreeSet<PathBuf> = entries.map(|entry| entry.path()).collect();
        let is_good = |version: &&PathBuf| whole::read_text(version).is_ok_and(|source| self.content(&source).is_ok());
        match versions.iter().rfind(is_good).filter(|_| !why.contains(NEWER)) {
            Some(good) => (line, format!("{why}; its last good version is {}", good.display())),
            None => (line, why),
        }
    }

    fn unreadable(&self, fault: Fault) -> Problem {
        let (line, why) = self.with_remedy(fault);
        save::unreadable(&self.path, line, &why)
    }
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> StateFile<'_, Drafts<T>> {
    /// Sets or clears one draft, and gives the one that it replaces. It is saved at every key, so no versions are kept.
    pub fn set(&self, origin: &str, draft: Option<T>) -> Result<Option<T>> {
        let saved = self.save(|state| {
            Ok(match &draft {
                Some(draft) => state.drafts.insert(origin.to_owned(), draft.clone()),
                None => state.drafts.remove(origin),
            })
        });
        Ok(saved?.1)
    }
}
