//! The event loop: it feeds the app messages, draws it, and carries out the effects it asks for.

mod clipboard;
mod editor;
pub mod loader;
mod modes;
mod reads;
mod signals;
pub mod terminal;
mod wake;
mod writer;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use color_eyre::config::HookBuilder;
use jiff::Timestamp;

use self::loader::Job;
use self::reads::Reads;
use self::terminal::Console;
pub use self::terminal::is_available;
use self::wake::{Ending, Wake};
use self::writer::Writer;
use super::app::App;
use super::effect::{Effect, Msg};
use super::keys::Keymap;
use super::screen::Setup;
use super::tabs;
use super::widgets::theme;
use crate::ops::context::Context;
use crate::ops::library::Reload;
use crate::ops::recover::{projects, resume};
use crate::plans::read::has_plan_folder;
use crate::text;
use crate::text::problem::{Problem, Result};

pub fn open(context: Context) -> Result<ExitCode> {
    let context = Arc::new(context);
    match run(&context)? {
        Ending::Quit => Ok(ExitCode::SUCCESS),
        Ending::Signal(number) => Ok(ExitCode::from(128 + number as u8)),
        Ending::Crashed => Ok(ExitCode::from(101)),
        Ending::Launch(launch) => resume::start(&context, &launch),
        Ending::OpenProject(root) => projects::open(&context, &root),
    }
}

pub fn setup(context: &Context) -> Result<Setup> {
    Ok(Setup {
        keymap: Keymap::new(tabs::KEYS, &context.config.keys.clone()?)?,
        config: context.config.clone(),
        private_names: context.workspace.homes.private_names.clone(),
        has_plan_folder: has_plan_folder(&context.workspace),
        is_demo: context.is_demo(),
    })
}

fn run(context: &Arc<Context>) -> Result<Ending> {
    let setup = setup(context)?;
    let (wakes, inbox) = mpsc::channel();
    signals::forward(&wakes).map_err(terminal_problem)?;
    let jobs = loader::start(context.clone(), wakes.clone());
    let writer = Writer::start(context.clone(), wakes.clone(), jobs.clone());
    let mut reads = Reads::start(context.clone(), wakes.clone());
    let console = Console::enter(wakes).map_err(terminal_problem)?;
    let mut app = App::new(setup, context.clock.clone(), console.area().map_err(terminal_problem)?);
    let ending = Loop { console, app: &mut app, writer: &writer, reads: &mut reads, jobs }.run(&inbox);
    // Drafts are flushed after the terminal is given back.
    drop(writer);
    print_unsaved_drafts(&mut app, &inbox);
    // An agent that is drafting rules must not outlive the app.
    app.ui.drafting.iter().for_each(|run| run.cancel());
    reads.finish();
    ending.map_err(terminal_problem)
}

/// Where the disk would not take a draft, the terminal is the last place to leave it.
fn print_unsaved_drafts(app: &mut App, inbox: &Receiver<Wake>) {
    for event in inbox.try_iter() {
        if let Wake::Msg(outcome @ Msg::Written(..)) = event {
            app.update(outcome);
        }
    }
    for (words, problem) in app.ui.drafts.unsaved() {
        let notice = format!("warning: this draft could not be kept: {}\n\n{words}", problem.cause);
        let _ = writeln!(io::stderr(), "{}", text::safe(&notice));
    }
}

/// Makes a panic give the terminal back before it says anything.
pub fn prepare_for_failure() {
    std::panic::set_hook(Box::new(|panic| {
        modes::restore();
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

struct Loop<'a> {
    console: Console,
    app: &'a mut App,
    writer: &'a Writer,
    reads: &'a mut Reads,
    jobs: Sender<Job>,
}

impl Loop<'_> {
    /// Draws once for each batch of events, and not at all while there are none.
    fn run(mut self, inbox: &Receiver<Wake>) -> io::Result<Ending> {
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        loop {
            self.console.draw(|frame| {
                self.app.draw(frame);
                if !has_colour {
                    theme::remove_colour(frame.buffer_mut());
                }
            })?;
            let first = inbox.recv().map_err(io::Error::other)?;
            if !self.app.ui.setup.is_demo {
                self.app.update(Msg::Now(Timestamp::now()));
            }
            for event in std::iter::once(first).chain(inbox.try_iter()) {
                let effects = match event {
                    Wake::Msg(msg) => self.app.update(msg),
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
            Effect::Read(read) => self.reads.submit(read),
            Effect::Write(write) => self.writer.submit(write, self.app.ui.snapshot.clone()),
            Effect::Reload => {
                let _ = self.jobs.send(Job::Reload(Reload::Everything));
                self.console.reclaim()?;
            }
            Effect::Copy(text) => {
                self.console.copy(&text)?;
                std::thread::spawn(move || clipboard::copy(&text));
            }
            Effect::Open(place) => reply = self.console.lend(|| editor::open(&place))?.err().map(Msg::Failed),
            Effect::Edit(text) => {
                reply = Some(self.console.lend(|| editor::edit(&text))?.map_or_else(Msg::Failed, Msg::Edited))
            }
            Effect::Suspend => self.console.lend(signals::suspend)?,
            Effect::Launch(launch) => match launch.program() {
                Ok(_) => return Ok(Some(Ending::Launch(launch))),
                Err(problem) => reply = Some(Msg::Failed(problem)),
            },
            Effect::OpenProject(root) => return Ok(Some(Ending::OpenProject(root))),
            Effect::Quit => return Ok(Some(Ending::Quit)),
        }
        // At once, since keys typed ahead could close the form that the reply is for.
        let effects = reply.map(|msg| self.app.update(msg)).unwrap_or_default();
        self.carry_out_all(effects)
    }
}
