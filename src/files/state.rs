//! Our own state: versioned JSON files in the user's data folder.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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

const VERSION: u64 = 2;

/// Brings the content of a file of version 1 up to date.
pub type Upgrade = fn(&mut Value);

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
        Self {
            workspace_folder: workspace_folder(&folder, workspace.identity()),
            folder,
            trust: workspace.trust.clone(),
        }
    }

    fn file<T>(&self, path: PathBuf) -> StateFile<'_, T> {
        StateFile { state: self, path, upgrade: |_| {}, content: PhantomData }
    }

    /// A file that all worktrees of this workspace share.
    pub fn workspace_file<T>(&self, name: &str) -> StateFile<'_, T> {
        self.file(self.workspace_folder.join(name))
    }

    /// The same file of the workspace whose [`Workspace::identity`] is `identity`.
    pub fn other_workspace_file<T>(&self, identity: &Path, name: &str) -> StateFile<'_, T> {
        self.file(workspace_folder(&self.folder, identity).join(name))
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

fn version_of(source: &str) -> std::result::Result<u64, Fault> {
    match Json::parse(source).map_err(|error| json::explain(source, &error))?.get("version").count() {
        Some(known @ 1..=VERSION) => Ok(known),
        Some(newer @ 1..) => {
            Err((1, format!("it was written by a newer dwp-tui (state version {newer}), so upgrade this one")))
        }
        _ => Err((1, "it has no state version".to_owned())),
    }
}

/// Adds to `new` whatever `stored` holds beyond `known`, which is the part of it that this release reads.
fn keep_unknown(stored: &Value, known: &Value, new: &mut Value) {
    match (stored, known, new) {
        (Value::Object(stored), Value::Object(known), Value::Object(new)) => {
            for (key, value) in stored {
                match (known.get(key), new.get_mut(key)) {
                    (Some(known), Some(new)) => keep_unknown(value, known, new),
                    (None, None) => _ = new.insert(key.clone(), value.clone()),
                    _ => {}
                }
            }
        }
        (Value::Array(stored), Value::Array(known), Value::Array(new)) if stored.len() == known.len() => {
            if stored == known {
                return;
            }
            // An item is found again by its content or, if it was edited in place, by its position.
            let origin = |(at, item): (usize, &Value)| {
                let is_edited = || new.len() == known.len() && !new.contains(&known[at]);
                known.iter().position(|old| old == item).or_else(|| is_edited().then_some(at))
            };
            let origins: Vec<Option<usize>> = new.iter().enumerate().map(origin).collect();
            for (item, origin) in new.iter_mut().zip(origins) {
                if let Some(at) = origin {
                    keep_unknown(&stored[at], &known[at], item);
                }
            }
        }
        _ => {}
    }
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> StateFile<'_, T> {
    /// For a file whose layout was different in version 1.
    pub fn upgraded_by(self, upgrade: Upgrade) -> Self {
        Self { upgrade, ..self }
    }

    /// For showing: a file that cannot be read is a warning, and counts as empty.
    pub fn follow(&self, files: &Files) -> T {
        let state = files.json_source(&self.path, |source, reading| {
            self.content(source).map_err(|(line, why)| reading.warn(line, why)).unwrap_or_default()
        });
        state.map(|state| T::clone(&state)).unwrap_or_default()
    }

    pub fn read(&self) -> Result<T> {
        let bytes = whole::read_if_present(&self.path).map_err(|error| self.unreadable((1, error.to_string())))?;
        let content = bytes.map(|bytes| self.content(&encoding::decode(&bytes)));
        Ok(content.transpose().map_err(|fault| self.unreadable(fault))?.unwrap_or_default())
    }

    /// Saves what `change` makes of the content, along with any fields that only a later release knows.
    pub fn update<R>(&self, change: impl Fn(&mut T) -> Result<R>) -> Result<R> {
        let unreadable = |fault| self.unreadable(fault);
        self.target(&self.path).update(|source| {
            let old = source.map(|source| self.content(source)).transpose().map_err(unreadable)?.unwrap_or_default();
            let mut new = old.clone();
            let outcome = change(&mut new)?;
            if new == old {
                return Ok((None, outcome));
            }
            let mut saved = self.to_json(&new)?;
            if let Some(source) = source {
                keep_unknown(&self.upgraded(source).map_err(unreadable)?, &self.to_json(&old)?, &mut saved);
                self.copy_if_older(source)?;
            }
            Ok((Some(format!("{saved:#}\n")), outcome))
        })
    }

    fn content(&self, source: &str) -> std::result::Result<T, Fault> {
        if version_of(source)? == VERSION {
            serde_json::from_str(source).map_err(|error| json::explain(source, &error))
        } else {
            serde_json::from_value(self.upgraded(source)?).map_err(|error| (1, error.to_string()))
        }
    }

    /// All that `source` holds, in today's layout.
    fn upgraded(&self, source: &str) -> std::result::Result<Value, Fault> {
        let mut stored = serde_json::from_str(source).map_err(|error| json::explain(source, &error))?;
        if version_of(source)? < VERSION {
            (self.upgrade)(&mut stored);
        }
        Ok(stored)
    }

    /// An older release cannot open what this one saves, so its last file is kept, as `NAME.v1.json`.
    fn copy_if_older(&self, source: &str) -> Result<()> {
        match version_of(source) {
            Ok(older @ ..VERSION) => {
                let copy = self.path.with_extension(format!("v{older}.json"));
                self.target(&copy).update(|_| Ok((Some(source.to_owned()), ())))
            }
            _ => Ok(()),
        }
    }

    fn to_json(&self, content: &T) -> Result<Value> {
        serde_json::to_value(Versioned { version: VERSION, content })
            .map_err(|error| save::io_problem(&self.path, &error.into()))
    }

    fn target<'a>(&'a self, path: &'a Path) -> Target<'a> {
        Target { path, trust: &self.state.trust, state: &self.state.folder, versions: None, private: true }
    }

    fn unreadable(&self, (line, why): Fault) -> Problem {
        save::unreadable(&self.path, line, &why)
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn unknown_fields_stay_with_their_items_and_go_with_them() {
        let stored = json!({"x": 0, "map": {"a": {"n": 1, "x": 1}, "b": {"n": 2, "x": 2}}, "list": [{"n": 3, "x": 3}, {"n": 4, "x": 4}]});
        let known = json!({"map": {"a": {"n": 1}, "b": {"n": 2}}, "list": [{"n": 3}, {"n": 4}]});
        let kept = |mut new: Value| {
            keep_unknown(&stored, &known, &mut new);
            new
        };
        assert_eq!(
            kept(json!({"map": {"a": {"n": 9}}, "list": [{"n": 5}, {"n": 6}, {"n": 4}]})),
            json!({"map": {"a": {"n": 9, "x": 1}}, "list": [{"n": 5}, {"n": 6}, {"n": 4, "x": 4}], "x": 0})
        );
        assert_eq!(kept(json!({"list": [{"n": 3}, {"n": 7}]}))["list"], json!([{"n": 3, "x": 3}, {"n": 7, "x": 4}]));
    }
}
