//! The app. Each screen owns its state, actions and drawing; `screen` says what they have in common.

mod app;
mod background;
mod bars;
mod conversations;
mod corrections;
mod dialogs;
mod drafting_run;
mod drafts;
mod effect;
mod fetch;
mod guard_form;
mod help;
mod keys;
mod learning_form;
mod learnings;
mod plan_picker;
mod reader;
mod recover;
mod rules;
mod runtime;
mod screen;
mod stack;
mod tabs;
#[cfg(test)]
mod tests;
mod triage;
mod undo;
mod widgets;
mod wording_form;

pub use self::runtime::{is_available, open, prepare_for_failure};
pub use self::tabs::key_reference;
