//! Rules in the instruction files that agents load.

mod arrival;
pub mod change;
pub mod document;
pub mod edit;
mod loading;
mod outline;
mod plan;
mod survey;
mod targets;
#[cfg(test)]
mod tests;

pub use self::arrival::Arrival;
pub use self::plan::{Plan, Promotion};
pub use self::survey::{HandWritten, Instructions, load};
