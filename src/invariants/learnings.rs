//! Editing `learnings.json` in place.

use crate::plans::entry::Lesson;
use crate::plans::learnings::document::Document;

/// An entry goes in, changes and comes out again, and all else stays as it was.
pub fn splice(source: &str, words: &str) {
    let Ok(old) = Document::parse(source) else { return };
    // Whatever it finds, it must not panic.
    old.breaches();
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
