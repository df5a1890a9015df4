//! The options that all commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::agents::{self, Agent};
use crate::ops::context::{Context, Lifetime, Location};
use crate::text::problem::Result;

macro_rules! example {
    ($($line:literal),+) => {
        concat!("Examples:", $("\n  dwp-tui ", $line),+)
    };
}

pub(super) use example;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Act as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Use a throwaway copy of a made-up workspace
    #[arg(long, global = true)]
    pub demo: bool,
    /// Also read this transcript, or every one under this folder; may be repeated
    #[arg(long, global = true, value_name = "PATH")]
    pub transcript: Vec<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Global {
    /// Goes on with the defaults where the config has a mistake.
    pub fn open(&self, lifetime: Lifetime) -> Result<Context> {
        let folder = self.directory.clone().unwrap_or_else(|| ".".into());
        Context::open(&if self.demo { Location::Demo } else { Location::Folder(folder) }, &self.transcript, lifetime)
    }

    pub fn context(&self) -> Result<Context> {
        self.open(Lifetime::Command)?.configured()
    }
}

/// Reads an agent's name.
pub fn agent_parser() -> impl TypedValueParser<Value = &'static dyn Agent> {
    PossibleValuesParser::new(agents::ALL.iter().map(|agent| agent.name()))
        .try_map(|name| agents::named(&name).ok_or("no agent has this name"))
}
