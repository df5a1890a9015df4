//! The report on Recover: what is asked for, what has arrived, and its pane.

use std::sync::Arc;

use crate::files::place::path_label;
use crate::ops::context::Context;
use crate::ops::library::Library;
use crate::ops::recover::{report, resume};
use crate::report::{CURRENT_TASK, Level, Report, ReportRequest};
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};
use crate::text::problem::Result;
use crate::tui::fetch::Fetch;
use crate::tui::screen::{Loading, Ui};
use crate::tui::widgets::pane::Pane;

/// A report, with what is slow to work out from a long one.
pub struct Shown {
    pub report: Report,
    doc: Arc<Doc>,
    pub markdown: String,
    pub tokens: usize,
    pub launches: Vec<resume::Launch>,
}

fn read(context: &Context, loaded: &Library, request: &ReportRequest) -> Result<Shown> {
    let report = report::report(context, loaded, request, None)?.value;
    let launches = resume::launches(context, &loaded.snapshot, &report);
    let doc = report.describe();
    let markdown = report.markdown_of(&doc);
    Ok(Shown { tokens: text::tokens(&markdown), doc: Arc::new(doc), markdown, report, launches })
}

pub struct ReportPane {
    pub level: Level,
    /// The id of the session that the user chose, in place of the current one.
    pub session: Option<String>,
    pub pane: Pane,
    fetch: Fetch<ReportRequest, Result<Shown>>,
}

impl ReportPane {
    pub fn at(level: Level) -> Self {
        Self { level, session: None, pane: Pane::default(), fetch: Fetch::new(read) }
    }

    /// The last report to arrive, which may be of another level.
    pub fn latest(&self) -> Option<&Shown> {
        self.fetch.latest()?.as_ref().ok()
    }

    /// The report that is asked for now.
    pub fn current(&self) -> Option<&Shown> {
        self.fetch.current()?.as_ref().ok()
    }

    pub fn is_waiting(&self) -> bool {
        self.fetch.is_waiting()
    }

    /// Says whether a report has arrived.
    pub fn refresh(&mut self, ui: &mut Ui) -> bool {
        if !self.fetch.follow(ui, ReportRequest { session: self.session.clone(), ..ReportRequest::at(self.level) }) {
            return false;
        }
        match self.fetch.latest() {
            Some(Ok(_)) if ui.snapshot.is_empty() => self.pane.show("Nothing to recover yet", empty_workspace(ui)),
            Some(Ok(Shown { report, doc, .. })) => {
                // The list stands for the section of corrections.
                let first = doc.paras.iter().position(|para| para.shape == Shape::Heading && para.text == CURRENT_TASK);
                let session = report.current.as_ref().map(|current| current.label()).unwrap_or_default();
                let title = text::join([format!("{} report", report.level), session], " · ");
                self.pane.show_from(first.unwrap_or(0), title, doc.clone());
                ui.report_warnings = report.warnings.clone();
            }
            Some(Err(problem)) if self.session.is_none() => ui.refuse(problem),
            Some(Err(_)) | None => {
                ui.tell(Tone::Caution, "The session that you chose is gone; showing the current one.");
                self.session = None;
                self.refresh(ui);
            }
        }
        true
    }
}

fn empty_workspace(ui: &Ui) -> Doc {
    let mut doc = Doc::default();
    if ui.loading != Loading::Done {
        doc.remark("Looking for conversations…");
        return doc;
    }
    doc.text("No coding agent has worked in this folder so far. Start one here, or open dwp-tui in a project where you have. Conversations, plans and audit trails appear as they are written.");
    doc.text("To look around a made-up project, run `dwp-tui --demo`.").inline_markdown().gap_above = true;
    doc.subheading("Where it looked");
    for searched in &ui.snapshot.searched {
        doc.field(searched.source.name(), path_label(&searched.path, &ui.snapshot.root));
    }
    doc
}
