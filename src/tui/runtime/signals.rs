//! Signals, job control and hang-up. Only Unix has them; elsewhere Ctrl-C arrives as a key.

pub use self::system::*;

pub const HANG_UP: i32 = 1;

#[cfg(unix)]
mod system {
    use std::io;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::mpsc::Sender;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP};

    use crate::tui::runtime::modes;
    use crate::tui::runtime::wake::{Ending, Wake};

    /// How long the loop has to end by itself, drafts flushed, before it is ended.
    const GRACE: Duration = Duration::from_millis(1500);

    static RESUMED: AtomicBool = AtomicBool::new(false);
    static ENDING: AtomicBool = AtomicBool::new(false);

    pub fn forward(wakes: &Sender<Wake>) -> io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP, SIGCONT])?;
        let (on_signal, on_hang_up) = (wakes.clone(), wakes.clone());
        std::thread::spawn(move || {
            for signal in signals.forever() {
                match signal {
                    // While an editor has the terminal, its keys signal us too, and are meant for it.
                    SIGINT | SIGQUIT | SIGCONT if !modes::is_taken() => {}
                    SIGTSTP if !modes::is_taken() => {
                        let _ = signal_hook::low_level::raise(SIGSTOP);
                        RESUMED.store(true, Ordering::SeqCst);
                    }
                    SIGTSTP => drop(on_signal.send(Wake::Suspend)),
                    SIGCONT => drop(on_signal.send(Wake::Redraw)),
                    _ => end(&on_signal, signal),
                }
            }
        });
        // A hang-up may come without its signal, and crossterm then spins inside its read.
        std::thread::spawn(move || {
            let output = io::stdout();
            let mut watched = [PollFd::new(&output, PollFlags::HUP)];
            while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
            if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
                end(&on_hang_up, SIGHUP);
            }
        });
        Ok(())
    }

    /// Past such a limit a write should fail and be reported, not kill us in mid-save.
    pub fn survive_file_size_limit() {
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    }

    fn end(wakes: &Sender<Wake>, signal: i32) {
        ENDING.store(true, Ordering::SeqCst);
        let _ = wakes.send(Wake::End(Ending::Signal(signal)));
        std::thread::sleep(GRACE);
        modes::restore();
        std::process::exit(128 + signal);
    }

    /// Stops the whole job, a wrapper script too, and returns once the shell continues it.
    pub fn suspend() {
        RESUMED.store(false, Ordering::SeqCst);
        if rustix::process::kill_current_process_group(rustix::process::Signal::TSTP).is_ok() {
            while !RESUMED.load(Ordering::SeqCst) && !ENDING.load(Ordering::SeqCst) {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
    }

    /// In the background the terminal is the shell's. Says whether we are still meant to run.
    pub fn wait_for_foreground() -> bool {
        let is_background =
            || rustix::termios::tcgetpgrp(io::stdout()).is_ok_and(|group| group != rustix::process::getpgrp());
        while is_background() && !ENDING.load(Ordering::SeqCst) {
            std::thread::sleep(Duration::from_millis(100));
        }
        !ENDING.load(Ordering::SeqCst)
    }
}

#[cfg(not(unix))]
mod system {
    pub fn forward(_events: &std::sync::mpsc::Sender<crate::tui::runtime::wake::Wake>) -> std::io::Result<()> {
        Ok(())
    }

    pub fn survive_file_size_limit() {}

    pub fn suspend() {}

    pub fn wait_for_foreground() -> bool {
        true
    }
}
