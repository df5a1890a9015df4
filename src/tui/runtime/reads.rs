//! The threads that make the screens' own reads.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use super::wake::{Wake, spawn};
use crate::ops::context::Context;
use crate::tui::effect::{Msg, Pace, Read};

pub struct Reads {
    quick: Sender<Read>,
    context: Arc<Context>,
    wakes: Sender<Wake>,
}

fn make(reads: impl IntoIterator<Item = Read> + Send + 'static, context: Arc<Context>, wakes: Sender<Wake>) {
    spawn(&wakes.clone(), move || {
        for read in reads {
            (read.run)(&context);
            let _ = wakes.send(Wake::Msg(Msg::Replied));
        }
    });
}

impl Reads {
    pub fn start(context: Arc<Context>, wakes: Sender<Wake>) -> Self {
        let (quick, inbox) = mpsc::channel();
        make(inbox, context.clone(), wakes.clone());
        Self { quick, context, wakes }
    }

    pub fn submit(&self, read: Read) {
        match read.pace {
            Pace::Quick => drop(self.quick.send(read)),
            Pace::Slow => make([read], self.context.clone(), self.wakes.clone()),
        }
    }
}
