//! `messages`, `search`, `blame` and `show`.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::options::{Global, example};
use super::output::{self, Printer};
use crate::index::{Conversation, Filters, Hit, Limit, Projects, Query, by_conversation};
use crate::model::clock::Clock;
use crate::model::session::session_label;
use crate::model::turn::Step;
use crate::ops::blame::Blamed;
use crate::ops::conversations::{HitOutput, MessageOutput, TurnOutput};
use crate::ops::library;
use crate::ops::output::Reply;
use crate::text::doc::Doc;
use crate::text::problem::{Problem, Result};
use crate::text::{self, markdown};

const TASK_WIDTH: usize = 80;
const CALL_WIDTH: usize = 200;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List what you typed to agents in this workspace, newest first
    #[command(after_help = example!("messages migration"))]
    Messages {
        /// Words that must all appear
        query: Vec<String>,
    },
    /// Find messages, answers, tool calls, errors and commits in your conversations, best first
    #[command(after_help = example!(
        "search tide rounding",
        "search econnrefused --from tool --since 2w",
        "search '\"two decimals\"' --all-projects --limit 10"
    ))]
    Search(Search),
    /// List the jobs that edited a file, newest first, or find the one that committed a line
    #[command(after_help = example!("blame src/tides.rs", "blame src/tides.rs:48"))]
    Blame {
        /// A file or a folder, or a file and a line
        #[arg(value_name = "PATH[:LINE]")]
        target: String,
    },
    /// Print a whole conversation, as Markdown
    #[command(after_help = example!("show 5e551009 | less"))]
    Show {
        /// Its id, or the start of it
        session: String,
    },
}

#[derive(Debug, Args)]
pub struct Search {
    /// Words or their beginnings, and "quoted phrases", that must all appear; or an id, a branch or a commit's hash
    #[arg(required = true)]
    query: Vec<String>,
    /// Only what you typed, what the agent answered, or tool calls and their errors
    #[arg(long, value_name = "WHO", value_parser = ["you", "agent", "tool"])]
    from: Option<String>,
    /// Only conversations with this agent
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only conversations that were last on this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Only from this time on: a date, today, yesterday, or an age such as 12h, 3d or 2w
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Search the conversations of every project on this machine
    #[arg(long)]
    all_projects: bool,
    /// The most hits to print
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
}

impl Search {
    fn query(&self, clock: &Clock) -> Result<Query> {
        let mut query = Query::new(&self.query.join(" "));
        for (name, value) in Filters::NAMES.into_iter().zip([&self.from, &self.agent, &self.branch, &self.since]) {
            let Some(value) = value else { continue };
            let refuse =
                |takes| Problem::new(format!("--{name} {value} is not understood"), format!("Give it {takes}."));
            query.filters.set(name, value, clock).map_err(refuse)?;
        }
        Ok(query)
    }
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let printer = Printer::new(global)?;
    match command {
        Command::Messages { query } => messages(&printer, &query.join(" ")),
        Command::Search(asked) => search(&printer, &asked, global),
        Command::Blame { target } => blame(&printer, &target),
        Command::Show { session } => show(&printer, &session, global),
    }
}

fn messages(printer: &Printer, words: &str) -> Result<ExitCode> {
    let context = &printer.context;
    let row = |message: &MessageOutput| {
        let (time, source) = (context.clock.minute(message.sighting.time), message.sighting.source.name());
        [message.id.clone(), time, source.to_owned(), message.arrival.name().to_owned(), message.text.clone()]
    };
    let reply = library::load_all(context).messages_with(words);
    printer.print(&reply, |messages| output::table(messages.iter().map(row), "No messages were found."))
}

/// A program gets only exact hits, since it would not see the note on any others.
fn search(printer: &Printer, asked: &Search, global: &Global) -> Result<ExitCode> {
    let (context, most) = (&printer.context, asked.limit);
    let (query, projects) =
        (asked.query(&context.clock)?, if asked.all_projects { Projects::All } else { Projects::This });
    let library = library::load_all(context);
    let (searched, limit) = (library.conversations(projects), Limit { hits: most, per_conversation: most, rows: 0 });
    let found = match global.json {
        true => library.search(&searched, &query, limit),
        false => library.search_or_nearest(&searched, &query, limit),
    };
    let substitution = found.substitution(&query);
    let mut reply = Reply::new(context, found.hits);
    reply.warnings.extend_from_slice(&searched.warnings);
    reply.warnings.sort();
    reply.warnings.dedup();
    reply.notes.extend(substitution);
    if found.total > most {
        let conversations = text::count(found.conversations, "conversation");
        reply
            .notes
            .push(format!("these are the best {most} of {} hits in {conversations}; --limit gives more", found.total));
    }
    if found.total == 0 && projects == Projects::This {
        reply
            .notes
            .push("nothing in this project's conversations matches; --all-projects searches the others too".to_owned());
    } else if found.total == 0 {
        reply.notes.push("nothing in any conversation matches".to_owned());
    }
    let as_json = |hits: &Vec<Hit>| hits.iter().map(HitOutput::from).collect::<Vec<_>>();
    printer.print_as(&reply, as_json, |hits| grouped(hits, &context.clock))
}

/// Each conversation's hits under its name. The conversation with the best hit comes first.
fn grouped(hits: &[Hit], clock: &Clock) -> String {
    let group = |hits: &Vec<&Hit>| {
        let Conversation { session, about, .. } = &*hits[0].conversation;
        let task = text::shorten(session.task_label(), TASK_WIDTH);
        let facts =
            [session.source.name(), about.branch.as_deref().unwrap_or_default(), &clock.day(session.last_active)];
        let lines = hits.iter().map(|hit| format!("  {:5}  {}\n", hit.speaker(), hit.passage));
        format!("{}  {task} ({})\n{}", session.label(), text::join(facts, ", "), lines.collect::<String>())
    };
    text::join(by_conversation(hits).iter().map(group), "\n")
}

fn blame(printer: &Printer, target: &str) -> Result<ExitCode> {
    let row = |job: &Blamed| {
        let commit = job.commits.last().map(|commit| commit.id.clone()).unwrap_or_default();
        let task = text::shorten(job.task.as_deref().unwrap_or("no task"), TASK_WIDTH);
        [printer.context.clock.minute(job.time.0), session_label(job.source, &job.session), commit, task]
    };
    let reply = library::load_all(&printer.context).blame(target)?;
    printer
        .print(&reply, |jobs| output::table(jobs.iter().map(row), "No conversation of this project was found for it."))
}

/// Prints page by page, so that the longest conversation needs no more memory than the shortest.
fn show(printer: &Printer, wanted: &str, global: &Global) -> Result<ExitCode> {
    let context = &printer.context;
    let library = library::load_all(context);
    let conversation = library.conversation(wanted)?;
    output::warnings(&context.files.warnings(), context.root());
    let pages = library.pages(&conversation);
    if global.json {
        output::text("[")?;
        for (at, turn) in pages.flatten().enumerate() {
            let json = serde_json::to_string(&turn).expect("a turn can be written to memory");
            output::text(&format!("{}\n  {json}", if at == 0 { "" } else { "," }))?;
        }
        output::text("\n]\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    output::text(&heading(&conversation, &context.clock))?;
    let mut speaker = None;
    for page in pages {
        let mut doc = Doc::default();
        page.iter().for_each(|turn| add_turn(&mut doc, turn, &mut speaker, &context.clock));
        output::text(&format!("\n{}", markdown::render(&doc)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn heading(Conversation { session, about, .. }: &Conversation, clock: &Clock) -> String {
    let mut doc = Doc::default();
    doc.field("Conversation", format!("{} {}", session.source.name(), session.id));
    doc.field_if("Folder", session.folder.as_ref().map(|folder| text::safe_line(&folder.to_string_lossy())));
    doc.field_if("Branch", about.branch.clone());
    doc.field_if(
        "Started",
        session.started.map(|time| format!("{} ({})", clock.minute(Some(time)), clock.zone_name())),
    );
    markdown::titled(&text::shorten(session.task.as_deref().unwrap_or("No task"), CALL_WIDTH), &doc)
}

/// The agent's answers and calls stand under one heading until someone else speaks.
fn add_turn(doc: &mut Doc, turn: &TurnOutput, last_speaker: &mut Option<(&str, bool)>, clock: &Clock) {
    let (speaker, is_agents) = (turn.label, matches!(turn.kind, Step::Answer | Step::Call));
    if last_speaker.replace((speaker, turn.abandoned)) != Some((speaker, turn.abandoned)) || !is_agents {
        let rewound = if turn.abandoned { "taken back" } else { "" };
        doc.heading(speaker).meta(text::join([&clock.minute(turn.time.0), rewound], ", "));
    }
    match &turn.tool {
        Some(tool) => {
            let call = doc.bullet(text::join([tool, &text::shorten(&text::collapse(&turn.text), CALL_WIDTH)], ": "));
            call.meta(match (turn.refused, turn.failed) {
                (true, _) => "refused",
                (_, true) => "failed",
                _ => "",
            });
            if let Some(error) = &turn.error {
                doc.bullet(text::collapse(error)).depth(1);
            }
        }
        None => _ = doc.markdown(turn.text.as_str()),
    }
}
