//! Dropping the characters that act on a terminal, or that a model reads and a person does not see.

use std::borrow::Cow;

/// A character that a terminal would act on, that reorders the text around it, or that is never drawn.
pub fn is_control(c: char) -> bool {
    match c {
        '\n' => false,
        // Directions, and the separators of lines and paragraphs.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' => true,
        // Spaces of no width, invisible operators, the soft hyphen and fillers.
        '\u{200b}' | '\u{feff}' | '\u{180e}' | '\u{2060}'..='\u{206f}' | '\u{ad}' | '\u{34f}' => true,
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{17b4}' | '\u{17b5}' => true,
        // Marks for annotations, shorthand and music.
        '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' => true,
        // Tags, which can spell out any ASCII text.
        '\u{e0000}'..='\u{e00ff}' | '\u{e01f0}'..='\u{e0fff}' => true,
        _ => c.is_control(),
    }
}

fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}')
}

fn is_variation_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{180b}'..='\u{180d}' | '\u{180f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Emoji and some scripts need one joiner or selector after a character. Anywhere else, or in a row,
/// they could only carry a hidden message.
fn is_needed(c: char, before: &str, after: &str) -> bool {
    let Some(previous) =
        before.chars().next_back().filter(|&previous| !is_joiner(previous) && !previous.is_whitespace())
    else {
        return false;
    };
    if is_joiner(c) {
        // Latin, Greek and Cyrillic come before Hebrew, and join nothing.
        return previous >= '\u{590}';
    }
    let is_keycap = after.starts_with('\u{20e3}');
    !is_variation_selector(previous) && (is_keycap || previous > '\u{590}' || matches!(previous, '©' | '®'))
}

/// Drops escape sequences, controls and invisible characters, expands tabs and makes every line end LF.
pub fn clean(raw: &str) -> Cow<'_, str> {
    let printable = raw.bytes().fold(true, |so_far, byte| so_far & (matches!(byte, b' '..=b'~') | (byte == b'\n')));
    if printable || !raw.contains(|c| is_control(c) || is_joiner(c) || is_variation_selector(c)) {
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
            c if (is_joiner(c) || is_variation_selector(c)) && !is_needed(c, &out, rest) => {}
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
