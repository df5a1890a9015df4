//! The ways of starting an agent on the work.

use std::path::{Path, PathBuf};

use super::config::Config;
use super::hash::fingerprint;
use super::origin::Agent;
use super::report::Report;
use super::session::Session;
use super::snapshot::Snapshot;
use super::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub title: String,
    pub agent: Agent,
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
        .find_map(|session| session.source.agent());
    let mut agents = Agent::ALL;
    agents.sort_by_key(|agent| Some(*agent) != used_last);
    let new = agents.map(|agent| Launch {
        title: format!("New {} conversation, on the {} report", agent.title(), report.level),
        agent,
        words: fill(&config.commands(agent).start, ""),
        folder: snapshot.root.clone(),
        report: Some((file.clone(), markdown.clone())),
    });
    let mut resumable: Vec<(&Session, Agent)> = own
        .into_iter()
        .filter(|session| is_plain_word(&session.id))
        .filter_map(|session| Some((session, session.source.agent()?)))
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
