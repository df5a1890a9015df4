//! How each role looks. The terminal's own foreground, background and palette are kept, so light
//! and dark themes both work.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use crate::text::doc::{self, Tone};

pub fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Title => Style::new().blue().bold(),
        Tone::Dim => Style::new().dim(),
        Tone::Accent => Style::new().blue(),
        Tone::Good => Style::new().green(),
        Tone::Bad => Style::new().red(),
        Tone::Caution => Style::new().magenta(),
    }
}

pub fn span(words: impl Into<String>, tone: Tone) -> Span<'static> {
    Span::styled(words.into(), style(tone))
}

/// Marks what takes the keys.
pub fn bar() -> Style {
    style(Tone::Title).reversed()
}

/// A tone, with what Markdown's marks said of the text.
pub fn with_marks(tone: Tone, marks: doc::Style) -> Style {
    let modifiers = [
        (marks.strong, Modifier::BOLD),
        (marks.emphasis, Modifier::ITALIC),
        (marks.link, Modifier::UNDERLINED),
        (marks.struck, Modifier::CROSSED_OUT),
    ];
    let plain = if marks.code { style(tone).cyan().not_dim() } else { style(tone) };
    modifiers.into_iter().filter(|(applies, _)| *applies).fold(plain, |style, (_, more)| style.add_modifier(more))
}

/// For `NO_COLOR`. Each colour is paired with a glyph or a word, so nothing is lost.
pub fn remove_colour(buffer: &mut Buffer) {
    buffer.content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
}
