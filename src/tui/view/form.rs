//! The form for a learning.

use ratatui::layout::{
    Constraint::{Fill, Length},
    Layout, Rect,
};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::parts::Painter;
use crate::plans::learning::CATEGORIES;
use crate::plans::validate::Field;
use crate::text;
use crate::text::doc::Tone;
use crate::tui::app::form::{Focus, Form};
use crate::tui::app::input::Input;
use crate::tui::app::layout::{LABEL_WIDTH, form_rows, inside};
use crate::tui::app::wrap::{self, Spans};

const SEQ_WIDTH: u16 = 8;
const SECTION_WIDTH: u16 = 24;

impl Painter<'_, '_> {
    pub fn form(&mut self, form: &Form, area: Rect) {
        self.boxed(area, &form.title(), "", true);
        let notices: Vec<Spans> = self
            .app
            .form_notices(form)
            .iter()
            .flat_map(|(words, tone)| wrap::flow(&[(words, *tone)], inside(area).width.into()))
            .collect();
        let (fields, notice_rows) = form_rows(area, form.focus, notices.len());
        for (field, row) in Field::ALL.into_iter().zip(fields) {
            let has_focus = form.focus == Focus::Field(field);
            let [label, content] = Layout::horizontal([Length(LABEL_WIDTH), Fill(1)]).areas(row);
            let tone = if form.fault(field).is_some() {
                Tone::Bad
            } else if has_focus {
                Tone::Title
            } else {
                Tone::Dim
            };
            self.frame.render_widget(
                self.span(format!("{}{}", if has_focus { "▸ " } else { "  " }, field.label()), tone),
                label,
            );
            match (field, form.input(field)) {
                (_, None) => self.categories(form, content, content.height > 1),
                (Field::Seq | Field::Section, Some(input)) => self.anchor_field(form, field, input, content),
                (_, Some(input)) => {
                    self.input(input, content, has_focus);
                    if input.area.is_empty() {
                        self.wrapped(
                            if field == Field::Finding {
                                "What happened, and why?"
                            } else {
                                "What could a later version of the method do?"
                            },
                            Tone::Dim,
                            content,
                        );
                    }
                }
            }
        }
        self.clipped(notices, notice_rows);
        let buttons = vec![
            " ".into(),
            self.button("Save", form.focus == Focus::Save),
            " ".into(),
            self.button("Discard", form.focus == Focus::Discard),
            " ".into(),
        ];
        self.on_bottom_border(Line::from(buttons), area);
    }

    /// All seven while the picker has the keys; otherwise the chosen one.
    fn categories(&mut self, form: &Form, area: Rect, is_open: bool) {
        let mut rows = area.rows();
        for (number, category) in
            (1..).zip(&CATEGORIES).filter(|(_, category)| is_open || category.name == form.category)
        {
            let is_chosen = category.name == form.category;
            let name = format!(
                "{}{number} {:<20}",
                if !is_open {
                    ""
                } else if is_chosen {
                    "● "
                } else {
                    "○ "
                },
                category.name
            );
            let name = if is_open && is_chosen {
                Span::styled(name, self.theme.bar())
            } else {
                self.span(name, if is_chosen { Tone::Strong } else { Tone::Plain })
            };
            let suggestion = if is_open && form.suggested == Some(category.name) { " ← likely" } else { "" };
            let room = usize::from(area.width).saturating_sub(name.width() + 1);
            let meaning = text::shorten(category.meaning, room);
            let suggestion = if meaning.len() + suggestion.chars().count() <= room { suggestion } else { "" };
            self.frame.render_widget(
                Line::from(vec![
                    name,
                    self.span(format!(" {meaning}"), Tone::Dim),
                    self.span(suggestion, Tone::Accent),
                ]),
                rows.next().unwrap_or_default(),
            );
        }
    }

    fn anchor_field(&mut self, form: &Form, field: Field, input: &Input, area: Rect) {
        let (has_focus, is_empty) = (form.focus == Focus::Field(field), input.area.is_empty());
        let [typed, _, verdict] = Layout::horizontal([
            Length(if field == Field::Seq { SEQ_WIDTH } else { SECTION_WIDTH.min(area.width / 3) }),
            Length(1),
            Fill(1),
        ])
        .areas(area);
        self.input(input, typed, has_focus);
        self.frame.buffer_mut().set_style(typed, Style::new().underlined());
        let completions =
            if has_focus && field == Field::Section { self.app.section_completions(form) } else { Vec::new() };
        let (words, tone) = match (form.fault(field), field) {
            (Some(fault), _) => (format!("✗ {fault}"), Tone::Bad),
            (None, Field::Seq) => {
                form.anchored_event().map_or(("optional: an event of the journal".to_owned(), Tone::Dim), |event| {
                    (format!("✓ {event}"), Tone::Good)
                })
            }
            _ if completions.iter().any(|section| *section != input.text()) => (completions.join(" · "), Tone::Dim),
            _ if is_empty => ("optional: a heading, such as Validation".to_owned(), Tone::Dim),
            _ => ("✓".to_owned(), Tone::Good),
        };
        self.frame.render_widget(self.span(text::shorten(&words, verdict.width.into()), tone), verdict);
    }

    pub fn input(&mut self, input: &Input, area: Rect, has_focus: bool) {
        // A field without the keys shows how its text begins, wherever its caret was left.
        if !has_focus {
            return self.wrapped(&input.text(), Tone::Plain, area);
        }
        self.frame.render_widget(&input.area, area);
        if let Some(caret) = input.area.rendered_cursor_position() {
            self.frame.set_cursor_position(caret);
        }
    }

    pub fn button(&self, label: &str, has_focus: bool) -> Span<'static> {
        if has_focus {
            Span::styled(format!("[▸{label} ]"), self.theme.bar())
        } else {
            self.span(format!("[ {label} ]"), Tone::Strong)
        }
    }
}
