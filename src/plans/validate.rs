//! The one judge of a learning, for the form, `learn add` and `check`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use unicode_width::UnicodeWidthStr;

use super::learning::{CATEGORIES, Draft, Lesson, category_index};
use super::plan::Plan;
use super::schema::{SECTION_LIMIT, is_section};
use crate::text;
use crate::text::mask::{self, ascii_pattern};
use crate::text::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Category,
    Seq,
    Section,
    Finding,
    Proposal,
}

impl Field {
    pub const ALL: [Self; 5] = [Self::Category, Self::Seq, Self::Section, Self::Finding, Self::Proposal];

    pub fn label(self) -> &'static str {
        match self {
            Self::Category => "Category",
            Self::Seq => "Seq",
            Self::Section => "Section",
            Self::Finding => "Finding",
            Self::Proposal => "Proposal",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub field: Field,
    pub message: String,
}

impl Fault {
    pub fn describe(&self) -> String {
        format!("{}: {}", self.field.label().to_lowercase(), self.message)
    }
}

pub fn refusal(faults: &[Fault]) -> Problem {
    Problem::new(text::join(faults.iter().map(Fault::describe), "; "), "Nothing was saved.")
}

/// The lesson that `draft` spells, or its faults in field order. Without a plan, any seq passes.
/// `private_names` are this machine's, its user's, and the path of their home.
pub fn validate(draft: &Draft, plan: Option<&Plan>, private_names: &[String]) -> Result<Lesson, Vec<Fault>> {
    let seq = seq(&draft.seq, plan);
    let section = draft.section.trim();
    let messages = [
        category_fault(&draft.category),
        seq.clone().err(),
        section_fault(section, private_names),
        prose_fault(&draft.finding, "say what happened", private_names),
        prose_fault(&draft.proposal, "say what could be done about it", private_names),
    ];
    let faults: Vec<Fault> = Field::ALL
        .into_iter()
        .zip(messages)
        .filter_map(|(field, message)| Some(Fault { field, message: message? }))
        .collect();
    if !faults.is_empty() {
        return Err(faults);
    }
    Ok(Lesson {
        category: draft.category.clone(),
        seq: seq.unwrap_or_default(),
        section: (!section.is_empty()).then(|| section.to_owned()),
        finding: draft.finding.trim().to_owned(),
        proposal: draft.proposal.trim().to_owned(),
    })
}

fn category_fault(name: &str) -> Option<String> {
    category_index(name)
        .is_none()
        .then(|| format!("choose one of {}", text::join(CATEGORIES.map(|category| category.name), ", ")))
}

/// The number in a Seq field, which may be written `#14`.
pub fn seq_number(typed: &str) -> Option<u64> {
    typed.trim().trim_start_matches('#').parse().ok().filter(|&seq| seq > 0)
}

pub fn seq(typed: &str, plan: Option<&Plan>) -> Result<Option<u64>, String> {
    if typed.trim().is_empty() {
        return Ok(None);
    }
    let seq = seq_number(typed).ok_or("an event's number, from 1 up")?;
    let Some((plan, Err(at))) = plan.map(|plan| (plan, plan.position(seq))) else { return Ok(Some(seq)) };
    let nearest = plan.events.iter().take(at + 1).skip(at.saturating_sub(1)).map(|event| format!("#{}", event.seq));
    match text::join(nearest, " and ") {
        none if none.is_empty() => Err(format!("no event #{seq}: the journal is empty")),
        nearest => Err(format!("no event #{seq} in the journal; nearest: {nearest}")),
    }
}

fn section_fault(section: &str, private_names: &[String]) -> Option<String> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        ascii_pattern(
            r"(?x) \w@\w | \blocalhost\b | \w\.(?:com|org|net|io|dev|local|internal|lan|corp|cloud|edu|gov)(?:$|[^\w.]) | \b(?:\d{3}\.\d+|10\.0)\.\d+\.\d+\b",
        )
    });
    let length = section.chars().count();
    if length > SECTION_LIMIT {
        Some(format!("{length} characters; the most is {SECTION_LIMIT}"))
    } else if length > 0 && !is_section(section) {
        Some("no slashes: name a section, not a path".to_owned())
    } else if section.contains(|c| c == '\n' || text::is_control(c)) {
        Some("one line, without control characters".to_owned())
    } else if !mask::secrets(section).is_empty() {
        Some("holds a secret".to_owned())
    } else if ADDRESS.is_match(section.as_bytes()) || private_names.iter().any(|name| mentions(section, name)) {
        Some("no host or user names: name a section".to_owned())
    } else {
        None
    }
}

fn mentions(section: &str, name: &str) -> bool {
    // An account may be called by an ordinary word, which "Root cause" is free to use.
    const ORDINARY: [&str; 14] = [
        "root", "user", "admin", "home", "dev", "test", "build", "runner", "agent", "app", "node", "work", "sandbox",
        "default",
    ];
    let (section, name) = (section.to_lowercase(), name.to_lowercase());
    let is_whole_word = |(at, _): (usize, &str)| {
        !section[..at].ends_with(char::is_alphanumeric)
            && !section[at + name.len()..].starts_with(char::is_alphanumeric)
    };
    !name.is_empty() && section == name
        || name.len() > 2 && !ORDINARY.contains(&name.as_str()) && section.match_indices(&name).any(is_whole_word)
}

fn prose_fault(prose: &str, if_blank: &str, private_names: &[String]) -> Option<String> {
    let shown = text::clean(prose);
    if shown.trim().width() == 0 {
        return Some(format!("blank: {if_blank}"));
    }
    // A pasted colour code can split a secret, or hold one.
    privacy_fault(prose, private_names).or_else(|| (shown != prose).then(|| privacy_fault(&shown, private_names))?)
}

fn privacy_fault(prose: &str, private_names: &[String]) -> Option<String> {
    static USER_PATH: LazyLock<Regex> = LazyLock::new(|| {
        ascii_pattern(
            r"(?:^|[^\w.~-]|\s-[A-Za-z])(?<path>/(?:home|Users|var/home|mnt/[a-z]/Users)/[^\s/]|/root/|[A-Za-z]:[\\/]+(?i:users)[\\/])",
        )
    });
    let own_home = || {
        private_names
            .iter()
            .filter(|name| name.matches('/').count() > 1)
            .find_map(|home| prose.find(home))
            .map(|at| at..at)
    };
    let user_path = || {
        USER_PATH
            .captures(prose.as_bytes())
            .and_then(|found| found.name("path"))
            .map(|path| path.range())
            .or_else(own_home)
    };
    match mask::secrets(prose).first() {
        Some(secret) => Some(format!("a secret {}; remove it", place(prose, secret))),
        None => user_path().map(|path| format!("an absolute user path {}; make it relative", place(prose, &path))),
    }
}

/// Where `range` starts, by number and by the words before it, without repeating what it holds.
fn place(prose: &str, range: &Range<usize>) -> String {
    let before = &prose[..range.start];
    let tail = text::safe_line(&before[before.ceil_char_boundary(before.len().saturating_sub(18))..]);
    let after = if tail.is_empty() { String::new() } else { format!(", after “{tail}”") };
    format!("at character {}{after}", before.chars().count() + 1)
}
