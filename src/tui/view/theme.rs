//! How each role looks. The terminal's own foreground, background and palette are kept, so light
//! and dark themes both work.

use ratatui::style::{Color, Style};

use crate::text::doc::Tone;

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub has_colour: bool,
}

impl Theme {
    pub fn style(self, tone: Tone) -> Style {
        // Without colour none is asked for: an emptied colour code would also cancel bold and reverse.
        let coloured = |colour: Color| if self.has_colour { Style::new().fg(colour) } else { Style::new() };
        match tone {
            Tone::Plain => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Title => coloured(Color::Blue).bold(),
            Tone::Dim => Style::new().dim(),
            Tone::Accent => coloured(Color::Blue),
            Tone::Good => coloured(Color::Green),
            Tone::Bad => coloured(Color::Red),
            Tone::Caution => coloured(Color::Magenta),
        }
    }

    /// Marks what takes the keys.
    pub fn bar(self) -> Style {
        self.style(Tone::Title).reversed()
    }
}
