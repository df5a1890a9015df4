//! What the app says about itself: the help, the footer's hints, warnings and the empty workspace.

use super::dialog::Dialog;
use super::form::Focus;
use super::keys::{Action, BINDINGS, Scope};
use super::{App, Loading};
use crate::files::place::path_label;
use crate::plans::validate::Field;
use crate::report::Level;
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};

/// A draft with no row of its own is marked on the key that opens it.
const DRAFT: &str = "✎ draft";
const MARKS: [(&str, &str); 9] = [
    ("? !", "a candidate from a transcript; ! is a sure one"),
    ("★", "pinned"),
    ("×2", "said twice, or failed twice"),
    ("dim", "left out of the report at this level"),
    ("✓", "curated"),
    ("–", "dismissed or retired"),
    ("●", "marked, to be dismissed together"),
    ("✎", "has a draft"),
    ("✗", "its id is used twice"),
];

/// The keys of the screen in front come first.
pub(super) fn keys(app: &App) -> Doc {
    let mut doc = Doc::default();
    let mut scopes = Scope::ALL;
    scopes.sort_by_key(|scope| !app.scopes().contains(scope));
    for scope in scopes {
        doc.heading(scope.title());
        for binding in BINDINGS.iter().filter(|binding| binding.scope == scope) {
            doc.push(Shape::Key, binding.help).lead(app.setup.keymap.labels(binding.action));
        }
    }
    doc.heading("Levels");
    for level in Level::ALL {
        doc.push(Shape::Key, level.meaning())
            .lead(format!("{level} {}", level.name()))
            .meta(format!("about {} tokens", text::thousands(level.size())));
    }
    doc.heading("Marks");
    for (mark, meaning) in MARKS {
        doc.push(Shape::Key, meaning).lead(mark);
    }
    doc
}

pub(super) fn warnings(app: &App) -> Doc {
    let mut doc = Doc::default();
    for warning in app.warnings() {
        doc.bullet(warning.place.label(&app.snapshot.root)).tone(Tone::Strong);
        doc.text(&warning.message).depth(1);
    }
    if doc.paras.is_empty() {
        doc.text("None: all that was read is in good order.");
    }
    doc.remark("For speed, only the lines needed are parsed. `dwp-tui doctor` parses everything.");
    doc
}

pub(super) fn empty_workspace(app: &App) -> Doc {
    let mut doc = Doc::default();
    if app.loading != Loading::Done {
        doc.remark("Looking for conversations…");
        return doc;
    }
    doc.text("This workspace has no audit trail, plan or agent conversation so far. They will appear here as they are written.");
    doc.text("To look around a made-up workspace, run  dwp-tui --demo").tone(Tone::Accent);
    doc.subheading("Where it looked");
    for searched in &app.snapshot.searched {
        doc.field(searched.source.name(), path_label(&searched.path, &app.snapshot.root));
    }
    doc
}

pub struct Hint {
    pub keys: String,
    pub word: &'static str,
    pub rank: u8,
}

impl App {
    /// What works now, by the same test that dispatch uses.
    pub fn hints(&self) -> Vec<Hint> {
        let fixed = |keys: &str, word: &'static str| Hint { keys: keys.to_owned(), word, rank: 2 };
        if self.filtering {
            return vec![fixed("↑↓", "move"), fixed("enter", "done"), fixed("esc", "clear")];
        }
        let mut hints: Vec<Hint> = match self.form.as_ref().map(|form| form.focus) {
            Some(Focus::Field(Field::Seq)) => vec![fixed("↑↓", "event")],
            Some(Focus::Field(Field::Section)) => vec![fixed("↑↓", "choose"), fixed("→", "complete")],
            Some(Focus::Save | Focus::Discard) => vec![fixed("enter", "press")],
            _ => Vec::new(),
        };
        let offered = BINDINGS.iter().filter(|binding| {
            !binding.hint.is_empty()
                && (self.scopes().contains(&binding.scope) || self.acts_through_dialog(binding.action))
                && self.objection(binding.action).is_none()
        });
        for binding in offered {
            let word = match (&self.dialog, binding.action) {
                (Some(Dialog::Picker(picker)), Action::Accept) => picker.verb,
                (Some(Dialog::Question { .. }), Action::Accept) => "yes",
                (Some(Dialog::Question { .. }), Action::Close) => "no",
                (Some(Dialog::Reader { .. }), Action::Accept) => continue,
                (_, Action::SetAside)
                    if self.recover.list.selected().is_some_and(|correction| correction.status.stands()) =>
                {
                    "retire"
                }
                (_, Action::NewCorrection) if self.wording_draft(None).is_some() => DRAFT,
                (_, Action::NewLearning)
                    if self
                        .triage
                        .plan
                        .as_ref()
                        .is_some_and(|plan| self.draft(plan, &self.loose_origin(plan)).is_some()) =>
                {
                    DRAFT
                }
                _ => binding.hint,
            };
            let keys = self.setup.keymap.label(binding.action);
            match hints.last_mut() {
                _ if keys.is_empty() => {}
                Some(last) if last.word == word => {
                    last.keys.extend([if keys.chars().count() > 1 { "/" } else { "" }, &keys])
                }
                _ => hints.push(Hint { keys, word, rank: if word == DRAFT { 1 } else { binding.rank } }),
            }
        }
        hints.sort_by_key(|hint| matches!(hint.word, "help" | "quit"));
        hints
    }
}
