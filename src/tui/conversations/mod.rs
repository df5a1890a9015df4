//! The Conversations screen: every conversation, or the hits of a search, beside a preview of the selected one.

mod entry;
mod preview;
mod results;
mod rows;
mod screen;

pub use self::screen::{Conversations, KEYS};
