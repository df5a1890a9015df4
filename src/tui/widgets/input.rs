//! A text field.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use tui_textarea::{CursorMove, CursorRenderMode, TextArea, WrapMode};
use unicode_segmentation::UnicodeSegmentation;

use super::{paint, wrap};
use crate::text;
use crate::text::doc::Tone;
use crate::tui::keys::{Key, typed};

#[derive(Debug)]
pub struct Input {
    area: TextArea<'static>,
    is_prose: bool,
}

impl Input {
    pub fn line(content: &str) -> Self {
        Self::new(content, false)
    }

    pub fn prose(content: &str) -> Self {
        Self::new(content, true)
    }

    fn new(content: &str, is_prose: bool) -> Self {
        let mut area = TextArea::new(text::clean(content).split('\n').map(str::to_owned).collect());
        area.set_wrap_mode(if is_prose { WrapMode::Word } else { WrapMode::None });
        area.set_cursor_line_style(Style::new());
        // The terminal's own cursor marks the caret, which is where an input method looks for it.
        area.set_cursor_render_mode(CursorRenderMode::Hidden);
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        Self { area, is_prose }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    /// What it held goes to the field's clipboard, for Ctrl-Y.
    pub fn replace(&mut self, content: &str) {
        self.area.select_all();
        self.area.cut();
        self.paste(content);
    }

    pub fn paste(&mut self, pasted: &str) {
        let cleaned = text::clean(pasted);
        self.area.insert_str(if self.is_prose { cleaned.into_owned() } else { text::collapse(&cleaned) });
    }

    pub fn key(&mut self, key: KeyEvent) {
        let is_newline = key.code == KeyCode::Enter
            || key.modifiers == KeyModifiers::CONTROL && matches!(key.code, KeyCode::Char('j' | 'm'));
        match typed(key) {
            Some(c) => self.area.insert_char(c),
            None if is_newline && self.is_prose => self.area.insert_newline(),
            None if is_newline || matches!(key.code, KeyCode::Char(c) if text::is_control(c)) => {}
            None if Key::from(key) == Key(KeyCode::Char('u'), KeyModifiers::CONTROL) => {
                _ = self.area.delete_line_by_head()
            }
            None => (0..self.characters_crossed(key)).for_each(|_| _ = self.area.input(key)),
        }
    }

    /// The text area counts in characters, and a user in graphemes.
    fn characters_crossed(&self, key: KeyEvent) -> usize {
        let (row, column) = self.area.cursor();
        let line = &self.area.lines()[row];
        let (before, after) = line.split_at(line.char_indices().nth(column).map_or(line.len(), |(at, _)| at));
        let grapheme = match key.code {
            _ if !key.modifiers.is_empty() || self.area.is_selecting() => None,
            KeyCode::Backspace | KeyCode::Left => before.graphemes(true).next_back(),
            KeyCode::Delete | KeyCode::Right => after.graphemes(true).next(),
            _ => None,
        };
        grapheme.map_or(1, |grapheme| grapheme.chars().count())
    }

    /// About how many rows it needs at that width.
    pub fn height(&self, width: u16) -> u16 {
        let text = self.text();
        wrap::flow(&[(&text[..text.floor_char_boundary(4096)], Style::new())], width.into()).len() as u16
    }

    pub fn is_empty(&self) -> bool {
        self.area.is_empty()
    }

    /// Draws it with the caret in it.
    pub fn draw_focused(&self, frame: &mut Frame, area: Rect) {
        frame.render_widget(&self.area, area);
        if let Some(caret) = self.area.rendered_cursor_position() {
            frame.set_cursor_position(caret);
        }
    }

    /// Draws how its text begins, wherever its caret was left.
    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        paint::wrapped(frame, &self.text(), Tone::Plain, area);
    }

    pub fn is_at_end(&self) -> bool {
        let (row, column) = self.area.cursor();
        row + 1 == self.area.lines().len() && column == self.area.lines()[row].chars().count()
    }
}
