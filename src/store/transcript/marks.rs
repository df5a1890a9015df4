//! Telling from a block's bytes whether it needs parsing.
//!
//! Inside a JSON string every quote is escaped, so a quoted word here can only be a real key or a
//! whole value, whatever the key order and the spacing.

use aho_corasick::{AhoCorasick, MatchKind, packed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Parse,
    /// A tool call: it matters only as what the agent had just done, if no other follows it.
    Latest,
    Skip,
}

/// Where a word has to stand to count.
#[derive(Clone, Copy)]
pub enum As {
    Anywhere,
    Key,
    /// A key whose value is `true`.
    Flag,
}

pub struct Marks<T: 'static> {
    table: &'static [(&'static str, As, T)],
    /// Vectorised, where the processor allows.
    fast: Option<packed::Searcher>,
    plain: Option<AhoCorasick>,
}

impl<T: Copy> Marks<T> {
    pub fn new(table: &'static [(&'static str, As, T)]) -> Self {
        let words = || table.iter().map(|(word, ..)| format!("{word}\""));
        let fast = packed::Searcher::new(words());
        let plain = fast.is_none().then(|| {
            AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostFirst)
                .build(words())
                .expect("the marks are few and short")
        });
        Self { table, fast, plain }
    }

    /// The meanings of the marks in `block`, in order.
    pub fn find<'a>(&'a self, block: &'a [u8]) -> impl Iterator<Item = T> + 'a {
        let fast = self.fast.iter().flat_map(move |search| search.find_iter(block));
        fast.chain(self.plain.iter().flat_map(move |search| search.find_iter(block))).filter_map(move |hit| {
            let (_, position, meaning) = self.table[hit.pattern()];
            let value = block[hit.end()..].trim_ascii_start().strip_prefix(b":");
            let counts = match position {
                As::Anywhere => true,
                As::Key => value.is_some(),
                As::Flag => value.is_some_and(|value| value.trim_ascii_start().starts_with(b"true")),
            };
            (counts && block[..hit.start()].ends_with(b"\"")).then_some(meaning)
        })
    }
}
