//! What must hold for any input to the parsers that we wrote. The property tests and the fuzz
//! targets both assert these.

mod guards;
mod guessing;
mod instructions;
mod learnings;
mod lines;
mod reports;
mod text;
mod transcripts;

pub use self::guards::hook_verdict;
pub use self::guessing::{detection, matching};
pub use self::instructions::instruction_block;
pub use self::learnings::splice;
#[cfg(test)]
pub use self::lines::fold;
pub use self::lines::line_reader;
pub use self::reports::reports;
pub use self::text::{markdown_blocks, markdown_sections, masking};
pub use self::transcripts::transcripts;
