//! Having the user's own agent word rules. Nothing else in the program sends anything anywhere.

use std::collections::HashSet;
use std::io;
use std::sync::atomic::AtomicBool;

use schemars::JsonSchema;
use serde::Serialize;

use super::ask::{Answer, ask};
use super::review::{self, Said};
use crate::agents::{self, Agent};
use crate::model::id::MessageId;
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::ops::library::Library;
use crate::report::snapshot::Snapshot;
use crate::suggest::drafting::{self, Drafted, MESSAGE_WIDTH, Prompts, Reply};
use crate::suggest::history::History;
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
    /// The command runs once for each. There are none if every message has been sent before.
    pub prompts: Vec<String>,
    /// The messages that each prompt holds.
    #[serde(skip)]
    messages: Vec<Vec<MessageId>>,
}

/// Which messages to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sending {
    New,
    All,
}

/// Those that have a command for it: first those used here, the latest at the top, and then those that are installed.
pub fn agents(context: &Context, snapshot: &Snapshot) -> Vec<&'static dyn Agent> {
    let can_ask = agents::ALL.iter().copied().filter(|agent| !context.config.commands(*agent).ask.is_empty());
    let last_used = |agent: &dyn Agent| snapshot.sessions.iter().position(|session| session.source == agent.source());
    let mut all: Vec<&dyn Agent> =
        can_ask.filter(|agent| agent.is_installed(&context.workspace.homes) || last_used(*agent).is_some()).collect();
    all.sort_by_cached_key(|agent| last_used(*agent).unwrap_or(usize::MAX));
    all
}

impl Library {
    /// Sends nothing.
    pub fn prepare_drafting(&self, agent: &'static dyn Agent, sending: Sending) -> Result<Drafting> {
        let (context, snapshot) = (&self.context, &*self.snapshot);
        let command = context.config.commands(agent).ask;
        if command.is_empty() {
            return Err(Problem::new(
                format!("{} has no command that answers a prompt without using tools", agent.title()),
                format!("Choose another agent, or set `ask` under [{}] in config.toml.", agent.name()),
            ));
        }
        let history = Said::read(context, snapshot).history;
        if Drafted::default().unsent(&history).next().is_none() {
            return Err(Problem::new(
                "there are no typed messages to draft rules from",
                "Come back once you have worked with an agent in this project.",
            ));
        }
        let known = if sending == Sending::New { Drafted::file(&context.state()).read()? } else { Drafted::default() };
        let hand_written = review::hand_written(snapshot);
        let standing: Vec<&str> = snapshot.rules.standing().chain(&hand_written).map(|rule| &*rule.text).collect();
        let unwanted = snapshot.rules.all.iter().filter(|rule| review::is_unwanted(rule)).map(|rule| &*rule.text);
        let open = known.drafted.iter().filter(|draft| snapshot.rules.get(draft.suggestion().id.into()).is_none());
        let offered: Vec<&str> = unwanted.chain(open.map(|draft| &*draft.text)).collect();
        let prompts = drafting::prompts(&standing, &offered, known.unsent(&history));
        let consent = consent(agent, &command, &prompts, !known.sent.is_empty());
        let (prompts, messages) = prompts.parts.into_iter().unzip();
        Ok(Drafting { agent: agent.title(), command, consent, prompts, messages })
    }

    /// Sends the prompts, one after another, and stores each reply as suggestions. `progress` is told how many of how
    /// many have been answered.
    pub fn draft(&self, drafting: &Drafting, cancel: &AtomicBool, progress: &dyn Fn(usize, usize)) -> Result<Done> {
        let context = &self.context;
        if !context.starts_agents {
            return Err(Problem::new("the demo starts no agent", "Try this in a project of your own."));
        }
        let state = context.state();
        let file = Drafted::file(&state);
        // An answer costs the user money, so first make sure that it will not be turned away.
        file.read()?;
        let history = Said::read(context, &self.snapshot).history;
        // A rule that rests only on these is one that the user has kept or dismissed, in other words.
        let decided: HashSet<MessageId> =
            self.snapshot.rules.all.iter().flat_map(|rule| &rule.evidence).map(|quote| quote.id).collect();
        let (mut drafted, mut dropped) = (0, 0);
        for (answered, (prompt, messages)) in drafting.prompts.iter().zip(&drafting.messages).enumerate() {
            progress(answered, drafting.prompts.len());
            let answer = ask(&drafting.command, context.root(), prompt, cancel);
            let saved = reply(drafting, answer, &history).and_then(|mut reply| {
                reply.rules.retain(|rule| !rule.evidence.iter().all(|quote| decided.contains(&quote.id)));
                file.update(|stored| {
                    stored.add(&reply.rules);
                    stored.sent.extend(messages);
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
}

fn consent(agent: &dyn Agent, command: &[String], prompts: &Prompts, is_later: bool) -> String {
    if prompts.parts.is_empty() {
        return "You have typed nothing new since the last draft.".to_owned();
    }
    let kilobytes = prompts.parts.iter().map(|(part, _)| part.len()).sum::<usize>().div_ceil(1000);
    let sending = format!(
        "This sends {} that you typed here{} and {} to {}, and so to its model's provider, on your account: \
         {kilobytes} KB in {}. Each is cut to {MESSAGE_WIDTH} characters, and what looks like a secret is masked.",
        text::count(prompts.parts.iter().map(|(_, messages)| messages.len()).sum(), "message"),
        if is_later { " since the last draft" } else { "" },
        text::count(prompts.rules, "rule"),
        agent.title(),
        text::count(prompts.parts.len(), "prompt"),
    );
    let older =
        format!("There is no room for {}, which the next draft sends.", text::count(prompts.left_out, "older message"));
    let running = format!("Its reply can only become suggestions. The command is: {}", shell_words::join(command));
    text::join([sending, if prompts.left_out > 0 { older } else { String::new() }, running], " ")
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
