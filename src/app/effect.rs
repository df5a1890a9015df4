//! What the app is told, and what it asks for.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::KeyEvent;
use jiff::Timestamp;

use crate::domain::change::{Applied, Change};
use crate::domain::correction::{Correction, CorrectionId};
use crate::domain::doc::Doc;
use crate::domain::evidence::LogTail;
use crate::domain::handoff::Launch;
use crate::domain::origin::Place;
use crate::domain::problem::{Problem, Result};
use crate::domain::report::{Report, Request};
use crate::domain::session::Activity;
use crate::domain::snapshot::Snapshot;
use crate::domain::text;

#[derive(Debug)]
pub enum Msg {
    Key(KeyEvent),
    Paste(String),
    Resize(u16, u16),
    Now(Timestamp),
    Progress(usize, usize),
    Loaded {
        snapshot: Arc<Snapshot>,
        /// Transcripts are in it too.
        complete: bool,
        /// It was read after the last change that the user made.
        follows_change: bool,
    },
    /// A reply names its request, so that a slow one cannot undo a newer one.
    Reported(Request, Result<Arc<Shown>>),
    Around(CorrectionId, Vec<Activity>),
    Log((PathBuf, String), LogTail),
    Applied(Purpose, Result<Applied>),
    Edited(String),
    Failed(Problem),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    /// Builds this report now, and again whenever the files change.
    Report(Request),
    Around(Arc<Correction>),
    /// A plan's folder, and an evidence path as its journal has it.
    Log((PathBuf, String)),
    Apply(Purpose, Vec<Change>),
    Copy(String),
    Open(Place),
    Edit(String),
    Launch(Launch),
    Suspend,
    Quit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Named by what to say once it is done.
    Act(String),
    Undo,
    SaveForm,
    SaveWording,
    KeepDraft,
}

/// A report, with what is slow to work out from a long one.
#[derive(Debug)]
pub struct Shown {
    pub report: Report,
    pub doc: Arc<Doc>,
    pub markdown: String,
    pub tokens: usize,
}

impl From<Report> for Shown {
    fn from(report: Report) -> Self {
        let doc = report.describe();
        let markdown = report.markdown_of(&doc);
        Self { tokens: text::tokens(&markdown), doc: Arc::new(doc), markdown, report }
    }
}
