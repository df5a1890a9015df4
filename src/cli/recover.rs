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
use crate::ops::recover::resume::Way;
use crate::ops::recover::{inside, report, resume};
use crate::report::{Level, ReportRequest};
use crate::text;
use crate::text::problem::Result;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the recovery report
    #[command(after_help = example!("recover 2", "recover full --max-tokens 2000"))]
    Recover {
        /// 0 to 4, L0 to L4, full, or "level: 2"; or a session's id, for its L2 report [default: 0]
        #[arg(value_name = "LEVEL", num_args = 0..=2)]
        subject: Vec<String>,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// Print what a new session should load: L0 and L2
    #[command(after_help = example!("start", "start 'Add a buoy map'"))]
    Start {
        /// The work to be started. Up to three earlier conversations about it are named
        task: Vec<String>,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// List the sessions of all sources, the most recently active first
    #[command(after_help = example!("sessions"))]
    Sessions,
    /// Start an agent on the report, or resume its conversation
    #[command(after_help = example!("resume 3 --agent codex", "resume --conversation --dry-run"))]
    Resume(Resume),
}

#[derive(Debug, Args)]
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

/// What follows `recover`.
#[derive(Clone, Debug)]
enum Subject {
    Level(Level),
    Session(String),
}

impl Subject {
    /// An id has a digit in it and is longer than any level, so a mistyped level is still wrong usage.
    fn parse(word: &str) -> std::result::Result<Self, String> {
        let has_id_shape = word.contains(|c: char| c.is_ascii_digit()) || word.starts_with("PLAN_");
        let is_id = word.len() >= 6 && has_id_shape && !word.contains([' ', ':']);
        match word.parse() {
            _ if word.is_empty() => Ok(Self::Level(Level::L0)),
            Ok(level) => Ok(Self::Level(level)),
            Err(_) if is_id => Ok(Self::Session(word.to_owned())),
            Err(why) => Err(format!("{why}; --session names a session")),
        }
    }
}

impl ReportOptions {
    fn request(&self, level: Level) -> ReportRequest {
        ReportRequest { session: self.session.clone(), ..ReportRequest::at(level) }
    }
}

pub fn run(global: &Global, command: Command) -> Result<ExitCode> {
    let printer = &Printer::new(global)?;
    match command {
        Command::Recover { subject, report } => match Subject::parse(subject.join(" ").trim()) {
            Ok(Subject::Level(level)) => print_report(printer, report.request(level), report.max_tokens),
            Ok(Subject::Session(id)) => print_report(
                printer,
                ReportRequest { session: Some(id), ..ReportRequest::at(Level::L2) },
                report.max_tokens,
            ),
            Err(why) => clap::Error::raw(clap::error::ErrorKind::InvalidValue, format!("{why}\n")).exit(),
        },
        // The levels add up, so L2 holds L0.
        Command::Start { task, report } => {
            let new_task = (!task.is_empty()).then(|| text::safe_line(&task.join(" "))).filter(|task| !task.is_empty());
            print_report(printer, ReportRequest { new_task, ..report.request(Level::L2) }, report.max_tokens)
        }
        Command::Sessions => sessions(printer),
        Command::Resume(options) => resume(printer, &options),
    }
}

pub fn print_report(printer: &Printer, mut request: ReportRequest, max_tokens: Option<usize>) -> Result<ExitCode> {
    let context = &printer.context;
    let loaded = library::load_all(context);
    if request.session.is_none() || request.new_task.is_some() {
        inside::pass_over_asker(context, &loaded.snapshot, &mut request);
    }
    let mut reply = report::report(context, &loaded, &request, max_tokens)?;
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
    let current = report::current_session(context, snapshot, &ReportRequest::at(Level::L0))?.map(|session| &session.id);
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
    let report =
        report::report(context, &loaded, &options.report.request(options.level), options.report.max_tokens)?.value;
    let way = if options.conversation { Way::SameConversation } else { Way::NewConversation };
    let chosen = resume::choose(context, &loaded.snapshot, &report, way, options.agent)?;
    if options.dry_run || !context.starts_agents {
        return printer.done(&Done { message: chosen.command_line(), ..Done::default() });
    }
    resume::start(context, &chosen)
}
