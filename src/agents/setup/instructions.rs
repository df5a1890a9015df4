//! What each agent says about the files that it loads, may read, and deletes.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hook::Hook;
use super::site::Site;
use crate::files::homes::Homes;

pub trait Setup {
    /// The instruction files of a session that starts at `site`. Ask `site` whether a file exists, never the disk:
    /// promoting asks what would be loaded if a file were created.
    fn instructions(&self, site: &Site) -> InstructionFiles;

    fn hook(&self) -> &dyn Hook;

    /// What lets it read a `folder` outside the project without asking.
    fn access_to(&self, _folder: &Path, _homes: &Homes) -> Access {
        Access::default()
    }

    /// `None` for an agent that keeps its conversations, by nature or by the user's setting.
    fn retention(&self, _site: &Site) -> Option<Retention> {
        None
    }
}

/// Additions to the command that starts an agent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Access {
    pub arguments: Vec<String>,
    pub variable: Option<(&'static str, String)>,
}

/// When an agent deletes a conversation, and the setting that stops it.
#[derive(Clone, Debug, PartialEq)]
pub struct Retention {
    pub days: u64,
    pub file: PathBuf,
    /// The keys on the way to the setting.
    pub keys: &'static [&'static str],
    pub keeping: Value,
}

#[derive(Clone, Debug, Default)]
pub struct InstructionFiles {
    /// The files that it loads in every project.
    pub user: Vec<PathBuf>,
    /// The files that it loads for this project, in the order of loading.
    pub project: Vec<PathBuf>,
    /// Where a rule for all projects may go, best first. The first that is loaded is taken; failing that, the first
    /// that would be loaded if it were created.
    pub user_targets: Vec<PathBuf>,
    /// The same for a rule of this project. The files that most agents share come first.
    pub project_targets: Vec<PathBuf>,
    /// How many `@path` imports in a row it follows.
    pub import_hops: usize,
    /// The bytes of the project's files, taken together, after which it stops reading, and the setting that raises it.
    pub cut: Option<(usize, &'static str)>,
    /// A clause that says which of the files that the project's settings name was passed over.
    pub refusal: Option<String>,
}
