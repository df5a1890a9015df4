//! Line numbers and line ends.

use std::borrow::Cow;

/// From 1.
pub fn line_at(text: &str, offset: usize) -> u64 {
    1 + newlines(&text.as_bytes()[..offset.min(text.len())])
}

/// [`line_at`] for offsets that only grow, without counting from the start each time.
pub fn line_counter(text: &str) -> impl FnMut(usize) -> u64 {
    let (mut line, mut counted) = (1, 0);
    move |offset| {
        line += newlines(&text.as_bytes()[counted..offset]);
        counted = offset;
        line
    }
}

pub fn newlines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// The line end that `text` uses. After a last `\r`, a plain `\n` would become part of one.
pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") || text.ends_with('\r') { "\r\n" } else { "\n" }
}

/// Whether its lines end in `\r` alone, as old Mac programs saved them.
pub fn has_only_returns(text: &str) -> bool {
    text.contains('\r') && !text.contains('\n')
}

/// Such a text with `\n` for its line ends. Every offset stays as it was.
pub fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if has_only_returns(text) { text.replace('\r', "\n").into() } else { text.into() }
}
