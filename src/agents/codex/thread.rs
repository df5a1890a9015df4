//! What the first records of a rollout say of its thread.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::filed;
use super::records::Payload;
use crate::agents::reading::listing::stem;
use crate::files::place::under_wsl;

/// Dated folders lie this deep under `sessions`.
const DEPTH: usize = 3;

/// Who writes a thread's prompts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Prompter {
    #[default]
    Person,
    Script,
    /// Another agent, for which this one is a subagent.
    Agent,
    /// The same, in a thread that its parent spawned for a part of the work, as against a review.
    Parent,
    /// The desktop app also marks as a subagent a chat that an agent opened for a person. Its first message tells.
    AgentOrPerson,
}

impl Prompter {
    pub fn of(meta: &Payload) -> Self {
        match (meta.source.name(), meta.thread_source.name()) {
            _ if parent(meta).is_some() => Self::Parent,
            _ if meta.source.is_object() && !meta.source.get("custom").exists() => Self::Agent,
            (_, "guardian_review") | ("", "subagent") => Self::Agent,
            (_, "subagent") => Self::AgentOrPerson,
            ("exec" | "mcp", _) => Self::Script,
            _ => Self::Person,
        }
    }

    pub fn after(self, event: &Payload) -> Self {
        match self {
            Self::AgentOrPerson if !event.is_from_the_user() => self,
            Self::AgentOrPerson if filed::is_delegation(&filed::joined(&event.parts())) => Self::Person,
            Self::AgentOrPerson => Self::Agent,
            decided => decided,
        }
    }
}

/// The thread that spawned the one which `meta` describes.
pub fn parent(meta: &Payload) -> Option<String> {
    meta.source.get("subagent").get("thread_spawn").get("parent_thread_id").id()
}

/// The desktop app on Windows records WSL's `/home/x` as `C:\home\x`, and its `/mnt/c/x` as `C:\x`.
pub fn folder(recorded: Cow<'_, str>) -> Cow<'_, str> {
    let here = under_wsl(&recorded).into_iter().find(|folder| cfg!(unix) && folder.is_dir());
    here.map_or(recorded, |folder| folder.to_string_lossy().into_owned().into())
}

/// The rollout whose name ends in `id`. It is most often in the same folder as the one that goes on from it.
pub fn rollout_named(id: &str, near: &Path) -> Option<PathBuf> {
    let place = near.ancestors().find(|folder| folder.ends_with("sessions") || folder.ends_with("archived_sessions"));
    let places =
        place.into_iter().flat_map(|place| ["sessions", "archived_sessions"].map(|name| place.with_file_name(name)));
    near.parent().map(Path::to_owned).into_iter().chain(places).find_map(|folder| search(&folder, id, DEPTH))
}

fn search(folder: &Path, id: &str, depth: usize) -> Option<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter().rev().find_map(|path| match path.extension() {
        Some(_) => stem(&path).ends_with(id).then_some(path),
        None => search(&path, id, depth.checked_sub(1)?),
    })
}
