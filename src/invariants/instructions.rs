//! Editing our block in an instruction file.

use crate::model::id::RuleId;
use crate::rules::instructions::document::Document;
use crate::rules::instructions::edit::{FileEdit, Line, LineEdit};

/// Promoting `words` into any text is refused, or reads back as those words and can be taken out without a trace.
pub fn instruction_block(source: &str, words: &str) {
    let (id, words) = (RuleId::of(words), crate::text::safe_line(words));
    let before = Document::read(source);
    let lines = vec![LineEdit { id, old: None, new: Some(Line::new(id, &words)) }];
    let edit = FileEdit { file: "rules.md".into(), lines, room: 200, is_linked: false };
    let Ok(Some(promoted)) = edit.apply(Some(source)) else { return };
    let after = Document::read(&promoted);
    assert_eq!(after.rules.get(id).map(|rule| &rule.words), Some(&words), "{promoted:?}");
    assert_eq!(after.hand_written().all.len(), before.hand_written().all.len(), "{promoted:?}");
    // A block that was there before goes with its last rule, so such a file does not come back as it was.
    if !source.contains("<!-- ") {
        assert_eq!(edit.inverse().apply(Some(&promoted)), Ok(Some(source.to_owned())), "{promoted:?}");
    }
}
