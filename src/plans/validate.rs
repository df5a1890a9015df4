//! Validating a learning. The form, `learn add` and `check` all go by this.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthStr;

use super::entry::{CATEGORIES, Category, Draft, Lesson, category_index};
use super::gist::Gist;
use super::plan::Plan;
use super::schema::{SECTION_LIMIT, is_section};
use crate::text::pattern;
use crate::text::problem::Problem;
use crate::text::{self, mask};

/// All that Python, and so the method's report, takes for the end of a line.
const LINE_BREAKS: [char; 10] = ['\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'];

/// The headings of the method's template for a task.
const TEMPLATE_HEADINGS: [&str; 11] = [
    "Context",
    "Read Before Starting",
    "Goal",
    "Touched Surface",
    "Instructions",
    "Acceptance Criteria",
    "Outputs",
    "Validation",
    "Rollback",
    "Execution Checklist",
    "Completion & Log",
];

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

fn headings(plan: &Plan) -> impl Iterator<Item = &str> {
    plan.headings.iter().map(String::as_str).chain(TEMPLATE_HEADINGS)
}

fn used_sections(plans: &[Arc<Plan>]) -> BTreeSet<&str> {
    plans.iter().flat_map(|plan| &plan.entries).filter_map(|entry| entry.lesson.section.as_deref()).collect()
}

/// The headings of the plan's tasks and of the template, and the sections that learnings have used, slips aside.
pub fn known_sections(plan: &Plan, plans: &[Arc<Plan>]) -> BTreeSet<String> {
    let used = used_sections(plans).into_iter().filter(|section| intended_section(section, plan, &[]).is_none());
    headings(plan).chain(used).map(text::safe_line).collect()
}

/// The known section that `typed` is probably a slip for. The method's digest groups sections by their exact text.
pub fn intended_section(typed: &str, plan: &Plan, plans: &[Arc<Plan>]) -> Option<String> {
    let typed = typed.trim();
    // `## 8. Validation (optional)` stands for `validation`.
    let normal: String = typed.nfkc().collect();
    let start = normal.trim_start_matches(|c: char| c.is_ascii_digit() || "#. ".contains(c));
    let bare = text::collapse(start.split(" (").next().unwrap_or_default()).trim_end_matches([':', '.']).to_lowercase();
    let allowed = (bare.chars().count() / 4).min(2);
    let digits = |section: &str| section.matches(|c: char| c.is_ascii_digit()).collect::<String>();
    let distance = |known: &str| strsim::osa_distance(&bare, &known.to_lowercase());
    // `Task 2` is no slip for `Task 1`.
    let is_near = |known: &&str| !bare.is_empty() && distance(known) <= allowed && digits(known) == digits(&bare);
    let nearest = |known: Vec<&str>| {
        let nearest = known.into_iter().filter(is_near).min_by_key(|known| (*known != typed, distance(known)));
        nearest.map(text::safe_line)
    };
    // A heading comes first, since a section that was used before may be the same slip.
    nearest(headings(plan).collect())
        .or_else(|| nearest(used_sections(plans).into_iter().collect()))
        .filter(|known| known != typed)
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
    } else if names_host_or_user(section, private_names) {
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
    let paths = user_paths(prose, private_names);
    paths.first().map(|path| format!("an absolute user path {}; make it relative", place(prose, path)))
}

/// Where `range` starts, by number and by the words before it, without repeating what it holds.
fn place(prose: &str, range: &Range<usize>) -> String {
    let before = &prose[..range.start];
    let tail = text::safe_line(&before[before.ceil_char_boundary(before.len().saturating_sub(18))..]);
    let after = if tail.is_empty() { String::new() } else { format!(", after “{tail}”") };
    format!("at character {}{after}", before.chars().count() + 1)
}

/// Where each home folder that `prose` names starts and ends. `private_names` hold the path of this user's.
pub fn user_paths(prose: &str, private_names: &[String]) -> Vec<Range<usize>> {
    // A site may have a page at `/home/feed`, so such a path counts only where it goes on into a folder.
    static HOME: LazyLock<Regex> = LazyLock::new(|| {
        pattern::ascii(
            r#"(?x) (?: ^ | [^\w.~-] | \s-[A-Za-z] ) (?:
                ( /(?:home|Users)/[^\s/?\#`'"]+ | /root ) / [^\s/:{<\[*?\#`'"),;]
              | ( /(?:var/home|mnt/[a-z]/Users)/[^\s/]+ | [A-Za-z]:[\\/]+(?i:users)[\\/]+[^\s\\/]* ) )"#,
        )
    });
    let anyones = HOME.captures_iter(prose.as_bytes()).filter_map(|found| Some(found.get(1).or(found.get(2))?.range()));
    let homes = private_names.iter().filter(|name| name.matches(['/', '\\']).count() > 1);
    let own = homes.flat_map(|home| prose.match_indices(home.as_str())).map(|(at, home)| at..at + home.len());
    let ends_there = |home: &Range<usize>| !prose[home.end..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let mut paths: Vec<Range<usize>> = own.filter(ends_there).chain(anyones).collect();
    paths.sort_by_key(|path| path.start);
    paths.dedup_by(|next, kept| next.start < kept.end);
    paths
}

/// `prose` for a reader on another machine: paths under `root` are relative, and a home folder is `~`.
pub fn without_local_paths(prose: &str, root: &str, private_names: &[String]) -> String {
    let mut prose = match root.len() {
        ..=1 => prose.to_owned(),
        _ => prose.replace(&format!("{root}{}", std::path::MAIN_SEPARATOR), "").replace(root, "."),
    };
    for home in user_paths(&prose, private_names).into_iter().rev() {
        prose.replace_range(home, "~");
    }
    prose
}

pub fn names_host_or_user(section: &str, private_names: &[String]) -> bool {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern::ascii(
            r"(?x) \w@\w | \blocalhost\b | \b(?:\d{3}\.\d+|10\.0)\.\d+\.\d+\b
            | \w\.(?:com|org|net|io|dev|local|internal|lan|corp|cloud|edu|gov)(?:$|[^\w.])",
        )
    });
    ADDRESS.is_match(section.as_bytes()) || private_names.iter().any(|name| mentions(section, name))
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
