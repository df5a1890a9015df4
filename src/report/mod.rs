//! The recovery report: what each level holds, how it is worded, and how it is cut to a cap.

pub mod activity;
mod cap;
mod contents;
pub mod current;
pub mod facts;
pub mod item;
mod level;
mod notes;
mod select;
pub mod snapshot;
mod withheld;
mod wording;

pub use self::cap::capped;
pub use self::contents::{Audience, Report, ReportRequest};
pub use self::level::Level;
pub use self::select::{Material, build, ended_with_its_plan};
pub use self::withheld::Withheld;
pub use self::wording::{CORRECTIONS, CURRENT_TASK};
