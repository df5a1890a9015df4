//! What a plan's `PROGRESS.md` has for whoever resumes it.

use crate::text::outline::{self, Element, Kind};

#[derive(Clone, Debug, Default)]
pub struct ProgressNotes {
    pub next_action: Option<String>,
    pub needs: Option<String>,
    /// Each with its line.
    pub key_decisions: Vec<(u64, String)>,
}

pub fn parse(source: &str) -> ProgressNotes {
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
