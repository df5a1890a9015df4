//! Drawing the form's box.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::fields::{Fields, Stop};
use crate::plans::entry::CATEGORIES;
use crate::plans::plan::Plan;
use crate::plans::validate::{Fault, Field};
use crate::text;
use crate::text::doc::Tone;
use crate::tui::widgets::input::Input;
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::theme::{self, span};
use crate::tui::widgets::{layout, wrap};

const LABEL_WIDTH: u16 = 12;
const SEQ_WIDTH: u16 = 8;
const SECTION_WIDTH: u16 = 24;
/// What Finding and Proposal each start with, where there is room.
const PROSE_ROWS: u16 = 6;

/// What the box shows.
pub struct View<'a> {
    pub title: String,
    pub plan: &'a Plan,
    pub fields: &'a Fields,
    pub faults: Vec<&'a Fault>,
    /// The lines under the fields, the most pressing first.
    pub notices: Vec<(String, Tone)>,
    pub completions: Vec<String>,
    pub likely_category: Option<&'a str>,
}

impl View<'_> {
    fn fault(&self, field: Field) -> Option<&str> {
        self.faults.iter().find(|fault| fault.field == field).map(|fault| fault.message.as_str())
    }

    /// The rows of each field, and of the notices under them.
    fn rows(&self, inner: Rect, notices: usize) -> ([Rect; 5], Rect) {
        // In a very small window the picker shows one category at a time, to leave room for notices.
        let is_open = self.fields.focus == Stop::Field(Field::Category) && inner.height >= 12;
        let picker = if is_open { CATEGORIES.len() as u16 } else { 1 };
        let notices = (notices as u16).min(inner.height.saturating_sub(picker + 4)).min(4);
        // In a tall window the fields stay together, and each grows with its text.
        let prose = |field: Field| {
            let needed =
                self.fields.input(field).map_or(0, |input| input.height(inner.width.saturating_sub(LABEL_WIDTH)));
            (needed + 2).max(PROSE_ROWS)
        };
        let height = inner.height.min(picker + 2 + 2 * prose(Field::Finding).max(prose(Field::Proposal)) + notices);
        let [category, seq, section, finding, proposal, notices] =
            Layout::vertical([Length(picker), Length(1), Length(1), Fill(1), Fill(1), Length(notices)])
                .areas(Rect { height, ..inner });
        ([category, seq, section, finding, proposal], notices)
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let (inner, focus) = (layout::inside(area), self.fields.focus);
        paint::boxed(frame, area, &self.title, "", Focus::Here);
        let wrapped = |(words, tone): &(String, Tone)| wrap::flow(&[(words, theme::style(*tone))], inner.width.into());
        let notices: Vec<Line> = self.notices.iter().flat_map(wrapped).collect();
        let (rows, notice_rows) = self.rows(inner, notices.len());
        for (field, row) in Field::ALL.into_iter().zip(rows) {
            let [label, content] = Layout::horizontal([Length(LABEL_WIDTH), Fill(1)]).areas(row);
            let (pointer, tone) = if focus == Stop::Field(field) { ("▸", Tone::Title) } else { (" ", Tone::Dim) };
            let tone = if self.fault(field).is_some() { Tone::Bad } else { tone };
            frame.render_widget(span(format!("{pointer} {}", field.label()), tone), label);
            match (field, self.fields.input(field)) {
                (_, None) => self.categories(frame, content),
                (Field::Seq | Field::Section, Some(input)) => self.anchor(frame, field, input, content),
                (_, Some(input)) => self.prose(frame, field, input, content),
            }
        }
        paint::clipped(frame, notices, notice_rows);
        let buttons = [("Save", Stop::Save), ("Discard", Stop::Discard)];
        paint::buttons(frame, &buttons.map(|(label, stop)| (label, Focus::when(focus == stop))), area);
    }

    fn input(&self, frame: &mut Frame, field: Field, input: &Input, area: Rect) {
        if self.fields.focus == Stop::Field(field) { input.draw_focused(frame, area) } else { input.draw(frame, area) }
    }

    fn prose(&self, frame: &mut Frame, field: Field, input: &Input, area: Rect) {
        self.input(frame, field, input, area);
        let prompt = match field {
            _ if !input.is_empty() => return,
            Field::Finding => "What happened, and why?",
            _ => "What could a later version of the method do?",
        };
        paint::wrapped(frame, prompt, Tone::Dim, area);
    }

    /// All seven where there are rows for them; otherwise the chosen one.
    fn categories(&self, frame: &mut Frame, area: Rect) {
        let (is_open, chosen) = (area.height > 1, &self.fields.category);
        if !is_open && chosen.is_empty() {
            return paint::wrapped(frame, "not picked yet", Tone::Dim, area);
        }
        let shown = (1..).zip(&CATEGORIES).filter(|(_, category)| is_open || category.name() == chosen);
        for ((number, category), row) in shown.zip(area.rows()) {
            let name = format!("{number} {:<20}", category.name());
            let name = match (is_open, category.name() == chosen) {
                (true, true) => Span::styled(format!("● {name}"), theme::bar()),
                (true, false) => span(format!("○ {name}"), Tone::Plain),
                (false, _) => span(name, Tone::Strong),
            };
            let likely = if is_open && self.likely_category == Some(category.name()) { " ← likely" } else { "" };
            let likely = span(likely, Tone::Accent);
            let room = usize::from(area.width).saturating_sub(name.width() + likely.width() + 1);
            let meaning = span(format!(" {}", text::shorten(category.meaning(), room)), Tone::Dim);
            frame.render_widget(Line::from(vec![name, meaning, likely]), row);
        }
    }

    fn anchor(&self, frame: &mut Frame, field: Field, input: &Input, area: Rect) {
        let width = if field == Field::Seq { SEQ_WIDTH } else { SECTION_WIDTH.min(area.width / 3) };
        let [typed, _, verdict] = Layout::horizontal([Length(width), Length(1), Fill(1)]).areas(area);
        self.input(frame, field, input, typed);
        frame.buffer_mut().set_style(typed, Style::new().underlined());
        let (words, tone) = match (self.fault(field), field, self.fields.event(self.plan)) {
            (Some(fault), ..) => (format!("✗ {fault}"), Tone::Bad),
            (None, Field::Seq, Some(event)) => (
                format!("✓ {}", text::join([event.task.as_deref().unwrap_or(""), &event.summary_with_error()], " · ")),
                Tone::Good,
            ),
            (None, Field::Seq, None) => ("optional: an event of the journal".to_owned(), Tone::Dim),
            _ if self.completions.iter().any(|section| *section != input.text()) => {
                (self.completions.join(" · "), Tone::Dim)
            }
            _ if input.is_empty() => ("optional: a heading, such as Validation".to_owned(), Tone::Dim),
            _ => match self.fields.intended_section(self.plan, &[]) {
                Some(heading) => (format!("nearly the heading {heading}"), Tone::Caution),
                None => ("✓".to_owned(), Tone::Good),
            },
        };
        frame.render_widget(span(text::shorten(&words, verdict.width.into()), tone), verdict);
    }
}
