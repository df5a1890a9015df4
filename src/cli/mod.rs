//! The commands: their arguments, and what each prints.

mod args;
mod check;
mod context;
mod corrections;
mod digest;
mod doctor;
mod friction;
mod hook;
mod json;
mod learn;
mod manual;
mod output;
mod recover;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command, HookCommand, ReportOptions};
use self::context::Context;
use crate::app::Setup;
use crate::domain::problem::Result;
use crate::domain::report::Level;
use crate::runtime::{self, Ending};
use crate::store::state::State;

/// Runs the `dwp-tui` command with the process's arguments.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    if cli.level.is_some() && cli.command.is_some() {
        Cli::command()
            .error(
                clap::error::ErrorKind::ArgumentConflict,
                "--level is for the app; give a command's level after it, as in `dwp-tui recover 2`",
            )
            .exit();
    }
    runtime::prepare_for_failure();
    dispatch(cli).unwrap_or_else(|problem| {
        output::problem(&problem);
        ExitCode::FAILURE
    })
}

fn dispatch(Cli { level, global, command }: Cli) -> Result<ExitCode> {
    let context = || Context::new(&global, false);
    match command {
        None if global.json || !runtime::is_available() => context().and_then(|context| {
            recover::report(&context, level.unwrap_or(context.config.level), &ReportOptions::default())
        }),
        None => return open_app(Context::new(&global, true)?, level),
        Some(Command::Recover { level, report }) => recover::report(&context()?, level, &report),
        // The levels add up, so L2 holds L0.
        Some(Command::Start(report)) => recover::report(&context()?, Level::L2, &report),
        Some(Command::Sessions) => recover::sessions(&context()?),
        Some(Command::Resume(options)) => return recover::resume(&context()?, &options),
        Some(Command::Corrections { all, command: None }) => corrections::list(&context()?, all),
        Some(Command::Corrections { command: Some(command), .. }) => corrections::change(&context()?, command),
        Some(Command::Messages { query }) => corrections::messages(&context()?, &query.join(" ")),
        Some(Command::Friction { plan, all, command }) => {
            friction::run(&context()?, plan.plan.as_deref(), all, command)
        }
        Some(Command::Learn { plan, command }) => learn::run(&context()?, plan.plan.as_deref(), command),
        Some(Command::Check { files }) => return check::run(&context()?, &files),
        Some(Command::Hook { command: HookCommand::Run, .. }) => {
            hook::run(global);
            Ok(())
        }
        Some(Command::Hook { agent, command: HookCommand::Install(place) }) => {
            hook::set(&context()?, agent.map(Into::into), place.user, true)
        }
        Some(Command::Hook { agent, command: HookCommand::Uninstall(place) }) => {
            hook::set(&context()?, agent.map(Into::into), place.user, false)
        }
        Some(Command::Doctor { adopt }) => {
            let (context, mistake) = Context::despite_config(&global, false)?;
            doctor::run(&context, adopt.as_deref()).and(mistake.map_or(Ok(()), Err))
        }
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::man(),
    }
    .map(|()| ExitCode::SUCCESS)
}

fn open_app(context: Context, level: Option<Level>) -> Result<ExitCode> {
    let Context { library, coverage, mut config, keymap, clock, demo, .. } = context;
    let workspace = library.workspace.clone();
    config.level = level.unwrap_or(config.level);
    let setup = Setup {
        config,
        keymap,
        private_names: workspace.homes.private_names.clone(),
        reports_folder: State::of(&workspace).reports_folder(),
        is_demo: demo.is_some(),
    };
    match runtime::run(library, coverage, setup, clock)? {
        Ending::Quit => Ok(ExitCode::SUCCESS),
        Ending::Signal(number) => Ok(ExitCode::from(128 + number as u8)),
        Ending::Crashed => Ok(ExitCode::from(101)),
        Ending::Launch(launch) => runtime::launch::start(&launch, &workspace),
    }
}
