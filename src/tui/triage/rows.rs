//! How Triage's list shows a row of friction.

use crate::plans::friction::{self, Mark};
use crate::plans::plan::Plan;
use crate::text;
use crate::text::doc::Tone;
use crate::tui::learning_form::Origin;
use crate::tui::screen::Ui;
use crate::tui::widgets::list::{Identity, Item, Row};
use crate::tui::widgets::theme::span;

impl Item for friction::Row {
    fn identity(&self) -> Identity {
        Identity::of(self.first().seq)
    }
}

pub fn row(plan: &Plan, row: &friction::Row, ui: &Ui) -> Row {
    let (event, status) = (row.first(), plan.row_mark(row));
    let mark = match status {
        _ if Origin::Event(event.seq).has_draft(plan, ui) => ("✎", Tone::Caution),
        Mark::Curated => ("✓", Tone::Good),
        Mark::Dismissed => ("–", Tone::Dim),
        Mark::New => ("", Tone::Plain),
    };
    let is_open = event.is_friction && status == Mark::New;
    let kind =
        if row.events.len() > 1 { format!("{} ×{}", event.kind(), row.events.len()) } else { event.kind().to_owned() };
    let tone = match event.kind() {
        _ if !is_open => Tone::Dim,
        "gate" => Tone::Bad,
        "adapt" => Tone::Accent,
        _ => Tone::Caution,
    };
    let digits = plan.events.last().map_or(1, |last| last.seq.to_string().len()) + 1;
    let lead = vec![
        span(format!("{:>digits$} ", format!("#{}", event.seq)), Tone::Dim),
        span(format!("{:<8} ", text::shorten(&kind, 8)), tone),
    ];
    let tone = if status == Mark::New { Tone::Plain } else { Tone::Dim };
    Row { mark, lead, text: (text::shorten(event.gist(), 400), tone), ..Row::default() }
}
