//! Installing and removing the hook and the skills.

use std::path::{Path, PathBuf};

use super::exclude;
use super::receipt::Receipt;
use crate::agents::setup::{HookScope, Repeats, Site, settings};
use crate::agents::{self, Agent};
use crate::delivery::hook_settings::HookFile;
use crate::delivery::hooks::{self, HookState};
use crate::delivery::{hook_command, skills};
use crate::files::{encoding, save, whole};
use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::rules::guards::reach;
use crate::rules::instructions::change::FileChange;
use crate::text::problem::{Problem, Result};

/// The work for all the agents, which is then saved as one.
struct Work<'a> {
    context: &'a Context,
    site: Site<'a>,
    scope: HookScope,
    changes: Vec<FileChange>,
    lines: Vec<String>,
    notes: Vec<String>,
}

/// Without an `agent`, for each one that is installed. One that is refused does not stop the others.
pub fn install(context: &Context, agent: Option<&'static dyn Agent>, scope: HookScope) -> Result<Done> {
    let is_meant =
        |each: &&'static dyn Agent| agent.map_or(each.is_installed(&context.workspace.homes), |agent| agent == *each);
    let mut chosen: Vec<&'static dyn Agent> = agents::ALL.iter().copied().filter(is_meant).collect();
    if chosen.is_empty() {
        chosen.push(agents::ALL[0]);
    }
    let mut work = Work::new(context, scope);
    let mut refusals = Vec::new();
    for &agent in &chosen {
        refusals.extend(work.install(agent).err().map(|problem| (agent, problem)));
    }
    if let ([(_, problem)], []) = (&refusals[..], &work.lines[..]) {
        return Err(problem.clone());
    }
    chosen.retain(|agent| refusals.iter().all(|(refused, _)| refused != agent));
    work.lines.extend(refusals.iter().map(|(agent, _)| format!("{}: the hook is not installed.", agent.title())));
    work.notes.extend(refusals.iter().map(|(agent, problem)| format!("{}: {problem}", agent.title())));
    let mut done = Done { is_partial: !refusals.is_empty(), ..work.save()? };
    let site = context.site();
    done.notes.extend(chosen.iter().filter_map(|agent| reach::shortfall(&site, *agent)));
    for status in chosen.into_iter().map(|agent| hooks::status(&site, agent)) {
        if status.state != HookState::Missing && !status.remedies.is_empty() {
            done.notes.push(format!("{}: {} {}", status.title, status.summary, status.remedies.join(" ")));
        }
    }
    Ok(done)
}

/// Without an `agent`, for all.
pub fn uninstall(context: &Context, agent: Option<&'static dyn Agent>, scope: HookScope) -> Result<Done> {
    let mut work = Work::new(context, scope);
    let chosen: Vec<_> = agents::ALL.iter().copied().filter(|each| agent.is_none_or(|agent| agent == *each)).collect();
    for &each in &chosen {
        let file = each.hook().file(&context.workspace, scope);
        work.uninstall_skills(each);
        let said = work.lines.len();
        work.uninstall(each, &HookFile { path: &file, scope, format: each.hook().format() })?;
        if work.lines.len() == said && (agent.is_some() || each.is_installed(&context.workspace.homes)) {
            work.lines.push(format!("{}: the hook is not in {}.", each.title(), work.site.label(&file)));
        }
    }
    if work.lines.is_empty() {
        work.lines.push("The hook is not in any agent's settings.".to_owned());
    }
    let mut done = work.save()?;
    let site = context.site();
    for agent in chosen {
        let mut left = hooks::entries(&site, agent);
        left.dedup_by(|one, other| one.file == other.file);
        for entry in left {
            let remedy = match (entry.file == agent.hook().file(&context.workspace, entry.scope), entry.scope) {
                (true, _) if !hook_command::is_plain(&entry.command) => {
                    "It is part of a command of your own, so take it out by hand."
                }
                (true, HookScope::User) => "`dwp-tui hook uninstall --user` takes it out.",
                (true, HookScope::Project) => "`dwp-tui hook uninstall` takes it out.",
                (false, _) => "Take it out by hand.",
            };
            done.notes.push(format!("{} still has the hook in {}. {remedy}", agent.title(), site.label(&entry.file)));
        }
    }
    Ok(done)
}

pub(super) fn read(context: &Context, file: &Path) -> Result<Option<String>> {
    context.workspace.trust.check(file).map_err(|refusal| {
        Problem::new(
            refusal.why,
            "Nothing was written there. `dwp-tui hook install --user` needs no file of the project.",
        )
    })?;
    settings::check_size(file)?;
    let bytes = whole::read_if_present(file).map_err(|error| save::io_problem(file, &error))?;
    let decoded = bytes.as_deref().map(encoding::decode_exactly).transpose();
    Ok(decoded.map_err(|line| save::unreadable(file, line, encoding::NOT_TEXT))?.map(|(text, _)| text))
}

/// Those above `file`, and `another`, that have yet to be created, the outermost first.
fn missing_folders(file: &Path, another: Option<PathBuf>) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = file.ancestors().skip(1).map(Path::to_owned).chain(another).collect();
    folders.retain(|folder| !folder.exists());
    folders.sort();
    folders.dedup();
    folders
}

impl<'a> Work<'a> {
    fn new(context: &'a Context, scope: HookScope) -> Self {
        let site = context.site();
        Self { context, site, scope, changes: Vec::new(), lines: Vec::new(), notes: Vec::new() }
    }

    fn replace(&mut self, file: &Path, old: Option<String>, new: Option<String>) {
        self.changes.push(FileChange::Replace { file: file.to_owned(), old, new, otherwise: None });
    }

    fn install(&mut self, agent: &dyn Agent) -> Result<()> {
        let hook = agent.hook();
        let (workspace, format) = (&self.context.workspace, hook.format());
        let path = hook.file(workspace, self.scope);
        let file = HookFile { path: &path, scope: self.scope, format };
        let old = read(self.context, &path)?;
        let had_hook = !old.as_deref().map_or(Ok(Vec::new()), |old| file.plain_entries_in(old))?.is_empty();
        if let Some(old) = old.as_deref().filter(|_| !hook.reads_comments()) {
            settings::check_no_comments(&path, old)?;
        }
        let covering = hooks::entries(&self.site, agent).into_iter().find(|entry| {
            (entry.scope == HookScope::User || self.scope == HookScope::Project)
                && hook_command::missing_program(&entry.command).is_none()
        });
        if let Some(entry) = covering.filter(|_| !had_hook && format.repeats == Repeats::RunEach) {
            let place = self.site.label(&entry.file);
            self.lines
                .push(format!("{}: the hook is already installed in {place}; a second would run too.", agent.title()));
            return Ok(());
        }
        let mut events = hooks::rule_events(agent);
        events.extend(
            reach::needed_events(workspace).into_iter().filter(|kind| !events.contains(kind)).collect::<Vec<_>>(),
        );
        let new = file.with_hook(old.as_deref(), &events, &workspace.root)?;
        let is_in_project = self.scope == HookScope::Project && format.script.is_none();
        let adds_path = is_in_project && old.as_ref() != Some(&new);
        let exclusion = match exclude::excluding(self.context, &path) {
            Err(refusal) if adds_path => return Err(refusal),
            exclusion => exclusion.ok().flatten().filter(|_| is_in_project),
        };
        let needed = hook.needed_folder(workspace).filter(|_| self.scope == HookScope::Project);
        let folders = missing_folders(&path, needed);

        let mut receipt = Receipt::of(self.context, &path);
        if !had_hook {
            receipt = Receipt { before: old.clone(), ..Receipt::default() };
        }
        if !had_hook || old.as_deref().is_some_and(|old| receipt.is_for(old)) {
            receipt.set_after(&new);
        }
        receipt.folders.extend(folders.iter().cloned());
        receipt.save(self.context, &path)?;

        let mut line = format!("{}: the hook is ", agent.title());
        if old.as_ref() == Some(&new) {
            line += &format!("already installed in {}.", self.site.label(&path));
            line.extend(
                folders.iter().map(|folder| format!(" Created {}, which it needs here.", self.site.label(folder))),
            );
        } else {
            line += &format!("installed in {}.", self.site.label(&path));
            if exclusion.is_some() {
                line += " It holds a path of this machine, so git now passes it over.";
            }
        }
        self.lines.push(line);
        self.changes.extend(exclusion.into_iter().chain(folders.into_iter().map(FileChange::CreateFolder)));
        self.replace(&path, old, Some(new));
        self.install_skills(agent);
        Ok(())
    }

    fn uninstall(&mut self, agent: &dyn Agent, file: &HookFile) -> Result<()> {
        if self.context.workspace.trust.check(file.path).is_err() {
            return Ok(());
        }
        let Some(old) = read(self.context, file.path)?.filter(|old| old.contains("hook run")) else { return Ok(()) };
        let receipt = Receipt::of(self.context, file.path);
        let new = if receipt.is_for(&old) {
            receipt.before
        } else if file.format.script.is_some() {
            file.entries_in(&old).is_err().then(|| old.clone())
        } else {
            let original = receipt.before.as_deref().and_then(|before| settings::parse(file.path, before).ok());
            let new = file.without_hook(&old, original.as_ref().unwrap_or(&serde_json::Value::Null))?;
            let is_litter = original.is_none() && new != old && file.is_bare(&new);
            (!is_litter).then_some(new)
        };
        // Deleting a link would leave our entry in the file behind it.
        let new = new.or_else(|| {
            file.path.is_symlink().then(|| if file.format.script.is_some() { "" } else { "{}\n" }.to_owned())
        });
        if new.as_ref() == Some(&old) {
            return Ok(());
        }
        let place = self.site.label(file.path);
        self.lines.push(format!("{}: the hook is removed from {place}.", agent.title()));
        if file.moves_another(&old) {
            self.notes.push(format!(
                "The hooks that followed it in its group have moved, so {} needs you to approve them again.",
                agent.title()
            ));
        }
        self.replace(file.path, Some(old), new);
        self.changes.extend(exclude::including(self.context, file.path));
        self.changes.extend(receipt.folders.into_iter().rev().map(FileChange::RemoveFolderIfEmpty));
        Ok(())
    }

    fn skill_files(&self, agent: &dyn Agent) -> Vec<PathBuf> {
        let folder = agent.hook().skills_folder(&self.context.workspace, self.scope);
        folder.iter().flat_map(|folder| skills::NAMES.map(|name| folder.join(name).join("SKILL.md"))).collect()
    }

    /// A skill that cannot be written costs only a note.
    fn install_skills(&mut self, agent: &dyn Agent) {
        let (files, mut written) = (self.skill_files(agent), Vec::new());
        let texts = hook_command::as_typed().map(|program| skills::texts(&program));
        for ((file, name), text) in files.iter().zip(skills::NAMES).zip(texts.into_iter().flatten()) {
            match self.install_skill(file, text) {
                Ok(is_new) => written.extend(is_new.then(|| format!("`{name}`"))),
                Err(problem) => {
                    self.notes.push(format!(
                        "{}: the skill `{name}` is not installed: {}.",
                        agent.title(),
                        problem.cause
                    ));
                }
            }
        }
        if let Some(folder) = files.first().and_then(|file| file.ancestors().nth(2)).filter(|_| !written.is_empty()) {
            let skills = if written.len() == 1 { "skill" } else { "skills" };
            let place = self.site.label(folder);
            self.lines.push(format!("{}: wrote the {skills} {} to {place}.", agent.title(), written.join(" and ")));
        }
    }

    /// Says whether that changes anything.
    fn install_skill(&mut self, file: &Path, text: String) -> Result<bool> {
        let old = read(self.context, file)?;
        if old.as_ref() == Some(&text) {
            return Ok(false);
        } else if old.as_ref().is_some_and(|old| !old.contains(skills::SIGNATURE)) {
            return Err(Problem::new(format!("{} is someone else's, and was left alone", self.site.label(file)), ""));
        }
        let exclusion = if self.scope == HookScope::Project { exclude::excluding(self.context, file)? } else { None };
        let folders = missing_folders(file, None);
        if old.is_none() {
            Receipt { folders: folders.clone(), ..Receipt::default() }.save(self.context, file)?;
        }
        self.changes.extend(exclusion.into_iter().chain(folders.into_iter().map(FileChange::CreateFolder)));
        self.replace(file, old, Some(text));
        Ok(true)
    }

    fn uninstall_skills(&mut self, agent: &dyn Agent) {
        let mut folders = Vec::new();
        for file in self.skill_files(agent) {
            if let Some(old) = read(self.context, &file).ok().flatten().filter(|old| old.contains(skills::SIGNATURE)) {
                self.replace(&file, Some(old), None);
                self.changes.extend(exclude::including(self.context, &file));
                folders.extend(
                    Receipt::of(self.context, &file).folders.into_iter().chain(file.parent().map(Path::to_owned)),
                );
            }
        }
        folders.sort();
        self.changes.extend(folders.into_iter().rev().map(FileChange::RemoveFolderIfEmpty));
    }

    fn save(self) -> Result<Done> {
        let undo = change::apply(self.context, self.changes.into_iter().map(Change::Instructions))?;
        Ok(Done { notes: self.notes, ..Done::new(self.lines.join("\n"), undo) })
    }
}
