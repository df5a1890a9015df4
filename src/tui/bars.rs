//! The header and the footer.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::keys::Everywhere;
use super::screen::{Loading, Ui};
use super::stack::Stack;
use super::widgets::theme::{self, span};
use super::widgets::{paint, wrap};
use crate::text;
use crate::text::doc::Tone;

const NOTICE_ROWS: usize = 8;
const SPINNER: [char; 4] = ['◐', '◓', '◑', '◒'];

fn tabs(stack: &Stack, ui: &Ui, name_width: usize) -> Line<'static> {
    let mut line = Line::from(" ");
    for tab in stack.shown_tabs(ui) {
        let (badge, tone) = tab.badge(ui);
        let badge = if badge.is_empty() { badge } else { badge + " " };
        if tab.name() == stack.tab().name() {
            line += Span::styled(format!(" {} {badge}", tab.name()), theme::bar());
        } else {
            line.extend([format!(" {} ", text::shorten(tab.name(), name_width)).into(), span(badge, tone)]);
        }
    }
    line
}

pub fn header(frame: &mut Frame, area: Rect, stack: &Stack, ui: &Ui) {
    let width = usize::from(area.width);
    let mut spellings = [width, 7, 4].into_iter().map(|name_width| tabs(stack, ui, name_width));
    let tabs = spellings.find(|tabs| tabs.width() <= width).unwrap_or_else(|| tabs(stack, ui, 2));
    let drafting = ui.drafting.as_ref().map(|run| {
        format!(
            "{} {}",
            SPINNER[ui.clock.now.as_millisecond().unsigned_abs() as usize / 250 % SPINNER.len()],
            run.progress()
        )
    });
    let states = match ui.loading {
        _ if drafting.is_some() => drafting.into_iter().collect(),
        Loading::Conversations(done, total @ 1..) => {
            vec![format!("reading {done} of {total} conversations"), format!("reading {}%", 100 * done / total)]
        }
        Loading::Starting | Loading::Conversations(..) => vec!["reading…".to_owned()],
        Loading::Done => match stack.tab().status() {
            own if own.is_empty() => vec![if ui.setup.is_demo { "demo" } else { "live" }.to_owned()],
            own => own,
        },
    };
    let room = width.saturating_sub(tabs.width() + 2);
    let (count, key) = (ui.warnings().count() + ui.problems().count(), ui.key(Everywhere::Warnings));
    let warnings = [format!("{} ({key})", text::count(count, "warning")), format!("{count}! ({key})")];
    let needed = states.last().map_or(0, |state| state.width() + 3);
    let [long, short] = warnings.map(|words| if count == 0 { String::new() } else { words });
    let warnings = if long.width() + needed <= room { long } else { short };
    // The workspace's name is the first to go.
    let named = text::join([&ui.snapshot.name(), &states[0]], " · ");
    let fits = |status: &String| text::join([status, &warnings], " · ").width() <= room;
    let status = std::iter::once(named).chain(states).find(fits).unwrap_or_default();
    let gap = if status.is_empty() || warnings.is_empty() { "" } else { " · " };
    let parts = vec![span(status + gap, Tone::Dim), span(text::shorten(&warnings, room), Tone::Caution), " ".into()];
    frame.render_widget(Line::from(parts).right_aligned(), area);
    frame.render_widget(tabs, area);
}

/// The result of an action is its first line, and stands on the footer. Any notes on it go above, over the panes.
pub fn notice(frame: &mut Frame, footer: Rect, notice: &[(String, Tone)]) {
    let wrapped = |(words, tone): &(String, Tone)| {
        let glyph = match tone {
            Tone::Good => "✓ ",
            Tone::Bad => "✗ ",
            _ => "",
        };
        wrap::flow(&[(glyph, theme::style(*tone)), (words, theme::style(*tone))], usize::from(footer.width) - 2)
    };
    let (result, notes) = notice.split_at(notice.len().min(1));
    let (mut bottom, mut room) = (footer.bottom(), NOTICE_ROWS);
    for part in [result, notes] {
        let rows: Vec<Line> = part.iter().flat_map(wrapped).collect();
        let height = rows.len().min(room);
        (bottom, room) = (bottom - height as u16, room - height);
        let area = Rect { y: bottom, height: height as u16, ..footer };
        frame.render_widget(Clear, area);
        paint::clipped(frame, rows, Rect { x: area.x + 1, width: area.width - 1, ..area });
    }
}

struct Hint {
    keys: String,
    word: &'static str,
    rank: u8,
}

/// The keys that work now, after the filter if one is being typed.
pub struct Footer {
    filter: Option<String>,
    hints: Vec<Hint>,
}

impl Footer {
    pub fn with(hints: &[(&str, &'static str)]) -> Self {
        let hints = hints.iter().map(|&(keys, word)| Hint { keys: keys.to_owned(), word, rank: 2 }).collect();
        Self { filter: None, hints }
    }

    pub fn filter(typed: &str) -> Self {
        Self {
            filter: Some(typed.to_owned()), ..Self::with(&[("↑↓", "move"), ("enter", "done"), ("esc", "clear")])
        }
    }

    pub fn add(&mut self, keys: String, word: &'static str, rank: u8) {
        if keys.is_empty() || word.is_empty() || self.hints.iter().any(|earlier| earlier.keys == keys) {
            return;
        }
        match self.hints.last_mut() {
            Some(last) if last.word == word => last.keys.extend([if keys.width() > 1 { "/" } else { "" }, &keys]),
            _ => self.hints.push(Hint { keys, word, rank }),
        }
    }

    pub fn draw(self, frame: &mut Frame, area: Rect) {
        let (mut line, mut hints, width) = (Line::from(" "), self.hints, usize::from(area.width));
        if let Some(filter) = self.filter {
            line += span(format!("/{}", text::shorten(&filter, width - 4)), Tone::Strong);
            frame.set_cursor_position((area.x + line.width() as u16, area.y));
            line += "    ".into();
        }
        hints.sort_by_key(|hint| matches!(hint.word, "help" | "quit"));
        // Whole hints go, the least useful first.
        let needed = |hints: &[Hint]| hints.iter().map(|hint| hint.keys.width() + hint.word.width() + 3).sum::<usize>();
        while line.width() + needed(&hints) > width + 2 {
            let Some(least) = (0..hints.len()).max_by_key(|&at| hints[at].rank) else { break };
            hints.remove(least);
        }
        for hint in hints {
            line.extend([span(hint.keys, Tone::Title), span(format!(" {}  ", hint.word), Tone::Dim)]);
        }
        frame.render_widget(line, area);
    }
}
