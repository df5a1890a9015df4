//! `hook` and `doctor`.

mod doctor;
mod hook;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use strum::VariantArray;

use super::options::{Global, agent_parser, example};
use super::output::Printer;
use crate::agents::Agent;
use crate::agents::event::EventKind;
use crate::agents::setup::HookScope;
use crate::ops::delivery;
use crate::ops::delivery::DeliveryRequest;
use crate::text::problem::Result;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Give the report to an agent whenever it starts a session
    #[command(after_help = example!("hook install --agent claude"))]
    Hook {
        /// The agent [default: each one that is set up on this machine]
        #[arg(long, global = true, value_parser = agent_parser())]
        agent: Option<&'static dyn Agent>,
        #[command(subcommand)]
        command: HookCommand,
    },
    /// Say what was found where, whether the hook will run and your rules arrive, and where state lives
    #[command(after_help = example!("doctor", "doctor --adopt ~/old/shop"))]
    Doctor {
        /// Bring along the corrections and conversations of the folder that this workspace was moved from
        #[arg(long, value_name = "OLD_PATH")]
        adopt: Option<PathBuf>,
        /// Change the agents' own settings so that they stop deleting old conversations
        #[arg(long, conflicts_with = "adopt")]
        keep_conversations: bool,
    },
}

#[derive(Debug, Args)]
pub struct HookPlace {
    /// Change your own settings, for every project, instead of this project's
    #[arg(long)]
    pub user: bool,
}

#[derive(Debug, Subcommand)]
pub enum HookCommand {
    /// Answer an agent's event, read from standard input
    #[command(after_help = example!("hook run < /dev/null"))]
    Run {
        /// What the event is [default: what it says of itself, or else a start]
        #[arg(long, value_parser = event_parser())]
        event: Option<EventKind>,
    },
    /// Add the hook to the agent's settings, keeping all else in them, and write the skills `recover` and `start`
    #[command(after_help = example!("hook install --agent codex --user"))]
    Install(HookPlace),
    /// Take the hook out of the agent's settings, and remove the skills
    #[command(after_help = example!("hook uninstall"))]
    Uninstall(HookPlace),
}

fn event_parser() -> impl TypedValueParser<Value = EventKind> {
    PossibleValuesParser::new(EventKind::VARIANTS.iter().map(|kind| kind.name()))
        .try_map(|name| name.parse::<EventKind>())
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let (agent, command) = match command {
        Command::Doctor { keep_conversations: true, .. } => {
            let printer = Printer::new(global)?;
            return printer.done(&delivery::write(&printer.context, &DeliveryRequest::KeepConversations)?);
        }
        Command::Doctor { adopt, .. } => return doctor::run(global, adopt.as_deref()),
        Command::Hook { agent, command } => (agent, command),
    };
    let (change, place): (fn(_, _, _) -> _, _) = match command {
        HookCommand::Run { event } => return Ok(hook::run(global.clone(), agent, event)),
        HookCommand::Install(place) => (delivery::install, place),
        HookCommand::Uninstall(place) => (delivery::uninstall, place),
    };
    let printer = Printer::new(global)?;
    printer.done(&change(&printer.context, agent, if place.user { HookScope::User } else { HookScope::Project })?)
}
