//! The one list of tabs, and the one list of every screen's keys.

use super::keys::Group;
use super::screen::{Setup, Tab};
use super::{
    conversations, corrections, dialogs, guard_form, learning_form, learnings, reader, recover, rules, triage,
    wording_form,
};

/// In the order of `Tab`.
pub fn all(setup: &Setup) -> Vec<Box<dyn Tab>> {
    vec![
        Box::new(recover::Recover::at(setup.config.level)),
        Box::new(triage::Triage::default()),
        Box::new(learnings::Learnings::default()),
        Box::new(rules::Rules::default()),
        Box::new(conversations::Conversations::default()),
    ]
}

/// Each set of keys that are in force together. A key that is not listed here does not work.
pub const KEYS: &[&[Group]] = &[
    recover::KEYS,
    rules::KEYS,
    corrections::MESSAGES_KEYS,
    conversations::KEYS,
    reader::KEYS,
    triage::KEYS,
    learnings::KEYS,
    wording_form::KEYS,
    guard_form::KEYS,
    learning_form::KEYS,
    dialogs::KEYS,
];

/// Every group once: each screen's own, and then those that screens share.
pub fn groups() -> Vec<Group> {
    let all = || KEYS.iter().flat_map(|groups| groups.iter());
    let mut groups: Vec<Group> = Vec::new();
    for group in all() {
        if groups.iter().all(|known| known.title != group.title) {
            groups.push(*group);
        }
    }
    groups.sort_by_key(|group| all().filter(|other| other.title == group.title).count() > 2);
    groups
}

/// For the manual: each group's title, and each action's keys, name and help.
pub fn key_reference() -> Vec<(&'static str, Vec<[&'static str; 3]>)> {
    let rows = |group: Group| group.bindings.iter().map(|binding| [binding.keys, binding.name, binding.help]).collect();
    groups().into_iter().map(|group| (group.title, rows(group))).collect()
}
