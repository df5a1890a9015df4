//! How Triage's list shows a row of friction.

use crate::plans::friction::TriageStatus;
use crate::plans::triage::PlanRow;
use crate::text;
use crate::text::doc::Tone;
use crate::tui::learning_form::Origin;
use crate::tui::screen::Ui;
use crate::tui::widgets::list::{Identity, Item, Row};
use crate::tui::widgets::theme::span;

impl Item for PlanRow {
    fn identity(&self) -> Identity {
        Identity::of((&self.plan.folder, self.row.first().seq))
    }
}

/// It is friction that nothing has been decided about.
pub fn is_new(listed: &PlanRow) -> bool {
    listed.row.first().is_friction && listed.status() == TriageStatus::New
}

pub fn row(listed: &PlanRow, ui: &Ui) -> Row {
    let (PlanRow { plan, row }, event, status) = (listed, listed.row.first(), listed.status());
    let mark = match status {
        _ if Origin::Event(event.seq).has_draft(plan, ui) => ("✎", Tone::Caution),
        TriageStatus::Curated => ("✓", Tone::Good),
        TriageStatus::Dismissed => ("–", Tone::Dim),
        TriageStatus::New if row.seen_before.count > 0 => ("↻", Tone::Bad),
        TriageStatus::New => ("", Tone::Plain),
    };
    let kind =
        if row.events.len() > 1 { format!("{} ×{}", event.kind(), row.events.len()) } else { event.kind().to_owned() };
    let tone = match event.kind() {
        _ if !is_new(listed) => Tone::Dim,
        "gate" => Tone::Bad,
        "adapt" => Tone::Accent,
        _ => Tone::Caution,
    };
    let digits = plan.events.last().map_or(1, |last| last.seq.to_string().len()) + 1;
    let lead = vec![
        span(format!("{:>digits$} ", format!("#{}", event.seq)), Tone::Dim),
        span(format!("{:<8} ", text::shorten(&kind, 8)), tone),
    ];
    let tone = if status == TriageStatus::New { Tone::Plain } else { Tone::Dim };
    Row { mark, lead, text: (text::shorten(&row.headline(), 400), tone), ..Row::default() }
}
