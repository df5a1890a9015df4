//! Friction, learnings and the digest.

pub mod check;
pub mod digest;
pub mod friction;
pub mod learnings;
mod request;

pub use self::request::{Request, write};

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<friction::EventOutput>>("friction", "friction");
    definitions.add::<friction::Evidence>("evidence", "friction show");
    definitions.add::<Vec<learnings::LearningOutput>>("learnings", "learn list");
    definitions.add::<digest::DigestOutput>("digest", "learn digest");
    definitions.add::<check::Checked>("check", "check");
}
