//! `hook run`: answering an agent's event.

use std::io::{self, BufReader, IsTerminal};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::value::RawValue;

use crate::agents::Agent;
use crate::agents::event::{EventKind, Verdict};
use crate::cli::options::Global;
use crate::cli::output;
use crate::delivery::Caller;
use crate::files::homes::Homes;
use crate::ops::context::Lifetime;
use crate::ops::recover::hook::{self, Deadlines};
use crate::ops::rules::guards;
use crate::text::problem::Result;

/// Whatever goes wrong, the agent's work does not: trouble goes to stderr, and the exit code is 0.
pub fn run(global: Global, agent: Option<&'static dyn Agent>, kind: Option<EventKind>) -> ExitCode {
    answer(global, agent, kind).unwrap_or_else(|problem| output::problem(&problem));
    ExitCode::SUCCESS
}

fn answer(mut global: Global, agent: Option<&'static dyn Agent>, kind: Option<EventKind>) -> Result<()> {
    let began = Instant::now();
    let homes = Homes::from_environment()?;
    let deadlines = Deadlines::new(began, &homes);
    // An entry that names its event is sure to be sent one.
    let input = read_input(kind.is_none().then(|| deadlines.for_input()));
    if input.is_empty() && matches!(kind, Some(EventKind::Call | EventKind::Stop)) {
        guards::hook::note_bad_input(&homes);
        return Ok(());
    }
    let mut caller = Caller::read(input, agent, kind, &homes);
    let named = global.directory.take();
    global.directory = named.clone().or(caller.event.folder.clone());
    if caller.runs_another_agents_entry && caller.is_answered_elsewhere(&global.open(Lifetime::Command)?.site()) {
        return Ok(());
    }
    let guarded = guards::hook::verdict(&caller, named.as_deref(), &homes);
    let verdict = match caller.due(&homes)? {
        Some(start) => {
            caller.event.moment = start;
            handover(global, &caller, deadlines)?
        }
        None => guarded,
    };
    match verdict {
        // On a terminal it is a person who wants to see what an agent would get.
        Verdict::Context(markdown) if io::stdout().is_terminal() => output::text(&markdown),
        verdict => caller.reply(verdict).map_or(Ok(()), |reply| output::text(&(reply + "\n"))),
    }
}

fn handover(global: Global, caller: &Caller, deadlines: Deadlines) -> Result<Verdict> {
    let (context, reply) = hook::answer(move || global.open(Lifetime::Command), caller, deadlines)?;
    context.config_mistake.iter().for_each(output::problem);
    output::warnings(&reply.warnings, context.root());
    Ok(reply.value.map_or(Verdict::Pass, Verdict::Context))
}

/// JSON, or nothing. The host may leave stdin open, so the event counts as soon as it is whole.
fn read_input(timeout: Option<Duration>) -> String {
    if io::stdin().is_terminal() {
        return String::new();
    }
    let read =
        || serde_json::Deserializer::from_reader(BufReader::new(io::stdin())).into_iter::<Box<RawValue>>().next();
    let first = timeout.map_or_else(read, |timeout| {
        let (events, inbox) = mpsc::channel();
        std::thread::spawn(move || events.send(read()));
        inbox.recv_timeout(timeout).ok().flatten()
    });
    match first {
        Some(Ok(event)) => return event.get().to_owned(),
        Some(Err(error)) => {
            output::to_stderr(&format!("warning: the hook's input is not JSON ({error}); using the current folder"))
        }
        None => {}
    }
    String::new()
}
