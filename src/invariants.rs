//! What must hold for any input to the parsers that we wrote. The property tests and the fuzz
//! targets both assert these.

use std::io::{self, Read};
use std::path::Path;

use jiff::tz::TimeZone;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;

use crate::audit::documents;
use crate::audit::trail::{TrailFindings, Whole};
use crate::files::json::Json;
use crate::files::jsonl::{self, Fold, Position, Reading, Span};
use crate::plans::learning::Lesson;
use crate::plans::learnings::document::Document;
use crate::text;
use crate::text::doc::Doc;
use crate::text::{markdown, mask, outline};

/// Gives out its bytes a few at a time, so that records straddle reads.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

pub(super) fn fold<F: Fold + Default>(bytes: &[u8], bytes_per_read: usize) -> (F, Reading, Position) {
    let (mut fold, mut position) = (F::default(), Position::START);
    let mut reading = Reading::of(Path::new("trail.jsonl"), &TimeZone::UTC);
    jsonl::read(Trickle(bytes, bytes_per_read), &mut position, &mut fold, &mut reading).expect("memory can be read");
    (fold, reading, position)
}

/// [`TrailFindings`] without its shortcut.
#[derive(Clone, Default)]
struct EveryLine(TrailFindings);

impl Fold for EveryLine {
    const SALVAGES: bool = true;

    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        span.records(reading, |record, line, reading| self.0.record(record, line, reading));
    }

    fn is_usable(&self) -> bool {
        true
    }
}

fn assert_safe(shown: &str) {
    assert!(!shown.contains(text::is_control), "a control in {shown:?}");
}

/// Neither the size of the reads nor the skipping of lines changes what is found.
pub fn line_reader(bytes: &[u8]) {
    let (whole, reading, position) = fold::<Whole>(bytes, usize::MAX);
    let trickled = fold::<Whole>(bytes, 7);
    assert_eq!((&whole.0, reading.warnings(), position), (&trickled.0.0, trickled.1.warnings(), trickled.2));
    assert!(position.pending || position.offset == bytes.len() as u64);
    whole.0.iter().for_each(|record| assert_safe(&record.text));

    let (skipping, parsing) = (fold::<TrailFindings>(bytes, 64).0, fold::<EveryLine>(bytes, usize::MAX).0.0);
    assert_eq!((skipping.corrections, skipping.conclusions), (parsing.corrections, parsing.conclusions));
}

/// Cutting well-formed JSON into its parts gives what parsing it does.
fn assert_same_parts(value: Json, parsed: &Value) {
    match parsed {
        Value::Array(items) => {
            assert_eq!(value.items().len(), items.len());
            value.items().into_iter().zip(items).for_each(|(item, parsed)| assert_same_parts(item, parsed));
        }
        Value::Object(members) => members.iter().for_each(|(key, parsed)| assert_same_parts(value.get(key), parsed)),
        Value::String(words) => assert_eq!(value.str().as_deref(), Some(words.as_str())),
        _ => assert_eq!(serde_json::from_str::<Value>(value.0).ok().as_ref(), Some(parsed)),
    }
}

/// An entry goes in, changes and comes out again, and all else stays as it was.
pub fn splice(source: &str, words: &str) {
    let Ok(old) = Document::parse(source) else { return };
    old.breaches();
    if let Ok(parsed) = serde_json::from_str(source) {
        assert_same_parts(Json(source.trim()), &parsed);
    }
    let lesson = Lesson {
        category: "docs-gap".into(),
        seq: Some(3),
        section: None,
        finding: words.to_owned(),
        proposal: "]\\".to_owned(),
    };
    let sources = |document: &Document| {
        (0..document.entries().len()).map(|at| document.entry_source(at).to_owned()).collect::<Vec<_>>()
    };
    let count = old.entries().len();
    for at in [0, count / 2, count] {
        let added = old.with_inserted(at, &old.new_entry("LRN-900", &lesson));
        let kept = source.bytes().zip(added.bytes()).take_while(|(old, new)| old == new).count();
        assert!(added.as_bytes().ends_with(&source.as_bytes()[kept..]), "more than one insertion");
        let new = Document::parse(&added).expect("it still parses");
        assert_eq!(new.entries()[at].lesson, lesson);
        let removed = new.without(at);
        assert!(count == 0 || removed == source, "removing did not undo adding");
        assert_eq!(sources(&Document::parse(&removed).expect("it still parses")), sources(&old));
    }
    for at in (0..count).take(3) {
        let edited = old.with_replaced(at, &old.edited_entry(at, &lesson));
        let new = Document::parse(&edited).expect("it still parses");
        assert_eq!(new.entries()[at].lesson, lesson);
        assert_eq!(new.with_replaced(at, old.entry_source(at)), source);
    }
    let derived = serde_json::json!([{ "reason": words }]);
    let synced = old.with_derived(&derived);
    let new = Document::parse(&synced).expect("it still parses");
    assert!(new.has_derived(&derived));
    assert_eq!(sources(&new), sources(&old));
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

/// Masking cuts at whole characters, and finds a token whatever comes before and after it.
pub fn masking(surroundings: &str) {
    let ranges = mask::secrets(surroundings);
    assert!(ranges.is_sorted_by(|a, b| a.end < b.start));
    assert!(ranges.iter().all(|range| !range.is_empty() && surroundings.get(range.clone()).is_some()));
    let secret = "k7Rw2".repeat(6);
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
