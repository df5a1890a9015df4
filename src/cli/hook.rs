//! The SessionStart hook.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::options::Global;
use super::output;
use crate::ops::context::Lifetime;
use crate::ops::library::Coverage;
use crate::ops::recover::hook;
use crate::text::problem::{Problem, Result};

const STDIN_PATIENCE: Duration = Duration::from_millis(250);
const READING_DEADLINE: Duration = Duration::from_millis(450);
/// By then, a report without the transcript is begun.
const TRANSCRIPT_DEADLINE: Duration = Duration::from_millis(600);
const DEADLINE: Duration = Duration::from_millis(900);
/// Whatever goes wrong, the agent's start does not: trouble goes to stderr, and the exit code is 0.
pub fn run(mut global: Global, _caller: Option<&'static dyn crate::agents::Agent>) -> std::process::ExitCode {
    let start = Instant::now();
    let event = read_event();
    let path = |key: &str| event[key].as_str().map(PathBuf::from);
    global.directory = global.directory.or(path("cwd"));
    let after_compaction = event["source"] == "compact";
    let id = event["session_id"].as_str().filter(|id| !id.is_empty()).map(str::to_owned);
    let coverage = Coverage::Until { deadline: start + READING_DEADLINE, file: path("transcript_path"), id };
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
    std::process::ExitCode::SUCCESS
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

fn answer(global: &Global, coverage: &Coverage, after_compaction: bool) -> Result<String> {
    let context = global.open(Lifetime::Command)?;
    context.config_mistake.iter().for_each(output::problem);
    let reply = hook::answer(&context, coverage, after_compaction)?;
    output::warnings(&reply.warnings, context.root());
    // On a terminal it is a person who wants to see what an agent would get.
    let shown = |markdown: String| if io::stdout().is_terminal() { markdown } else { hook::envelope(&markdown) + "\n" };
    Ok(reply.value.map(shown).unwrap_or_default())
}
