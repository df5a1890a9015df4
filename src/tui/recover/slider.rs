//! The slider from L0 to L4.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};

use crate::report::Level;
use crate::text::doc::Tone;
use crate::text::thousands;
use crate::tui::widgets::theme::{self, span};

pub const ROWS: u16 = 2;
/// Room for the size and the meaning, to the right of the track.
const ASIDE: usize = 24;
const LAST_NAME: usize = 8;

/// `tokens` is the size of the chosen level's report, once that has been read.
pub fn draw(frame: &mut Frame, area: Rect, chosen: Level, tokens: Option<usize>) {
    let area = area.inner(Margin::new(1, 0));
    let roomy = usize::from(area.width).saturating_sub(ASIDE + LAST_NAME - 2) / 4;
    let has_names = roomy >= 12;
    let step = if has_names { (roomy - 1).clamp(12, 18) } else { usize::from(area.width).saturating_sub(4) / 4 };
    let (mut track, mut names) = (Line::default(), Line::default());
    for level in Level::ALL {
        track += if level == chosen {
            Span::styled(format!("[{level}]"), theme::bar())
        } else {
            span(format!(" {level} "), if level < chosen { Tone::Title } else { Tone::Dim })
        };
        if level < Level::L4 {
            let (stroke, tone) = if level < chosen { ("━", Tone::Accent) } else { ("─", Tone::Dim) };
            track += span(stroke.repeat(step.saturating_sub(4)), tone);
        }
        let name = format!(" {:<1$}", level.name(), if level < Level::L4 { step.saturating_sub(1) } else { 0 });
        names += span(name, if level == chosen { Tone::Strong } else { Tone::Dim });
    }
    let size = match tokens {
        None => "reading…".to_owned(),
        Some(tokens) if tokens <= chosen.size() && chosen < Level::L4 => {
            format!("≈ {} of {} tokens", thousands(tokens), thousands(chosen.size()))
        }
        Some(tokens) => format!("≈ {} tokens", thousands(tokens)),
    };
    let (top, bottom) = (Rect { height: 1, ..area }, Rect { y: area.y + 1, height: 1, ..area });
    frame.render_widget(track, top);
    if roomy >= 13 {
        frame.render_widget(span(chosen.meaning(), Tone::Plain).into_right_aligned_line(), bottom);
    }
    let name = span(format!(" {}", chosen.name()), Tone::Strong);
    frame.render_widget(if has_names { names } else { name.into() }, bottom);
    frame.render_widget(span(size, Tone::Strong).into_right_aligned_line(), if has_names { top } else { bottom });
}
