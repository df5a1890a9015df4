//! `recover`, `start`, `sessions` and `resume`.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::options::{Global, agent_parser, example};
use super::output::{self, Printer};
use crate::agents::Agent;
use crate::files::place::path_label;
use crate::ops::change::Done;
use crate::ops::library;
use crate::ops::output::Reply;
use crate::ops::recover::output::{ReportOutput, SessionOutput};
use crate::ops::recover::{report, resume};
use crate::report::{Level, Request};
use crate::text;
use crate::text::problem::{Problem, ProblemKind, Result};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the recovery report
    #[command(after_help = example!("recover 2", "recover full --max-tokens 2000"))]
    Recover {
        /// 0 to 4, L0 to L4, or full
        #[arg(default_value = "0")]
        level: Level,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// Print what a new session should load: L0 and L2
    #[command(after_help = example!("start"))]
    Start(ReportOptions),
    /// List the sessions of all sources, the most recently active first
    #[command(after_help = example!("sessions"))]
    Sessions,
    /// Start an agent on the report, or resume its conversation
    #[command(after_help = example!("resume 3 --agent codex", "resume --conversation --dry-run"))]
    Resume(Resume),
}

#[derive(Debug, Default, Args)]
pub struct ReportOptions {
    /// Report on this session: its id, or the start of it
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// A hard cap: old routine activity goes first, corrections last
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<usize>,
}

#[derive(Debug, Args)]
pub struct Resume {
    /// The level of the report that a new conversation is pointed at
    #[arg(default_value = "2")]
    pub level: Level,
    #[command(flatten)]
    pub report: ReportOptions,
    /// The agent [default: the one used last]
    #[arg(long, value_parser = agent_parser())]
    pub agent: Option<&'static dyn Agent>,
    /// Resume the session's own conversation instead of starting a new one
    #[arg(long)]
    pub conversation: bool,
    /// Print the command, and run nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl ReportOptions {
    fn request(&self, level: Level) -> Request {
        Request { session: self.session.clone(), ..Request::at(level) }
    }
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let printer = &Printer::new(global)?;
    match command {
        Command::Recover { level, report } => print_report(printer, level, &report),
        // The levels add up, so L2 holds L0.
        Command::Start(report) => print_report(printer, Level::L2, &report),
        Command::Sessions => sessions(printer),
        Command::Resume(options) => resume(printer, &options),
    }
}

pub fn print_report(printer: &Printer, level: Level, options: &ReportOptions) -> Result<ExitCode> {
    let context = &printer.context;
    let loaded = library::load_all(context);
    let mut reply = report::report(context, &loaded, &options.request(level), options.max_tokens)?;
    if loaded.snapshot.is_empty() {
        let places = text::join(
            loaded.snapshot.searched.iter().map(|searched| path_label(&searched.path, context.root())),
            ", ",
        );
        reply.notes.push(format!(
            "nothing was found; the places searched: [{places}]\nhint: `dwp-tui --demo` opens a made-up workspace."
        ));
    }
    printer.print_as(&reply, ReportOutput::from, |report| report.markdown())
}

fn sessions(printer: &Printer) -> Result<ExitCode> {
    let context = &printer.context;
    let snapshot = &library::load_all(context).snapshot;
    let current = snapshot.current_session().map(|session| &session.id);
    let rows = snapshot.sessions.iter().map(|session| {
        let mark = if Some(&session.id) == current { "*" } else { " " };
        [
            format!("{mark} {}", session.label()),
            session.source.name().to_owned(),
            session.status_label(),
            context.clock.minute(session.last_active),
            text::shorten(session.task.as_deref().unwrap_or(""), 100),
        ]
    });
    printer.print_as(
        &Reply::new(context, &snapshot.sessions),
        |sessions| sessions.iter().map(|session| SessionOutput::from(session.as_ref())).collect::<Vec<_>>(),
        |_| output::table(rows, "No sessions were found; `dwp-tui doctor` says where it looked."),
    )
}

fn resume(printer: &Printer, options: &Resume) -> Result<ExitCode> {
    let context = &printer.context;
    let loaded = library::load_all(context);
    if loaded.snapshot.is_empty() {
        return Err(Problem::of(ProblemKind::NothingFound, "there is nothing to recover here"));
    }
    let report =
        report::report(context, &loaded, &options.report.request(options.level), options.report.max_tokens)?.value;
    let mut launches =
        resume::launches(&loaded.snapshot, &report, &context.config, &context.state().reports_folder()).into_iter();
    let chosen = launches.find(|launch| {
        launch.report.is_none() == options.conversation && options.agent.is_none_or(|agent| launch.agent == agent)
    });
    let chosen = chosen.ok_or_else(|| {
        Problem::new(
            "this session has no such conversation to resume",
            "Leave out --conversation to start a new one, or choose another with --session.",
        )
    })?;
    if options.dry_run || context.is_demo() {
        return printer.done(&Done { message: chosen.command_line(), ..Done::default() });
    }
    resume::start(context, &chosen)
}
