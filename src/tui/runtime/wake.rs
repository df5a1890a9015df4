//! What wakes the event loop, and the threads that do.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::thread::JoinHandle;

use crate::ops::recover::resume::Launch;
use crate::tui::effect::Msg;

#[cfg_attr(not(unix), expect(dead_code, reason = "only signals suspend and redraw"))]
pub enum Wake {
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
    OpenProject(PathBuf),
    /// A thread panicked, and has said why.
    Crashed,
}

/// Runs `work` on a thread whose panic ends the app, rather than leaving it half alive.
pub fn spawn(wakes: &Sender<Wake>, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    let wakes = wakes.clone();
    std::thread::spawn(move || {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err() {
            let _ = wakes.send(Wake::End(Ending::Crashed));
        }
    })
}
