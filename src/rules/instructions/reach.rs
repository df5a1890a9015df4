//! Whether an agent gets a rule from its instruction files, and why not.

use std::path::{Path, PathBuf};

use super::document::{Document, Item};
use super::loading::{FilesByPath, Load};
use crate::agents::Agent;
use crate::files::place::path_label;
use crate::model::id::RuleId;
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub agent: &'static dyn Agent,
    /// A clause that says why the agent does not get the rule.
    pub obstacle: Option<String>,
}

impl Reach {
    pub fn arrives(&self) -> bool {
        self.obstacle.is_none()
    }

    pub fn sentence(&self) -> String {
        match &self.obstacle {
            None => format!("{} gets it.", self.agent.title()),
            Some(obstacle) => format!("{} does not get it: {obstacle}.", self.agent.title()),
        }
    }
}

/// What one agent finds in a set of files.
#[derive(Clone, Copy)]
pub struct AsLoaded<'a> {
    pub load: &'a Load,
    pub files: &'a FilesByPath,
    pub root: &'a Path,
}

fn item(document: &Document, id: RuleId) -> Option<&Item> {
    document.rules.get(id).or_else(|| document.hand_written().get(id))
}

impl AsLoaded<'_> {
    fn length(&self, file: &Path) -> usize {
        self.files[file].document.as_ref().map_or(0, |document| document.source.len())
    }

    /// How many of the file's bytes it reads at most.
    pub fn room(&self, file: &Path) -> usize {
        let at = self.load.project.iter().position(|loaded| loaded == file);
        let used = |at: usize| self.load.project[..at].iter().map(|earlier| self.length(earlier)).sum();
        self.load.cut.zip(at).map_or(usize::MAX, |((cut, _), at)| cut.saturating_sub(used(at)))
    }

    /// A sentence, if the project's files are longer than it reads.
    pub fn overflow(&self) -> Option<String> {
        let (cut, setting) = self.load.cut?;
        let last = self.load.project.iter().find(|file| self.length(file) > self.room(file))?;
        let missed = self.load.project.iter().map(|file| self.length(file)).sum::<usize>() - cut;
        Some(format!(
            "{} reads only the first {} of a project's instructions, so it stops inside {} and misses {}. \
             Shorten the file, or raise `{setting}`.",
            self.load.agent.title(),
            size(cut),
            path_label(last, self.root),
            text::count(missed, "byte"),
        ))
    }

    pub fn reach(&self, id: RuleId, words: &str) -> Reach {
        let holding = |file: &PathBuf| Some((file.clone(), item(self.files[file].document.as_ref()?, id)?));
        let faults: Vec<_> =
            self.load.all().filter_map(holding).map(|(file, item)| self.fault(&file, item, words)).collect();
        let obstacle = match faults.first() {
            _ if faults.contains(&None) => None,
            Some(fault) => fault.clone(),
            None => Some(self.absence(self.files.keys().find_map(holding).map(|(file, _)| file))),
        };
        Reach { agent: self.load.agent, obstacle }
    }

    /// What keeps an item of a file that it loads from reaching it.
    fn fault(&self, file: &Path, item: &Item, words: &str) -> Option<String> {
        let label = || path_label(file, self.root);
        if self.files[file].is_utf16 {
            Some(format!("{} is saved as UTF-16, and agents read UTF-8; save it as that", label()))
        } else if let Some((cut, setting)) = self.load.cut.filter(|_| item.bytes.end > self.room(file)) {
            Some(format!(
                "it stops reading after {}, before the rule in {}; move that up, or raise `{setting}`",
                size(cut),
                label()
            ))
        } else if item.words != words && item.words != text::safe_line(words) {
            Some(format!("{} has it in other words; promote it again", label()))
        } else {
            None
        }
    }

    /// Why it is in none of the files that the agent loads. `holder` is another file that has it.
    fn absence(&self, holder: Option<PathBuf>) -> String {
        let Some(holder) = holder else { return "it is not in any instruction file".to_owned() };
        let loaded = text::join(self.load.project.iter().take(3).map(|file| path_label(file, self.root)), ", ");
        self.broken_link().unwrap_or_else(|| match path_label(&holder, self.root) {
            holder if loaded.is_empty() => format!("it does not load {holder}"),
            holder => format!("it loads {loaded} here, and not {holder}"),
        })
    }

    pub fn broken_link(&self) -> Option<String> {
        let link = self.load.all().find(|file| self.files[*file].link_as_text.is_some())?;
        Some(format!(
            "{} is a link that git checked out as a plain file, which holds only a path; \
             turn on git's core.symlinks and check it out again",
            path_label(link, self.root)
        ))
    }
}

fn size(bytes: usize) -> String {
    let unit = [(1024 * 1024, "MiB"), (1024, "KiB")].into_iter().find(|(unit, _)| bytes.is_multiple_of(*unit));
    unit.map_or_else(|| text::count(bytes, "byte"), |(unit, name)| format!("{} {name}", bytes / unit))
}
