//! Friction, learnings and the digest.

pub mod check;
pub mod digest;
mod find;
pub mod friction;
pub mod learnings;
mod proposals;
mod request;
mod sync;

pub use self::find::plans_under;
pub use self::request::{Request, write};

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<friction::EventOutput>>("friction", "friction");
    definitions.add::<friction::Evidence>("evidence", "friction show");
    definitions.add::<Vec<learnings::LearningOutput>>("learnings", "learn list");
    definitions.add::<learnings::Shown>("shown_learning", "learn show");
    definitions.add::<digest::DigestOutput>("digest", "learn digest");
    definitions.add::<check::Checked>("check", "check");
}
