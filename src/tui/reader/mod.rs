//! Reading one conversation.
//!
//! A `Window` holds the turns near the place being read, a `Sheet` lays them out as they are needed, a [`View`]
//! moves over the sheet, and the [`Reader`] gives the view its keys.

mod calls;
mod folds;
pub mod highlight;
mod outline;
mod parts;
mod resume;
mod screen;
mod sheet;
mod view;
mod window;

pub use self::resume::Resume;
pub use self::screen::{KEYS, Reader, name_of, task_of};
pub use self::sheet::Way;
pub use self::view::{Aim, View};
pub use self::window::Version;
