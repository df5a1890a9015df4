//! The tolerant, streaming JSON-lines reader that every source shares.
//!
//! A file is cut into *blocks*, each starting at a `{` in column one. A block is one line in a tidy
//! file, and several where a record is pretty-printed or damaged. Blocks parse independently, so
//! damage hides nothing after it, and skipping a block never changes how another is read.

mod oversize;
mod pieces;
mod reading;
mod salvage;
mod span;
mod stream;
#[cfg(test)]
mod tests;

pub use self::reading::{Reading, UNFINISHED, passed_over};
pub use self::salvage::CUT_OFF;
pub use self::span::{Fold, Position, Span};
pub use self::stream::{Bookmark, OVER_THE_LIMIT, Opened, read};
