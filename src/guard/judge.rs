//! The one function from guards, a conversation's memory and a step to a ruling. The hook and the replay both call it.
//!
//! It reads no clock, file or environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::pattern::{CommandPattern, PathPatterns};
use crate::agents::event::{Action, FileEdit};
use crate::files::place::{innermost, without_dots};
use crate::rules::guard::{Spec, Strength, either};
use crate::shell;
use crate::shell::command::Command;
use crate::shell::walk::{Fault, Script};
use crate::text;
use crate::text::problem::Result;

/// How much of a command a firing keeps.
const TEXT_BYTES: usize = 300;
/// Of the agent and its subagents that one guard remembers having held in a turn.
const MAX_HOLDS: usize = 64;

/// What the user has done, or the agent is about to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Message,
    Run(Line),
    /// Of the project's files only, each by its path from the root of its checkout.
    Edit(Vec<FileEdit>),
    /// `answer` is how its last words begin, where that is known.
    Stop {
        answer: String,
    },
}

impl Step {
    /// A call that is made in `folder`. `roots` are the project's checkouts.
    pub fn of(action: Action, folder: &Path, roots: &[PathBuf]) -> Self {
        let in_project = |edit: FileEdit| {
            let file = without_dots(&folder.join(&edit.path));
            let path = file.strip_prefix(innermost(roots, &file)?).ok()?.to_owned();
            Some(FileEdit { path, ..edit })
        };
        match action {
            Action::Run { line, .. } => Self::Run(Line::new(line)),
            Action::Edit(edits) => Self::Edit(edits.into_iter().filter_map(in_project).collect()),
        }
    }
}

/// A shell line, which is parsed when a guard first needs that.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    text: String,
    script: OnceLock<Script>,
}

impl Line {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), script: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why it could not be parsed, if a guard needed that.
    pub fn fault(&self) -> Option<Fault> {
        self.script.get()?.fault
    }

    /// None if it does not parse, since the shell would refuse it too.
    fn commands(&self) -> &[Command] {
        let script = self.script.get_or_init(|| shell::parse(&self.text));
        if script.fault.is_none() { &script.commands } else { &[] }
    }
}

/// Who takes a step, and where.
pub struct Setting<'a> {
    /// Empty for the agent itself. A subagent has not read what its parent was told.
    pub subagent: &'a str,
    /// The branch in a folder, which is given from where the step starts. It is asked only if it decides.
    pub branch_in: &'a dyn Fn(&Path) -> Option<String>,
}

/// A guard with its patterns parsed.
#[derive(Debug)]
pub struct Armed<'a> {
    pub id: &'a str,
    pub spec: &'a Spec,
    run: Vec<CommandPattern>,
    except: Vec<CommandPattern>,
    unless_ran: Vec<CommandPattern>,
    edit: PathPatterns,
    after_editing: PathPatterns,
    unless_edited: PathPatterns,
}

/// All that guards know of one conversation. It holds none of its words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// How many firings there have been, which numbers the next.
    firings: u32,
    /// By guard. One with nothing to remember is left out.
    guards: BTreeMap<String, Stretch>,
}

/// What has happened since a guard's moment last went through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stretch {
    is_edited: bool,
    /// Since the last of those edits.
    has_check_run: bool,
    is_partner_edited: bool,
    /// By subagent. The guard is quiet toward these.
    holds: BTreeMap<String, Hold>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Hold {
    firing: u32,
    has_gone_through: bool,
    is_overridden: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Firing {
    /// Its place among the guards that were judged.
    pub guard: usize,
    /// Counts up within a conversation.
    pub number: u32,
    /// The command or the file, masked.
    pub text: String,
    /// A sentence for the agent: what is missing, or what the step would do.
    pub finding: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub firings: Vec<Firing>,
    /// The step must not go ahead.
    pub stops: bool,
    /// The numbers of the earlier holds that this step overrides.
    pub overrides: Vec<u32>,
    /// The memory to go on with if the step does not happen, and if it does. In a history, either may follow any ruling.
    pub if_stopped: Memory,
    pub if_taken: Memory,
}

pub fn judge(guards: &[Armed], memory: &Memory, step: &Step, setting: &Setting) -> Ruling {
    let (mut if_taken, mut due) = (memory.clone(), Vec::new());
    for (at, guard) in guards.iter().enumerate() {
        let stretch = if_taken.guards.entry(guard.id.to_owned()).or_default();
        due.extend(guard.follow(stretch, step, setting).map(|found| (at, found)));
    }
    let strength = |at: usize| guards[at].spec.strength;
    let earlier_hold = |at: usize| memory.guards.get(guards[at].id)?.holds.get(setting.subagent);
    let (quiet, loud): (Vec<_>, Vec<_>) =
        due.into_iter().partition(|(at, _)| strength(*at) == Strength::Hold && earlier_hold(*at).is_some());
    // Only the strongest speak. A hold beside a block would promise a retry that cannot go through.
    let strongest =
        [Strength::Block, Strength::Hold].into_iter().find(|one| loud.iter().any(|(at, _)| strength(*at) == *one));
    let (mut if_stopped, mut firings, mut overrides) = (memory.clone(), Vec::new(), Vec::new());
    for (at, (text, finding)) in loud.into_iter().filter(|(at, _)| strongest.is_none_or(|one| strength(*at) == one)) {
        let number = memory.firings.saturating_add(firings.len() as u32);
        for (memory, has_gone_through) in [(&mut if_stopped, false), (&mut if_taken, true)] {
            memory.firings = number.saturating_add(1);
            if strength(at) == Strength::Hold {
                let holds = &mut memory.guards.entry(guards[at].id.to_owned()).or_default().holds;
                if holds.len() >= MAX_HOLDS {
                    holds.pop_last();
                }
                holds.insert(
                    setting.subagent.to_owned(),
                    Hold { firing: number, has_gone_through, is_overridden: false },
                );
            }
        }
        firings.push(Firing { guard: at, number, text, finding });
    }
    for (at, _) in quiet {
        let hold = if_taken.guards.get_mut(guards[at].id).and_then(|stretch| stretch.holds.get_mut(setting.subagent));
        if let Some(hold) = hold.filter(|hold| !hold.is_overridden) {
            hold.is_overridden = true;
            overrides.extend(strongest.is_none().then_some(hold.firing));
        }
    }
    if_taken.guards.retain(|_, stretch| *stretch != Stretch::default());
    Ruling { firings, stops: strongest.is_some(), overrides, if_stopped, if_taken }
}

impl<'a> Armed<'a> {
    pub fn new(id: &'a str, spec: &'a Spec) -> Result<Self> {
        Ok(Self {
            id,
            spec,
            run: CommandPattern::parse_all(&spec.run)?,
            except: CommandPattern::parse_all(&spec.except)?,
            unless_ran: CommandPattern::parse_all(&spec.unless_ran)?,
            edit: PathPatterns::parse(&spec.edit)?,
            after_editing: PathPatterns::parse(&spec.after_editing)?,
            unless_edited: PathPatterns::parse(&spec.unless_edited)?,
        })
    }

    /// Moves `stretch` on as if the step were taken. If the step breaks the rule, gives what does, and the finding.
    fn follow(&self, stretch: &mut Stretch, step: &Step, setting: &Setting) -> Option<(String, String)> {
        let here = || (setting.branch_in)(Path::new(""));
        let mut found = None;
        match step {
            Step::Message => stretch.holds.clear(),
            Step::Stop { answer } if self.spec.stop && self.is_on_branch(here) => {
                let shown = if answer.is_empty() { "the end of a turn" } else { answer };
                let otherwise = "Check your work against it before you finish.".to_owned();
                found = self.pass(stretch).then(|| (shown.to_owned(), self.missing().unwrap_or(otherwise)));
            }
            Step::Stop { .. } => {}
            Step::Run(line) => {
                let may_matter = self.run.iter().chain(&self.unless_ran).any(|pattern| pattern.may_be_in(&line.text));
                let commands = if may_matter { line.commands() } else { &[] };
                for (at, command) in commands.iter().enumerate() {
                    let branch = || branch_for(command, &commands[..at], setting);
                    if self.is_its_command(command) && self.is_on_branch(branch) && self.pass(stretch) {
                        found = found
                            .or_else(|| Some((shown(&line.text, command), self.finding("run", &self.named(command)))));
                    }
                    stretch.has_check_run |=
                        stretch.is_edited && self.unless_ran.iter().any(|check| check.is_run_by(command));
                }
            }
            Step::Edit(edits) => {
                let is_its_edit = |edit: &&FileEdit| self.edit.matches(&edit.path) && self.adds_its_text(edit);
                let own = edits.iter().find(is_its_edit).filter(|_| self.is_on_branch(here));
                if let Some(edit) = own.filter(|_| self.pass(stretch)) {
                    let file = text::safe_start(&edit.path.to_string_lossy(), TEXT_BYTES);
                    found = Some((file.clone(), self.finding("change", &file)));
                }
                for edit in edits.iter().filter(|edit| !self.edit.matches(&edit.path)) {
                    self.note_edit(stretch, &edit.path);
                }
            }
        }
        found
    }

    fn note_edit(&self, stretch: &mut Stretch, file: &Path) {
        stretch.is_partner_edited |= self.unless_edited.matches(file);
        if self.after_editing.is_empty() || self.after_editing.matches(file) {
            (stretch.is_edited, stretch.has_check_run) = (self.spec.needs_edits(), false);
            stretch.holds.retain(|_, hold| !hold.has_gone_through);
        }
    }

    /// Lets the guard's moment go through, which starts a new stretch. Says whether that broke the rule.
    fn pass(&self, stretch: &mut Stretch) -> bool {
        let is_broken =
            !self.spec.needs_edits() || stretch.is_edited && !stretch.has_check_run && !stretch.is_partner_edited;
        stretch.holds.values_mut().for_each(|hold| hold.has_gone_through = true);
        *stretch = Stretch { holds: std::mem::take(&mut stretch.holds), ..Stretch::default() };
        is_broken
    }

    fn is_its_command(&self, command: &Command) -> bool {
        let holds_its_text = || {
            let whole = [&command.written, command.input.as_deref().unwrap_or_default()].join("\n").to_lowercase();
            self.spec.containing.iter().any(|wanted| whole.contains(&wanted.to_lowercase()))
        };
        self.run.iter().any(|pattern| pattern.matches(command))
            && !self.except.iter().any(|pattern| pattern.matches(command))
            && (self.spec.containing.is_empty() || holds_its_text())
    }

    fn adds_its_text(&self, edit: &FileEdit) -> bool {
        self.spec.containing.is_empty() || self.spec.containing.iter().any(|wanted| edit.adds(wanted))
    }

    fn is_on_branch(&self, branch: impl FnOnce() -> Option<String>) -> bool {
        self.spec.on_branch.is_empty() || branch().is_some_and(|name| self.spec.on_branch.contains(&name))
    }

    /// The guard's own words for the command, which unlike the agent's can hold no secret.
    fn named(&self, command: &Command) -> String {
        let at = self.run.iter().position(|pattern| pattern.matches(command));
        at.map(|at| self.spec.run[at].clone()).unwrap_or_default()
    }

    fn missing(&self) -> Option<String> {
        let Spec { after_editing, unless_ran, unless_edited, .. } = self.spec;
        let edited = if after_editing.is_empty() { "files".to_owned() } else { either(after_editing) };
        let lacks = [(unless_ran, "has not run since"), (unless_edited, "was not edited")];
        let lacks = lacks
            .iter()
            .filter(|(values, _)| !values.is_empty())
            .map(|(values, verb)| format!(", and {} {verb}", either(values)));
        self.spec.needs_edits().then(|| format!("You have edited {edited}{}.", lacks.collect::<String>()))
    }

    fn finding(&self, verb: &str, object: &str) -> String {
        let detail = |word: &str, values: &[String]| {
            if values.is_empty() { String::new() } else { format!(" {word} {}", either(values)) }
        };
        let (with, on) = (detail("with", &self.spec.containing), detail("on", &self.spec.on_branch));
        self.missing().unwrap_or_else(|| format!("This would {verb} `{object}`{with}{on}."))
    }
}

/// The line, or of a long one only the command. Masking needs the whole line, since a secret's name may stand apart.
fn shown(line: &str, command: &Command) -> String {
    let masked = text::safe(line);
    let is_clean_part = masked.len() > TEXT_BYTES && masked.contains(&command.written);
    text::safe_start(if is_clean_part { &command.written } else { &masked }, TEXT_BYTES)
}

/// The branch that `command` would run on, after the `earlier` commands of its line.
fn branch_for(command: &Command, earlier: &[Command], setting: &Setting) -> Option<String> {
    let in_same_folder =
        earlier.iter().rev().filter(|other| other.folder == command.folder && other.program() == "git");
    match in_same_folder.map(Command::arguments).find_map(switches_to) {
        Some(branch) => Some(branch.to_owned()),
        None => (setting.branch_in)(command.folder.as_deref()?),
    }
}

/// What git's `arguments` check out, if that is a branch and not files.
fn switches_to(arguments: &[String]) -> Option<&str> {
    let (verb, rest) = arguments.split_first().filter(|(verb, _)| ["switch", "checkout"].contains(&verb.as_str()))?;
    let creates =
        rest.iter().position(|word| ["-b", "-B", "-c", "-C", "--create", "--orphan"].contains(&word.as_str()));
    let plain: Vec<&String> = rest.iter().filter(|word| *word == "-" || !word.starts_with('-')).collect();
    let is_file = |name: &str| {
        name == "."
            || Path::new(name).extension().is_some_and(|end| end.to_string_lossy().starts_with(char::is_alphabetic))
    };
    match (creates, &plain[..]) {
        (Some(at), _) => rest.get(at + 1).map(String::as_str),
        (None, [name]) if verb == "switch" || !is_file(name) && rest.iter().all(|word| word != "--") => Some(name),
        _ => None,
    }
}
