//! The threads that make the screens' own reads.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use super::wake::{Wake, spawn};
use crate::ops::context::Context;
use crate::tui::effect::{Msg, Pace, Read};

/// How often the progress of a long read is drawn.
const TICK: Duration = Duration::from_millis(250);

pub struct Reads {
    quick: Sender<Read>,
    long: Vec<JoinHandle<()>>,
    context: Arc<Context>,
    wakes: Sender<Wake>,
}

fn make(reads: impl IntoIterator<Item = Read>, context: &Context, wakes: &Sender<Wake>) {
    for read in reads {
        (read.run)(context);
        let _ = wakes.send(Wake::Msg(Msg::Replied));
    }
}

impl Reads {
    pub fn start(context: Arc<Context>, wakes: Sender<Wake>) -> Self {
        let (quick, inbox) = mpsc::channel();
        let reads = Self { quick, long: Vec::new(), context: context.clone(), wakes: wakes.clone() };
        spawn(&reads.wakes, move || make(inbox, &context, &wakes));
        reads
    }

    pub fn submit(&mut self, read: Read) {
        let (context, wakes) = (self.context.clone(), self.wakes.clone());
        match read.pace {
            Pace::Quick => drop(self.quick.send(read)),
            Pace::Slow => drop(spawn(&self.wakes, move || make([read], &context, &wakes))),
            Pace::Long => {
                let ((running, ended), ticks) = (mpsc::channel::<()>(), wakes.clone());
                self.long.push(spawn(&self.wakes, move || {
                    make([read], &context, &wakes);
                    drop(running);
                }));
                spawn(&self.wakes, move || {
                    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                        let _ = ticks.send(Wake::Msg(Msg::Replied));
                    }
                });
            }
        }
    }

    /// Waits for the long reads, which the caller has cancelled.
    pub fn finish(self) {
        self.long.into_iter().for_each(|thread| drop(thread.join()));
    }
}
