//! What Recover lists, and under which subheadings.

use super::layout::PEEK_ROWS;
use ratatui::text::Line;

use crate::report::{self, Report};
use crate::rules::context;
use crate::rules::correction::{Correction, Status};
use crate::text;
use crate::text::doc::Tone;
use crate::text::filter::Filter;
use crate::tui::corrections::Subject;
use crate::tui::screen::Ui;
use crate::tui::widgets::list::Section;
use crate::tui::widgets::theme::span;

/// The first two sections hold what can be believed. The others are shown on request.
pub fn sections(report: Option<&Report>, filter: &Filter, ui: &Ui) -> [Section<Subject>; 6] {
    let current = report.and_then(|report| report.current.as_deref());
    let sure = report.map_or(&[][..], |report| &report.sure_candidates);
    let is_own = |correction: &Correction| {
        correction
            .sightings
            .iter()
            .any(|seen| current.is_some_and(|current| seen.session.as_ref() == Some(&current.id)))
    };
    let [mut standing, mut likely, mut own, mut others, mut ended, mut set_aside]: [Vec<Subject>; 6] =
        Default::default();
    for correction in &ui.snapshot.corrections {
        let section = match correction.status {
            Status::Dismissed | Status::Retired => &mut set_aside,
            Status::Candidate if sure.contains(&correction.id) => &mut likely,
            Status::Candidate if is_own(correction) => &mut own,
            Status::Candidate => &mut others,
            _ if report::ended_with_its_plan(correction, &ui.snapshot, current) => &mut ended,
            Status::Recorded | Status::Confirmed => &mut standing,
        };
        section.extend(Some(Subject::Correction(correction.clone())).filter(|subject| subject.matches(filter)));
    }
    [
        ("Standing: every report begins with these", standing),
        ("In this conversation, not reviewed", likely),
        ("In this conversation, less likely to be corrections", own),
        ("In other conversations, not reviewed", others),
        ("Of finished plans: in no report unless pinned", ended),
        ("Dismissed and retired", set_aside),
    ]
    .map(|(subheading, subjects)| (subheading.to_owned(), subjects))
}

/// Enough about the selected row to judge it without opening it.
pub fn peek(subject: &Subject, width: u16, ui: &Ui) -> Vec<Line<'static>> {
    let facts: Vec<(String, Option<String>)> = match subject {
        Subject::Correction(correction) => {
            let flag = correction.flag.as_ref().filter(|_| correction.status == Status::Candidate);
            let time = ui.clock.minute(correction.latest().time);
            let status = text::join([correction.status.name(), &time].into_iter().chain(correction.marks()), " · ");
            let facts = [
                ("Claimed", correction.claim.clone()),
                ("Principle", correction.principle.clone()),
                ("After", context::after(correction, &ui.snapshot.root)),
                ("Flagged", flag.map(|flag| flag.reasons.join("; "))),
                ("Status", Some(status)),
            ];
            facts.map(|(label, words)| (label.to_owned(), words)).into()
        }
        _ => {
            subject.messages().iter().map(|said| (ui.clock.ago(said.sighting.time), Some(said.text.clone()))).collect()
        }
    };
    let row = |(label, words): (String, Option<String>)| {
        let words = text::shorten(&words?, usize::from(width).saturating_sub(17));
        Some(Line::from(vec![span(format!("   │ {label:<11}"), Tone::Accent), span(words, Tone::Dim)]))
    };
    facts.into_iter().filter_map(row).take(PEEK_ROWS.into()).collect()
}
