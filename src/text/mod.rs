//! Making text from files safe to show, measuring it, and laying it out as a document.

mod controls;
pub mod doc;
pub mod filter;
pub mod hash;
pub mod lines;
pub mod markdown;
pub mod mask;
pub mod outline;
pub mod pattern;
pub mod problem;
pub mod rendered;
mod safe;
mod size;
#[cfg(test)]
mod tests;
mod wording;

pub use self::controls::{clean, is_control};
pub use self::safe::{safe, safe_line, safe_start};
pub use self::size::{is_cjk, shorten, tokens};
pub use self::wording::{collapse, count, has, join, thousands, times};
