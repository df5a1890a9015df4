//! What opens in front of a screen: something to read, a question, or a list to choose from.

mod launches;
mod page;
mod picker;
mod question;

pub use self::launches::Launches;
pub use self::page::{KEYS, Page, draw_page};
pub use self::picker::{Choices, Picker};
pub use self::question::{Question, draw_question};
