//! Reading Markdown as a flat list of headings, items, table rows and lines.

use pulldown_cmark::{Event, Options, Tag, TagEnd};

use super::controls::clean;
use super::doc::{Doc, Tone};
use super::markdown;
use super::mask::mask;
use super::wording::{collapse, join};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Heading(u8),
    Item {
        depth: u8,
        ticked: Option<bool>,
    },
    Row {
        header: bool,
        cells: Vec<String>,
    },
    /// The first line of a paragraph.
    Text,
    /// A further line of the paragraph or item before it.
    Continued,
    Code,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    pub text: String,
    pub line: u64,
}

impl Element {
    /// Its cells, and its text.
    pub fn words_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let cells = if let Kind::Row { cells, .. } = &mut self.kind { &mut cells[..] } else { &mut [] };
        cells.iter_mut().chain([&mut self.text])
    }
}

/// The elements of `source`, with controls dropped and secrets masked.
pub fn parse(source: &str) -> Vec<Element> {
    let source = mask(&clean(source)).into_owned();
    let mut elements: Vec<Element> = Vec::new();
    let (mut line, mut counted, mut depth) = (1, 0, 0u8);
    for (event, range) in markdown::events(&source, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS) {
        let start = if matches!(event, Event::SoftBreak | Event::HardBreak) { range.end } else { range.start };
        if start > counted {
            line += memchr::memchr_iter(b'\n', &source.as_bytes()[counted..start]).count() as u64;
            counted = start;
        }
        let item_is_empty =
            elements.last().is_some_and(|last| matches!(last.kind, Kind::Item { .. }) && last.text.is_empty());
        let opens = match &event {
            Event::Start(Tag::Heading { level, .. }) => Some(Kind::Heading(*level as u8)),
            Event::Start(Tag::Item) => Some(Kind::Item { depth: depth.saturating_sub(1), ticked: None }),
            Event::Start(Tag::TableHead) => Some(Kind::Row { header: true, cells: Vec::new() }),
            Event::Start(Tag::TableRow) => Some(Kind::Row { header: false, cells: Vec::new() }),
            Event::Start(Tag::Paragraph | Tag::HtmlBlock) if !item_is_empty => Some(Kind::Text),
            Event::Start(Tag::CodeBlock(_)) => Some(Kind::Code),
            Event::SoftBreak | Event::HardBreak => Some(Kind::Continued),
            _ => None,
        };
        elements.extend(opens.map(|kind| Element { kind, text: String::new(), line }));
        match (event, elements.last_mut()) {
            (Event::Start(Tag::List(_)), _) => depth = depth.saturating_add(1),
            (Event::End(TagEnd::List(_)), _) => depth = depth.saturating_sub(1),
            (event, Some(last)) => extend(last, event, source.get(range).unwrap_or_default()),
            (_, None) => {}
        }
    }
    elements.retain_mut(|element| {
        element.text.truncate(element.text.trim_end().len());
        // Markup may have stood in the middle of a secret.
        element.words_mut().for_each(|words| *words = mask(words).into_owned());
        !element.text.is_empty() || matches!(element.kind, Kind::Row { .. })
    });
    elements
}

fn extend(element: &mut Element, event: Event, source: &str) {
    match (event, &mut element.kind) {
        (Event::TaskListMarker(done), Kind::Item { ticked, .. }) => *ticked = Some(done),
        (Event::End(TagEnd::TableCell), Kind::Row { cells, .. }) => {
            cells.push(std::mem::take(&mut element.text).trim().to_owned())
        }
        (Event::Text(words) | Event::Html(words) | Event::InlineHtml(words), _) => {
            element.text.push_str(&clean(&words))
        }
        (Event::Code(code), _) => element.text.extend(["`", &code, "`"]),
        // These marks are as often part of a name (`__init__`, `a*b*c`) as they are emphasis.
        (Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis), _) => element.text.extend(source.chars().next()),
        (Event::Start(Tag::Strong) | Event::End(TagEnd::Strong), _) if source.starts_with('_') => {
            element.text.push_str("__")
        }
        _ => {}
    }
}

/// Joins each continued line to the element it continues.
pub fn joined(elements: impl IntoIterator<Item = Element>) -> Vec<Element> {
    let mut out: Vec<Element> = Vec::new();
    for element in elements {
        match out.last_mut() {
            Some(last) if element.kind == Kind::Continued => last.text.extend([" ", &element.text]),
            _ => out.push(element),
        }
    }
    out
}

/// An agent's answer as running text: without its markup, and with code blocks left out.
pub fn prose(source: &str) -> String {
    let pieces = joined(parse(source)).into_iter().map(|element| match element.kind {
        Kind::Code => "[code]".to_owned(),
        Kind::Row { cells, .. } => join(cells, " | ") + ";",
        Kind::Heading(_) => element.text + ":",
        Kind::Item { .. } => format!("• {}", element.text),
        Kind::Text | Kind::Continued => element.text,
    });
    collapse(&join(pieces, " "))
}

/// A Markdown file as nested items, so that its headings cannot pass for ours.
pub fn quote(elements: &[Element], doc: &mut Doc) {
    let mut header: Vec<String> = Vec::new();
    let mut under_heading = 0;
    for element in joined(elements.iter().cloned()) {
        match element.kind {
            Kind::Heading(level) => {
                let depth = under_heading.min(u8::from(level > 1));
                let unnumbered = element
                    .text
                    .split_once(". ")
                    .filter(|(number, _)| number.parse::<u8>().is_ok())
                    .map_or(&*element.text, |(_, words)| words);
                doc.bullet(unnumbered).depth(depth).tone(Tone::Strong);
                under_heading = depth + 1;
            }
            Kind::Row { header: true, cells } => header = cells,
            Kind::Row { cells, .. } => {
                let without_numbering = cells.iter().skip(usize::from(header.first().is_some_and(|name| name == "#")));
                doc.bullet(join(without_numbering, " · ")).depth(under_heading);
            }
            Kind::Item { depth, ticked } => {
                let lead = ticked.map_or("", |done| if done { "done:" } else { "to do:" });
                doc.bullet(element.text).lead(lead).depth(under_heading + depth.min(1));
            }
            Kind::Text | Kind::Continued | Kind::Code => {
                doc.bullet(element.text).depth(under_heading);
            }
        }
    }
}
