//! What the app is told, and the work that it asks for.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::KeyEvent;
use jiff::Timestamp;

use crate::files::place::Place;
use crate::ops::change::Done;
use crate::ops::context::Context;
use crate::ops::drafts;
use crate::ops::drafts::DraftRequest;
use crate::ops::library::Library;
use crate::ops::recover::resume::Launch;
use crate::ops::request::Request;
use crate::text::problem::{Problem, Result};

pub enum Msg {
    Key(KeyEvent),
    Paste(String),
    Resize(u16, u16),
    Now(Timestamp),
    /// Conversations read, and of how many.
    Progress(usize, usize),
    Loaded {
        loaded: Arc<Library>,
        drafts: Option<drafts::StoredDrafts>,
        /// How many of the user's writes were made before it was read.
        writes_seen: u64,
    },
    /// A [`Read`] has left its reply with the screen that asked.
    Replied,
    Written(Box<Write>, Result<Done>),
    Edited(String),
    Failed(Problem),
}

#[derive(Debug)]
pub enum Effect {
    Read(Read),
    Write(Box<Write>),
    Reload,
    Copy(String),
    Open(Place),
    Edit(String),
    Launch(Launch),
    /// Leaves, and starts the app again in this folder.
    OpenProject(PathBuf),
    Suspend,
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub request: Request,
    /// What to say once it is done, where the operation's own words would name ids.
    pub says: Option<String>,
    /// The draft that it uses up, which undoing it brings back.
    pub draft: Option<DraftRequest>,
}

impl Write {
    pub fn new(request: Request) -> Self {
        Self { request, says: None, draft: None }
    }

    pub fn saying(request: Request, says: impl Into<String>) -> Self {
        Self { says: Some(says.into()), ..Self::new(request) }
    }

    /// The change that it makes to a draft, if that is all it does. Keys do not wait for those.
    pub fn as_draft(&self) -> Option<&DraftRequest> {
        if let Request::Draft(change) = &self.request { Some(change) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// It takes its turn with the other quick ones.
    Quick,
    /// It gets a thread of its own.
    Slow,
    /// It runs another program for minutes. Its progress is drawn meanwhile, and the app waits for it to stop.
    Long,
}

/// A call of `ops` that keys do not wait for, with the place for its reply.
pub struct Read {
    pub pace: Pace,
    /// The type of its reply, for debugging.
    pub name: &'static str,
    pub run: Box<dyn FnOnce(&Context) + Send>,
}

impl fmt::Debug for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
