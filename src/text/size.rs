//! The size of text, in a terminal's cells and in a model's tokens.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// At most `width` cells of `text`, on one line, cut at a whole grapheme and marked with `…`.
pub fn shorten(text: &str, width: usize) -> String {
    if text.len() <= width && !text.contains('\n') {
        return text.to_owned();
    }
    // Finding graphemes is slow, and in plain ASCII each is one byte and one cell.
    let is_plain = |start: &[u8]| start.iter().all(|byte| matches!(byte, b' '..=b'~'));
    if width > 0 && text.as_bytes().get(..=width).is_some_and(is_plain) {
        return format!("{}…", text[..width - 1].trim_end());
    }
    let mut out = String::new();
    let (mut used, mut before_mark) = (0, 0);
    for grapheme in text.graphemes(true) {
        let grapheme = if grapheme == "\n" { " " } else { grapheme };
        used += grapheme.width();
        if used > width {
            out.truncate(out[..before_mark].trim_end().len());
            out.extend((width > 0).then_some('…'));
            break;
        }
        out.push_str(grapheme);
        if used < width {
            before_mark = out.len();
        }
    }
    out
}

pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{2ffff}')
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Punctuation,
    Space,
    LineEnd,
    NotAscii,
}

impl Class {
    fn of(c: char) -> Self {
        match c {
            'a'..='z' => Self::Lower,
            'A'..='Z' => Self::Upper,
            '0'..='9' => Self::Digit,
            '\n' => Self::LineEnd,
            ' ' | '\t' | '\r' => Self::Space,
            _ if c.is_ascii() => Self::Punctuation,
            _ => Self::NotAscii,
        }
    }
}

/// About how many tokens a model sees.
///
/// A tokenizer first cuts text into words, groups of three digits and runs of punctuation, and most of those become
/// one token. So an id or a path costs far more for its length than prose. The costs are in twentieths of a token.
/// They were fitted to o200k and rounded up, so that a cap errs on the safe side.
pub fn tokens(text: &str) -> usize {
    use Class::*;
    let (mut cost, mut run, mut consonants) = (0, 0, 0);
    let (mut previous, mut before_run) = (LineEnd, LineEnd);
    for c in text.chars() {
        let class = Class::of(c);
        let goes_on = class == previous || (previous, class) == (Upper, Lower);
        let is_consonant = c.is_ascii_alphabetic() && !"aeiouy".contains(c.to_ascii_lowercase());
        consonants = if !is_consonant {
            0
        } else if goes_on {
            consonants + 1
        } else {
            1
        };
        cost += match class {
            Lower | Upper if !goes_on => match previous {
                Lower | Digit => 30,
                // The slash or the dot before a name is often part of its token.
                Punctuation if run == 1 && before_run != Space => 12,
                _ => 21,
            },
            Upper => 6,
            // A cluster of consonants marks a word that is in no vocabulary.
            Lower if consonants >= 3 => 6,
            Lower if run >= 7 => 2,
            Digit if previous == Space => 44,
            Digit if !goes_on || run % 3 == 0 => 21,
            Punctuation if goes_on => 2,
            Punctuation => 20,
            LineEnd if !matches!(previous, LineEnd | Punctuation) => 20,
            Space if goes_on && run == 1 => 20,
            NotAscii if is_cjk(c) => 17,
            NotAscii if c.is_alphabetic() => 8,
            NotAscii => 20 * c.len_utf16(),
            Lower | Digit | LineEnd | Space => 0,
        };
        (run, before_run) = if goes_on { (run + 1, before_run) } else { (1, previous) };
        previous = class;
    }
    cost.div_ceil(20)
}
