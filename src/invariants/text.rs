//! Markdown, cleaning and masking.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::audit::documents;
use crate::text::doc::{Doc, Para, Shape};
use crate::text::{self, markdown, mask, outline, rendered};

pub fn assert_safe(shown: &str) {
    assert!(!shown.contains(text::is_control), "a control in {shown:?}");
}

/// Any Markdown can be read, and nothing quoted from it opens a block, a link or HTML.
pub fn markdown_sections(source: &str) {
    let elements = outline::parse(source);
    let summary = documents::summary(source);
    let issues = documents::daily_issues(&elements).into_iter().chain(documents::review_issues(&elements));
    for (words, line) in issues.map(|(item, _)| item).chain(summary.conclusions).chain(summary.open_issues) {
        assert_safe(&words);
        assert!((1..=text::clean(source).lines().count() as u64 + 1).contains(&line));
    }
    let mut doc = Doc::default();
    doc.text(text::safe(source));
    doc.bullet(text::safe(source)).meta("origin");
    outline::quote(&elements, &mut doc);
    let rendered = markdown::render(&doc);
    for event in Parser::new_ext(&rendered, Options::ENABLE_TABLES) {
        let is_plain = matches!(
            event,
            Event::Start(Tag::Paragraph | Tag::List(None) | Tag::Item | Tag::Emphasis | Tag::Strong)
                | Event::End(_)
                | Event::Text(_)
                | Event::Code(_)
                | Event::SoftBreak
        );
        assert!(is_plain, "{event:?} in {rendered:?}");
    }
}

/// Someone's Markdown can be drawn, and when it is printed whole the only headings are ours.
pub fn markdown_blocks(source: &str) {
    let mut doc = Doc::default();
    doc.markdown(source);
    doc.bullet("An item");
    doc.markdown(source).depth(1);
    doc.heading("Ours");
    let printed = markdown::render(&doc);
    assert_safe(&printed);
    let is_active = |event: &Event| {
        matches!(event, Event::Start(Tag::Heading { .. } | Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_))
    };
    let active: Vec<_> = Parser::new_ext(&printed, Options::ENABLE_TABLES)
        .into_offset_iter()
        .filter(|(event, _)| is_active(event))
        .collect();
    assert!(matches!(&active[..], [(_, ours)] if &printed[ours.clone()] == "## Ours\n"), "{active:?} in {printed:?}");

    let inline = rendered::para(Para::new(Shape::Text, source).inline_markdown(), 40);
    for para in rendered::markdown(source, 40).paras.iter().chain(&inline) {
        assert_safe(&para.text);
        assert_eq!(para.runs().into_iter().map(|(words, _)| words).collect::<String>(), para.text);
    }
}

/// Masking cuts at whole characters, does all its work the first time, and finds a token whatever comes before and after it.
pub fn masking(surroundings: &str) {
    let ranges = mask::secrets(surroundings);
    assert!(ranges.is_sorted_by(|a, b| a.end < b.start));
    assert!(ranges.iter().all(|range| !range.is_empty() && surroundings.get(range.clone()).is_some()));
    let safe = text::safe(surroundings);
    assert_eq!(text::safe(&safe), safe);
    let secret = "k7Rw2".repeat(6);
    // The surroundings could spell the secret themselves.
    if surroundings.contains('R') {
        return;
    }
    let (before, after) = surroundings.split_at(surroundings.floor_char_boundary(surroundings.len() / 2));
    for planted in [format!("ghp_{secret}"), format!("DEPLOY_TOKEN={secret}"), format!("redis://app:{secret}@cache")] {
        let shown = text::safe(&format!("{before}\n{planted}\n{after}"));
        assert_safe(&shown);
        assert!(!shown.contains("k7Rw"), "{shown:?}");
    }
}
