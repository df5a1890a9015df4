//! Painting the app. Nothing here changes it.

mod bars;
mod dialog;
mod form;
mod lists;
mod parts;
mod slider;
mod theme;

use ratatui::Frame;
use ratatui::widgets::{Paragraph, Wrap};

use self::parts::Painter;
pub use self::theme::Theme;
use super::app::layout::{self, Panes};
use super::app::{App, Screen};

pub fn draw(frame: &mut Frame, app: &App, theme: Theme) {
    // Between a resize and the message about it, the app's rectangles may lie outside the frame.
    if layout::is_too_small(app.area) || frame.area().union(app.area) != frame.area() {
        let notice = format!("Too small: needs {}x{}", layout::LEAST.0, layout::LEAST.1);
        return frame.render_widget(Paragraph::new(notice).wrap(Wrap { trim: true }), frame.area());
    }
    let panes = Panes::of(app);
    let mut painter = Painter { frame, app, theme };
    painter.header(panes.header);
    painter.screen_list(&panes);
    painter.slider(panes.slider);
    let pane = match (&app.form, app.screen) {
        (Some(form), _) => &form.evidence,
        (None, Screen::Recover) => &app.recover.pane,
        (None, Screen::Triage) => &app.triage.pane,
        (None, Screen::Learnings) => &app.learnings.pane,
    };
    painter.boxed_pane(pane, panes.reading, false);
    if let Some(form) = &app.form {
        painter.form(form, panes.form);
    }
    painter.in_front(&panes);
    painter.footer(panes.footer);
}
