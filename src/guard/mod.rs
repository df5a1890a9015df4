//! Guards, which bring a rule up at the moment when it is about to be broken.

mod check;
pub mod judge;
pub mod live;
pub mod log;
mod pattern;
mod propose;
pub mod replay;
#[cfg(test)]
mod tests;

pub use self::propose::propose;
