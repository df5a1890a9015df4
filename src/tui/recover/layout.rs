//! Where Recover's parts go, and the slider from L0 to L4 between them.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use crate::report::Level;
use crate::text::doc::Tone;
use crate::text::thousands;
use crate::tui::widgets::layout::{BORDERS, PROSE_WIDTH, WIDE, box_height};
use crate::tui::widgets::theme::{self, span};

pub const PEEK_ROWS: u16 = 2;
/// In a lower window, the report needs every row to tell where the work stands.
const TALL: u16 = 28;
const ONE_LINE_WIDTH: u16 = 80;

/// One that is not shown is empty.
#[derive(Default)]
pub struct Panes {
    pub list: Rect,
    /// Whether the list's box always has rows for more about the selected one.
    pub has_peek: bool,
    /// All about the selected row.
    pub detail: Rect,
    pub slider: Rect,
    pub report: Rect,
}

/// `rows` is how many the list has.
pub fn panes(body: Rect, rows: usize) -> Panes {
    let (mut panes, is_tall) = (Panes::default(), body.height >= TALL);
    let rest;
    if rows == 0 {
        // One line says that there are none, and a narrow window may need two for it.
        let height = BORDERS + if body.width < ONE_LINE_WIDTH { 2 } else { 1 };
        [panes.list, rest] = Layout::vertical([Length(height), Fill(1)]).areas(body);
    } else if body.width >= WIDE {
        let left;
        [left, rest] = Layout::horizontal([Fill(1), Length((body.width * 11 / 20).min(PROSE_WIDTH + 12))]).areas(body);
        let height = box_height(rows, body.height * 3 / 5 - BORDERS);
        [panes.list, panes.detail] = Layout::vertical([Length(height), Fill(1)]).areas(left);
    } else {
        panes.has_peek = is_tall;
        let peek = if panes.has_peek { PEEK_ROWS } else { 0 };
        let height = box_height(rows, (body.height + 2) / 4) + peek;
        [panes.list, rest] = Layout::vertical([Length(height), Fill(1)]).areas(body);
    }
    [panes.slider, panes.report] = Layout::vertical([Length(if is_tall { 2 } else { 1 }), Fill(1)]).areas(rest);
    panes
}

/// From one level to the next, where each has its name under it and where none has.
const NAMED_STEP: usize = 15;
const SHORT_STEP: usize = 7;
/// The track with its names, and the size beside it.
const NAMED_WIDTH: u16 = 94;

fn track(chosen: Level, step: usize) -> Line<'static> {
    let mut track = Line::default();
    for level in Level::ALL {
        track += if level == chosen {
            Span::styled(format!("[{level}]"), theme::bar())
        } else {
            span(format!(" {level} "), if level < chosen { Tone::Title } else { Tone::Dim })
        };
        if level < Level::L4 {
            let (stroke, tone) = if level < chosen { ("━", Tone::Accent) } else { ("─", Tone::Dim) };
            track += span(stroke.repeat(step - 4), tone);
        }
    }
    track
}

/// Draws `aside` at the right of `line`, if there is room for both.
fn beside(frame: &mut Frame, line: Line, aside: Span, row: Rect) {
    if line.width() + aside.width() < row.width.into() {
        frame.render_widget(aside.into_right_aligned_line(), row);
    }
    frame.render_widget(line, row);
}

/// `tokens` is the size of the chosen level's report, once that has been read.
pub fn draw_slider(frame: &mut Frame, area: Rect, chosen: Level, tokens: Option<usize>) {
    let area = area.inner(Margin::new(1, 0));
    let size = match tokens {
        None => "reading…".to_owned(),
        Some(tokens) if tokens <= chosen.size() && chosen < Level::L4 => {
            format!("≈ {} of {} tokens", thousands(tokens), thousands(chosen.size()))
        }
        Some(tokens) => format!("≈ {} tokens", thousands(tokens)),
    };
    let (size, top) = (span(size, Tone::Dim), Rect { height: 1, ..area });
    if area.height < 2 || area.width < NAMED_WIDTH {
        return beside(frame, track(chosen, SHORT_STEP) + span(format!(" {}", chosen.name()), Tone::Strong), size, top);
    }
    let name = |level: Level| {
        let width = if level < Level::L4 { NAMED_STEP - 1 } else { 0 };
        span(format!(" {:<width$}", level.name()), if level == chosen { Tone::Strong } else { Tone::Dim })
    };
    beside(frame, track(chosen, NAMED_STEP), size, top);
    beside(
        frame,
        Level::ALL.map(name).into_iter().collect(),
        span(chosen.meaning(), Tone::Dim),
        Rect { y: top.y + 1, ..top },
    );
}
