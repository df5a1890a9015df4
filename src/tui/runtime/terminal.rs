//! Taking the terminal, reading it, lending it out and giving it back.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::sync::Mutex;
use std::sync::mpsc::Sender;
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::{event, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::{Frame, Terminal};

use super::modes::{is_taken, restore, take};
use super::signals;
use super::wake::{Ending, Wake, spawn};
use crate::files::lock::held;
use crate::tui::effect::Msg;

/// How long the input thread waits for a key before it looks whether it should stand aside.
const POLL: Duration = Duration::from_millis(100);
const FRAME_BYTES: usize = 64 * 1024;

/// Held by the input thread while it may be reading.
static READING: Mutex<()> = Mutex::new(());

pub fn is_available() -> bool {
    let has_keyboard = io::stdin().is_terminal() || cfg!(not(unix)) || std::fs::File::open("/dev/tty").is_ok();
    io::stdout().is_terminal() && has_keyboard && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

pub struct Console {
    /// Never dropped: it would print to a terminal that may be gone. [`restore`] does its work.
    terminal: &'static mut Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    wakes: Sender<Wake>,
}

impl Console {
    pub fn enter(wakes: Sender<Wake>) -> io::Result<Self> {
        let terminal = Box::leak(Box::new(Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
            FRAME_BYTES,
            io::stdout(),
        )))?));
        let screen = Self { terminal, wakes: wakes.clone() };
        if signals::wait_for_foreground() {
            take()?;
        }
        spawn(&screen.wakes, move || read_input(&wakes));
        Ok(screen)
    }

    pub fn area(&self) -> io::Result<Rect> {
        self.terminal.size().map(Rect::from)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        if is_taken() { self.terminal.draw(paint).map(drop) } else { Ok(()) }
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    /// Gives the terminal to `borrower`, as the shell left it.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        wait_for_input_thread();
        let outcome = borrower();
        self.reclaim()?;
        Ok(outcome)
    }

    /// Sets our modes again, and forgets what is on screen so that the next frame is whole.
    pub fn reclaim(&mut self) -> io::Result<()> {
        if signals::wait_for_foreground() {
            restore();
            take()?;
            self.terminal.swap_buffers();
            self.terminal.swap_buffers();
            let area = self.area()?;
            let _ = self.wakes.send(Wake::Msg(Msg::Resize(area.width, area.height)));
        }
        Ok(())
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        restore();
    }
}

/// After a hang-up the thread may never return from its read, so the wait is bounded.
fn wait_for_input_thread() {
    for _ in 0..50 {
        if READING.try_lock().is_ok() {
            return;
        }
        std::thread::sleep(POLL / 20);
    }
}

fn read_input(wakes: &Sender<Wake>) {
    loop {
        let reading = held(&READING);
        if !is_taken() {
            drop(reading);
            std::thread::sleep(POLL / 5);
            continue;
        }
        let event = match event::poll(POLL).and_then(|is_ready| is_ready.then(event::read).transpose()) {
            Ok(Some(event::Event::Key(key))) => Wake::Msg(Msg::Key(key)),
            Ok(Some(event::Event::Paste(text))) => Wake::Msg(Msg::Paste(text)),
            Ok(Some(event::Event::Resize(width, height))) => Wake::Msg(Msg::Resize(width, height)),
            Ok(_) => continue,
            Err(_) => return drop(wakes.send(Wake::End(Ending::Signal(signals::HANG_UP)))),
        };
        if wakes.send(event).is_err() {
            return;
        }
    }
}
