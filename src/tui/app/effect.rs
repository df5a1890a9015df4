//! What the app is told, and what it asks for.

use std::sync::Arc;

use crossterm::event::KeyEvent;
use jiff::Timestamp;

use super::drafts::DraftName;
use crate::files::place::Place;
use crate::model::correction::CorrectionId;
use crate::model::session::Activity;
use crate::ops::change::Done;
use crate::ops::recover::resume::Launch;
use crate::ops::request::Request as Write;
use crate::plans::evidence::{LogPath, LogTail};
use crate::report::snapshot::Snapshot;
use crate::report::{Report, Request};
use crate::rules::correction::Correction;
use crate::text;
use crate::text::doc::Doc;
use crate::text::problem::{Problem, Result};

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
        /// How many of the user's changes were made before it was read.
        changes_seen: u64,
    },
    /// A reply names its request, so that a slow one cannot undo a newer one.
    Reported(Request, Result<Arc<Shown>>),
    Around(CorrectionId, Vec<Activity>),
    Log(LogPath, LogTail),
    Applied(Purpose, Result<Done>),
    Edited(String),
    Failed(Problem),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    /// Builds this report now, and again whenever the files change.
    Report(Request),
    Around(Arc<Correction>),
    Log(LogPath),
    Apply(Purpose, Write),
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
    KeepDraft(DraftName),
}

impl Purpose {
    /// Keys do not wait for a draft, and no reload follows it.
    pub fn is_draft(&self) -> bool {
        matches!(self, Self::KeepDraft(_))
    }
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
