//! The Markdown that agents write beside a trail: session summaries, daily reports and reviews.

use super::record::is_placeholder;
use crate::model::session::Weight;
use crate::text::outline::{self, Element, Kind};

/// An item's words, and its line.
pub type Item = (String, u64);

#[derive(Debug, Default, PartialEq)]
pub struct Summary {
    pub task: Option<String>,
    pub conclusions: Vec<Item>,
    pub corrections: Vec<Item>,
    pub open_issues: Vec<Item>,
}

fn contains_any(heading: &str, words: &[&str]) -> bool {
    let heading = heading.to_lowercase();
    words.iter().any(|word| heading.contains(word))
}

/// A section opens at a heading or at one of three labels; its items are what follows the colon,
/// and its bullets.
pub fn summary(source: &str) -> Summary {
    const LABELS: [&str; 3] = ["completed work", "key conclusions", "user corrections"];
    let is_label = |element: &Element| {
        matches!(element.kind, Kind::Text | Kind::Continued)
            && element
                .text
                .split_once([':', '：'])
                .is_some_and(|(label, _)| LABELS.contains(&label.trim().to_lowercase().as_str()))
    };
    let elements = outline::parse(source)
        .into_iter()
        .map(|element| if is_label(&element) { Element { kind: Kind::Heading(2), ..element } } else { element });
    let (mut summary, mut section) = (Summary::default(), String::new());
    for element in outline::joined(elements) {
        let words = match element.kind {
            Kind::Heading(_) => {
                let (name, rest) = element.text.split_once([':', '：']).unwrap_or((&element.text, ""));
                section = name.trim().to_lowercase();
                rest.trim().to_owned()
            }
            Kind::Item { ticked: None | Some(false), .. } => element.text,
            Kind::Item { .. } if contains_any(&section, &["结论", "conclusion"]) => element.text,
            _ => continue,
        };
        match section.as_str() {
            _ if is_placeholder(&words) => {}
            "task" | "任务" => summary.task = summary.task.or(Some(words)),
            name if contains_any(name, &["结论", "conclusion"]) => summary.conclusions.push((words, element.line)),
            name if contains_any(name, &["遗留", "未解决", "open issue", "unresolved"]) => {
                summary.open_issues.push((words, element.line))
            }
            name if contains_any(name, &["用户修正", "correction"]) => {
                summary.corrections.push((words, element.line))
            }
            _ => {}
        }
    }
    summary
}

/// The elements under each heading that `is_wanted` accepts, down to its subheadings.
fn sections(report: &[Element], is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Element> {
    let mut open: Option<u8> = None;
    outline::joined(report.iter().cloned()).into_iter().filter(move |element| {
        if let Kind::Heading(level) = element.kind
            && open.is_none_or(|outer| level <= outer)
        {
            open = is_wanted(&element.text).then_some(level);
        }
        open.is_some()
    })
}

/// A daily report's anomalies and to-dos that are not done.
/// Sections are told by their words, since the layouts number them differently.
pub fn daily_issues(report: &[Element]) -> Vec<(Item, Weight)> {
    let is_wanted = |heading: &str| {
        !contains_any(heading, &["用户反馈", "feedback", "correction"])
            && contains_any(
                heading,
                &["异常", "告警", "anomal", "alert", "待办", "backlog", "tomorrow", "todo", "to-do", "follow-up"],
            )
    };
    let mut status_column = None;
    let issues = sections(report, is_wanted).filter_map(|element| match element.kind {
        Kind::Row { header: true, cells } => {
            status_column = cells.iter().position(|name| contains_any(name, &["状态", "status"]));
            None
        }
        Kind::Row { cells, .. }
            if !status_column.and_then(|at| cells.get(at)).is_some_and(|status| is_done(status)) =>
        {
            Some(((cells.get(1).or(cells.first())?.clone(), element.line), weight_of(&cells[0])))
        }
        Kind::Item { ticked: None | Some(false), .. } => {
            Some(((element.text.clone(), element.line), weight_of(&element.text)))
        }
        _ => None,
    });
    issues.filter(|((words, _), _)| !is_placeholder(words)).collect()
}

fn weight_of(words: &str) -> Weight {
    if words.contains("CRITICAL") { Weight::Critical } else { Weight::Normal }
}

/// 已 alone means only "already": 已识别 is "identified", and 已发现 is "found".
fn is_done(status: &str) -> bool {
    const DONE: [&str; 9] =
        ["已完成", "已解决", "已修复", "已验证", "完成", "done", "resolved", "verified", "completed"];
    const DENIALS: [&str; 8] =
        ["未解决", "未完成", "未修复", "完成中", "unresolved", "not done", "not resolved", "partial"];
    let words = status.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    !contains_any(status, &DENIALS) && (status.contains('✅') || DONE.iter().any(|word| words.starts_with(word)))
}

pub fn review_issues(review: &[Element]) -> Vec<(Item, Weight)> {
    let mut weight = Weight::Normal;
    let problems = sections(review, |heading| contains_any(heading, &["待解决", "open issue", "unresolved"]))
        .filter_map(|element| {
            if let Kind::Heading(_) = element.kind {
                weight = weight_of(&element.text);
            }
            (matches!(element.kind, Kind::Item { depth: 0, .. }) && !is_placeholder(&element.text))
                .then_some(((element.text, element.line), weight))
        });
    problems.collect()
}
