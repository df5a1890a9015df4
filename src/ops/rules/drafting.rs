//! Having the user's own agent word rules. Nothing else in the program sends anything anywhere.

use std::io;
use std::sync::atomic::AtomicBool;

use schemars::JsonSchema;
use serde::Serialize;

use super::ask::{Answer, ask};
use crate::agents::{self, Agent};
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::report::snapshot::Snapshot;
use crate::rules::drafting::{self, MESSAGE_WIDTH, Prompts, Reply};
use crate::rules::history::History;
use crate::rules::store;
use crate::text;
use crate::text::problem::{Problem, Result};

/// How much of an agent's own words a failure quotes, in bytes.
const QUOTED_BYTES: usize = 600;

/// What would be sent, and how.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Drafting {
    /// The agent's name as people write it.
    pub agent: &'static str,
    pub command: Vec<String>,
    /// Says what will be sent, for the user to agree to.
    pub consent: String,
    /// The command runs once for each.
    pub prompts: Vec<String>,
}

/// Those that have a command for it.
pub fn agents(context: &Context) -> Vec<&'static dyn Agent> {
    agents::ALL.iter().copied().filter(|agent| !context.config.commands(*agent).ask.is_empty()).collect()
}

/// Sends nothing.
pub fn prepare(context: &Context, snapshot: &Snapshot, agent: &'static dyn Agent) -> Result<Drafting> {
    let command = context.config.commands(agent).ask;
    if command.is_empty() {
        return Err(Problem::new(
            format!("{} has no command that answers a prompt without using tools", agent.title()),
            format!("Choose another agent, or set `ask` under [{}] in config.toml.", agent.name()),
        ));
    }
    let hand_written = snapshot.rule_files.hand_written();
    let standing = snapshot.corrections.iter().filter(|one| one.status.stands()).map(|one| one.text.as_str());
    let rules: Vec<&str> = standing.chain(hand_written.iter().map(|item| item.words.as_str())).collect();
    let prompts = drafting::prompts(&rules, &History::new(&snapshot.messages));
    if prompts.parts.is_empty() {
        return Err(Problem::new(
            "there are no typed messages to draft rules from",
            "Come back once you have worked with an agent in this project.",
        ));
    }
    Ok(Drafting { agent: agent.title(), consent: consent(agent, &command, &prompts), command, prompts: prompts.parts })
}

fn consent(agent: &dyn Agent, command: &[String], prompts: &Prompts) -> String {
    let kilobytes = prompts.parts.iter().map(String::len).sum::<usize>().div_ceil(1000);
    let sending = format!(
        "This sends {} that you typed here and {} to {}, and so to its model's provider, on your account: \
         {kilobytes} KB in {}. Each is cut to {MESSAGE_WIDTH} characters, and what looks like a secret is masked.",
        text::count(prompts.messages, "message"),
        text::count(prompts.rules, "standing rule"),
        agent.title(),
        text::count(prompts.parts.len(), "prompt"),
    );
    let older = format!("There is no room for {}.", text::count(prompts.left_out, "older message"));
    let running = format!("Its reply can only become suggestions. The command is: {}", shell_words::join(command));
    text::join([sending, if prompts.left_out > 0 { older } else { String::new() }, running], " ")
}

/// Sends the prompts, one after another, and stores each reply as suggestions. `progress` is told how many of how
/// many have been answered.
pub fn run(
    context: &Context,
    snapshot: &Snapshot,
    drafting: &Drafting,
    cancel: &AtomicBool,
    progress: &dyn Fn(usize, usize),
) -> Result<Done> {
    if !context.starts_agents {
        return Err(Problem::new("the demo starts no agent", "Try this in a project of your own."));
    }
    let state = context.state();
    let file = store::drafted(&state);
    // An answer costs the user money, so first make sure that it will not be turned away.
    file.read()?;
    let history = History::new(&snapshot.messages);
    let (mut drafted, mut dropped) = (0, 0);
    for (answered, prompt) in drafting.prompts.iter().enumerate() {
        progress(answered, drafting.prompts.len());
        let saved =
            reply(drafting, ask(&drafting.command, context.root(), prompt, cancel), &history).and_then(|reply| {
                file.update(|stored| {
                    drafting::merge(&mut stored.drafted, &reply.rules);
                    Ok((reply.rules.len(), reply.dropped))
                })
            });
        match saved {
            Ok((more, fewer)) => (drafted, dropped) = (drafted + more, dropped + fewer),
            Err(problem) if drafted == 0 => return Err(problem),
            Err(problem) => {
                let kept = format!("The earlier answers are kept, as {}.", text::count(drafted, "suggestion"));
                return Err(Problem { hint: text::join([problem.hint, kept], " "), ..problem });
            }
        }
    }
    let note = format!(
        "Dropped for having no real message as evidence, or no usable words: {}.",
        text::count(dropped, "rule")
    );
    Ok(Done {
        message: format!("{} drafted {}", drafting.agent, text::count(drafted, "suggestion")),
        notes: (dropped > 0).then_some(note).into_iter().collect(),
        ..Done::default()
    })
}

fn reply(drafting: &Drafting, answer: io::Result<Answer>, history: &History) -> Result<Reply> {
    let Drafting { agent, command, .. } = drafting;
    let Answer { status, output, errors } = answer.map_err(|error| match error.kind() {
        io::ErrorKind::Interrupted => Problem::new("drafting was cancelled", format!("{agent} was stopped.")),
        _ => Problem::new(
            format!("could not get an answer from `{}`: {error}", command[0]),
            format!("See that {agent} is installed and works, or set its `ask` command in config.toml."),
        ),
    })?;
    if !status.success() {
        let said = text::join([ending(&errors), ending(&output)], " ");
        let cause = text::join([format!("{agent} failed ({status})"), said], ": ");
        return Err(Problem::new(cause, "Mend that and try again. Its `ask` command can be changed in config.toml."));
    }
    drafting::read_reply(&output, history).ok_or_else(|| {
        let said = ending(if output.trim().is_empty() { &errors } else { &output });
        Problem::new(text::join([format!("{agent} replied with no list of rules"), said], ": "), "Try again.")
    })
}

/// An agent may echo the whole prompt before it says what went wrong.
fn ending(output: &str) -> String {
    let line = text::safe_line(output);
    match line.floor_char_boundary(line.len().saturating_sub(QUOTED_BYTES)) {
        0 => line,
        start => format!("…{}", &line[start..]),
    }
}
