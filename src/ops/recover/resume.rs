//! The ways of starting an agent on the work.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::agents::{self, Agent};
use crate::model::session::Session;
use crate::ops::config::Config;
use crate::ops::context::Context;
use crate::report::Report;
use crate::report::snapshot::Snapshot;
use crate::text;
use crate::text::hash::fingerprint;
use crate::text::problem::{Problem, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub title: String,
    pub agent: &'static dyn Agent,
    /// The program and its arguments. No shell sees them.
    pub words: Vec<String>,
    pub folder: PathBuf,
    /// For a new conversation: where to save the report, and its text.
    pub report: Option<(PathBuf, String)>,
}

impl Launch {
    pub fn command_line(&self) -> String {
        text::clean(&shell_words::join(&self.words)).into_owned()
    }
}

/// A new conversation with each agent, the one used last first; then the conversations to resume.
pub fn launches(snapshot: &Snapshot, report: &Report, config: &Config, reports_folder: &Path) -> Vec<Launch> {
    let markdown = report.markdown();
    let file = reports_folder.join(format!("{}.md", fingerprint(markdown.as_bytes())));
    let path = file.to_string_lossy();
    let prompt = format!(
        "Read {path}, a recovery report on earlier work here. Follow my corrections in it, treat the rest as history, and tell me where the work stands."
    );
    let fill = |words: &[String], session: &str| {
        words
            .iter()
            .map(|word| word.replace("{session}", session).replace("{report}", &path).replace("{prompt}", &prompt))
            .collect()
    };

    let own: Vec<&Session> =
        report.current.iter().flat_map(|current| snapshot.sessions_of(current)).map(AsRef::as_ref).collect();
    let used_last = own
        .iter()
        .copied()
        .chain(snapshot.sessions.iter().map(AsRef::as_ref))
        .find_map(|session| agents::of(session.source));
    let mut agents = agents::ALL.to_vec();
    agents.sort_by_key(|agent| Some(*agent) != used_last);
    let new = agents.into_iter().map(|agent| Launch {
        title: format!("New {} conversation, on the {} report", agent.title(), report.level),
        agent,
        words: fill(&config.commands(agent).start, ""),
        folder: snapshot.root.clone(),
        report: Some((file.clone(), markdown.clone())),
    });
    let mut resumable: Vec<(&Session, &dyn Agent)> = own
        .into_iter()
        .filter(|session| is_plain_word(&session.id))
        .filter_map(|session| Some((session, agents::of(session.source)?)))
        .collect();
    resumable.sort_by_key(|(session, _)| report.current.as_ref().is_some_and(|current| current.id != session.id));
    let resumed = resumable.into_iter().take(3).map(|(session, agent)| Launch {
        title: format!(
            "Resume in {}: {}",
            agent.title(),
            text::shorten(session.task.as_deref().unwrap_or(&session.id), 60)
        ),
        agent,
        words: fill(&config.commands(agent).resume, &session.id),
        folder: session.folder.clone().unwrap_or_else(|| snapshot.root.clone()),
        report: None,
    });
    new.into_iter().chain(resumed).collect()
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
    let mut command = Command::new(&launch.words[0]);
    command.args(&launch.words[1..]).current_dir(if launch.folder.is_dir() { &launch.folder } else { context.root() });
    let hint = format!("Install {}, or give its command in config.toml.", launch.agent.title());
    hand_over(&mut command).map_err(|error| Problem::new(format!("could not start {}: {error}", launch.words[0]), hint))
}

#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Ok(if command.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
