//! The report and the sessions, as `--json` prints them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::history::{Comparison, Day};
use crate::model::session::Session;
use crate::model::source::Source;
use crate::ops::output::{PlaceOutput, RecordOutput, Time, WarningOutput, path};
use crate::ops::rules::CorrectionOutput;
use crate::report::Report;
use crate::report::facts::WorkStatus;
use crate::report::item::Item;
use crate::text::doc::Doc;
use crate::text::{markdown, outline};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReportOutput {
    #[schemars(range(max = 4))]
    level: usize,
    /// The estimated size of the same report as Markdown.
    tokens: usize,
    corrections: Vec<CorrectionOutput>,
    /// Given at every level.
    current: Option<Current>,
    /// The five latest, newest first.
    sessions: Vec<SessionOutput>,
    /// For `start TASK`: up to three earlier conversations about it, the nearest first.
    related: Vec<SessionOutput>,
    conclusions: Vec<NoteOutput>,
    open_issues: Vec<NoteOutput>,
    /// In file order, pending records last.
    activity: Vec<RecordOutput>,
    /// At L4; oldest first.
    days: Vec<DayOutput>,
    warnings: Vec<WarningOutput>,
}

impl From<&Report> for ReportOutput {
    fn from(report: &Report) -> Self {
        let current = |session: &Session| Current {
            session: session.into(),
            details: session
                .details
                .iter()
                .map(|detail| Fact { label: detail.label, text: detail.whole_text() })
                .collect(),
            work: report.work.clone(),
        };
        Self {
            level: report.level.number(),
            tokens: report.tokens(),
            corrections: report.corrections.iter().map(Into::into).collect(),
            current: report.current.as_deref().map(current),
            sessions: report.sessions.iter().map(|session| session.as_ref().into()).collect(),
            related: report.related.iter().map(|session| session.as_ref().into()).collect(),
            conclusions: report.conclusions.iter().map(Into::into).collect(),
            open_issues: report.open_issues.iter().map(Into::into).collect(),
            activity: report.activity.iter().map(Into::into).collect(),
            days: report.days.iter().map(|(date, day)| DayOutput::of(date.to_string(), day)).collect(),
            warnings: report.warnings.iter().map(Into::into).collect(),
        }
    }
}

/// A session of any source.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "session")]
pub struct SessionOutput {
    id: String,
    source: Source,
    task: Option<String>,
    status: String,
    started: Time,
    last_active: Time,
    file: String,
}

impl From<&Session> for SessionOutput {
    fn from(session: &Session) -> Self {
        Self {
            id: session.id.to_string(),
            source: session.source,
            task: session.task.clone(),
            status: session.status.name().to_owned(),
            started: Time(session.started),
            last_active: Time(session.last_active),
            file: path(&session.place.file),
        }
    }
}

/// The session that the report is about.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "current")]
struct Current {
    #[serde(flatten)]
    session: SessionOutput,
    /// Where the work stands, as the Markdown words it.
    details: Vec<Fact>,
    /// Null for plans and audit sessions.
    work: Option<WorkStatus>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
struct Fact {
    label: &'static str,
    text: String,
}

/// A conclusion or an open issue.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "note")]
struct NoteOutput {
    text: String,
    source: Source,
    session: Option<String>,
    time: Time,
    #[serde(flatten)]
    place: PlaceOutput,
}

impl From<&Item> for NoteOutput {
    fn from(item: &Item) -> Self {
        let note = &item.note;
        Self {
            text: item.labelled_text(),
            source: note.source,
            session: note.session.as_deref().map(str::to_owned),
            time: Time(note.time),
            place: PlaceOutput::of(Some(&note.place)),
        }
    }
}

/// A day of history.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "day")]
struct DayOutput {
    date: String,
    sessions: Vec<String>,
    corrections: usize,
    manifests: Vec<ManifestChanges>,
    /// As Markdown.
    reports: Vec<String>,
}

/// One skill's last run of the day.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
struct ManifestChanges {
    skill: String,
    compared_with: Option<String>,
    changes: Vec<String>,
}

impl DayOutput {
    fn of(date: String, day: &Day) -> Self {
        let quoted = |report: &Vec<outline::Element>| {
            let mut doc = Doc::default();
            outline::quote(report, &mut doc);
            markdown::render(&doc)
        };
        let changes = |comparison: &Comparison| ManifestChanges {
            skill: comparison.skill.clone(),
            compared_with: comparison.against.map(|date| date.to_string()),
            changes: comparison.lines.clone(),
        };
        Self {
            date,
            sessions: day.sessions.clone(),
            corrections: day.corrections,
            manifests: day.comparisons.iter().map(changes).collect(),
            reports: day.reports.iter().map(quoted).collect(),
        }
    }
}
