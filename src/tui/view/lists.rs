//! The list of each screen, and what it says when it is empty.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::parts::{ListRow, Painter, position};
use crate::model::flag::Confidence;
use crate::plans::friction::{Mark, Row};
use crate::plans::learning::is_duplicated;
use crate::plans::plan::{self, Plan};
use crate::report::CORRECTIONS;
use crate::rules::correction::{Correction, Status};
use crate::text;
use crate::text::doc::Tone;
use crate::tui::app::form::DraftOrigin;
use crate::tui::app::keys::Action;
use crate::tui::app::layout::{Panes, inside};
use crate::tui::app::learnings::Listed;
use crate::tui::app::{App, Loading, Screen};

const DRAFT: (&str, Tone) = ("✎", Tone::Caution);

impl Painter<'_, '_> {
    pub fn screen_list(&mut self, panes: &Panes) {
        if panes.list.height <= 2 {
            return;
        }
        let app = self.app;
        let (cursor, has_focus) =
            (app.cursor_of(app.screen), app.form.is_none() && app.dialog.is_none() && app.wording.is_none());
        let title = match app.screen {
            Screen::Recover => CORRECTIONS.to_owned(),
            Screen::Triage => {
                let plan = app.triage.plan.as_ref().map_or("", |plan| &plan.name);
                text::join([if app.triage.shows_all { "Events" } else { "Friction" }, &marked(app), plan], " · ")
            }
            Screen::Learnings => "Learnings".to_owned(),
        };
        self.boxed(panes.list, &title, &position(cursor), has_focus);
        if cursor.length == 0 {
            return self.wrapped(&why_empty(app), Tone::Plain, inside(panes.list));
        }
        let area = panes.list_rows();
        match (app.screen, &app.triage.plan) {
            (Screen::Recover, _) => {
                self.list(cursor, area, has_focus, |at| correction_row(app, &app.recover.list.items()[at]))
            }
            (Screen::Triage, Some(plan)) => {
                self.list(cursor, area, has_focus, |at| friction_row(app, plan, &app.triage.list.items()[at]))
            }
            (Screen::Triage, None) => {}
            (Screen::Learnings, _) => {
                self.list(cursor, area, has_focus, |at| learning_row(app, &app.learnings.list.items()[at], area.width))
            }
        }
        if let Some(correction) = app.recover.list.selected() {
            self.peek(correction, panes.peek);
        }
    }

    /// Enough about the selected correction to judge it without opening it.
    fn peek(&mut self, correction: &Correction, area: Rect) {
        let flagged = correction
            .flag
            .as_ref()
            .filter(|_| correction.status == Status::Candidate)
            .map(|flag| flag.reasons.join("; "));
        let origin = text::join(
            [correction.status.name(), &self.app.clock.minute(correction.latest().time)]
                .into_iter()
                .chain(correction.marks()),
            " · ",
        );
        let facts = [
            ("Claimed", &correction.claim),
            ("Principle", &correction.principle),
            ("After", &correction.after),
            ("Flagged", &flagged),
            ("Status", &Some(origin)),
        ];
        let row = |(label, words): (&str, &Option<String>)| {
            Some(vec![
                (format!("  │ {label:<10}"), Tone::Accent),
                (text::shorten(words.as_ref()?, usize::from(area.width).saturating_sub(14)), Tone::Dim),
            ])
        };
        self.rows(facts.into_iter().filter_map(row).collect(), area);
    }
}

fn marked(app: &App) -> String {
    if app.triage.marked.is_empty() { String::new() } else { format!("{} marked", app.triage.marked.len()) }
}

fn correction_row(app: &App, correction: &Arc<Correction>) -> ListRow {
    let has_draft = app.wording_draft(Some(correction)).is_some()
        || app
            .snapshot
            .plans
            .iter()
            .any(|plan| app.draft(plan, &DraftOrigin::Correction(correction.clone())).is_some());
    let mark = match correction.confidence() {
        _ if has_draft => DRAFT,
        _ if correction.status.is_set_aside() => ("–", Tone::Dim),
        _ if correction.pinned => ("★", Tone::Accent),
        Some(Confidence::High) => ("!", Tone::Caution),
        Some(Confidence::Low) => ("?", Tone::Caution),
        None => (" ", Tone::Plain),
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
    ListRow {
        mark,
        lead: Vec::new(),
        text: (
            text::shorten(&correction.text, 400),
            if app.recover.is_in_report(correction) { Tone::Plain } else { Tone::Dim },
        ),
        meta: text::join([tag, format!("{:<6} {:>7}", latest.source.name(), app.clock.ago(latest.time))], "  "),
    }
}

fn friction_row(app: &App, plan: &Plan, row: &Row) -> ListRow {
    let (event, state) = (row.first(), plan.row_mark(row));
    let mark = match state {
        _ if app.triage.marked.contains(&event.seq) => ("●", Tone::Accent),
        _ if app.draft(plan, &DraftOrigin::Event(event.seq)).is_some() => DRAFT,
        Mark::Curated => ("✓", Tone::Good),
        Mark::Dismissed => ("–", Tone::Dim),
        Mark::New => (" ", Tone::Plain),
    };
    let is_open = event.is_friction && state == Mark::New;
    let kind =
        if row.events.len() > 1 { format!("{} ×{}", event.kind(), row.events.len()) } else { event.kind().to_owned() };
    let tone = match event.kind() {
        _ if !is_open => Tone::Dim,
        "gate" => Tone::Bad,
        "adapt" => Tone::Accent,
        _ => Tone::Caution,
    };
    let digits = plan.events.last().map_or(1, |last| last.seq.to_string().len()) + 1;
    ListRow {
        mark,
        lead: vec![
            (format!("{:>digits$} ", format!("#{}", event.seq)), Tone::Dim),
            (format!("{:<8} ", text::shorten(&kind, 8)), tone),
        ],
        text: (text::shorten(event.gist(), 400), if is_open || app.triage.shows_all { Tone::Plain } else { Tone::Dim }),
        meta: String::new(),
    }
}

fn learning_row(app: &App, listed: &Listed, width: u16) -> ListRow {
    let entry = listed.entry();
    let mark = match app.draft(&listed.plan, &DraftOrigin::Entry(entry.clone())) {
        _ if is_duplicated(&listed.plan.entries, &entry.id) => ("✗", Tone::Bad),
        Some(_) => DRAFT,
        None => (" ", Tone::Plain),
    };
    let (number, slug) = plan::name_parts(&listed.plan.name);
    let plan = number.map_or_else(|| text::shorten(slug, 10), |number| format!("{number:03}"));
    ListRow {
        mark,
        lead: vec![
            (if app.snapshot.plans.len() > 1 { plan + " " } else { String::new() }, Tone::Dim),
            (format!("{} ", text::safe_start(&entry.id, 7)), Tone::Accent),
        ],
        text: (text::safe_start(&entry.lesson.finding, 200), Tone::Plain),
        meta: if width >= 70 { format!("{:<19}", text::safe_start(&entry.lesson.category, 19)) } else { String::new() },
    }
}

fn why_empty(app: &App) -> String {
    let key = |action: Action| app.setup.keymap.label(action);
    let filter = &app.cursor_of(app.screen).filter;
    let unread = app.snapshot.plans.iter().any(|plan| matches!(plan.learnings_file, plan::LearningsFile::Broken(_)));
    match (app.screen, &app.triage.plan) {
        _ if app.loading == Loading::Starting => "Reading the workspace…".to_owned(),
        _ if !filter.is_empty() => {
            format!("Nothing matches “{filter}”. Press {} to clear the filter.", key(Action::Clear))
        }
        (Screen::Recover, _) if app.loading != Loading::Done => "Reading conversations…".to_owned(),
        (Screen::Recover, _) if !app.snapshot.corrections.is_empty() => {
            format!("All are dismissed or retired. Press {} to see them.", key(Action::ShowAside))
        }
        (Screen::Recover, _) if app.snapshot.messages.is_empty() => {
            format!(
                "None yet. Press {} to write one; every later report will begin with it.",
                key(Action::NewCorrection)
            )
        }
        (Screen::Recover, _) => format!(
            "None found. Press {} to search all that you typed, or {} to write one.",
            key(Action::Messages),
            key(Action::NewCorrection)
        ),
        (_, None) => {
            "No Deep Work Plan was found in .dwp/plans. To see this screen filled, run dwp-tui --demo.".to_owned()
        }
        (Screen::Triage, Some(plan)) => match plan.writable() {
            Err(problem) => format!("{}. Press {} for another plan.", problem.cause, key(Action::Plans)),
            Ok(()) => format!(
                "No friction so far. Press {} for every event, or {} to write a learning without one.",
                key(Action::AllEvents),
                key(Action::NewLearning)
            ),
        },
        (Screen::Learnings, _) if unread => {
            format!("A learnings file cannot be read. Press {} to see why.", key(Action::Warnings))
        }
        (Screen::Learnings, _) => format!("None yet. Press {} on an event in Triage to make one.", key(Action::Curate)),
    }
}
