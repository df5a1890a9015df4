//! The former form of [`super::load`], until its users have moved. It knows of no installed agent.

use std::path::Path;

use super::survey::{self, Instructions};
use crate::files::cache::Files;
use crate::files::workspace::{Homes, Workspace};
use crate::model::correction::Recorded;

pub fn load(root: &Path, files: &Files) -> (Vec<Recorded>, Instructions) {
    let homes = Homes { home: root.join("no-home"), ..Homes::default() };
    let workspace = Workspace::find(root, homes, |_, _| true);
    let instructions = workspace.map(|workspace| survey::load(&workspace, files)).unwrap_or_default();
    (instructions.promoted().into_iter().map(|(line, _)| line).collect(), instructions)
}
