//! The one shell parser: which commands a line would run, in which order, and in which folder.
//!
//! Nothing is run or expanded. A variable or a glob stays in its word as it was written.

pub mod command;
#[cfg(test)]
mod tests;
pub mod walk;

pub use self::walk::parse;
