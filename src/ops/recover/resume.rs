//! The ways of starting an agent on the work.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::agents::prompt::launch_prompt;
use crate::agents::{self, Agent};
use crate::files::place::innermost;
use crate::files::program;
use crate::model::session::Session;
use crate::ops::context::Context;
use crate::report::snapshot::Snapshot;
use crate::report::{Report, current};
use crate::text;
use crate::text::hash::fingerprint;
use crate::text::problem::{Problem, ProblemKind, Result};

/// A plan may have run through many conversations. Only the latest are offered.
const RESUMABLE: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub title: String,
    pub agent: &'static dyn Agent,
    /// The program and its arguments. No shell sees them.
    pub words: Vec<String>,
    variable: Option<(&'static str, String)>,
    pub folder: PathBuf,
    /// For a new conversation: where to save the report, and its text.
    pub report: Option<(PathBuf, String)>,
}

impl Launch {
    pub fn command_line(&self) -> String {
        let variable = self.variable.as_ref().map(|(name, value)| format!("{name}={} ", shell_words::quote(value)));
        text::clean(&(variable.unwrap_or_default() + &shell_words::join(&self.words))).into_owned()
    }

    /// Refuses a program that is not on the `PATH`.
    pub fn program(&self) -> Result<Command> {
        program::command(&self.words[0]).map_err(|error| self.not_started(&error))
    }

    fn not_started(&self, error: &io::Error) -> Problem {
        let hint = format!("Install {}, or give its command in config.toml.", self.agent.title());
        Problem::new(format!("could not start {}: {error}", self.words[0]), hint)
    }
}

/// Which way of going on is meant, where the user has said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    NewConversation,
    SameConversation,
}

/// A new conversation with each agent that is installed, the one used last first; then the report's own conversations.
pub fn launches(context: &Context, snapshot: &Snapshot, report: &Report) -> Vec<Launch> {
    let own: Vec<&Session> = report
        .current
        .iter()
        .flat_map(|current| current::own_conversations(snapshot, current))
        .map(|one| &*one.session)
        .collect();
    let used_last = own
        .iter()
        .copied()
        .chain(snapshot.sessions.iter().map(AsRef::as_ref))
        .find_map(|session| agents::of(session.source));
    let is_there = |agent: &&dyn Agent| {
        used_last.is_some_and(|last| last.name() == agent.name()) || agent.is_installed(&context.workspace.homes)
    };
    let mut agents: Vec<&'static dyn Agent> = agents::ALL.iter().copied().filter(is_there).collect();
    agents.extend(agents.is_empty().then_some(agents::ALL[0]));
    agents.sort_by_key(|agent| Some(*agent) != used_last);
    let new = agents.into_iter().map(|agent| new_conversation(context, report, agent));
    new.chain(own.into_iter().filter_map(|session| same_conversation(context, session)).take(RESUMABLE)).collect()
}

/// The first launch that goes this `way`, with `agent` if one is named.
pub fn choose(
    context: &Context,
    snapshot: &Snapshot,
    report: &Report,
    way: Way,
    agent: Option<&'static dyn Agent>,
) -> Result<Launch> {
    if snapshot.is_empty() {
        return Err(Problem::of(ProblemKind::NothingFound, "there is nothing to recover here"));
    }
    if let (Way::NewConversation, Some(agent)) = (way, agent) {
        return Ok(new_conversation(context, report, agent));
    }
    let fits = |launch: &Launch| {
        launch.report.is_none() == (way == Way::SameConversation) && agent.is_none_or(|agent| launch.agent == agent)
    };
    launches(context, snapshot, report).into_iter().find(fits).ok_or_else(|| {
        Problem::new("this session has no such conversation to resume", "Start a new one, or choose another session.")
    })
}

fn filled(words: &[String], values: &[(&str, &str)]) -> Vec<String> {
    let fill = |word: &String| {
        // One pass, so that a placeholder inside a value stays text.
        let mut parts = word.split('{');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |done, part| {
            let known = part
                .split_once('}')
                .and_then(|(name, rest)| Some((values.iter().find(|(known, _)| *known == name)?.1, rest)));
            known.map_or_else(|| format!("{done}{{{part}"), |(value, rest)| format!("{done}{value}{rest}"))
        })
    };
    words.iter().map(fill).collect()
}

/// Work that lies in another worktree is taken up there.
fn new_conversation(context: &Context, report: &Report, agent: &'static dyn Agent) -> Launch {
    let markdown = report.markdown();
    let file = context.state().reports_folder().join(format!("{}.md", fingerprint(markdown.as_bytes())));
    let prompt = launch_prompt(
        &agent.report_reference(&file),
        report.current.as_ref().and_then(|current| current.task.as_deref()),
    );
    let folder = report.current.as_ref().and_then(|current| current.folder.as_ref());
    let worktrees = context.workspace.worktrees();
    let access = agent.access_to(&context.state().reports_folder(), &context.workspace.homes);
    let values = [("session", ""), ("report", &file.to_string_lossy()), ("prompt", &prompt)];
    let mut words = filled(&context.config.commands(agent).start, &values);
    // A wrapper from the config may not know the agent's options.
    if Path::new(&words[0]).ends_with(&agent.commands().start[0]) {
        words.extend(access.arguments);
    }
    Launch {
        title: format!("New {} conversation, on the {} report", agent.title(), report.level),
        agent,
        words,
        variable: access.variable,
        folder: folder.and_then(|folder| innermost(&worktrees, folder)).unwrap_or(&context.workspace.root).clone(),
        report: Some((file, markdown)),
    }
}

/// Resumes the session's own conversation, in the folder where it was held.
pub fn same_conversation(context: &Context, session: &Session) -> Option<Launch> {
    let agent = agents::of(session.source).filter(|_| is_plain_word(&session.id))?;
    Some(Launch {
        title: format!(
            "Resume in {}: {}",
            agent.title(),
            text::shorten(session.task.as_deref().unwrap_or(&session.id), 60)
        ),
        agent,
        words: filled(
            &context.config.commands(agent).resume,
            &[("session", &session.id), ("report", ""), ("prompt", "")],
        ),
        variable: None,
        folder: session.folder.clone().unwrap_or_else(|| context.root().to_owned()),
        report: None,
    })
}

/// An id comes from a file, so it must not be able to pass for an option.
fn is_plain_word(id: &str) -> bool {
    id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}

/// Hands the terminal over to the agent.
pub fn start(context: &Context, launch: &Launch) -> Result<ExitCode> {
    if let Some((path, markdown)) = &launch.report {
        context.state().save_report(path, markdown)?;
    }
    eprintln!("$ {}", launch.command_line());
    let folder = if launch.folder.is_dir() { &launch.folder } else { context.root() };
    hand_over(launch.program()?.args(&launch.words[1..]).envs(launch.variable.clone()).current_dir(folder))
        .map_err(|error| launch.not_started(&error))
}

#[cfg(unix)]
pub(super) fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
pub(super) fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Ok(if command.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
