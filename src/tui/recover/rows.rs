//! How Recover's list shows a correction.

use std::sync::Arc;

use ratatui::text::Line;

use crate::model::flag::Confidence;
use crate::rules::correction::{Correction, Status};
use crate::text;
use crate::text::doc::Tone;
use crate::tui::learning_form::Origin;
use crate::tui::screen::Ui;
use crate::tui::widgets::list::{Identity, Item, Row};
use crate::tui::widgets::theme::span;

impl Item for Arc<Correction> {
    fn identity(&self) -> Identity {
        Identity::of(self.id)
    }
}

pub fn row(correction: &Arc<Correction>, tone: Tone, ui: &Ui) -> Row {
    let origin = Origin::Correction(correction.clone()).key();
    let has_draft = ui.drafts.wording(&correction.id.to_string()).is_some()
        || ui.drafts.learnings().any(|(_, drafted)| drafted == origin);
    let mark = match correction.confidence() {
        _ if has_draft => ("✎", Tone::Caution),
        _ if correction.status.is_set_aside() => ("–", Tone::Dim),
        _ if correction.pinned => ("★", Tone::Accent),
        Some(Confidence::High) => ("!", Tone::Caution),
        Some(Confidence::Low) => ("?", Tone::Caution),
        None => ("", Tone::Plain),
    };
    let (latest, times) = (correction.latest(), correction.times_said());
    let tag = match correction.status {
        Status::Dismissed | Status::Retired => correction.status.name().to_owned(),
        _ if correction.returned => "said again".to_owned(),
        _ if correction.source_gone => "source gone".to_owned(),
        _ if times > 1 => format!("×{times}"),
        _ if correction.is_likely_rule() => "rule?".to_owned(),
        _ => String::new(),
    };
    let meta = text::join([tag, format!("{:<6} {:>7}", latest.source.name(), ui.clock.ago(latest.time))], "  ");
    Row {
        mark,
        lead: Vec::new(),
        text: (text::shorten(&correction.text, 400), tone),
        meta: span(meta, Tone::Dim).into(),
    }
}

/// Enough about the selected correction to judge it without opening it.
pub fn peek(correction: &Correction, width: u16, ui: &Ui) -> Vec<Line<'static>> {
    let flag = correction.flag.as_ref().filter(|_| correction.status == Status::Candidate);
    let time = ui.clock.minute(correction.latest().time);
    let status = text::join([correction.status.name(), &time].into_iter().chain(correction.marks()), " · ");
    let facts = [
        ("Claimed", &correction.claim),
        ("Principle", &correction.principle),
        ("After", &correction.after),
        ("Flagged", &flag.map(|flag| flag.reasons.join("; "))),
        ("Status", &Some(status)),
    ];
    let row = |(label, words): (&str, &Option<String>)| {
        let words = text::shorten(words.as_ref()?, usize::from(width).saturating_sub(14));
        Some(Line::from(vec![span(format!("  │ {label:<10}"), Tone::Accent), span(words, Tone::Dim)]))
    };
    facts.into_iter().filter_map(row).collect()
}
