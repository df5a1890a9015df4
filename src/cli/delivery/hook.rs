//! `hook run`: answering an agent's start event.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::agents::Agent;
use crate::cli::options::Global;
use crate::cli::output;
use crate::ops::context::Lifetime;
use crate::ops::delivery::Start;
use crate::ops::recover::hook;

const STDIN_PATIENCE: Duration = Duration::from_millis(250);

/// Whatever goes wrong, the agent's start does not: trouble goes to stderr, and the exit code is 0.
pub fn run(mut global: Global, caller: Option<&'static dyn Agent>) -> ExitCode {
    let began = Instant::now();
    let start = Start::read(&read_event(), caller);
    global.directory = global.directory.or(start.event.folder.clone());
    let printed = hook::answer(move || global.open(Lifetime::Command), &start, began).and_then(|(context, reply)| {
        context.config_mistake.iter().for_each(output::problem);
        output::warnings(&reply.warnings, context.root());
        // On a terminal it is a person who wants to see what an agent would get.
        let shown =
            |markdown: String| if io::stdout().is_terminal() { markdown } else { start.envelope(&markdown) + "\n" };
        output::text(&reply.value.map(shown).unwrap_or_default())
    });
    printed.unwrap_or_else(|problem| output::problem(&problem));
    ExitCode::SUCCESS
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
