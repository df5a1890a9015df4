//! `messages`.

use std::process::ExitCode;

use clap::Subcommand;

use super::options::{Global, example};
use super::output::{self, Printer};
use crate::ops::conversations::{self, MessageOutput};
use crate::ops::library;
use crate::text::problem::Result;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List what you typed to agents in this workspace, newest first
    #[command(after_help = example!("messages migration"))]
    Messages {
        /// Words that must all appear
        query: Vec<String>,
    },
}

pub fn run(global: &Global, Command::Messages { query }: Command) -> Result<ExitCode> {
    let printer = Printer::new(global)?;
    let context = &printer.context;
    let row = |message: &MessageOutput| {
        let (time, source) = (context.clock.minute(message.sighting.time.0), message.sighting.source.name());
        [message.id.clone(), time, source.to_owned(), message.arrival.name().to_owned(), message.text.clone()]
    };
    let reply = conversations::messages(context, &library::load_all(context).snapshot, &query.join(" "));
    printer.print(&reply, |messages| output::table(messages.iter().map(row), "No messages were found."))
}
