//! What lies in front of a screen.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Clear;

use super::parts::{ListRow, Painter, position};
use crate::text::doc::Tone;
use crate::tui::app::dialog::{Dialog, Picker};
use crate::tui::app::layout::{Panes, inside};
use crate::tui::app::wording::Wording;

impl Painter<'_, '_> {
    pub fn in_front(&mut self, panes: &Panes) {
        if panes.dialog.is_empty() {
            return;
        }
        let behind = Rect { y: panes.header.bottom(), height: panes.footer.y - panes.header.bottom(), ..panes.header };
        self.frame.buffer_mut().set_style(behind, Style::reset().dim());
        // The margin also takes in any wide character that the box's edge would cut in half.
        self.frame.render_widget(
            Clear,
            Rect {
                y: panes.dialog.y,
                height: panes.dialog.height,
                x: panes.dialog.x.saturating_sub(2),
                width: panes.dialog.width + 4,
            },
        );
        match (&self.app.dialog, &self.app.wording) {
            (Some(Dialog::Reader { pane, .. } | Dialog::Question { pane, .. }), _) => {
                self.boxed_pane(pane, panes.dialog, true)
            }
            (Some(Dialog::Picker(picker)), _) => self.picker(picker, panes),
            (None, Some(wording)) => self.wording(wording, panes.dialog),
            (None, None) => {}
        }
    }

    fn picker(&mut self, picker: &Picker, panes: &Panes) {
        let (rows, pane) = panes.picker(picker.total());
        self.boxed(panes.dialog, picker.title, &position(&picker.list.cursor), true);
        if picker.list.items().is_empty() {
            self.wrapped("Nothing matches.", Tone::Plain, inside(panes.dialog));
        }
        self.list(&picker.list.cursor, rows, true, |at| {
            let choice = &picker.list.items()[at];
            ListRow {
                mark: (if choice.is_ticked { "✓" } else { " " }, Tone::Good),
                lead: Vec::new(),
                text: (crate::text::shorten(&choice.text, 200), Tone::Plain),
                meta: choice.meta.clone(),
            }
        });
        self.frame.render_widget(
            self.span("─".repeat(pane.width.into()), Tone::Dim),
            Rect { y: rows.bottom(), height: 1, ..pane },
        );
        self.pane(&picker.pane, pane, panes.dialog);
    }

    fn wording(&mut self, wording: &Wording, area: Rect) {
        self.boxed(
            area,
            if wording.correction.is_some() { "Reword the correction" } else { "New correction" },
            "",
            true,
        );
        self.input(&wording.input, inside(area), !wording.on_save_button);
        self.on_bottom_border(
            Line::from(vec![" ".into(), self.button("Save", wording.on_save_button), " ".into()]),
            area,
        );
    }
}
