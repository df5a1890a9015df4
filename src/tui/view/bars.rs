//! The header and the footer.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::parts::Painter;
use crate::text;
use crate::text::doc::Tone;
use crate::tui::app::dialog::Dialog;
use crate::tui::app::keys::Action;
use crate::tui::app::{Loading, Notice, Screen, wrap};

const NOTICE_ROWS: usize = 4;

impl Painter<'_, '_> {
    pub fn header(&mut self, area: Rect) {
        let (app, plans) = (self.app, &self.app.snapshot.plans);
        let counts =
            [0, plans.iter().map(|plan| plan.new_rows()).sum(), plans.iter().map(|plan| plan.entries.len()).sum()];
        let mut tabs = Line::from(" ");
        for ((screen, name), count) in Screen::ALL.into_iter().zip(["Recover", "Triage", "Learnings"]).zip(counts) {
            let label = if count == 0 { format!(" {name} ") } else { format!(" {name} {count} ") };
            tabs += if screen == app.screen { Span::styled(label, self.theme.bar()) } else { label.into() };
        }
        let plan = app.triage.plan.as_ref().filter(|_| app.screen == Screen::Triage);
        let state = match app.loading {
            Loading::Scanning(done, total) if total > 0 => format!("reading {done} of {total} conversations"),
            Loading::Starting | Loading::Scanning(..) => "reading…".to_owned(),
            Loading::Done => {
                plan.map_or(if app.setup.is_demo { "demo" } else { "live" }.to_owned(), |plan| plan.progress())
            }
        };
        let warnings = match app.warnings().len() {
            0 => String::new(),
            count => format!("{} ({})", text::count(count, "warning"), app.setup.keymap.label(Action::Warnings)),
        };
        let room = usize::from(area.width).saturating_sub(tabs.width() + 2);
        // The name goes first, then the state.
        let candidates = [text::join([&app.snapshot.name(), &state], " · "), state, String::new()];
        let status =
            candidates.into_iter().find(|status| status.width() + warnings.width() + 3 <= room).unwrap_or_default();
        let gap = if status.is_empty() || warnings.is_empty() { "" } else { " · " };
        let parts = vec![
            self.span(status + gap, Tone::Dim),
            self.span(text::shorten(&warnings, room), Tone::Caution),
            " ".into(),
        ];
        self.frame.render_widget(Line::from(parts).right_aligned(), area);
        self.frame.render_widget(tabs, area);
    }

    pub fn footer(&mut self, area: Rect) {
        let app = self.app;
        if let Some(notice) = &app.notice {
            return self.notice(notice, area);
        }
        let mut line = Line::from(" ");
        if app.filtering {
            let cursor = if let Some(Dialog::Picker(picker)) = &app.dialog {
                &picker.list.cursor
            } else {
                app.cursor_of(app.screen)
            };
            line += self.span(format!("/{}", text::shorten(&cursor.filter, usize::from(area.width) - 4)), Tone::Strong);
            self.frame.set_cursor_position((area.x + line.width() as u16, area.y));
            line += "    ".into();
        }
        let mut hints = app.hints();
        // Whole hints go, the least useful first.
        while line.width() + hints.iter().map(|hint| hint.keys.width() + hint.word.width() + 3).sum::<usize>()
            > usize::from(area.width) + 2
        {
            let Some(least) = (0..hints.len()).max_by_key(|&at| hints[at].rank) else { break };
            hints.remove(least);
        }
        for hint in hints {
            line.extend([self.span(hint.keys, Tone::Title), self.span(format!(" {}  ", hint.word), Tone::Dim)]);
        }
        self.frame.render_widget(line, area);
    }

    /// A long one grows upward, over the panes.
    fn notice(&mut self, notice: &Notice, footer: Rect) {
        let glyph = match notice.tone {
            Tone::Good => "✓ ",
            Tone::Bad => "✗ ",
            _ => "",
        };
        let mut rows = wrap::flow(&[(glyph, notice.tone), (&notice.text, notice.tone)], usize::from(footer.width) - 2);
        rows.truncate(NOTICE_ROWS);
        let area = Rect { y: footer.bottom() - rows.len() as u16, height: rows.len() as u16, ..footer };
        self.frame.render_widget(Clear, area);
        self.rows(rows, Rect { x: area.x + 1, width: area.width - 1, ..area });
    }
}
