//! From the command line to the command, and from its result to the exit code.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use super::args::{Cli, Command};
use super::manual::{self, KeyGroup};
use super::output::{self, Printer};
use super::{conversations, delivery, guards, plans, recover, rules};
use crate::ops::context::{Context, Lifetime};
use crate::report::ReportRequest;
use crate::text::problem::Result;

/// What the command line needs of the app, which it does not import.
pub struct App {
    pub has_terminal: fn() -> bool,
    pub open: fn(Context) -> Result<ExitCode>,
    pub keys: fn() -> Vec<KeyGroup>,
}

pub fn run(app: &App) -> ExitCode {
    let cli = Cli::parse();
    if cli.level.is_some() && cli.command.is_some() {
        let why = "--level is for the app; give a command's level after it, as in `dwp-tui recover 2`";
        Cli::command().error(clap::error::ErrorKind::ArgumentConflict, why).exit();
    }
    dispatch(cli, app).unwrap_or_else(|problem| {
        output::problem(&problem);
        ExitCode::FAILURE
    })
}

fn dispatch(Cli { level, global, command }: Cli, app: &App) -> Result<ExitCode> {
    match command {
        None if global.json || !(app.has_terminal)() => {
            let printer = Printer::new(&global)?;
            recover::print_report(&printer, ReportRequest::at(level.unwrap_or(printer.context.config.level)), None)
        }
        None => {
            let mut context = global.open(Lifetime::App)?.configured()?;
            context.config.level = level.unwrap_or(context.config.level);
            (app.open)(context)
        }
        Some(Command::Recover(command)) => recover::run(&global, command),
        Some(Command::Rules(command)) => rules::run(&global, command),
        Some(Command::Guard { command }) => guards::run(&global, command.map(|command| *command)),
        Some(Command::Conversations(command)) => conversations::run(&global, command),
        Some(Command::Plans(command)) => plans::run(&global, command),
        Some(Command::Delivery(command)) => delivery::run(&global, command),
        Some(Command::Completions { shell }) => manual::completions(shell).map(|()| ExitCode::SUCCESS),
        Some(Command::Man) => manual::man(&(app.keys)()).map(|()| ExitCode::SUCCESS),
    }
}
