//! All of the instruction files around a workspace, read together.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::document::{Document, Item};
use super::loading::{FilesByPath, InstructionFile, Load, Loader};
use super::reach::{AsLoaded, Reach};
use super::targets::Targets;
use crate::agents::setup::Site;
use crate::agents::{self, Agent};
use crate::files::cache::Files;
use crate::files::place::{Place, path_label};
use crate::files::workspace::Workspace;
use crate::model::correction::Scope;
use crate::model::id::RuleId;

/// A list item or a paragraph of an instruction file.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenRule {
    pub id: RuleId,
    pub words: String,
    pub place: Place,
    pub scope: Scope,
    pub is_paragraph: bool,
}

impl WrittenRule {
    fn of(item: &Item, path: &Path, file: &InstructionFile) -> Self {
        let Item { id, words, line, is_paragraph, .. } = item.clone();
        Self { id, words, place: Place::new(path, line), scope: file.scope, is_paragraph }
    }
}

/// Where the rules of one scope go, and what each agent loads once they are there.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Route {
    pub targets: Targets,
    pub loads: Vec<Load>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Instructions {
    pub(super) root: PathBuf,
    pub(super) files: FilesByPath,
    pub(super) installed: Vec<&'static dyn Agent>,
    /// Of every agent, installed or not.
    loads: Vec<Load>,
    project: Route,
    user: Route,
}

pub fn load(workspace: &Workspace, files: &Files) -> Instructions {
    let installed = agents::ALL.iter().copied().filter(|agent| agent.is_installed(&workspace.homes));
    let installed: Vec<&'static dyn Agent> = installed.collect();
    let mut loader = Loader::new(Site::here(workspace, files));
    let loads_with = |loader: &mut Loader, created: &[PathBuf]| -> Vec<Load> {
        agents::ALL.iter().map(|&agent| loader.load(agent, &workspace.folders, created)).collect()
    };
    let loads = loads_with(&mut loader, &[]);
    let [project, user] = [Scope::Project, Scope::User].map(|scope| {
        let targets = Targets::choose(&mut loader, &installed, scope);
        Route { loads: loads_with(&mut loader, &targets.created), targets }
    });
    Instructions { root: workspace.root.clone(), files: loader.files, installed, loads, project, user }
}

impl Instructions {
    pub(super) fn route(&self, scope: Scope) -> &Route {
        match scope {
            Scope::Project => &self.project,
            Scope::User => &self.user,
        }
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = (&Path, &InstructionFile, &Document)> {
        self.files.iter().filter_map(|(path, file)| Some((path.as_path(), file, file.document.as_deref()?)))
    }

    /// The lines of our blocks, in the project and in the user-wide files.
    pub fn promoted(&self) -> Vec<WrittenRule> {
        let lines = self.documents().filter(|(_, file, _)| !file.is_above).flat_map(|(path, file, document)| {
            // Garbled words must not pass for a team-mate's rewording.
            let rules = document.rules.all.iter().filter(|rule| !(file.is_broken && rule.words.contains('\u{fffd}')));
            rules.map(move |rule| WrittenRule::of(rule, path, file))
        });
        lines.collect()
    }

    /// All that people wrote outside our blocks, rule or not. Each once: the project's, then the user's.
    pub fn hand_written(&self) -> Vec<WrittenRule> {
        let is_loaded_here = |path: &Path| self.as_loaded().any(|loaded| loaded.load.has(path));
        let mut documents: Vec<_> =
            self.documents().filter(|(path, file, _)| !file.is_above || is_loaded_here(path)).collect();
        documents.sort_by_key(|(_, file, _)| file.scope == Scope::User);
        let mut seen = HashSet::new();
        let items = documents.into_iter().flat_map(|(path, file, document)| {
            document.hand_written().all.iter().map(move |item| WrittenRule::of(item, path, file))
        });
        items.filter(|item| seen.insert(item.id)).collect()
    }

    fn as_loaded(&self) -> impl Iterator<Item = AsLoaded<'_>> {
        let loads = self.loads.iter().filter(|load| self.installed.contains(&load.agent));
        loads.map(|load| AsLoaded { load, files: &self.files, root: &self.root })
    }

    /// For each installed agent.
    pub fn reaches(&self, id: RuleId, words: &str) -> Vec<Reach> {
        self.as_loaded().map(|loaded| loaded.reach(id, words)).collect()
    }

    /// The files that an installed agent loads here.
    pub fn loaded_by(&self, agent: &dyn Agent) -> Vec<PathBuf> {
        let own = self.as_loaded().filter(|loaded| loaded.load.agent.name() == agent.name());
        own.flat_map(|loaded| loaded.load.all().cloned()).collect()
    }

    /// Sentences on what the installed agents miss of their files, and on promoted lines that will not last.
    pub fn cautions(&self) -> Vec<String> {
        let links = self.as_loaded().filter_map(|loaded| {
            Some(format!("{} misses its instructions: {}.", loaded.load.agent.title(), loaded.broken_link()?))
        });
        let generated =
            self.documents().filter(|(_, _, document)| !document.rules.all.is_empty() && document.is_generated());
        let overflows = self.as_loaded().filter_map(|loaded| loaded.overflow());
        links.chain(overflows).chain(generated.map(|(path, ..)| self.generated_caution(path))).collect()
    }

    pub(super) fn generated_caution(&self, file: &Path) -> String {
        format!(
            "{} says that it is generated, so the generator's next run will overwrite what we change there. \
             Make the same change in its source.",
            path_label(file, &self.root)
        )
    }
}
