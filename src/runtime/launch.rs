//! Handing the terminal over to an agent.

use std::io;
use std::process::{Command, ExitCode};

use crate::domain::handoff::Launch;
use crate::domain::problem::{Problem, Result};
use crate::store::state::State;
use crate::store::workspace::Workspace;

pub fn start(launch: &Launch, workspace: &Workspace) -> Result<ExitCode> {
    if let Some((path, markdown)) = &launch.report {
        State::of(workspace).save_report(path, markdown)?;
    }
    eprintln!("$ {}", launch.command_line());
    let mut command = Command::new(&launch.words[0]);
    command.args(&launch.words[1..]).current_dir(if launch.folder.is_dir() { &launch.folder } else { &workspace.root });
    let hint = format!("Install {}, or give its command in config.toml.", launch.agent.title());
    hand_over(&mut command).map_err(|error| Problem::new(format!("could not start {}: {error}", launch.words[0]), hint))
}

#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Ok(if command.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
