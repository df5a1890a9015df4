//! What a plan's agents leave for whoever resumes it: `PROGRESS.md`, handoff packets and the security review.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use regex::bytes::Regex;

use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::place::Place;
use crate::text::outline::{self, Element, Kind};
use crate::text::{self, pattern};

pub const SECURITY_REVIEW: &str = "analysis_results/SECURITY_REVIEW.md";

#[derive(Clone, Debug, Default)]
pub struct ProgressNotes {
    pub next_action: Option<String>,
    pub needs: Option<String>,
    /// Each with its line.
    pub key_decisions: Vec<(u64, String)>,
}

pub fn progress(source: &str) -> ProgressNotes {
    let elements = outline::parse(source);
    let header: Vec<&Element> =
        elements.iter().take_while(|element| !matches!(element.kind, Kind::Heading(2..))).collect();
    let labelled = |label: &str| {
        header.iter().filter(|element| element.kind != Kind::Code).find_map(|element| {
            let (own, words) = element.text.split_once(':')?;
            let words = words.trim_start_matches(['*', '_']).trim();
            (own.trim_matches(['*', '_']).eq_ignore_ascii_case(label) && !is_placeholder(words))
                .then(|| words.to_owned())
        })
    };
    let (next_action, needs) = (labelled("Next action"), labelled("Needs"));
    ProgressNotes { next_action, needs, key_decisions: key_decisions(outline::joined(elements)) }
}

/// The list items under the heading. Anything else there is the template's prompt.
fn key_decisions(elements: Vec<Element>) -> Vec<(u64, String)> {
    let mut decisions: Vec<(u64, String)> = Vec::new();
    // The level of the heading that we are under.
    let mut section: Option<u8> = None;
    for element in elements {
        match (element.kind, decisions.last_mut()) {
            (Kind::Heading(level), _) => {
                let opens = element.text.to_lowercase().contains("key decisions");
                section = section.filter(|&above| above < level).or(opens.then_some(level));
            }
            _ if section.is_none() || is_placeholder(&element.text) => {}
            (Kind::Item { depth: 1.., .. }, Some((_, decision))) => {
                decision.extend([if decision.ends_with(':') { " " } else { "; " }, &element.text]);
            }
            (Kind::Item { .. }, _) => decisions.push((element.line, element.text)),
            _ => {}
        }
    }
    decisions
}

fn is_placeholder(words: &str) -> bool {
    let words = words.trim_matches(['*', '_', '.', ' ', '-', '—', '…']).to_lowercase();
    let is_bracketed =
        |(open, close): (char, char)| words.starts_with(open) && words.find(close) == Some(words.len() - 1);
    [('(', ')'), ('{', '}'), ('[', ']'), ('<', '>')].into_iter().any(is_bracketed)
        || ["", "none", "none yet", "nothing", "nothing yet", "n/a", "tbd", "todo"].contains(&words.as_str())
}

/// What an agent that had to stop left for its successor.
#[derive(Clone, Debug)]
pub struct Handoff {
    pub task: String,
    pub time: Option<Timestamp>,
    pub next: Vec<String>,
    pub not_verified: Vec<String>,
    pub place: Place,
}

/// The latest packet of each task of the plan in `folder`, the newest first.
pub fn handoffs(folder: &Path, files: &Files) -> Vec<Handoff> {
    let folder = folder.join("analysis_results").join("handoff");
    let names = files.list(&folder).into_iter().filter(|name| name.ends_with(".json") && !name.starts_with('.'));
    // The names start with the time, so this sort leaves undated packets in order.
    let mut packets: Vec<Arc<Handoff>> = names.filter_map(|name| files.json(&folder.join(name), handoff)).collect();
    packets.retain(|packet| packet.next.len() + packet.not_verified.len() > 0);
    packets.sort_by_key(|packet| packet.time);
    let latest: BTreeMap<&str, &Handoff> = packets.iter().map(|packet| (&*packet.task, &**packet)).collect();
    let mut latest: Vec<Handoff> = latest.into_values().cloned().collect();
    latest.sort_by_key(|packet| std::cmp::Reverse(packet.time));
    latest
}

fn handoff(root: Json, reading: &mut Reading) -> Handoff {
    let root = root.object();
    // The schema leaves an item's shape open, so it may be an object such as `{"gate": "…", "why": "…"}`.
    let item = |item: Json| match item.is_object() {
        true => text::safe_line(&text::join(
            item.members().iter().map(|(key, value)| format!("{key}: {}", value.text())),
            ", ",
        )),
        false => item.safe_line().unwrap_or_default(),
    };
    let list = |key: &str| root.get(key).items().into_iter().map(item).filter(|words| !is_placeholder(words)).collect();
    Handoff {
        task: root.get("task").safe_line().unwrap_or_default(),
        time: reading.time(root.get("written_at"), 0),
        next: list("next"),
        not_verified: list("not_verified"),
        place: reading.place(0),
    }
}

/// The critical findings that a security review leaves unresolved, each with its line.
///
/// A finding that is called open or unresolved counts unless its own line says otherwise. One that only has the
/// severity "critical" counts unless the review anywhere says that its findings are dealt with.
pub fn unresolved_findings(source: &str) -> Vec<(u64, String)> {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"(?xi) \b(?:unresolved|open|outstanding)\ critical\b
                | \bcritical\ (?:finding|issue)s?\ (?:remains?|(?:is|are)\ (?:still\ )?(?:open|unresolved))\b",
            r"(?xi) ^[^a-z]*(?:[a-z]+-?\d+[^a-z]*)?critical\b[^a-z]*?(?:[-:\])|\x80-\xff]|findings?\b|$)
                | (?:severity\W*|[\[(|]\W*)critical\W*?(?:[\])|.,]|$)",
            r"(?xi) \b(?:no|zero|0|none|without|neither|nor|any)\b(?:[\ *,/]+[a-z]+){0,4}?[\ *,/]+critical
                | \bcriticals?\b[a-z\ ]{0,24}?[\ *]*[:=|(-][\ *]*(?:0|none|zero|n/a)\b | \bno\ findings\b",
            r"(?i)\b(?:fixed|resolved|accepted|mitigated|remediated|false positive)\b",
            r"(?i)\b(?:not|never|be|until)(?: yet| been)* (?:fixed|resolved|accepted|mitigated|remediated)\b",
        ]
        .map(pattern::ascii)
    });
    let [called_open, severity, denial, dealt_with, not_dealt_with] = &*PATTERNS;
    let has = |pattern: &Regex, words: &str| pattern.is_match(words.as_bytes());
    let is_cleared = |words: &str| has(denial, words) || has(dealt_with, words) && !has(not_dealt_with, words);
    let is_nothing = |words: &str| {
        is_placeholder(words)
            || ["none", "no issue", "no finding"].iter().any(|start| words.to_lowercase().starts_with(start))
    };
    let elements: Vec<Element> = outline::joined(outline::parse(source));
    let mut lines: Vec<(u64, String)> = Vec::new();
    let mut rest = elements.iter().peekable();
    while let Some(element) = rest.next() {
        let is_label = matches!(element.kind, Kind::Heading(_)) || element.text.trim_end_matches('*').ends_with(':');
        let is_label = is_label && element.text.to_lowercase().contains("critical");
        let content = rest.next_if(|next| is_label && !matches!(next.kind, Kind::Heading(_) | Kind::Row { .. }));
        let words = match (&element.kind, content) {
            (Kind::Code | Kind::Row { header: true, .. }, _) => continue,
            (Kind::Row { cells, .. }, _) => cells.join(" | "),
            (_, Some(content)) if is_nothing(&content.text) => continue,
            (_, Some(content)) => {
                format!("{}: {}", element.text.trim_end_matches([':', '*']), content.text)
            }
            // A heading with nothing under it reports nothing, unless it names the finding itself.
            _ if is_label && !element.text.trim_end_matches([':', '*']).contains([':', '-', '—', ']']) => continue,
            _ => element.text.clone(),
        };
        lines.push((element.line, words));
    }
    let is_all_cleared = lines.iter().any(|(_, words)| is_cleared(words));
    lines.retain(|(_, words)| {
        !is_cleared(words) && (has(called_open, words) || !is_all_cleared && has(severity, words))
    });
    lines
}
