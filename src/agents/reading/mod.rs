//! What the readers of all agents share. An agent only translates its records into calls of a [`Recorder`].

pub mod database;
mod git;
pub mod lines;
pub mod listing;
mod markup;
mod nested;
mod output;
mod recent;
mod recorder;
mod todos;
mod tool;

pub use self::lines::{Format, RecordKind, read_whole};
pub use self::markup::{between, is_bare_command, is_notice, replace_elements};
pub use self::nested::Nested;
pub use self::recent::{Key, Recent};
pub use self::recorder::{Recorder, TitleRank, Words};
pub use self::todos::{TodoItem, TodoStep};
pub use self::tool::{Call, command, unlisted_answers};
