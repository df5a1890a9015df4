//! Audit trails, in the harness and the boocode dialect.

mod activity;
mod days;
pub mod documents;
mod gather;
mod load;
mod record;
mod roots;
mod run;
mod time;
pub mod trail;

pub use self::activity::{all_records, last_records};
pub use self::load::{Audit, load};
pub use self::roots::has_root;
