//! The command line. Help, completions, the manual and the reference are all made from this.

use clap::{Parser, Subcommand};

use super::options::{Global, example};
use super::{conversations, delivery, guards, plans, recover, rules};
use crate::report::Level;

/// Recover your place with coding agents, curate a Deep Work Plan's lessons, and keep rules that hold
///
/// With no command it opens the app; where the output is not a terminal, it prints the report.
/// The exit code is 0 for success, 1 for a refusal or a failed check, and 2 for wrong usage.
#[derive(Debug, Parser)]
#[command(name = "dwp-tui", bin_name = "dwp-tui", version, after_help = example!("--demo", "-C ~/src/shop --level 3"))]
pub struct Cli {
    /// The level to open at: 0 to 4, L0 to L4, or full [default: 2, or the config's]
    #[arg(long, value_name = "N")]
    pub level: Option<Level>,
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    #[command(flatten)]
    Recover(recover::Command),
    #[command(flatten)]
    Rules(rules::Command),
    /// List the guards, which bring a rule up when an agent is about to break it; or add, try or end one
    #[command(after_help = example!("guard", "guard try --run 'git tag'"))]
    Guard {
        #[command(subcommand)]
        command: Option<Box<guards::Command>>,
    },
    #[command(flatten)]
    Conversations(conversations::Command),
    #[command(flatten)]
    Plans(plans::Command),
    #[command(flatten)]
    Delivery(delivery::Command),
    /// Print completions for a shell
    #[command(after_help = example!("completions fish > ~/.config/fish/completions/dwp-tui.fish"))]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, as roff
    #[command(after_help = example!("man > dwp-tui.1"))]
    Man,
}
