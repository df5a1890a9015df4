//! The slider from L0 to L4.

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};

use super::parts::Painter;
use crate::report::Level;
use crate::text::doc::Tone;
use crate::text::thousands;

/// Room for the size and the meaning, to the right of the track.
const ASIDE: usize = 24;
const LAST_NAME: usize = 8;

impl Painter<'_, '_> {
    pub fn slider(&mut self, area: Rect) {
        let area = area.inner(Margin::new(1, 0));
        if area.height < 2 {
            return;
        }
        let recover = &self.app.recover;
        let chosen = recover.request.level;
        let roomy = usize::from(area.width).saturating_sub(ASIDE + LAST_NAME - 2) / 4;
        let (step, has_names) = if roomy >= 12 {
            ((roomy - 1).clamp(12, 18), true)
        } else {
            (usize::from(area.width).saturating_sub(4) / 4, false)
        };
        let (mut track, mut names) = (Line::default(), Line::default());
        for level in Level::ALL {
            let tone = if level <= chosen { Tone::Title } else { Tone::Dim };
            track += if level == chosen {
                Span::styled(format!("[{level}]"), self.theme.bar())
            } else {
                self.span(format!(" {level} "), tone)
            };
            if level < Level::L4 {
                track += if level < chosen {
                    self.span("━".repeat(step - 4), Tone::Accent)
                } else {
                    self.span("─".repeat(step - 4), Tone::Dim)
                };
            }
            names += self.span(
                format!(" {:<1$}", level.name(), if level < Level::L4 { step - 1 } else { 0 }),
                if level == chosen { Tone::Strong } else { Tone::Dim },
            );
        }
        let size = match recover.current() {
            None => "reading…".to_owned(),
            Some(shown) if shown.tokens <= chosen.size() && chosen < Level::L4 => {
                format!("≈ {} of {} tokens", thousands(shown.tokens), thousands(chosen.size()))
            }
            Some(shown) => format!("≈ {} tokens", thousands(shown.tokens)),
        };
        let (top, bottom) = (Rect { height: 1, ..area }, Rect { y: area.y + 1, height: 1, ..area });
        self.frame.render_widget(track, top);
        let name = self.span(format!(" {}", chosen.name()), Tone::Strong);
        if roomy >= 13 {
            self.frame.render_widget(self.span(chosen.meaning(), Tone::Plain).into_right_aligned_line(), bottom);
        }
        self.frame.render_widget(if has_names { names } else { name.into() }, bottom);
        self.frame.render_widget(
            self.span(size, Tone::Strong).into_right_aligned_line(),
            if has_names { top } else { bottom },
        );
    }
}
