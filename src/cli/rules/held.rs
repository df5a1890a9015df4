//! `rules`: every rule, and whether it held.

use std::process::ExitCode;

use clap::Subcommand;

use crate::cli::options::example;
use crate::cli::output::{self, Printer};
use crate::ops::context::Context;
use crate::ops::library;
use crate::ops::rules::{self, Request, listing};
use crate::rules::rule::Rule;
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
    let snapshot = &library::load_all(context).snapshot;
    match command {
        None => printer.print(&listing::rules(context, snapshot), |listed| {
            let rows = listed.iter().flat_map(|output| rows(context, &output.rule));
            output::table(rows, "No rules yet; `dwp-tui suggest` lists what you keep saying.")
        }),
        Some(Command::Show { id }) => printer
            .print(&listing::rule(context, snapshot, &id)?, |shown| markdown::render(&describe(context, &shown.rule))),
        Some(Command::Reject { rule, message }) => {
            printer.done(&rules::write(context, snapshot, &Request::Reject { rule, message })?)
        }
    }
}

fn rows(context: &Context, rule: &Rule) -> Vec<[String; 6]> {
    let said = match (rule.again, rule.said.len()) {
        (_, 0) => String::new(),
        (0, times) => format!("said ×{times}"),
        (again, _) => format!("said again ×{again}"),
    };
    let getting = rule.reaches.iter().filter(|reach| reach.arrives()).map(|reach| reach.agent.name());
    let reach = match text::join(getting, ", ") {
        none if none.is_empty() && rule.place.is_none() => "not promoted".to_owned(),
        none if none.is_empty() => "reaches no agent".to_owned(),
        agents => agents,
    };
    let own = [
        rule.id.to_string(),
        rule.scope.name().to_owned(),
        context.clock.day(rule.since),
        said,
        reach,
        text::shorten(&rule.text, WIDTH),
    ];
    let quotes = rule.said.iter().take(rule.again.min(QUOTED)).map(|quote| {
        let line = format!("↳ {} {}", context.clock.day(quote.sighting.time), text::safe_start(&quote.text, WIDTH / 2));
        [String::new(), String::new(), String::new(), String::new(), String::new(), line]
    });
    [own].into_iter().chain(quotes).collect()
}

fn describe(context: &Context, rule: &Rule) -> Doc {
    let mut doc = Doc::default();
    doc.text(&rule.text);
    doc.subheading("About it");
    doc.field("Rule", text::join([rule.origin.name(), rule.scope.name()], " · ")).meta(rule.id.to_string());
    doc.field_if("Since", Some(context.clock.minute(rule.since)));
    doc.field_if("Written at", rule.place.as_ref().map(|place| place.label(context.root())));
    for reach in &rule.reaches {
        doc.bullet(reach.sentence());
    }
    let (again, before) = rule.said.split_at(rule.again);
    let earlier = if rule.since.is_some() || rule.again > 0 { "Said before it stood" } else { "Said" };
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
