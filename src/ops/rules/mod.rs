//! Corrections and rules.

pub mod corrections;
mod decide;

pub use self::decide::{Request, write};

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<corrections::CorrectionOutput>>("corrections", "corrections");
    definitions.add::<corrections::InContext>("context", "corrections show");
}
