//! The one judge of a learning, for the form, `learn add` and `check`.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::category::{CATEGORIES, Category, category_index};
use super::entry::{Draft, Lesson};
use super::gist::Gist;
use super::plan::Plan;
use super::privacy;
use super::schema::{SECTION_LIMIT, is_section};
use crate::text::problem::Problem;
use crate::text::{self, mask};

/// All that Python, and so the method's report, takes for the end of a line.
const LINE_BREAKS: [char; 10] = ['\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'];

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

/// The lesson that `draft` spells, with its prose on one line, or its faults in field order.
/// Without a plan, any seq passes.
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
        category: draft.category.as_str().into(),
        seq: seq.unwrap_or_default(),
        section: (!section.is_empty()).then(|| section.to_owned()),
        finding: folded(&draft.finding),
        proposal: folded(&draft.proposal),
    })
}

/// What the user should know of `draft`, though it can be saved as it is.
pub fn cautions(draft: &Draft, plan: &Plan) -> Vec<String> {
    let folding = (has_line_break(draft.finding.trim()) || has_line_break(draft.proposal.trim()))
        .then(|| "Line breaks are folded into spaces: they would break the table in the plan's report.".to_owned());
    copied_reason(&draft.finding, seq_number(&draft.seq), plan).into_iter().chain(folding).collect()
}

/// The schema asks that a finding interpret its event, and not repeat it.
pub fn copied_reason(finding: &str, seq: Option<u64>, plan: &Plan) -> Option<String> {
    let (event, gist) = (plan.event(seq?)?, Gist::of(finding));
    let recorded = [Some(event.reason.clone()), event.error().map(str::to_owned), Some(event.summary())];
    recorded.iter().flatten().any(|words| gist.only_repeats(&Gist::of(words))).then(|| {
        format!(
            "The finding only repeats the recorded reason of #{}. Say what it means, or why it happened.",
            event.seq
        )
    })
}

pub fn has_line_break(prose: &str) -> bool {
    prose.contains(LINE_BREAKS)
}

fn folded(prose: &str) -> String {
    text::join(prose.split(LINE_BREAKS).map(str::trim), " ")
}

fn category_fault(name: &str) -> Option<String> {
    category_index(name)
        .is_none()
        .then(|| format!("choose one of {}", text::join(CATEGORIES.iter().map(Category::name), ", ")))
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
    let length = section.chars().count();
    if length > SECTION_LIMIT {
        Some(format!("{length} characters; the most is {SECTION_LIMIT}"))
    } else if length > 0 && !is_section(section) {
        Some("no slashes: name a section, not a path".to_owned())
    } else if section.contains(|c| c == '\n' || text::is_control(c)) {
        Some("one line, without control characters".to_owned())
    } else if section.contains('|') {
        Some("no “|”: it would break the table in the plan's report".to_owned())
    } else if !mask::secrets(section).is_empty() {
        Some("holds a secret".to_owned())
    } else if privacy::names_host_or_user(section, private_names) {
        Some("no host or user names: name a section".to_owned())
    } else {
        None
    }
}

fn prose_fault(prose: &str, if_blank: &str, private_names: &[String]) -> Option<String> {
    let shown = text::clean(prose);
    if shown.trim().width() == 0 {
        return Some(format!("blank; {if_blank}"));
    }
    // A pasted colour code can split a secret or hold one, and joining lines can bring a name and its value together.
    [prose, &shown, &folded(&shown)].into_iter().find_map(|form| privacy_fault(form, private_names))
}

fn privacy_fault(prose: &str, private_names: &[String]) -> Option<String> {
    if let Some(secret) = mask::secrets(prose).first() {
        return Some(format!("a secret {}; remove it", place(prose, secret)));
    }
    let paths = privacy::user_paths(prose, private_names);
    paths.first().map(|path| format!("an absolute user path {}; make it relative", place(prose, path)))
}

/// Where `range` starts, by number and by the words before it, without repeating what it holds.
fn place(prose: &str, range: &Range<usize>) -> String {
    let before = &prose[..range.start];
    let tail = text::safe_line(&before[before.ceil_char_boundary(before.len().saturating_sub(18))..]);
    let after = if tail.is_empty() { String::new() } else { format!(", after “{tail}”") };
    format!("at character {}{after}", before.chars().count() + 1)
}
