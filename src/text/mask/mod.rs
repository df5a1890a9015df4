//! Finding secrets in text, and hiding them.
//!
//! A secret gives itself away by the name beside it, by where it stands (in a URL, a header or a
//! command), or by being long and random. `docs/secrets.md` has the rules in everyday words.

mod named;
mod names;
mod placed;
mod random;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::ops::Range;

pub use self::value::MASK;

/// Hiding one secret can bring another to light, but real text settles in the first round.
const ROUNDS: usize = 8;

/// The byte ranges of the secrets in `text`, in order and apart from each other.
pub fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    named::find(text, &mut ranges);
    placed::find(text, &mut ranges);
    random::find(text, &mut ranges);
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// Builds the automata on another thread, which takes a tenth of a quick command's time off its path.
pub fn prepare() {
    std::thread::spawn(|| secrets(""));
}

/// `text` with [`MASK`] in place of each secret. Masking it again changes nothing.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..ROUNDS {
        let ranges = secrets(&text);
        if ranges.is_empty() {
            break;
        }
        let (mut out, mut from) = (String::with_capacity(text.len()), 0);
        for range in ranges {
            out.extend([&text[from..range.start], MASK]);
            from = range.end;
        }
        text = (out + &text[from..]).into();
    }
    text
}
