//! What the readers of all agents share. An agent only translates its records into calls of a [`Recorder`].

pub mod database;
mod field;
mod git;
pub mod lines;
pub mod listing;
mod markup;
mod recent;
mod recorder;
mod shell;
mod source;
mod todos;
mod tool;
pub mod whole;

pub use self::field::{Field, Nested};
pub use self::lines::{Format, Kind};
pub use self::markup::{between, replace_elements};
pub use self::recent::{Key, Recent};
pub use self::recorder::{Recorder, TitleRank, Words};
pub use self::todos::{TodoItem, TodoStep};
pub use self::tool::{Call, command, unlisted_answers};
