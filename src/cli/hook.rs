//! The SessionStart hook.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::args::Global;
use super::context::Context;
use super::output;
use crate::domain::origin::{Agent, path_label};
use crate::domain::problem::{Problem, Result};
use crate::domain::report::{Level, Request};
use crate::domain::text;
use crate::store::hook_settings;
use crate::store::library::Coverage;
use crate::store::state::State;

const STDIN_PATIENCE: Duration = Duration::from_millis(250);
/// By then, a report without the transcript is begun.
const TRANSCRIPT_DEADLINE: Duration = Duration::from_millis(600);
const DEADLINE: Duration = Duration::from_millis(900);
/// With its line end, the whole output stays under 8,000 bytes, which both agents pass on uncut.
const MOST_BYTES: usize = 7998;

/// Whatever goes wrong, the agent's start does not: trouble goes to stderr, and the exit code is 0.
pub fn run(mut global: Global) {
    let start = Instant::now();
    let event = read_event();
    let path = |key: &str| event[key].as_str().map(PathBuf::from);
    global.directory = global.directory.or(path("cwd"));
    let after_compaction = event["source"] == "compact";
    let id = event["session_id"].as_str().filter(|id| !id.is_empty()).map(str::to_owned);
    let coverage = match path("transcript_path") {
        Some(own) if after_compaction && own.exists() => Coverage::Only(own),
        file => Coverage::Latest { file, id, is_that_one: after_compaction },
    };
    let (answers, inbox) = mpsc::channel();
    let attempt = |coverage: Coverage, patience: Duration| {
        let (global, answers) = (global.clone(), answers.clone());
        std::thread::spawn(move || answers.send(answer(&global, &coverage, after_compaction)));
        inbox.recv_timeout(patience.saturating_sub(start.elapsed())).ok()
    };
    let late = || {
        Err(Problem::new(
            "the report took too long to read, so the agent starts without it",
            "`dwp-tui start` prints it.",
        ))
    };
    let answer = attempt(coverage, TRANSCRIPT_DEADLINE).or_else(|| attempt(Coverage::None, DEADLINE));
    if let Err(problem) = answer.unwrap_or_else(late).and_then(|answer| output::text(&answer)) {
        output::problem(&problem);
    }
}

/// The host may leave stdin open, so the event counts as soon as it is whole.
fn read_event() -> Value {
    if io::stdin().is_terminal() {
        return Value::Null;
    }
    let (events, inbox) = mpsc::channel();
    std::thread::spawn(move || {
        events.send(serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter::<Value>().next())
    });
    match inbox.recv_timeout(STDIN_PATIENCE) {
        Ok(Some(Ok(event))) => return event,
        Ok(Some(Err(error))) => {
            output::to_stderr(&format!("warning: the hook's input is not JSON ({error}); using the current folder"))
        }
        Ok(None) | Err(_) => {}
    }
    Value::Null
}

fn envelope(markdown: &str) -> String {
    json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": markdown } }).to_string()
}

fn answer(global: &Global, coverage: &Coverage, after_compaction: bool) -> Result<String> {
    let (context, config_mistake) = Context::despite_config(global, false)?;
    config_mistake.iter().for_each(output::problem);
    let loaded = context.library.load(coverage, &|_, _| {});
    let snapshot = &loaded.snapshot;
    output::warnings(&snapshot.warnings, context.root());
    if snapshot.is_empty() {
        return Ok(String::new());
    }
    // What compaction loses is this conversation, so the report has to cover it.
    let own = snapshot.sessions.iter().find(|session| after_compaction && session.source.is_transcript());
    let uncovered = own.filter(|own| {
        !snapshot
            .current_session()
            .is_some_and(|current| snapshot.sessions_of(current).any(|session| session.id == own.id))
    });
    let request = Request {
        level: Level::L2,
        session: uncovered.map(|session| session.id.to_string()),
        candidates: after_compaction,
    };
    let report = context
        .library
        .report(&loaded, &request, &context.clock)?
        .capped(MOST_BYTES, |markdown| envelope(markdown).len())?;
    // On a terminal it is a person who wants to see what an agent would get.
    Ok(if io::stdout().is_terminal() { report.markdown() } else { envelope(&report.markdown()) + "\n" })
}

/// This program by its absolute path, quoted, since the hook's PATH is not the user's.
pub fn command() -> Result<String> {
    let program = std::env::current_exe().map_err(|error| {
        Problem::new(format!("this program's own path is not known: {error}"), "Run it by its full path.")
    })?;
    let program = program.to_string_lossy();
    Ok(if cfg!(windows) {
        format!("\"{program}\" hook run")
    } else {
        format!("'{}' hook run", program.replace('\'', r"'\''"))
    })
}

pub fn set(context: &Context, agent: Option<Agent>, for_user: bool, installed: bool) -> Result<()> {
    let workspace = &context.library.workspace;
    let mut agents: Vec<Agent> = Agent::ALL
        .into_iter()
        .filter(|&each| agent.map_or(!installed || workspace.homes.of(each).is_dir(), |agent| agent == each))
        .collect();
    if agents.is_empty() {
        agents.push(Agent::Claude);
    }
    let mut lines = Vec::new();
    for agent in agents {
        let path = hook_settings::path(workspace, agent, for_user);
        let changed = hook_settings::set(&State::of(workspace), &path, &command()?, installed)?;
        let (outcome, advice) = match (installed, changed, agent) {
            (true, true, Agent::Claude) if !for_user => {
                ("installed in", "It holds a path of this machine, so keep that file out of git.")
            }
            (true, true, Agent::Codex) if !for_user => (
                "installed in",
                "It holds a path of this machine, so keep it out of git. Codex skips it until you approve it in /hooks.",
            ),
            (true, true, Agent::Codex) => ("installed in", "Codex skips it until you approve it in /hooks."),
            (true, true, _) => ("installed in", ""),
            (true, false, _) => ("already installed in", ""),
            (false, true, _) => ("removed from", ""),
            (false, false, _) => ("not in", ""),
        };
        lines.push(text::join(
            [&format!("{}: the hook is {outcome} {}.", agent.title(), path_label(&path, context.root())), advice],
            " ",
        ));
    }
    context.done(None, &lines.join("\n"))
}
