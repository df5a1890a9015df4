//! What Recover lists, and under which subheadings.

use super::layout::PEEK_ROWS;
use ratatui::text::Line;

use crate::report::{self, Report};
use crate::suggest::Correction;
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
            .sightings()
            .iter()
            .any(|seen| current.is_some_and(|current| seen.session.as_ref() == Some(&current.id)))
    };
    let [mut standing, mut likely, mut own, mut others, mut ended, mut set_aside]: [Vec<Subject>; 6] =
        Default::default();
    // A candidate stays in its list for a moment after it has been decided on.
    let candidates = ui.candidates.iter().filter(|one| !ui.snapshot.rules.has_reviewed(one.id)).cloned();
    let rules = ui.snapshot.rules.all.iter().cloned().map(Correction::Rule);
    for correction in rules.chain(candidates.map(Correction::Candidate)) {
        let section = match &correction {
            Correction::Rule(rule) if !rule.stands() => &mut set_aside,
            Correction::Rule(rule) if report::ended_with_its_plan(rule, &ui.snapshot, current) => &mut ended,
            Correction::Rule(_) => &mut standing,
            Correction::Candidate(candidate) if sure.contains(&candidate.id) => &mut likely,
            Correction::Candidate(_) if is_own(&correction) => &mut own,
            Correction::Candidate(_) => &mut others,
        };
        section.extend(Some(Subject::Correction(correction)).filter(|subject| subject.matches(filter)));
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
            let flag = correction.flag();
            let time = ui.clock.minute(correction.latest().time);
            let status = text::join([correction.status().name(), &time].into_iter().chain(correction.marks()), " · ");
            let facts = [
                ("Claimed", correction.claim().cloned()),
                ("Principle", correction.principle().cloned()),
                ("After", correction.after(&ui.snapshot.root)),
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
