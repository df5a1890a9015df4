//! Making text from files safe to show, and measuring it.

pub mod doc;
pub mod hash;
pub mod markdown;
pub mod mask;
pub mod outline;
pub mod problem;
pub mod query;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Text without controls or secrets. Everything read from a file passes through here once.
pub fn safe(raw: &str) -> String {
    mask::mask(clean(raw).trim()).into_owned()
}

/// [`safe`], on one line.
pub fn safe_line(raw: &str) -> String {
    let safe = safe(raw);
    let line = collapse(&safe);
    // Joining lines can bring a name and its value together.
    if line == safe { line } else { mask::mask(&line).into_owned() }
}

/// The start of [`safe_line`], at a cost that does not grow with `raw`.
pub fn safe_start(raw: &str, width: usize) -> String {
    // The margin lets a secret that begins inside the part shown be recognised whole.
    let window = raw.floor_char_boundary(width * 3 + 256);
    shorten(&safe_line(&raw[..window]), width)
}

/// A character that a terminal would act on, or that reorders the text around it.
pub fn is_control(c: char) -> bool {
    c != '\n'
        && (c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{2028}' | '\u{2029}' | '\u{feff}'))
}

/// Drops escape sequences and controls, expands tabs and makes every line end LF.
pub fn clean(raw: &str) -> Cow<'_, str> {
    let printable = raw.bytes().fold(true, |so_far, byte| so_far & (matches!(byte, b' '..=b'~') | (byte == b'\n')));
    if printable || !raw.contains(is_control) {
        return raw.into();
    }
    let mut out = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '\x1b' => rest = &rest[escape_length(rest)..],
            '\t' => out.push_str("    "),
            '\r' if rest.starts_with('\n') => {}
            '\r' | '\u{2028}' | '\u{2029}' | '\u{85}' => out.push('\n'),
            c if is_control(c) => {}
            c => out.push(c),
        }
    }
    out.into()
}

/// How much of what follows an ESC belongs to its sequence. An unended one hides nothing.
fn escape_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let end =
        |is_end: fn(u8) -> bool| bytes.iter().skip(1).position(|&byte| is_end(byte)).map(|at| (at + 1, bytes[at + 1]));
    match bytes.first() {
        Some(b'[') => match end(|byte| !matches!(byte, b'0'..=b'?')) {
            Some((at, b'@'..=b'~')) => at + 1,
            _ => 0,
        },
        Some(b']') => match end(|byte| matches!(byte, 0x07 | 0x1b | b'\n')) {
            Some((at, 0x07)) => at + 1,
            Some((at, 0x1b)) if bytes.get(at + 1) == Some(&b'\\') => at + 2,
            _ => 0,
        },
        _ => 0,
    }
}

pub fn collapse(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !out.is_empty() {
            out.push(' ');
        }
        out.push_str(word);
    }
    out
}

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

/// `1 entry`, `2 entries`.
pub fn count(n: usize, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if n == 1 => format!("1 {noun}"),
        Some(stem) => format!("{n} {stem}ries"),
        None => format!("{n} {noun}s"),
    }
}

pub fn thousands(n: usize) -> String {
    match n / 1000 {
        0 => n.to_string(),
        high => format!("{},{:03}", thousands(high), n % 1000),
    }
}

/// Joins the parts that are not empty.
pub fn join<S: AsRef<str>>(parts: impl IntoIterator<Item = S>, separator: &str) -> String {
    let mut out = String::new();
    for part in parts.into_iter().filter(|part| !part.as_ref().is_empty()) {
        if !out.is_empty() {
            out.push_str(separator);
        }
        out.push_str(part.as_ref());
    }
    out
}
