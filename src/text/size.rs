//! The size of text, in a terminal's cells and in a model's tokens.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// At most `width` cells of `text`, on one line, cut at a whole grapheme and marked with `…`.
pub fn shorten(text: &str, width: usize) -> String {
    if text.len() <= width && !text.contains('\n') {
        return text.to_owned();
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

/// About how many tokens a model sees: 4.2 bytes of prose, 3.2 of JSON or one CJK character each.
pub fn tokens(text: &str) -> usize {
    let of_line = |line: &str| {
        let wide = || line.chars().filter(|&c| is_cjk(c));
        let (characters, bytes) =
            if line.is_ascii() { (0, 0) } else { (wide().count(), wide().map(char::len_utf8).sum()) };
        let bytes_per_token = if line.contains("{\"") { 3.2 } else { 4.2 };
        characters as f64 + (line.len() - bytes) as f64 / bytes_per_token
    };
    text.split_inclusive('\n').map(of_line).sum::<f64>().ceil() as usize
}
