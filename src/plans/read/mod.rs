//! Reading plans from their folders.

mod contract;
mod find;
mod folder;
pub mod journal;
pub mod log;
pub mod notes;
mod older;
pub mod readme;
mod records;
mod session;

pub use self::find::{has_plan_folder, holds_plans, load, open};
pub use self::records::{activity, add_days, all_records};
