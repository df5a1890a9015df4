//! The slider from L0 to L4.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};

use crate::report::Level;
use crate::text::doc::Tone;
use crate::text::thousands;
use crate::tui::widgets::theme::{self, span};

/// From one level to the next, where each has its name under it and where none has.
const NAMED_STEP: usize = 13;
const SHORT_STEP: usize = 7;
/// The track with its names, and the size beside it.
const NAMED_WIDTH: u16 = 84;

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
pub fn draw(frame: &mut Frame, area: Rect, chosen: Level, tokens: Option<usize>) {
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
