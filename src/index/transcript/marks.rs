//! Telling from a block's bytes whether it needs parsing.
//!
//! Inside a JSON string every quote is escaped, so a quote and a colon end a real key, whatever
//! the order of the keys. Searching for that pair passes over long strings at the speed of memory.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// No key that matters is longer.
const LONGEST_KEY: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Parse,
    /// A tool call: it matters only as what the agent had just done, if no other follows it.
    Latest,
    Skip,
}

/// Each short key in `block`, at any depth, with all that follows its colon.
/// One with a space before its colon is missed, so a block without the usual keys must be parsed.
pub fn keys(block: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    static KEY_END: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\":"));
    KEY_END.find_iter(block).filter_map(|end| {
        let length = block[..end].iter().rev().take(LONGEST_KEY + 1).position(|&byte| byte == b'"')?;
        Some((&block[end - length..end], &block[end + 2..]))
    })
}

/// Whether `value` starts with one of these strings.
pub fn is_any(value: &[u8], words: &[&str]) -> bool {
    let string = value.trim_ascii_start().strip_prefix(b"\"").unwrap_or_default();
    words.iter().any(|word| string.strip_prefix(word.as_bytes()).is_some_and(|rest| rest.starts_with(b"\"")))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
}

impl Agent {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn source(self) -> crate::model::source::Source {
        crate::agents::ALL[self as usize].source()
    }
}
