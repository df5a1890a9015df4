//! Compiling our own regular expressions.

use regex::bytes::{Regex, RegexBuilder};

/// A pattern in which classes and case are ASCII.
pub fn ascii(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("our own patterns are valid")
}
