//! `rules`: every rule, and whether it was said again.

use std::process::ExitCode;

use clap::Subcommand;

use crate::cli::options::example;
use crate::cli::output::{self, Printer};
use crate::ops::context::Context;
use crate::ops::library;
use crate::ops::rules::{self, RuleRequest, Watched};
use crate::text::doc::Doc;
use crate::text::problem::Result;
use crate::text::{self, markdown};

/// Of a rule in the list; `--json` and `rules show` give it whole.
const WIDTH: usize = 200;
/// How many of the messages that said a rule again go under it in the list.
const QUOTED: usize = 3;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show a rule, with every message that says it and why an agent does not get it
    #[command(after_help = example!("rules show 3f9a"))]
    Show {
        /// Its id
        id: String,
    },
    /// Say that a message does not say a rule
    #[command(after_help = example!("rules reject 3f9a 81c2"))]
    Reject {
        /// The rule's id
        rule: String,
        /// The message's id
        message: String,
    },
}

pub fn run(printer: &Printer, command: Option<Command>) -> Result<ExitCode> {
    let context = &printer.context;
    let library = library::load_all(context);
    match command {
        None => printer.print(&library.rules(), |listed| {
            let rows = listed.iter().flat_map(|output| rows(context, &output.watched));
            output::table(rows, "No rules yet; `dwp-tui suggest` lists what you keep saying.")
        }),
        Some(Command::Show { id }) => {
            printer.print(&library.rule(&id)?, |shown| markdown::render(&describe(context, &shown.watched)))
        }
        Some(Command::Reject { rule, message }) => {
            printer.done(&rules::write(context, &library.snapshot, &RuleRequest::Reject { rule, message })?)
        }
    }
}

fn rows(context: &Context, watched: &Watched) -> Vec<[String; 6]> {
    let rule = &watched.rule;
    let said = match (watched.again, watched.said.len()) {
        (_, 0) => "not seen again".to_owned(),
        (0, times) => format!("said ×{times}"),
        (again, _) => format!("said again ×{again}"),
    };
    let getting = watched.reaches.iter().filter(|reach| reach.arrives()).map(|reach| reach.agent.name());
    let reach = match text::join(getting, ", ") {
        none if none.is_empty() && watched.place().is_none() => "not promoted".to_owned(),
        none if none.is_empty() => "reaches no agent".to_owned(),
        agents => agents,
    };
    let own = [
        rule.id.to_string(),
        rule.scope.name().to_owned(),
        context.clock.day(watched.since),
        said,
        reach,
        text::shorten(&rule.text, WIDTH),
    ];
    let quotes = watched.said.iter().take(watched.again.min(QUOTED)).map(|quote| {
        let line = format!("↳ {} {}", context.clock.day(quote.sighting.time), text::safe_start(&quote.text, WIDTH / 2));
        [String::new(), String::new(), String::new(), String::new(), String::new(), line]
    });
    [own].into_iter().chain(quotes).collect()
}

fn describe(context: &Context, watched: &Watched) -> Doc {
    let rule = &watched.rule;
    let mut doc = Doc::default();
    doc.text(&rule.text);
    doc.subheading("About it");
    doc.field("Rule", text::join([rule.listed_origin().into(), rule.scope.name()], " · ")).meta(rule.id.to_string());
    doc.field_if("Since", Some(context.clock.minute(watched.since)));
    doc.field_if("Written at", watched.place().map(|place| place.label(context.root())));
    for reach in &watched.reaches {
        doc.bullet(reach.sentence());
    }
    let (again, before) = watched.said.split_at(watched.again);
    let earlier = if watched.since.is_some() || watched.again > 0 { "Said before it stood" } else { "Said" };
    for (heading, quotes) in [("Said again", again), (earlier, before)] {
        if !quotes.is_empty() {
            doc.subheading(format!("{heading}: {}", text::count(quotes.len(), "time")));
        }
        for quote in quotes {
            doc.bullet(text::safe_start(&quote.text, 2 * WIDTH))
                .lead(context.clock.day(quote.sighting.time))
                .meta(quote.id.to_string());
        }
    }
    doc
}
