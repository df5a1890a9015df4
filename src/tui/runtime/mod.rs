//! The event loop: it feeds the app messages, draws it, and carries out the effects it asks for.

mod editor;
mod reader;
mod signals;
mod terminal;
mod watcher;
mod writer;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use color_eyre::config::HookBuilder;
use jiff::Timestamp;

use self::reader::Job;
use self::terminal::Console;
pub use self::terminal::is_available;
use self::writer::Writer;
use super::app::keys::Keymap;
use super::app::{App, Effect, Msg, Setup, update};
use super::view::{self, Theme};
use crate::ops::context::Context;
use crate::ops::recover::resume::Launch;
use crate::text;
use crate::text::problem::{Problem, Result};

/// Everything that wakes the loop.
#[cfg_attr(not(unix), expect(dead_code, reason = "only signals suspend and redraw"))]
enum Wake {
    Msg(Msg),
    Suspend,
    /// The screen may have been written over.
    Redraw,
    End(Ending),
}

#[derive(Debug)]
pub enum Ending {
    Quit,
    /// With the signal's number.
    Signal(i32),
    Launch(Launch),
    /// A thread panicked, and has said why.
    Crashed,
}

pub fn open(context: Context) -> Result<ExitCode> {
    let context = Arc::new(context);
    match run(&context)? {
        Ending::Quit => Ok(ExitCode::SUCCESS),
        Ending::Signal(number) => Ok(ExitCode::from(128 + number as u8)),
        Ending::Crashed => Ok(ExitCode::from(101)),
        Ending::Launch(launch) => crate::ops::recover::resume::start(&context, &launch),
    }
}

fn setup(context: &Context) -> Result<Setup> {
    Ok(Setup {
        keymap: Keymap::with(&context.config.keys.clone()?)?,
        config: context.config.clone(),
        private_names: context.workspace.homes.private_names.clone(),
        reports_folder: context.state().reports_folder(),
        is_demo: context.is_demo(),
    })
}

fn run(context: &Arc<Context>) -> Result<Ending> {
    let setup = setup(context)?;
    let (wakes, inbox) = mpsc::channel();
    signals::forward(&wakes).map_err(terminal_problem)?;
    let (jobs, job_inbox) = mpsc::channel();
    let writer = Writer::start(context.clone(), wakes.clone(), jobs.clone());
    let console = Console::enter(wakes.clone()).map_err(terminal_problem)?;
    let mut app = App::new(setup, context.clock.clone(), console.area().map_err(terminal_problem)?);
    reader::start(reader::Reader::new(context.clone(), app.recover.request.clone()), job_inbox, &jobs, wakes.clone());
    let theme = Theme { has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) };
    let ending = Loop { console, app: &mut app, theme, writer: &writer, jobs }.run(&inbox);
    // Drafts are flushed after the terminal is given back.
    drop(writer);
    print_unsaved_drafts(&mut app, &inbox);
    ending.map_err(terminal_problem)
}

/// Where the disk would not take a draft, the terminal is the last place to leave it.
fn print_unsaved_drafts(app: &mut App, inbox: &Receiver<Wake>) {
    for event in inbox.try_iter() {
        if let Wake::Msg(outcome @ Msg::Applied(..)) = event {
            update(app, outcome);
        }
    }
    for (words, problem) in app.drafts.unsaved() {
        let notice = format!("warning: this draft could not be kept: {}\n\n{words}", problem.cause);
        let _ = writeln!(io::stderr(), "{}", text::safe(&notice));
    }
}

/// Makes a panic give the terminal back before it says anything.
pub fn prepare_for_failure() {
    std::panic::set_hook(Box::new(|panic| {
        terminal::restore();
        let hooks = HookBuilder::new().theme(color_eyre::config::Theme::new());
        let (report, _) = hooks.panic_section("This is a bug in dwp-tui. Your drafts are kept.").into_hooks();
        let _ = writeln!(io::stderr(), "{}", text::safe(&report.panic_report(panic).to_string()));
    }));
    signals::survive_file_size_limit();
}

fn terminal_problem(error: io::Error) -> Problem {
    Problem::new(
        format!("the terminal failed: {error}"),
        "Drafts are kept. `dwp-tui recover` prints the report without one.",
    )
}

/// Runs `work` on a thread whose panic ends the app, rather than leaving it half alive.
fn spawn(wakes: &Sender<Wake>, work: impl FnOnce() + Send + 'static) -> std::thread::JoinHandle<()> {
    let wakes = wakes.clone();
    std::thread::spawn(move || {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err() {
            let _ = wakes.send(Wake::End(Ending::Crashed));
        }
    })
}

struct Loop<'a> {
    console: Console,
    app: &'a mut App,
    theme: Theme,
    writer: &'a Writer,
    jobs: Sender<Job>,
}

impl Loop<'_> {
    /// Draws once for each batch of events, and not at all while there are none.
    fn run(mut self, inbox: &Receiver<Wake>) -> io::Result<Ending> {
        loop {
            self.console.draw(|frame| view::draw(frame, self.app, self.theme))?;
            let first = inbox.recv().map_err(io::Error::other)?;
            if !self.app.setup.is_demo {
                update(self.app, Msg::Now(Timestamp::now()));
            }
            for event in std::iter::once(first).chain(inbox.try_iter()) {
                let effects = match event {
                    Wake::Msg(msg) => update(self.app, msg),
                    Wake::Suspend => vec![Effect::Suspend],
                    Wake::Redraw => self.console.reclaim().map(|()| Vec::new())?,
                    Wake::End(ending) => return Ok(ending),
                };
                if let Some(ending) = self.carry_out_all(effects)? {
                    return Ok(ending);
                }
            }
        }
    }

    fn carry_out_all(&mut self, effects: Vec<Effect>) -> io::Result<Option<Ending>> {
        effects.into_iter().find_map(|effect| self.carry_out(effect).transpose()).transpose()
    }

    fn carry_out(&mut self, effect: Effect) -> io::Result<Option<Ending>> {
        let mut reply = None;
        match effect {
            Effect::Report(request) => drop(self.jobs.send(Job::Report(request))),
            Effect::Around(correction) => drop(self.jobs.send(Job::Around(correction))),
            Effect::Log(wanted) => drop(self.jobs.send(Job::Log(wanted))),
            Effect::Apply(purpose, request) => self.writer.submit(purpose, request, self.app.snapshot.clone()),
            Effect::Copy(text) => self.console.copy(&text)?,
            Effect::Open(place) => reply = self.console.lend(|| editor::open(&place))?.err().map(Msg::Failed),
            Effect::Edit(text) => {
                reply = Some(self.console.lend(|| editor::edit(&text))?.map_or_else(Msg::Failed, Msg::Edited))
            }
            Effect::Suspend => self.console.lend(signals::suspend)?,
            Effect::Launch(launch) => return Ok(Some(Ending::Launch(launch))),
            Effect::Quit => return Ok(Some(Ending::Quit)),
        }
        // At once, since keys typed ahead could close the form that the reply is for.
        let effects = reply.map(|msg| update(self.app, msg)).unwrap_or_default();
        self.carry_out_all(effects)
    }
}

#[cfg(test)]
pub mod tests;
