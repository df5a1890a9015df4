//! Rules in the instruction files that agents load.

pub mod change;
pub mod document;
pub mod edit;
mod loading;
mod outline;
mod promotion;
mod reach;
mod survey;
mod targets;
#[cfg(test)]
mod tests;

pub use self::promotion::{FileEdits, PromotedRule};
pub use self::reach::Reach;
pub use self::survey::{Instructions, WrittenRule, load};
