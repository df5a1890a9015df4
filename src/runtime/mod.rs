//! The event loop: it feeds the app messages, draws it, and carries out the effects it asks for.

mod editor;
pub mod launch;
mod reader;
mod signals;
mod terminal;
mod watcher;
mod writer;

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};

use color_eyre::config::HookBuilder;
use jiff::Timestamp;

use self::reader::Job;
use self::terminal::Screen;
pub use self::terminal::is_available;
use self::writer::Writer;
use crate::app::{App, Effect, Msg, Setup, update};
use crate::domain::handoff::Launch;
use crate::domain::problem::{Problem, Result};
use crate::domain::text;
use crate::domain::time::Clock;
use crate::store::library::{Library, Scope};
use crate::view::{self, Theme};

/// Everything that wakes the loop.
#[cfg_attr(not(unix), expect(dead_code, reason = "only signals suspend and redraw"))]
enum Event {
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

pub fn run(library: Library, scope: Scope, setup: Setup, clock: Clock) -> Result<Ending> {
    let (events, inbox) = mpsc::channel();
    signals::forward(&events).map_err(terminal_problem)?;
    // Declared first, so dropped last: drafts are flushed after the terminal is given back.
    let (jobs, job_inbox) = mpsc::channel();
    let writer = Writer::start(library.workspace.clone(), events.clone(), jobs.clone());
    let screen = Screen::enter(events.clone()).map_err(terminal_problem)?;
    let app = App::new(setup, clock.clone(), screen.area().map_err(terminal_problem)?);
    reader::start(
        reader::Reader::new(library, scope, app.recover.request.clone(), clock),
        job_inbox,
        &jobs,
        events.clone(),
    );
    let theme = Theme { has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) };
    Loop { screen, app, theme, writer: &writer, jobs, events }.run(&inbox).map_err(terminal_problem)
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
fn spawn(events: &Sender<Event>, work: impl FnOnce() + Send + 'static) -> std::thread::JoinHandle<()> {
    let events = events.clone();
    std::thread::spawn(move || {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err() {
            let _ = events.send(Event::End(Ending::Crashed));
        }
    })
}

struct Loop<'a> {
    screen: Screen,
    app: App,
    theme: Theme,
    writer: &'a Writer,
    jobs: Sender<Job>,
    events: Sender<Event>,
}

impl Loop<'_> {
    /// Draws once for each batch of events, and not at all while there are none.
    fn run(mut self, inbox: &Receiver<Event>) -> io::Result<Ending> {
        loop {
            self.screen.draw(|frame| view::draw(frame, &self.app, self.theme))?;
            let first = inbox.recv().map_err(io::Error::other)?;
            if !self.app.setup.is_demo {
                update(&mut self.app, Msg::Now(Timestamp::now()));
            }
            for event in std::iter::once(first).chain(inbox.try_iter()) {
                let effects = match event {
                    Event::Msg(msg) => update(&mut self.app, msg),
                    Event::Suspend => vec![Effect::Suspend],
                    Event::Redraw => self.screen.reclaim().map(|()| Vec::new())?,
                    Event::End(ending) => return Ok(ending),
                };
                for effect in effects {
                    if let Some(ending) = self.carry_out(effect)? {
                        return Ok(ending);
                    }
                }
            }
        }
    }

    fn carry_out(&mut self, effect: Effect) -> io::Result<Option<Ending>> {
        let mut reply = None;
        match effect {
            Effect::Report(request) => drop(self.jobs.send(Job::Report(request))),
            Effect::Around(correction) => drop(self.jobs.send(Job::Around(correction))),
            Effect::Log(wanted) => drop(self.jobs.send(Job::Log(wanted))),
            Effect::Apply(purpose, changes) => self.writer.submit(purpose, changes),
            Effect::Copy(text) => self.screen.copy(&text)?,
            Effect::Open(place) => reply = self.screen.lend(|| editor::open(&place))?.err().map(Msg::Failed),
            Effect::Edit(text) => {
                reply = Some(self.screen.lend(|| editor::edit(&text))?.map_or_else(Msg::Failed, Msg::Edited))
            }
            Effect::Suspend => self.screen.lend(signals::suspend)?,
            Effect::Launch(launch) => return Ok(Some(Ending::Launch(launch))),
            Effect::Quit => return Ok(Some(Ending::Quit)),
        }
        if let Some(msg) = reply {
            let _ = self.events.send(Event::Msg(msg));
        }
        Ok(None)
    }
}

#[cfg(test)]
pub mod tests;
