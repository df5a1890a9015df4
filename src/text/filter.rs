//! Comparing what is typed with text that may be spelled in another case, normal form or width.

use unicode_normalization::UnicodeNormalization;

/// One spelling for all text that reads the same: NFKC in lower case, without the marks that writers may leave out.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = text.nfkd().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c });
    lower.filter(|&c| !is_optional(c)).nfc().collect()
}

/// The vowel points of Hebrew and Arabic, Arabic's stretching stroke, and variation selectors.
fn is_optional(c: char) -> bool {
    matches!(c, '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c4}' | '\u{5c5}' | '\u{5c7}')
        || matches!(c, '\u{640}' | '\u{64b}'..='\u{652}' | '\u{670}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Words that must all appear, in any order.
pub struct Filter(Vec<String>);

impl Filter {
    pub fn new(typed: &str) -> Self {
        Self(typed.split_whitespace().map(fold).collect())
    }

    pub fn matches(&self, fields: &[&str]) -> bool {
        if self.0.is_empty() {
            return true;
        }
        let haystack = fold(&fields.join("\n"));
        self.0.iter().all(|word| haystack.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use super::Filter;

    #[test]
    fn a_filter_ignores_case_normal_form_and_width() {
        assert!(Filter::new("csv CAFE\u{301} ガ").matches(&["ＣＳＶ", "café ｶﾞ"]));
        assert!(!Filter::new("カ").matches(&["カ\u{3099}"]));
    }
}
