//! The fewest files that bring a rule to every agent, without hiding a file from any of them.

use std::path::{Path, PathBuf};

use super::loading::Loader;
use crate::agents::setup::is_for_instructions;
use crate::agents::{self, Agent};
use crate::model::correction::Scope;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    /// Real paths.
    pub files: Vec<PathBuf>,
    /// Those of them that do not exist yet.
    pub created: Vec<PathBuf>,
    /// The agents for which no file will do, each with a clause that says why.
    pub refusals: Vec<(&'static dyn Agent, String)>,
}

impl Targets {
    pub fn choose(loader: &mut Loader, installed: &[&'static dyn Agent], scope: Scope) -> Self {
        let folders = loader.site.folders;
        // A rule has to arrive in a session that starts at the root, and in one that starts here.
        let mut starts = vec![&folders[..folders.len().min(1)], folders];
        starts.dedup();
        let mut choice = Choice { loader, installed, scope, starts, targets: Self::default() };
        for start in choice.starts.clone() {
            // A file that the project has is there for somebody's agent, even if that is not installed here.
            let owners = if scope == Scope::Project { agents::ALL } else { installed };
            let unserved: Vec<_> =
                owners.iter().copied().filter(|&agent| !choice.take_existing(agent, start)).collect();
            for agent in unserved {
                let is_assumed = installed.is_empty() && choice.targets.files.is_empty();
                if installed.contains(&agent) || is_assumed {
                    choice.create(agent, start);
                }
            }
        }
        choice.drop_needless();
        choice.targets
    }
}

struct Choice<'a, 'b> {
    loader: &'a mut Loader<'b>,
    installed: &'a [&'static dyn Agent],
    scope: Scope,
    starts: Vec<&'b [PathBuf]>,
    targets: Targets,
}

impl Choice<'_, '_> {
    /// Takes `file`, which `agent` knows as `name`, unless no rule may go there.
    fn add(&mut self, agent: &'static dyn Agent, name: &Path, file: PathBuf) {
        let site = &self.loader.site;
        let is_misused = file != name && site.files.trust.is_in_project(&file) && !is_for_instructions(&file);
        let misuse = || format!("{} is a link to {}, which is no Markdown file", site.label(name), site.label(&file));
        match self.loader.files[&file].refusal.clone().or_else(|| is_misused.then(misuse)) {
            Some(refusal) => self.targets.refusals.push((agent, refusal)),
            None if self.targets.files.contains(&file) => {}
            None => self.targets.files.push(file),
        }
    }

    fn is_served(&mut self, agent: &'static dyn Agent, start: &[PathBuf]) -> bool {
        let load = self.loader.load(agent, start, &self.targets.created);
        self.targets.files.iter().any(|file| load.has(file))
    }

    /// Says whether the agent needs no new file.
    fn take_existing(&mut self, agent: &'static dyn Agent, start: &[PathBuf]) -> bool {
        let load = self.loader.load(agent, start, &self.targets.created);
        // Each is read, loaded or not: it may hold promoted lines, and a missing one has to be watched for.
        let files: Vec<PathBuf> =
            load.targets(self.scope).iter().map(|file| self.loader.read(file, self.scope)).collect();
        if self.is_served(agent, start) {
            return true;
        }
        let mut named = load.targets(self.scope).iter().zip(files);
        let Some((name, file)) = named.find(|(_, file)| load.has(file) && file.is_file()) else { return false };
        match self.loader.files[&file].link_as_text.clone() {
            // Text added to it would be committed as the link's target. The file that it names serves team-mates.
            Some(target) if target.is_file() && target.starts_with(self.loader.site.root()) => {
                let target = self.loader.read(&target, self.scope);
                if self.loader.files[&target].link_as_text.is_none() {
                    self.add(agent, name, target);
                }
            }
            Some(_) => {}
            None => self.add(agent, name, file),
        }
        true
    }

    fn create(&mut self, agent: &'static dyn Agent, start: &[PathBuf]) {
        if self.is_served(agent, start) {
            return;
        }
        let load = self.loader.load(agent, start, &self.targets.created);
        let mut refusal = load.refusal.clone();
        for file in load.targets(self.scope).iter().filter(|file| !file.is_file()) {
            let created = [&self.targets.created[..], std::slice::from_ref(file)].concat();
            if !self.loader.load(agent, start, &created).has(file) {
                continue;
            }
            match self.loader.files[file].refusal.clone().or_else(|| self.harm(file, &created)) {
                Some(harm) => refusal = refusal.or(Some(harm)),
                None => {
                    self.targets.created = created;
                    return self.add(agent, file, file.clone());
                }
            }
        }
        let refusal = refusal.unwrap_or_else(|| match self.scope {
            Scope::Project => "it loads no file that a rule can go into".to_owned(),
            Scope::User => {
                "it has no file for all projects; add the rule in its settings, or install the hook".to_owned()
            }
        });
        self.targets.refusals.push((agent, refusal));
    }

    /// Some agents load only the first file of several, so a new one can turn another off.
    fn harm(&mut self, file: &Path, created: &[PathBuf]) -> Option<String> {
        for (&agent, start) in
            self.installed.iter().flat_map(|agent| self.starts.iter().map(move |start| (agent, start)))
        {
            let (before, after) = (self.loader.load(agent, start, &[]), self.loader.load(agent, start, created));
            if let Some(hidden) = before.all().find(|loaded| !after.has(loaded)) {
                let (new, hidden) = (self.loader.site.label(file), self.loader.site.label(hidden));
                let title = agent.title();
                return Some(format!(
                    "a new {new} would stop {title} from loading {hidden}; make {new} a link to {hidden}"
                ));
            }
        }
        None
    }

    /// A file that imports another target would give its agent the rule twice.
    fn drop_needless(&mut self) {
        let everyone = agents::ALL.iter().flat_map(|agent| self.starts.iter().map(move |start| (*agent, start)));
        let loads: Vec<_> =
            everyone.map(|(agent, start)| self.loader.load(agent, start, &self.targets.created)).collect();
        for file in self.targets.files.clone().iter().filter(|file| !self.targets.created.contains(file)) {
            let mut readers = loads.iter().filter(|load| load.has(file)).peekable();
            let is_read = readers.peek().is_some();
            if is_read && readers.all(|load| self.targets.files.iter().any(|other| other != file && load.has(other))) {
                self.targets.files.retain(|other| other != file);
            }
        }
    }
}
