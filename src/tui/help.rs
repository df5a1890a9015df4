//! What the app says about itself: the help and the warnings.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::keys::{Actions, Command, Dialog, Group, Key, Moving};
use super::screen::{Offer, Parts, Screen, Ui};
use super::tabs;
use super::widgets::list::Cursor;
use super::widgets::paint::{self, Focus};
use super::widgets::pane::Pane;
use crate::report::Level;
use crate::text;
use crate::text::doc::{Doc, Para, Shape, Tone};
use crate::text::filter::Filter;

const MARKS: [(&str, &str); 14] = [
    ("✓", "a rule that stands; curated friction; a proposal that is done"),
    ("? !", "a candidate: a message that looks like a correction; ! is a surer one"),
    ("+", "a suggestion: something that might be worth a rule"),
    ("! ×3 since", "a rule that you had to say three more times; the Rules tab counts these"),
    ("AGENTS.md", "the rule is in that instruction file"),
    ("◆ ◇", "has a guard; was drafted with a guard that is not kept yet"),
    ("○", "a rule that no agent loads: promote it, or install the hook"),
    ("★", "pinned"),
    ("×2", "said twice, or failed twice"),
    ("↻", "friction that an earlier plan had too; a lesson that came back"),
    ("– dim", "dismissed, retired or rejected; left out of the report at this level"),
    ("●", "marked, to be decided on together"),
    ("✎", "has a draft"),
    ("✗", "its id is used twice"),
];

/// The help, which can be filtered.
pub struct Help {
    whole: Doc,
    /// It holds only the filter. The pane does the moving.
    cursor: Cursor,
    pane: Pane,
}

impl Help {
    pub fn new(in_force: &[Group], ui: &Ui) -> Self {
        Self { whole: keys(in_force, ui), cursor: Cursor::default(), pane: Pane::default() }
    }

    /// The rows that match, each under its heading. A heading's words count for all its rows.
    fn filtered(&self) -> Doc {
        let (filter, mut doc) = (Filter::new(&self.cursor.filter), Doc::default());
        for section in self.whole.paras.chunk_by(|_, next| next.shape != Shape::Heading) {
            let matches = |row: &&Para| filter.matches(&[&section[0].text, &row.lead, &row.text]);
            let mut rows = section[1..].iter().filter(matches).peekable();
            if rows.peek().is_some() {
                doc.paras.extend(std::iter::once(&section[0]).chain(rows).cloned());
            }
        }
        doc
    }
}

impl Screen for Help {
    fn keys(&self) -> &'static [Group] {
        &[Dialog::GROUP, Moving::GROUP]
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match (command.of(), command.of()) {
            (Some(Dialog::Accept), _) => Offer::As(""),
            (Some(Dialog::Close), _) if !self.cursor.filter.is_empty() => Offer::As("clear"),
            (_, Some(Moving::Filter)) => Offer::Urged("filter"),
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        if command.is(Dialog::Close) && !self.cursor.filter.is_empty() {
            self.cursor.filter.clear()
        } else {
            ui.close()
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        let (mut doc, filter) = (self.filtered(), &self.cursor.filter);
        if doc.paras.is_empty() {
            doc.remark(ui.nothing_matches(filter));
        }
        self.pane.show(if filter.is_empty() { "Help".to_owned() } else { format!("Help · /{filter}") }, doc);
    }

    fn parts(&mut self) -> Parts<'_> {
        Parts { cursor: Some(&mut self.cursor), pane: Some(&mut self.pane), ..Parts::default() }
    }

    fn is_dialog(&self) -> bool {
        true
    }

    /// It keeps its full height, so that the rows do not jump while the filter is typed.
    fn draw(&mut self, frame: &mut Frame, body: Rect, _: &Ui) {
        let area = paint::make_room_for_dialog(frame, body, body.height);
        self.pane.draw(frame, area, Focus::Here);
    }
}

fn list_keys(doc: &mut Doc, group: Group, beside: &[Group], ui: &Ui) {
    doc.heading(group.title);
    for command in group.commands() {
        let keys = text::join(ui.setup.keymap.working_keys(beside, command).iter().map(Key::to_string), " ");
        doc.push(Shape::Key, command.binding().help).lead(if keys.is_empty() { "(no key)".to_owned() } else { keys });
    }
}

/// The keys that are `in_force` come first, and those of other screens last.
fn keys(in_force: &[Group], ui: &Ui) -> Doc {
    let mut doc = Doc::default();
    in_force.iter().for_each(|group| list_keys(&mut doc, *group, in_force, ui));
    doc.heading("Marks");
    for (mark, meaning) in MARKS {
        doc.push(Shape::Key, meaning).lead(mark);
    }
    doc.heading("Levels of the report");
    for level in Level::ALL {
        doc.push(Shape::Key, level.meaning())
            .lead(format!("{level} {}", level.name()))
            .meta(format!("about {} tokens", text::thousands(level.size())));
    }
    for group in tabs::groups().into_iter().filter(|group| in_force.iter().all(|own| own.title != group.title)) {
        list_keys(&mut doc, group, &[group], ui);
    }
    doc
}

pub fn warnings(ui: &Ui) -> Doc {
    let mut doc = Doc::default();
    for warning in ui.warnings() {
        doc.bullet(warning.place.label(&ui.snapshot.root)).tone(Tone::Strong);
        doc.text(&warning.message).depth(1);
    }
    for problem in ui.problems() {
        doc.bullet(ui.explain(problem));
    }
    if doc.paras.is_empty() {
        doc.text("None: all that was read is in good order.");
    }
    doc.remark("For speed, only the lines needed are parsed. `dwp-tui doctor` parses everything.")
        .inline_markdown()
        .gap_above = true;
    doc
}
