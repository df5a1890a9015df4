//! Deciding on corrections, for each screen that lists them.

mod context;
mod decide;

pub use self::context::InContext;
pub use self::decide::{Decide, act, offer};
