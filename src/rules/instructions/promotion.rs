//! The edits that promote or withdraw rules, and what the user should know of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{Damage, Document};
use super::edit::{FileEdit, Line, LineEdit};
use super::loading::FilesByPath;
use super::reach::AsLoaded;
use super::survey::Instructions;
use crate::files::place::{Place, path_label};
use crate::model::correction::Scope;
use crate::model::id::RuleId;
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::problem::{Problem, Result};

/// A rule as it should stand in the files.
#[derive(Clone, Copy, Debug)]
pub struct PromotedRule<'a> {
    pub id: RuleId,
    pub words: &'a str,
    pub scope: Scope,
}

#[derive(Clone, Debug, Default)]
pub struct FileEdits {
    /// One for each file.
    pub edits: Vec<FileEdit>,
    pub notes: Vec<String>,
}

impl FileEdits {
    /// Puts each rule into the files of its scope, and takes it out of those of the other.
    pub fn promoting(instructions: &Instructions, rules: &[PromotedRule]) -> Result<Self> {
        let mut lines = Lines::new(instructions);
        let mut notes = Vec::new();
        for rule in rules {
            let targets = &instructions.route(rule.scope).targets.files;
            if targets.is_empty() {
                return Err(nowhere(instructions, rule));
            }
            let line = Line::new(rule.id, &text::safe_line(rule.words));
            if line.words != text::collapse(&text::clean(rule.words)) {
                notes.push(format!("{} seems to hold a secret, which is masked in the file.", rule.id));
            }
            for (path, file, document) in instructions.documents() {
                if !file.is_above
                    && document.rules.get(rule.id).is_some()
                    && !targets.iter().any(|target| target == path)
                {
                    lines.set(path, rule.id, (file.scope == rule.scope).then(|| line.clone()));
                }
            }
            targets.iter().for_each(|target| lines.set(target, rule.id, Some(line.clone())));
        }
        let edits = lines.edits();
        notes.extend(generated(instructions, &edits));
        notes.extend(shared(instructions, &edits));
        notes.extend(shortfalls(instructions, &edits, rules)?);
        Ok(Self { edits, notes })
    }

    /// Takes the rules out of every file that can be changed, and says where one stays.
    pub fn withdrawing(instructions: &Instructions, ids: &[RuleId]) -> Self {
        let mut lines = Lines::new(instructions);
        let mut notes = Vec::new();
        for (path, file, document) in instructions.documents() {
            let hindrance = match document.damage {
                _ if file.is_above => Some("that file is outside this project"),
                Some((Damage::Conflict, _)) => Some(Damage::Conflict.describe()),
                _ if file.is_broken => Some("that file is not UTF-8 text"),
                _ => None,
            };
            for &id in ids {
                let rule = document.rules.get(id);
                if rule.is_some() && hindrance.is_none() {
                    lines.set(path, id, None);
                } else if let Some(line) = rule.map(|rule| rule.line).or_else(|| mention(document, id)) {
                    let place = Place::new(path, line).label(&instructions.root);
                    let why = hindrance.unwrap_or("it is inside a comment or code there");
                    notes.push(format!("The line for {id} stays in {place}, since {why}. Delete it by hand."));
                } else if let Some(item) = document.hand_written().get(id) {
                    let place = Place::new(path, item.line).label(&instructions.root);
                    notes.push(format!("{place} says the same as {id}. It was written by hand, so it stays."));
                }
            }
        }
        let unread = instructions.files.iter().filter(|(_, file)| file.is_unreadable);
        notes.extend(unread.map(|(path, _)| {
            format!("{} cannot be read, so any line there stays.", path_label(path, &instructions.root))
        }));
        let edits = lines.edits();
        notes.extend(generated(instructions, &edits));
        Self { edits, notes }
    }

    /// The lines that change, under the names of their files.
    pub fn diff(&self, root: &Path) -> Doc {
        Self::listing(self.edits.chunks(1), root)
    }

    /// The files of each group get the same lines.
    fn listing<'a>(groups: impl Iterator<Item = &'a [FileEdit]>, root: &Path) -> Doc {
        let mut doc = Doc::default();
        for alike in groups {
            doc.subheading(text::join(alike.iter().map(|edit| path_label(&edit.file, root)), ", "));
            for LineEdit { id, old, new } in &alike[0].lines {
                for (sign, line, tone) in [('−', old, Tone::Bad), ('+', new, Tone::Good)] {
                    if let Some(line) = line {
                        doc.verbatim(format!("{sign} {}", Line::new(*id, &line.words).markdown)).tone(tone);
                    }
                }
            }
        }
        doc
    }

    /// The diff and the notes; `None` where there is neither.
    pub fn preview(&self, root: &Path) -> Option<Doc> {
        let mut doc = Self::listing(self.edits.chunk_by(|a, b| a.lines == b.lines), root);
        for note in &self.notes {
            doc.text(note).tone(Tone::Caution);
        }
        (!doc.paras.is_empty()).then_some(doc)
    }
}

/// Gathers the edits by file.
struct Lines<'a> {
    instructions: &'a Instructions,
    by_file: BTreeMap<PathBuf, Vec<LineEdit>>,
}

impl<'a> Lines<'a> {
    fn new(instructions: &'a Instructions) -> Self {
        Self { instructions, by_file: BTreeMap::new() }
    }

    fn set(&mut self, file: &Path, id: RuleId, new: Option<Line>) {
        let old = self.instructions.files[file].document.as_ref().and_then(|document| Line::of(document, id));
        if old.as_ref().map(|line| &line.words) != new.as_ref().map(|line| &line.words) {
            let lines = self.by_file.entry(file.to_owned()).or_default();
            if lines.iter().all(|line| line.id != id) {
                lines.push(LineEdit { id, old, new });
            }
        }
    }

    fn edits(self) -> Vec<FileEdit> {
        let Instructions { files, root, .. } = self.instructions;
        let loads = &self.instructions.route(Scope::Project).loads;
        let edits = self.by_file.into_iter().map(|(file, lines)| FileEdit {
            room: loads.iter().map(|load| AsLoaded { load, files, root }.room(&file)).fold(usize::MAX, usize::min),
            is_linked: files[&file].is_linked,
            file,
            lines,
        });
        edits.collect()
    }
}

/// The line on which the rule's id stands, where it is not read as a rule.
fn mention(document: &Document, id: RuleId) -> Option<u64> {
    document.source.find(&format!("id:{id}")).map(|at| text::lines::line_at(&document.source, at))
}

fn generated(instructions: &Instructions, edits: &[FileEdit]) -> Vec<String> {
    let is_generated =
        |edit: &&FileEdit| instructions.files[&edit.file].document.as_ref().is_some_and(|old| old.is_generated());
    edits.iter().filter(is_generated).map(|edit| instructions.generated_caution(&edit.file)).collect()
}

/// A project's file may be a link to one that other projects use too.
fn shared(instructions: &Instructions, edits: &[FileEdit]) -> Vec<String> {
    let Instructions { files, root, .. } = instructions;
    let leads_out = |edit: &&FileEdit| files[&edit.file].scope == Scope::Project && !edit.file.starts_with(root);
    let note = |edit: &FileEdit| {
        format!(
            "A link leads to {}, outside this project. Any project that shares that file gets the rule too.",
            edit.file.display()
        )
    };
    edits.iter().filter(leads_out).map(note).collect()
}

fn nowhere(instructions: &Instructions, rule: &PromotedRule) -> Problem {
    let (route, Instructions { files, root, .. }) = (instructions.route(rule.scope), instructions);
    let link = route.loads.iter().find_map(|load| AsLoaded { load, files, root }.broken_link());
    let refusal =
        route.targets.refusals.first().map(|(agent, why)| format!("{} cannot get it, since {why}", agent.title()));
    let why = refusal.or(link).unwrap_or("no agent is installed on this machine".to_owned());
    Problem::new(format!("{} has no file to go into: {why}", rule.id), "Nothing was written.")
}

/// The files as they would be after `edits`.
fn edited(instructions: &Instructions, edits: &[FileEdit]) -> Result<FilesByPath> {
    let mut files = instructions.files.clone();
    for edit in edits {
        let file = files.get_mut(&edit.file).expect("only files that were looked at are edited");
        let text = edit.apply(file.document.as_ref().map(|document| document.source.as_str()))?;
        file.document = text.map(|text| Arc::new(Document::read(&text)));
    }
    Ok(files)
}

/// What the agents would still miss after `edits`.
fn shortfalls(instructions: &Instructions, edits: &[FileEdit], rules: &[PromotedRule]) -> Result<Vec<String>> {
    let (files, root) = (&edited(instructions, edits)?, &instructions.root);
    let mut notes = Vec::new();
    let mut say = |note: String| {
        if !notes.contains(&note) {
            notes.push(note);
        }
    };
    for rule in rules {
        let route = instructions.route(rule.scope);
        for load in route.loads.iter().filter(|load| instructions.installed.contains(&load.agent)) {
            let Some(obstacle) = AsLoaded { load, files, root }.reach(rule.id, rule.words).obstacle else { continue };
            let refusal = route.targets.refusals.iter().find(|(agent, _)| *agent == load.agent);
            let which = if rules.len() == 1 { "it" } else { "them all" };
            say(format!("{} will not get {which}: {}.", load.agent.title(), refusal.map_or(&obstacle, |(_, why)| why)));
        }
    }
    let is_touched = |loaded: &AsLoaded| edits.iter().any(|edit| loaded.load.project.contains(&edit.file));
    let as_loaded = instructions.route(Scope::Project).loads.iter().map(|load| AsLoaded { load, files, root });
    as_loaded.filter(is_touched).filter_map(|loaded| loaded.overflow()).for_each(say);
    Ok(notes)
}
