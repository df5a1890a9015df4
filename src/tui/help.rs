//! What the app says about itself: the help and the warnings.

use super::keys::{Group, Key};
use super::screen::Ui;
use super::tabs;
use crate::report::Level;
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};

const MARKS: [(&str, &str); 12] = [
    ("✓", "a rule that stands; curated friction; a proposal that is done"),
    ("? !", "a candidate: a message that looks like a correction; ! is a surer one"),
    ("+", "a suggestion: something that might be worth a rule"),
    ("! ×3 since", "a rule that you had to say three more times; the Rules tab counts these"),
    ("AGENTS.md", "the rule is in that instruction file"),
    ("★", "pinned"),
    ("×2", "said twice, or failed twice"),
    ("↻", "friction that an earlier plan had too; a lesson that came back"),
    ("– dim", "dismissed, retired or rejected; left out of the report at this level"),
    ("●", "marked, to be decided on together"),
    ("✎", "has a draft"),
    ("✗", "its id is used twice"),
];

fn list_keys(doc: &mut Doc, group: Group, beside: &[Group], ui: &Ui) {
    doc.heading(group.title);
    for command in group.commands() {
        let keys = text::join(ui.setup.keymap.working_keys(beside, command).iter().map(Key::to_string), " ");
        doc.push(Shape::Key, command.binding().help).lead(if keys.is_empty() { "(no key)".to_owned() } else { keys });
    }
}

/// The keys that are `in_force` come first, and those of other screens last.
pub fn keys(in_force: &[Group], ui: &Ui) -> Doc {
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
