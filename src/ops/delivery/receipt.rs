//! What installing the hook changed, so that uninstalling can leave exactly what was there before.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::save::Target;
use crate::files::whole;
use crate::ops::context::Context;
use crate::text::hash::fingerprint;
use crate::text::problem::Result;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// The file before our entry went in; `None` where we created it.
    pub before: Option<String>,
    /// The fingerprint of the file as we left it.
    pub after: String,
    /// The folders that we created, the outermost first.
    pub folders: Vec<PathBuf>,
}

impl Receipt {
    fn path(context: &Context, settings: &Path) -> PathBuf {
        let name = fingerprint(settings.as_os_str().as_encoded_bytes());
        context.workspace.homes.state.join("hooks").join(name).with_extension("json")
    }

    /// Uninstalling works without one, so a missing or damaged receipt is an empty one.
    pub fn of(context: &Context, settings: &Path) -> Self {
        let source = whole::read_text(&Self::path(context, settings)).unwrap_or_default();
        serde_json::from_str(&source).unwrap_or_default()
    }

    pub fn is_for(&self, source: &str) -> bool {
        self.after == fingerprint(source.as_bytes())
    }

    pub fn set_after(&mut self, source: &str) {
        self.after = fingerprint(source.as_bytes());
    }

    pub fn save(&self, context: &Context, settings: &Path) -> Result<()> {
        let (path, state) = (&Self::path(context, settings), &context.workspace.homes.state);
        Target { path, trust: &context.workspace.trust, state, versions: None, private: true }
            .update(|_| Ok((serde_json::to_string(self).ok(), ())))
    }
}
